package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// inActions makes the current folder a pull request's workspace, whose API is handler.
func inActions(t *testing.T, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	workspace, err := os.Getwd()
	must(t, err)
	for name, value := range map[string]string{
		"GITHUB_ACTIONS": "true", "GITHUB_WORKSPACE": workspace,
		"GITHUB_STEP_SUMMARY": filepath.Join(workspace, "summary.md"),
		"GITHUB_API_URL":      server.URL, "GITHUB_TOKEN": "made-up-token", "GITHUB_REPOSITORY": "o/r",
		"GITHUB_REF": "refs/pull/7/merge", "GITHUB_EVENT_PATH": "", "GITLAB_CI": "", "CI_API_V4_URL": "",
		"CI_PROJECT_DIR": "",
	} {
		t.Setenv(name, value)
	}
}

// postsInto is an API that lists no comments, and keeps those that are posted.
func postsInto(bodies *[]string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var posted struct{ Body string }
		if json.NewDecoder(r.Body).Decode(&posted) == nil {
			*bodies = append(*bodies, posted.Body)
		}
		fmt.Fprint(w, "[]")
	}
}

// yesSuite has cases that expect "yes", and results that all give response.
func yesSuite(cases int, response string) (spec, results string) {
	var specText, resultsText strings.Builder
	for i := range cases {
		fmt.Fprintf(&specText, "- {id: c%d, expected_all: [yes]}\n", i)
		fmt.Fprintf(&resultsText, `{"id": "c%d", "response": %q}`+"\n", i, response)
	}
	return "cases:\n" + specText.String(), resultsText.String()
}

func TestGitHubWithManyFailures(t *testing.T) {
	spec, results := yesSuite(5000, strings.Repeat("いいえ ", 100))
	earlier := strings.Repeat("x", 1<<20-20_000)
	enter(t, map[string]string{"evals/argate.yaml": spec, "evals/r.jsonl": results, "summary.md": earlier})
	var bodies []string
	inActions(t, postsInto(&bodies))
	t.Chdir("evals")

	got := call(t, "evaluate", "--results", "r.jsonl", "--github", "--comment")
	if got.exit != exitBlocked || !json.Valid([]byte(got.stdout)) ||
		strings.Count(got.stderr, "\n::error ") != 10 ||
		!strings.Contains(got.stderr, "::error file=evals/argate.yaml,line=2,") {
		t.Error(got)
	}
	if summary := readFile(t, "../summary.md"); len(summary) > 1<<20 ||
		!strings.HasPrefix(summary, earlier+"\n\n## ❌ FAIL") {
		t.Errorf("the summary has %d bytes and ends in %.100q", len(summary), summary[len(earlier):])
	}
	if len(bodies) != 1 || len(bodies[0]) > 65_536 || !strings.Contains(bodies[0], "0 of 5000") {
		t.Errorf("comments: %.200q", bodies)
	}
}

func TestEachGateHasItsOwnMarker(t *testing.T) {
	const spec = "targets: {old: {command: echo yes}, new: {command: echo  yes}}\ndefaults: {input: x, expected_all: " +
		"[yes]}\n" +
		"cases: [{id: a, tags: [x]}, {id: b, tags: [y]}, {id: c}, {id: d}]"
	const evaluate = "evaluate --results /r.jsonl "
	// Each line is a folder and a command, and the lines of a group share a comment.
	groups := [][]string{
		{". " + evaluate, ". " + evaluate + "--spec ./argate.yaml", "a " + evaluate + "--spec ../argate.yaml"},
		{"a " + evaluate, ". " + evaluate + "--spec a/argate.yaml"},
		{"b " + evaluate},
		{". " + evaluate + "--target old", ". test --target old", ". test --target old --shard 1/1"},
		{". test --target new"},
		{". test --target old --shard 1/2"},
		{". test --target old --shard 2/2"},
		{". " + evaluate + "--tag x --tag y", ". " + evaluate + "--tag y --tag x"},
		{". " + evaluate + "--tag x"},
		{". " + evaluate + "--id a"},
		{". trend --history a/h", "a trend --history h"},
		{"b trend --history h"},
	}
	groupOf := map[string]int{}
	for group, lines := range groups {
		for _, line := range lines {
			for _, hasWorkspace := range []bool{true, false} {
				marker := markerOf(t, spec, line, hasWorkspace)
				if earlier, isSeen := groupOf[marker]; isSeen && earlier != group {
					t.Errorf("%q shares a comment with %q", line, groups[earlier])
				}
				groupOf[marker] = group
			}
		}
	}
	if len(groupOf) != len(groups) {
		t.Errorf("%d gates have %d markers: %v", len(groups), len(groupOf), groupOf)
	}
}

func markerOf(t *testing.T, spec, line string, hasWorkspace bool) string {
	enter(t, map[string]string{
		".git/HEAD": "", "argate.yaml": spec, "a/argate.yaml": spec, "b/argate.yaml": spec,
		"r.jsonl": `{"id": "a", "response": "yes", "variant": "old"}`,
	})
	var bodies []string
	inActions(t, postsInto(&bodies))
	words := strings.Fields(line + " --comment")
	if words[1] == "evaluate" {
		words[3] = os.Getenv("GITHUB_WORKSPACE") + words[3]
	}
	if !hasWorkspace {
		t.Setenv("GITHUB_WORKSPACE", "")
	}
	t.Chdir(words[0])
	if got := call(t, words[1:]...); len(bodies) != 1 {
		t.Fatalf("%s: %v", line, got)
	}
	marker, _, _ := strings.Cut(bodies[0], "\n")
	return marker
}

func TestCheckoutsInOneWorkspaceAreToldApart(t *testing.T) {
	enter(t, map[string]string{"a/.git": "", "a/argate.yaml": ""})
	inActions(t, postsInto(new([]string)))
	if got := pathInRepository("a/argate.yaml"); got != "a/argate.yaml" {
		t.Errorf("got %q", got)
	}
}

func TestGitHubTroubleOnlyWarns(t *testing.T) {
	for _, response := range []string{"yes", "no"} {
		for want, unset := range map[string][]string{
			"posted nothing: GitHub answered 403":       nil,
			"posted nothing: there is no token":         {"GITHUB_TOKEN", "GH_TOKEN"},
			"posted nothing: GITHUB_API_URL is not set": {"GITHUB_API_URL"},
			"wrote no job summary":                      {"GITHUB_STEP_SUMMARY"},
			"does nothing outside GitHub":               {"GITHUB_STEP_SUMMARY", "GITHUB_ACTIONS"},
		} {
			spec, results := yesSuite(1, response)
			enter(t, map[string]string{"argate.yaml": spec, "r.jsonl": results})
			inActions(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
			for _, name := range unset {
				t.Setenv(name, "")
			}
			plain, got := call(t, "evaluate", "--results", "r.jsonl"),
				call(t, "evaluate", "--results", "r.jsonl", "--github", "--comment")
			annotates := response == "no" && os.Getenv("GITHUB_ACTIONS") != ""
			if got.exit != plain.exit || got.stdout != plain.stdout || !strings.Contains(got.stderr, want) ||
				strings.Contains(got.stderr, "::error") != annotates {
				t.Errorf("want only the warning %q:\n%v", want, got)
			}
		}
	}
}

func TestAJobWithNoKeySaysSoInTheSummary(t *testing.T) {
	enter(t, map[string]string{
		"argate.yaml": "target: {type: openai, url: 'http://127.0.0.1:1/v1', model: m, api_key_env: MODEL_KEY}\n" +
			"cases: [{id: a, input: q, expected_all: [yes]}]",
		"event.json": `{"pull_request": {"head": {"repo": {"full_name": "f/r"}},
			"base": {"repo": {"full_name": "o/r"}}}}`,
	})
	inActions(t, postsInto(new([]string)))
	t.Setenv("MODEL_KEY", "")
	t.Setenv("GITHUB_EVENT_PATH", "event.json")
	for actor, want := range map[string]string{"someone": "from a fork", "dependabot[bot]": "> Dependabot"} {
		t.Setenv("GITHUB_ACTOR", actor)
		must(t, os.WriteFile("summary.md", nil, 0o666))
		call(t, "test", "--no-such-flag")
		call(t, "test")
		got, summary := call(t, "test", "--github"), readFile(t, "summary.md")
		if got.exit != exitUndecided || strings.Count(summary, "## ") != 1 ||
			!strings.Contains(summary, "MODEL_KEY") || !strings.Contains(summary, want) {
			t.Errorf("%v\n%s", got, summary)
		}
	}
}
