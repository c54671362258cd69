package dashboard

import (
	"context"
	"fmt"
	"io"
	"iter"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
	"github.com/argate/argate/trend"
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// start serves projects until the test ends, and returns the start page's address.
func start(t testing.TB, dirs ...string) string {
	home, _ := startStoppable(t, dirs...)
	return home
}

func startStoppable(t testing.TB, dirs ...string) (home string, stop func()) {
	ctx, stop := context.WithCancel(t.Context())
	server, err := Listen(ctx, 0, dirs)
	must(t, err)
	done := make(chan error)
	go func() { done <- server.Serve() }()
	t.Cleanup(func() { stop(); must(t, <-done) })
	return server.URL(), stop
}

// recordRuns records a history of steady cases, one that flakes, and one that
// breaks in the last three runs. It returns the runs' ids.
func recordRuns(t testing.TB, dir string, runs, steady int) (ids []string) {
	s := spec.Default()
	for i := range steady + 2 {
		s.Cases = append(s.Cases, spec.Case{ID: fmt.Sprint("steady-", i), ExpectedAll: []string{"ok"}, MinScore: 1})
	}
	s.Cases[steady].ID, s.Cases[steady+1].ID = "<b>flaky", "breaks"
	for run := range runs {
		scorer := scoring.NewScorer(s, scoring.Options{})
		for i, c := range s.Cases {
			response := "ok"
			if i == steady && run%2 == 1 || i > steady && run >= runs-3 {
				response = "<script>no</script>"
			}
			scorer.Add(scoring.Result{ID: c.ID, Response: &response, LatencyMS: new(100.0)})
		}
		ids = append(ids, recordRun(t, dir, scorer, run))
	}
	return ids
}

// recordScores records a run for each level of a gated score. Its results have no verdict.
func recordScores(t testing.TB, dir string, levels ...float64) (ids []string) {
	s, err := spec.Parse("argate.yaml", []byte("scores: {<b>recall: {allowed_drop: 0.03}}"))
	must(t, err)
	for run, level := range levels {
		scorer := scoring.NewScorer(s, scoring.Options{})
		for i := range 10 {
			scorer.Add(scoring.Result{ID: fmt.Sprint(i), Scores: map[string]float64{"<b>recall": level, "tone": 0.25}})
		}
		ids = append(ids, recordRun(t, dir, scorer, run))
	}
	return ids
}

// recordRun compares a run with the project's history, adds it, and returns its id.
func recordRun(t testing.TB, dir string, scorer *scoring.Scorer, hour int) string {
	folder := filepath.Join(dir, historyPlaces[0])
	must(t, os.MkdirAll(folder, 0o777))
	baseline, err := trend.LoadBaseline(folder, 30)
	must(t, err)
	e, err := scorer.Evaluate(baseline)
	must(t, err)
	path, err := trend.Record(folder, e, trend.Stamp{Time: time.Unix(int64(1.7e9+hour*3600), 0)})
	must(t, err)
	return strings.TrimSuffix(filepath.Base(path), ".json")
}

// A suite is a project whose runs are gated as the command line gates them.
type suite struct {
	t   testing.TB
	dir string
	// phrases has each case's expected phrases.
	phrases map[string][]string
}

// newSuite has the cases that are named and twenty more, which all expect "ok".
func newSuite(t testing.TB, ids ...string) *suite {
	s := &suite{t, t.TempDir(), map[string][]string{}}
	for i := range 20 {
		ids = append(ids, fmt.Sprint("steady-", i))
	}
	for _, id := range ids {
		s.phrases[id] = []string{"ok"}
	}
	return s
}

func (s *suite) history() string { return filepath.Join(s.dir, historyPlaces[0]) }

// record gates a run against the history, and adds it. A case with no answer given says "ok".
func (s *suite) record(answers map[string]string) *scoring.Evaluation {
	return s.gate(answers, evaluate.Past{Baseline: s.history(), History: s.history()})
}

func (s *suite) gate(answers map[string]string, past evaluate.Past) *scoring.Evaluation {
	s.t.Helper()
	cases, results := "global: {confidence: 0.95, minimum_pass_rate: 0.5}\ndefaults: {min_score: 1}\ncases:\n", ""
	for _, id := range slices.Sorted(maps.Keys(s.phrases)) {
		tag, _, _ := strings.Cut(id, "-")
		cases += fmt.Sprintf("- {id: %s, tags: [%s], expected_all: [%s]}\n", id, tag, strings.Join(s.phrases[id], ", "))
		answer, isGiven := answers[id]
		if !isGiven {
			answer = "ok"
		}
		results += fmt.Sprintf(`{"id": %q, "response": %q}`+"\n", id, answer)
	}
	job := evaluate.Job{
		Spec: filepath.Join(s.dir, "argate.yaml"), Results: []string{filepath.Join(s.dir, "results.jsonl")},
		Past: past, CheckCaseFiles: func([]string) error { return nil },
	}
	must(s.t, os.MkdirAll(filepath.Join(s.dir, ".git"), 0o777))
	must(s.t, os.WriteFile(job.Spec, []byte(cases), 0o666))
	must(s.t, os.WriteFile(job.Results[0], []byte(results), 0o666))
	e, err := evaluate.Run(s.t.Context(), job)
	must(s.t, err)
	return e
}

func (s *suite) runs() []history.Head {
	listing, err := history.List(s.history())
	must(s.t, err)
	return listing.Runs
}

// onBranch sets what runs are recorded as made from.
func onBranch(t testing.TB, branch string) {
	t.Setenv("GITHUB_SHA", "c0ffee1234")
	t.Setenv("GITHUB_HEAD_REF", branch)
}

// recordHold adds a held review of one change of a branch to a project's ledger, and returns its id.
func recordHold(t testing.TB, dir, branch, change string) string {
	held, _, err := ledger.Update(filepath.Join(dir, ledger.DefaultPath),
		func(iter.Seq[ledger.Record]) (ledger.Record, error) {
			return ledger.Record{Time: time.Now(), Gate: review.Gate, Verdict: scoring.Hold, Subject: branch,
				Branch: branch, EvidenceHash: change}, nil
		})
	must(t, err)
	return held.ID()
}

func countRecords(t testing.TB, dir string) (count int) {
	for _, err := range ledger.Read(filepath.Join(dir, ledger.DefaultPath)) {
		must(t, err)
		count++
	}
	return count
}

// riskyProject has a change that the risk policy holds. Its test command waits
// for a file named go.
func riskyProject(t testing.TB) *reviewtest.Repository {
	repo := reviewtest.Repo(t, map[string]string{
		".gitignore":  "go\n",
		"argate.yaml": "review: {policy: risk, commands: {test: 'until test -e go; do sleep 0.05; done'}}",
	})
	for _, name := range []string{"a.py", "b.py"} {
		repo.Write(name, "def _run(text):\n    return eval(text)\n")
	}
	return repo
}

// fetch posts form if there is one. Headers come as name and value in turn.
func fetch(t testing.TB, address string, form url.Values, headers ...string) (status int, body string) {
	t.Helper()
	method := http.MethodGet
	if form != nil {
		method = http.MethodPost
	}
	request, err := http.NewRequestWithContext(t.Context(), method, address, strings.NewReader(form.Encode()))
	must(t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for i := 0; i < len(headers); i += 2 {
		if request.Header.Set(headers[i], headers[i+1]); headers[i] == "Host" {
			request.Host = headers[i+1]
		}
	}
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	must(t, err)
	return response.StatusCode, string(text)
}
