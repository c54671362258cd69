package trend

import (
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/scoring"
)

// appendScores adds a record like r for each score. A score of "-" is absent.
func appendScores(t *testing.T, path string, r ledger.Record, worse, scores string) {
	t.Helper()
	for score := range strings.FieldsSeq(scores) {
		r.Time, r.Verdict, r.Worse = noon, scoring.Pass, map[string]string{"score": worse}
		r.Values = map[string]jsontext.Value{"ok": jsontext.Value("true")}
		if score != "-" {
			r.Values["score"] = jsontext.Value(score)
		}
		if _, _, err := ledger.Update(path,
			func(iter.Seq[ledger.Record]) (ledger.Record, error) { return r, nil }); err != nil {
			t.Fatal(err)
		}
	}
}

var game = ledger.Record{Gate: "metrics", Subject: "game"}

func TestLedgerDirections(t *testing.T) {
	for _, test := range []struct {
		worse, scores string
		direction     Direction
		verdict       scoring.Verdict
	}{
		{"lower", "9 8 7", Declining, scoring.Fail},
		{"lower", "-7 -8 -9", Declining, scoring.Fail},
		{"lower", "7 8 9", Improving, scoring.Pass},
		{"higher", "0.00007 0.00008 0.00009", Increasing, scoring.Fail},
		{"higher", "9 8 7", Decreasing, scoring.Pass},
		{"", "7 8 9", Increasing, scoring.Pass},
		{"higher", "1000 1004 1008", Stable, scoring.Pass},
		{"lower", "0 0 0", Stable, scoring.Pass},
		{"lower", "5 5 null 5 - 1e308", Stable, scoring.Pass},
		{"lower", "9 null 7", InsufficientData, scoring.Skipped},
	} {
		path := filepath.Join(t.TempDir(), "ledger.jsonl")
		appendScores(t, path, game, test.worse, test.scores)
		a := load(t, path).Analyze(Options{FailOn: []Metric{LedgerValues}})
		if len(a.Fits) != 1 || a.Fits[0].Direction != test.direction || a.Findings[0].Verdict != test.verdict {
			t.Errorf("%+v: got %+v", test, a.Findings)
		}
	}
}

func TestLedgerWindowsEachSource(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.jsonl")
	appendScores(t, path, game, "lower", "1 9 8 7")
	for _, branch := range []string{"a", "b", "c"} {
		appendScores(t, path, ledger.Record{Gate: "review", Subject: branch}, "lower", "4")
		appendScores(t, path, ledger.Record{Gate: "metrics", Subject: "blog"}, "lower", "2")
	}
	var got []string
	for _, fit := range load(t, path).Analyze(Options{Window: 3}).Fits {
		got = append(got, fit.Label+" "+string(fit.Direction))
	}
	if want := "metrics/blog/score stable, metrics/game/score declining, review/score stable"; strings.Join(got,
		", ") != want {
		t.Errorf("got %q, want %s", got, want)
	}
}

func TestLedgerStartsFromAnAcceptedRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.jsonl")
	accepted := game
	accepted.Accepted = true
	appendScores(t, path, game, "lower", "9 9 9 9 9")
	appendScores(t, path, accepted, "lower", "5")
	appendScores(t, path, game, "lower", "5 5")
	a := load(t, path).Analyze(Options{Confidence: 0.95})
	if a.regresses() || len(a.Steps) != 1 || !a.Steps[0].Accepted || a.Steps[0].RunID != a.Runs[5].ID {
		t.Errorf("got %+v with steps %+v", a.Findings, a.Steps)
	}
}

func TestLedgerSkipsADamagedRecord(t *testing.T) {
	path := filepath.Join(t.TempDir(), "ledger.jsonl")
	appendScores(t, path, game, "lower", "9 8 7")
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	write(t, path, strings.Replace(string(text), "\n", "\n{oops\n", 1))
	history := load(t, path)
	expectWarning(t, history.Warnings, "ledger.jsonl:2")
	if len(history.Runs) != 3 {
		t.Errorf("got %d runs, want 3", len(history.Runs))
	}
}
