package dashboard

import (
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

// recordFiles writes a spec and results into a project, and gates and records them.
func recordFiles(t testing.TB, dir, specName, specText, results string) *scoring.Evaluation {
	t.Helper()
	folder := filepath.Join(dir, history.UsualFolder)
	job := evaluate.Job{
		Spec: filepath.Join(dir, specName), Results: []string{filepath.Join(dir, "results.jsonl")},
		Past: evaluate.Past{Baseline: folder, History: folder}, CheckCaseFiles: func([]string) error { return nil },
	}
	job.Accept = specName != specPlaces[0] && files.IsMissing(job.Spec) // A second suite starts afresh.
	must(t, os.MkdirAll(filepath.Join(dir, ".git"), 0o777))
	must(t, files.Write(job.Spec, []byte(specText)))
	must(t, files.Write(job.Results[0], []byte(results)))
	e, err := evaluate.Run(t.Context(), job)
	must(t, err)
	return e
}

// tangledProject has six rounds of four runs: two variants and another suite on main, and a
// branch. Its cases have odd ids, and flake, break, and are added, renamed and removed.
func tangledProject(t *testing.T) (dir string) {
	dir = t.TempDir()
	for round := range 6 {
		ids := []string{"steady", "a/b?c=d&e#f", "100% <b>+ü", "..", "before-rename", "removed"}
		if round >= 3 {
			ids = append(ids[:4], "after-rename", "added")
		}
		for _, line := range [][3]string{
			{"argate.yaml", "old", "main"}, {"argate.yaml", "new", "main"}, {"other & co.yaml", "", "main"},
			{"argate.yaml", "new", "fix/a+b#1"},
		} {
			cases, results := "global: {minimum_pass_rate: 0.1, confidence: 0.95}\ncases:\n", ""
			for i, id := range ids {
				answer := fmt.Sprint("ok ", round, line)
				if (i == 1 || i == 5) && round%2 == 1 || i == 2 && round >= 4 && line[2] != "main" {
					answer = "no"
				}
				cases += fmt.Sprintf("- {id: %q, input: %q, expected_all: [ok]}\n", id,
					"Say "+strings.TrimPrefix(strings.TrimPrefix(id, "before"), "after"))
				results += fmt.Sprintf(`{"id": %q, "response": %q, "variant": %q}`+"\n", id, answer, line[1])
			}
			onBranch(t, line[2])
			t.Setenv("GITHUB_SHA", fmt.Sprint("c0ffee", round))
			recordFiles(t, dir, line[0], cases, results)
		}
	}
	return dir
}

var linkPattern = regexp.MustCompile(`href="([^"#][^"]*)"`)

// crawl follows every link from a page on, and returns how many pages it saw.
func crawl(t *testing.T, home string) int {
	linkedFrom := map[string]string{home: ""}
	for queue := []string{home}; len(queue) > 0; queue = queue[1:] {
		status, body := fetch(t, queue[0], nil)
		if status != http.StatusOK {
			t.Errorf("%s links to %s, which gives %d", linkedFrom[queue[0]], queue[0], status)
		}
		base, err := url.Parse(queue[0])
		must(t, err)
		for _, match := range linkPattern.FindAllStringSubmatch(body, -1) {
			target, err := base.Parse(html.UnescapeString(match[1]))
			must(t, err)
			if _, isSeen := linkedFrom[target.String()]; !isSeen && target.Host == base.Host {
				linkedFrom[target.String()], queue = queue[0], append(queue, target.String())
			}
		}
	}
	return len(linkedFrom)
}

func TestEveryLinkLeadsToAPage(t *testing.T) {
	dir := tangledProject(t)
	recordHold(t, dir, "fix/a+b#1", "a")
	s := &suite{t: t, dir: dir}
	const python = `{"timestamp": "2020-01-01T00:00:00+00:00", "summary": {"pass_rate": 0.5}}`
	must(t, files.Write(filepath.Join(s.history(), "python #1.json"), []byte(python)))
	home := start(t, dir)
	whole := crawl(t, home)
	for _, run := range s.runs()[:17] {
		must(t, os.Remove(run.File))
	}
	if pruned := crawl(t, home); whole < 200 || pruned < 80 {
		t.Errorf("the crawls saw only %d and %d pages", whole, pruned)
	}
}
