package trend

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

// writeCases adds a run whose cases are the given JSON objects.
func writeCases(t *testing.T, dir string, number int, cases ...string) {
	t.Helper()
	write(t, filepath.Join(dir, fmt.Sprintf("%03d.json", number)), fmt.Sprintf(
		`{"schema_version": 1, "run_id": "%03d", "timestamp": "2026-05-01", "summary": {"pass_rate": 1}, "cases": `+
			`[%s%s`,
		number, strings.Join(cases, ","), "\n  ]\n}"))
}

func flakiestIn(t *testing.T, dir string) *Analysis {
	t.Helper()
	a := load(t, dir).Analyze(Options{})
	a.FindFlakyCases()
	return a
}

func TestFlakiestCases(t *testing.T) {
	dir := t.TempDir()
	// Each digit is a run's passes of two trials.
	passes := map[string]string{"steady": "22222", "broke": "22000", "fixed": "00002", "blip": "22122", "coin": "20202",
		"split": "22212"}
	for run := range 5 {
		var cases []string
		for id, digits := range passes {
			cases = append(cases, fmt.Sprintf(`{"id": %q, "trials": 2, "passes": %c}`, id, digits[run]))
		}
		writeCases(t, dir, run, cases...)
	}
	writeCases(t, dir, 5, `{"id": "coin", "trials": }`)
	a := flakiestIn(t, dir)
	if want := []FlakyCase{{"coin", 6, 10, 4}, {"blip", 9, 10, 1}, {"split", 9, 10, 1}}; !slices.Equal(a.FlakiestCases,
		want) {
		t.Errorf("got %v, want %v", a.FlakiestCases, want)
	}
	if len(a.Warnings) != 1 || !strings.Contains(a.Warnings[0], "005.json") || a.Verdict != scoring.Pass {
		t.Errorf("got %s, %q", a.Verdict, a.Warnings)
	}
}

func TestFlakiestCasesAreBounded(t *testing.T) {
	dir := t.TempDir()
	var cases []string
	for id := range flakiestShown + 1 {
		cases = append(cases, fmt.Sprintf(`{"id": "c%d", "trials": 2, "passes": 1}`, id))
	}
	for run := range runsReadWhole + 1 {
		writeCases(t, dir, run, cases...)
	}
	if got := flakiestIn(t, dir).FlakiestCases; len(got) != flakiestShown || got[0].Flips != runsReadWhole {
		t.Errorf("got %v", got)
	}
}

func BenchmarkTrendWithFlakyCases(b *testing.B) {
	dir := manyRuns(b, 10_000)
	for b.Loop() {
		a := load(b, dir).Analyze(confident)
		if a.FindFlakyCases(); len(a.Warnings) > 0 {
			b.Fatal(a.Warnings)
		}
	}
}
