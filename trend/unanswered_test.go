package trend

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// historyOfCases writes a run for each "verdict cases", with a letter for each
// case: 1 passed, 0 failed, m had mixed trials, e was an error, - had no result, and q failed in quarantine.
// A case that is a dot is not listed.
func historyOfCases(t *testing.T, runs ...string) *History {
	t.Helper()
	tallies := map[rune]string{
		'1': `"trials": 1, "passes": 1`, '0': `"trials": 1, "passes": 0`, 'm': `"trials": 2, "passes": 1`,
		'e': `"trials": 1, "errors": 1, "status": "error"`, '-': `"status": "missing"`,
		'q': `"trials": 1, "passes": 0, "quarantine": {"until": "2999-01-01", "reason": "x"}`,
	}
	dir := t.TempDir()
	for number, run := range runs {
		verdict, letters, _ := strings.Cut(run, " ")
		var cases []string
		for id, letter := range letters {
			if letter != '.' {
				cases = append(cases, fmt.Sprintf(`{"id": "c%d", %s}`, id, tallies[letter]))
			}
		}
		passed := float64(strings.Count(letters, "1")) + float64(strings.Count(letters, "m"))/2
		write(t, filepath.Join(dir, fmt.Sprintf("%03d.json", number)), fmt.Sprintf(
			`{"schema_version": 1, "verdict": %q, "cases": [%s],
			"summary": {"pass_rate": %g, "avg_latency_ms": 9, "gate_passed": %t, "total_trials": %d}}`,
			verdict, strings.Join(cases, ","), passed/float64(len(cases)), verdict == "pass", len(cases)))
	}
	return load(t, dir)
}

func TestUnansweredCasesAreLeftOut(t *testing.T) {
	const usual = "pass 1111111100"
	tests := []struct{ name, run, passRate, latency string }{
		{"an outage", "hold eeeeeeeeee", "gap", "gap"},
		{"one that was recorded as a failure", "fail eeeeeeeeee", "gap", "gap"},
		{"or as a pass", "pass eeeeeeeeee", "gap", "gap"},
		{"no results", "hold ----------", "gap", "gap"},
		{"too few answers", "hold 1111eeeeee", "gap", "gap"},
		{"the hard cases time out", "hold 1111111eee", "0.80", "gap"},
		{"the easy ones do", "hold eeeee11100", "0.80", "gap"},
		{"the results are cut short", "hold 111111....", "0.80", "gap"},
		{"a real loss beside an outage", "fail eeeee11000", "0.62", "gap"},
		{"one error in a failed run", "fail 000011110e", "0.37", "9.00"},
		{"an error that shipped", "pass e111111100", "0.80", "9.00"},
		{"wrong answers", "fail 0000000000", "0.00", "9.00"},
	}
	show := func(value *float64) string {
		if value == nil {
			return "gap"
		}
		return fmt.Sprintf("%.2f", *value)
	}
	for _, test := range tests {
		h := historyOfCases(t, usual, usual, usual, test.run)
		a := h.Analyze(Options{})
		rate, latency := show(a.Fits[0].Values[3]), show(a.Fits[1].Values[3])
		if rate != test.passRate || latency != test.latency {
			t.Errorf("%s: fitted %s and %s, want %s and %s", test.name, rate, latency, test.passRate, test.latency)
		}
		if a.Runs[3].Figures != h.Runs[3].Figures || h.Runs[3].outage != nil {
			t.Errorf("%s: the run's own figures changed", test.name)
		}
	}
}

func TestOnlyErrorsThatLastAreADecline(t *testing.T) {
	for runs, want := range map[string]string{
		"pass e111111111,pass 11ee111111,pass 1111eee111":                 "1.00 1.00 1.00 1.00",
		"pass ee11111111,pass ee11111111,pass 1111111111":                 "1.00 1.00 1.00 1.00",
		"pass ee11111111,hold eeeeee1111,pass 11ee111111":                 "1.00 1.00 1.00",
		"pass e111111111,pass ee11111111,pass eee1111111,pass eee1111111": "1.00 0.90 0.80 0.70 0.70",
		"pass ee11111111,hold eeeeeeeeee,pass ee11111111":                 "1.00 0.80 0.80",
	} {
		a := historyOfCases(t, strings.Split("pass 1111111111,"+runs, ",")...).Analyze(Options{})
		if got := strings.Trim(fmt.Sprintf("%.2f", a.Fits[0].Measured()), "[]"); got != want {
			t.Errorf("%s: fitted %s, want %s", runs, got, want)
		}
	}
}

func TestAWindowOfOutagesSaysThatItCannotFail(t *testing.T) {
	a := historyOfCases(t, "pass 11", "hold ee", "hold ee").Analyze(Options{FailOn: []Metric{PassRate}})
	expectWarning(t, a.Warnings[1:], "cannot fail the gate; record runs whose cases are answered")
}
