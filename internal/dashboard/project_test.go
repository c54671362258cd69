package dashboard

import (
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/system/files"
)

// expectPage checks a page for texts. One that starts with "!" must be absent.
func expectPage(t *testing.T, address string, texts ...string) {
	t.Helper()
	_, body := fetch(t, address, nil)
	body = html.UnescapeString(body)
	for _, text := range texts {
		if wanted, isAbsent := strings.CutPrefix(text, "!"); strings.Contains(body, wanted) == isAbsent {
			t.Errorf("%s: want %q", address, text)
		}
	}
}

func TestAHistoryIsFoundWhereverItIs(t *testing.T) {
	usual, beside, both, reports := t.TempDir(), t.TempDir(), t.TempDir(), t.TempDir()
	for _, dir := range []string{usual, beside, both} {
		recordRuns(t, dir, 2, 1)
	}
	for _, dir := range []string{beside, both} {
		must(t, os.Rename(filepath.Join(dir, historyPlaces[0]), filepath.Join(dir, "history")))
		must(t, os.Mkdir(filepath.Join(dir, historyPlaces[0]), 0o777))
	}
	recordRuns(t, both, 1, 1)
	must(t, files.Write(filepath.Join(reports, "baseline.json"), []byte(`{"summary": {"pass_rate": 0.5}}`)))
	must(t, files.Write(filepath.Join(reports, "package.json"), []byte(`{}`)))
	home := start(t, filepath.Join(usual, historyPlaces[0]), filepath.Join(usual, ".argate"), beside, both, reports)
	for _, project := range []string{"1", "2", "3"} {
		expectPage(t, home+"projects/"+project, `Runs of evaluate <span class="count">2<`, "!No run is recorded",
			"!>problem<")
	}
	expectPage(t, home+"projects/4", "this history is not shown")
	expectPage(t, home+"projects/5", "No run is recorded", "!>problem<")
}

func TestProjectsAreNamedApart(t *testing.T) {
	projects := []*project{{Dir: "/a/shop/evals"}, {Dir: "/a/game/evals"}, {Dir: "/a/bot"},
		{Dir: "/b/x/.argate/history"}, {Dir: "/a/bot"}}
	nameApart(projects)
	for i, want := range []string{"shop/evals", "game/evals", "bot", "x/.argate/history", "bot"} {
		if projects[i].Name != want {
			t.Errorf("got %q, want %q", projects[i].Name, want)
		}
	}
}

func TestBranchesHaveGridsOfTheirOwn(t *testing.T) {
	s := newSuite(t)
	for _, branch := range []string{"main", "main", "topic", "main"} {
		onBranch(t, branch)
		s.record(nil)
	}
	home, runs := start(t, s.dir)+"projects/1", s.runs()
	expectPage(t, home+"/grid", "<strong>#4<", "!<strong>#3<", "<strong>#2<", "argate.yaml on topic")
	expectPage(t, home+"/grid?of=argate.yaml+on+topic", "!<strong>#4<", "<strong>#3<", "<strong>#2<")
	expectPage(t, home+"/run?id="+runs[3].ID, "before="+runs[1].ID)
}

func TestARunShowsTheComparisonThatItGot(t *testing.T) {
	onBranch(t, "main")
	s, broken := newSuite(t), map[string]string{"steady-1": "no", "steady-2": "no", "steady-3": "no", "steady-4": "no",
		"steady-5": "no", "steady-6": "no"}
	for range 5 {
		s.record(map[string]string{"steady-1": "ok, at first"})
	}
	s.record(broken)
	// The history would call the cases broken, and this baseline does not.
	s.gate(broken, evaluate.Past{Baseline: s.runs()[5].File, History: s.history()})
	s.gate(broken, evaluate.Past{History: s.history()})
	home, runs := start(t, s.dir)+"projects/1", s.runs()
	expectPage(t, home+"/run?id="+runs[6].ID, "PASS", "!still broken", "!without a comparison")
	expectPage(t, home+"/run?id="+runs[7].ID, "PASS", "still broken", "without a comparison", "</mark>, at first",
		"Before this change")

	// The first release's files hold neither a comparison nor a memory.
	newer := regexp.MustCompile(`(?m)^  "(as_compared|memory|follows)": .*\n|(?s)^  "(suite|` +
		`memory_of_cases)": .*?\n  [\]}],\n`)
	for _, run := range runs {
		text, err := os.ReadFile(run.File)
		must(t, err)
		must(t, os.WriteFile(run.File, newer.ReplaceAll(text, nil), 0o666))
	}
	expectPage(t, home+"/run?id="+runs[6].ID, "PASS", "still broken", "without a comparison", "ok, at first")
	expectPage(t, home+"/grid", runs[5].ID+`">since `)
}

func TestAHoldIsDecidedOnceUnderTheLock(t *testing.T) {
	dir := t.TempDir()
	id, home := recordHold(t, dir, "topic", "a"), start(t, dir)
	var deciders sync.WaitGroup
	for i := range 8 {
		deciders.Go(func() {
			_, _, _ = review.DecideHold(filepath.Join(dir, ledger.DefaultPath), i%2 == 0,
				review.Ruling{Record: id, Reason: "In a terminal"})
		})
		deciders.Go(func() {
			fetch(t, home+"projects/1/decision",
				url.Values{"id": {id}, "decision": {[]string{"approve", "reject"}[i%2]}, "reason": {"On a page"}})
		})
	}
	deciders.Wait()
	if got := countRecords(t, dir); got != 2 {
		t.Errorf("got %d records, want the hold and one decision", got)
	}
}

func TestAskingTwiceIsNoError(t *testing.T) {
	repo := riskyProject(t)
	id, home := recordHold(t, repo.Dir, "topic", "a"), start(t, repo.Dir)+"projects/1"
	for path, form := range map[string]url.Values{"/decision": {"id": {id}, "decision": {"approve"},
		"reason": {"Fine"}}, "/review": {}} {
		for range 2 {
			if status, body := fetch(t, home+path, form); status != http.StatusOK {
				t.Errorf("%s: status %d\n%s", path, status, body)
			}
		}
	}
	expectPage(t, home, "Reviews in progress or unrecorded: 1", `Ledger <span class="count">2<`)
}

func TestNoPageShowsASecretThatWasUnknownWhenItWasRecorded(t *testing.T) {
	const secret = "quince&canary"
	s := newSuite(t, "leaks")
	s.record(nil)
	s.record(map[string]string{"leaks": "Use " + secret})
	onBranch(t, "try-"+secret)
	s.record(map[string]string{"leaks": "Use " + secret})
	hold, runs := recordHold(t, s.dir, "try-"+secret, "a"), s.runs()
	t.Setenv("GATEWAY", secret)
	const judge = "judge: {type: openai, model: m, api_key_env: GATEWAY}"
	must(t, os.WriteFile(filepath.Join(s.dir, "spec.yaml"), []byte(judge), 0o666))
	home := start(t, s.dir)
	for path, held := range map[string]bool{
		"": true, "projects/1": true, "projects/1/run?id=" + runs[1].ID: true, "projects/1/record?id=" + hold: true,
		"projects/1/compare?before=1&after=2": true, "projects/1/case?id=leaks": false,
		"projects/1/grid": false, "projects/1/trend": false,
	} {
		_, body := fetch(t, home+path, nil)
		if strings.Contains(body, "canary") || held && !strings.Contains(body, "[redacted]") {
			t.Errorf("%q shows the secret, or nothing in its place", path)
		}
	}
}
