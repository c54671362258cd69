package dashboard

import (
	"fmt"
	"html"
	"iter"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
	"github.com/argate/argate/trend"
)

func TestEveryRequestIsGuarded(t *testing.T) {
	home := start(t, riskyProject(t).Dir)
	address, err := url.Parse(home)
	must(t, err)
	root, light := "http://"+address.Host, url.Values{"phase": {"light"}}
	for name, test := range map[string]struct {
		address string
		form    url.Values
		headers []string
		want    int
	}{
		"the printed address": {home, nil, nil, http.StatusOK},
		"by name":             {home, nil, []string{"Host", "localhost:" + address.Port()}, http.StatusOK},
		"no token":            {root + "/", nil, nil, http.StatusForbidden},
		"a wrong token":       {root + "/wrong/projects/1/review", light, nil, http.StatusForbidden},
		"another host":        {home, nil, []string{"Host", "rebound.example:" + address.Port()}, http.StatusForbidden},
		"another origin": {home + "projects/1/review", light, []string{"Origin", "http://127.0.0.1:1"},
			http.StatusForbidden},
		"a hidden origin":     {home + "projects/1/review", light, []string{"Origin", "null"}, http.StatusForbidden},
		"another project":     {home + "projects/2", nil, nil, http.StatusNotFound},
		"a path for a run":    {home + "projects/1/run?id=../../argate.yaml", nil, nil, http.StatusNotFound},
		"a path for a review": {home + "projects/1/review?id=../../../argate.yaml", nil, nil, http.StatusNotFound},
		"a made-up policy": {home + "projects/1/review", url.Values{"policy": {"; rm"}}, nil,
			http.StatusUnprocessableEntity},
	} {
		if got, body := fetch(t, test.address, test.form, test.headers...); got != test.want {
			t.Errorf("%s: status %d, want %d\n%.300s", name, got, test.want, body)
		}
	}
}

func TestPages(t *testing.T) {
	full, empty, damaged := t.TempDir(), t.TempDir(), t.TempDir()
	ids := recordRuns(t, full, 12, 10)
	must(t, files.Write(filepath.Join(damaged, "history/cut.json"), []byte(`{"summary": `)))
	must(t, files.Write(filepath.Join(damaged, "history/python.json"), []byte(`{"summary": {"pass_rate": 0.5}}`)))
	must(t, files.Write(filepath.Join(damaged, ledger.DefaultPath), []byte("not a ledger\n")))
	home := start(t, full, empty, damaged)
	for path, want := range map[string]string{
		"":                            "Pass rate 83.3%",
		"projects/1":                  "Runs of evaluate",
		"projects/1/trend?window=0":   "Flakiest",
		"projects/1/grid":             `breaks</code></a></th><td><span class="kind broken">`,
		"projects/1/run?id=" + ids[7]: "global.minimum_pass_rate",
		"projects/1/compare?before=" + ids[0] + "&after=" + ids[10]: "1 case broke",
		"projects/1/run?id=" + ids[6]:                               "Compare with the run before",
		"projects/1/case?id=%3Cb%3Eflaky":                           "is flaky",
		"projects/1/case?id=none":                                   "has the case",
		"projects/3/grid":                                           "These runs list no cases",
		"projects/2/":                                               "No run is recorded yet",
		"projects/2/trend":                                          "No run is recorded yet",
		"projects/2/grid":                                           "No run is recorded yet",
		"projects/2/record?id=1":                                    "ledger.jsonl",
		"projects/3":                                                "cut.json:1: the file is cut off",
		"projects/3/run?id=python":                                  "pass rate 50%",
		"projects/3/compare?before=python&after=python":             "lists no cases",
	} {
		if _, body := fetch(t, home+path, nil); !strings.Contains(body, want) || strings.Contains(body, "<b>") ||
			strings.Contains(body, "<script>no") {
			t.Errorf("%s lacks %q, or lets text become markup", path, want)
		}
	}
}

func TestARunIsFoundByIDOrNumber(t *testing.T) {
	view := historyView{runs: []history.Head{{ID: "a"}, {ID: "3"}, {ID: "c"}}}
	for name, want := range map[string]int{"a": 0, "1": 0, "#2": 1, "3": 1, "#3": 2, "0": -1, "4": -1, "-1": -1,
		"": -1} {
		if got, err := view.indexOf(name); (err != nil) != (want < 0) || err == nil && got != want {
			t.Errorf("%q: got %d and %v, want %d", name, got, err, want)
		}
	}
	_, err := view.indexOf(" 2 ")
	must(t, err)
}

func TestTheTrendPageNumbersRuns(t *testing.T) {
	s, _, _ := brokenSuite(t)
	_, body := fetch(t, start(t, s.dir)+"projects/1/trend?window=10", nil)
	for _, want := range []string{"at run 13 (", "#16, ", ">16</td>"} {
		if !strings.Contains(body, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestPhrasesAreMarkedWhileTheChecksAreTheSame(t *testing.T) {
	s := newSuite(t, "refund")
	s.phrases["refund"] = []string{"sorry", "ok"}
	s.record(map[string]string{"refund": "sorry, ok"})
	s.record(map[string]string{"refund": "sorry, no"})
	home := start(t, s.dir) + "projects/1"
	expect := func(text *regexp.Regexp, want bool) {
		t.Helper()
		for _, path := range []string{"/run?id=2", "/compare?before=1&after=2"} {
			if _, body := fetch(t, home+path, nil); text.MatchString(body) != want {
				t.Errorf("%s: a match of %s is %t", path, text, !want)
			}
		}
	}
	marked := regexp.MustCompile(`<mark[^>]*>sorry`)
	expect(marked, true)

	s.phrases["refund"] = []string{"sorry", "no"}
	s.gate(nil, evaluate.Past{})
	expect(marked, false)

	must(t, os.WriteFile(filepath.Join(s.dir, "argate.yaml"), []byte("cases: ["), 0o666))
	expect(regexp.MustCompile("Phrases are not marked"), true)
}

func TestOnlyALongExcerptLooksCut(t *testing.T) {
	for answer, want := range map[string]bool{strings.Repeat("word ", 100): true, strings.Repeat("語", 100) +
		"…": false} {
		if got := looksCut(scoring.Outcome{Excerpt: safetext.Head(answer)}); got != want {
			t.Errorf("%.20q: got %t", answer, got)
		}
	}
}

func TestTheGridLabelsCasesThatTheComparisonDoesNotName(t *testing.T) {
	run := &history.Run{Evaluation: &scoring.Evaluation{Cases: []scoring.Outcome{
		{ID: "steady", Trials: 3, Passes: 2, Errors: 1},
		{ID: "flaky", Trials: 3, Passes: 2},
		{ID: "failing", Trials: 3},
		{ID: "unanswered", Trials: 3, Errors: 3},
		{ID: "quarantined", Trials: 1, Quarantine: &spec.Quarantine{}},
		{ID: "accepted", Trials: 1, AcceptedFor: "a reason"},
	}}}
	byID := map[string]*gridCase{}
	for _, c := range run.Cases {
		byID[c.ID] = &gridCase{}
	}
	must(t, label(run, byID))
	for id, c := range byID {
		if string(c.Kind) != id {
			t.Errorf("%s is labelled %s", id, c.Kind)
		}
	}
}

func TestTheGridDatesOnlyABreakThatTheHistoryRemembers(t *testing.T) {
	s, good := newSuite(t, "refund"), newSuite(t, "refund")
	for range 12 {
		good.record(nil)
	}
	// Held to another history, the case is broken. In its own it has never passed.
	for range 3 {
		s.gate(map[string]string{"refund": "no"}, evaluate.Past{Baseline: good.history(), History: s.history()})
	}
	if _, body := fetch(t, start(t, s.dir)+"projects/1/grid", nil); !strings.Contains(body,
		`<span class="kind broken">broken</span></td>`) {
		t.Error("the case is not broken, or has a date")
	}
}

func TestPagesShowScores(t *testing.T) {
	steady, fallen := t.TempDir(), t.TempDir()
	recordScores(t, steady, 0.9, 0.9, 0.9)
	ids := recordScores(t, fallen, 0.9, 0.9, 0.9, 0.9, 0.9, 0.5)
	home := start(t, steady, fallen)
	for path, want := range map[string]string{
		"projects/1":                  `Score "<b>recall" is stable`,
		"projects/2":                  `Score "<b>recall" is declining`,
		"projects/2/":                 `Pass rate 100%, "<b>recall" 0.5, "tone" 0.25`,
		"projects/2/trend":            "<b>recall",
		"projects/2/run?id=" + ids[5]: "scores.<b>recall.allowed_drop",
		"projects/2/compare?before=" + ids[0] + "&after=" + ids[5]: "Cases whose score worsened most",
	} {
		if _, body := fetch(t, home+path, nil); !strings.Contains(html.UnescapeString(body), want) ||
			strings.Contains(body, "<b>") {
			t.Errorf("%s lacks %q, or lets text become markup", path, want)
		}
	}
}

func TestACardShowsTheReviewThatStands(t *testing.T) {
	record := func(gate string, verdict scoring.Verdict, change, phase string) ledger.Record {
		return ledger.Record{Gate: gate, Verdict: verdict, EvidenceHash: change,
			Detail: []byte(`{"phase": "` + phase + `"}`)}
	}
	held, approved := record(review.Gate, scoring.Hold, "a", review.Full),
		record(review.DecisionGate, scoring.Pass, "a", "")
	for want, newestFirst := range map[scoring.Verdict][]ledger.Record{
		scoring.Pass: {approved, held},
		scoring.Fail: {approved, record(review.Gate, scoring.Fail, "b", review.Full), held},
		scoring.Hold: {record(review.Gate, scoring.Pass, "a", review.Light), held},
	} {
		if got := latestOfEachGate(newestFirst); len(got) != 1 || got[0].Verdict != want {
			t.Errorf("got %+v, want one %s", got, want)
		}
	}
}

func TestAComparisonKeepsTheRunsOwnFigures(t *testing.T) {
	dir := t.TempDir()
	for range 2 {
		scorer := scoring.NewScorer(spec.Default(), scoring.Options{})
		for _, latency := range []float64{100, 100, 1000} {
			scorer.Add(scoring.Result{ID: "a", Passed: new(true), LatencyMS: &latency})
		}
		e, err := scorer.Evaluate(nil)
		must(t, err)
		_, err = trend.Record(dir, e, trend.Stamp{Time: time.Now()})
		must(t, err)
	}
	listing, err := history.List(dir)
	must(t, err)
	_, e, err := compare(listing.Runs[0], listing.Runs[1])
	must(t, err)
	if got := *e.Summary.Unrounded.P95LatencyMS; got != 1000 {
		t.Errorf("p95 is %v, want 1000", got)
	}
}

var idAndTime = regexp.MustCompile(`"run_id": .*\n.*"timestamp": ".*"`)

// BenchmarkPages serves 10,000 runs of 200 cases and 10,000 ledger records, once they are read.
func BenchmarkPages(b *testing.B) {
	dir := b.TempDir()
	ids := recordRuns(b, dir, 40, 198)
	// The older runs are copies, since recording them would take many minutes.
	copied := filepath.Join(dir, historyPlaces[0], ids[35]+".json")
	text, err := os.ReadFile(copied)
	must(b, err)
	for i := range 10_000 - len(ids) {
		at := time.Unix(int64(1.6e9+i*3600), 0).UTC()
		id := at.Format("20060102T150405Z") + "-copy"
		head := fmt.Sprintf(`"run_id": %q,`+"\n"+`  "timestamp": %q`, id, at.Format(history.TimestampLayout))
		must(b, os.WriteFile(strings.Replace(copied, ids[35], id, 1), idAndTime.ReplaceAll(text, []byte(head)), 0o666))
	}
	for i := range 10_000 {
		_, _, err := ledger.Update(filepath.Join(dir, ledger.DefaultPath),
			func(iter.Seq[ledger.Record]) (ledger.Record, error) {
				return ledger.Record{Time: time.Now(), Gate: "metrics", Verdict: scoring.Pass,
					Values: map[string]jsontext.Value{"n": fmt.Append(nil, 100+i%7)}}, nil
			})
		must(b, err)
	}
	time.Sleep(2 * time.Second) // Files that have just changed are not cached.
	b.Run("first", func(b *testing.B) {
		for b.Loop() {
			home, stop := startStoppable(b, dir)
			fetch(b, home, nil)
			stop()
		}
	})
	home := start(b, dir) + "projects/1"
	for page := "Reading the history"; strings.Contains(page, "Reading the history"); time.Sleep(time.Second) {
		_, page = fetch(b, home, nil)
	}
	for name, path := range map[string]string{
		"project": "", "trend": "/trend", "whole trend": "/trend?window=0", "grid": "/grid",
		"run": "/run?id=" + ids[39], "case": "/case?id=breaks&run=" + ids[39], "version": "/version",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				fetch(b, home+path, nil)
			}
		})
	}
}
