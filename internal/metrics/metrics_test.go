package metrics

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func runOn(t *testing.T, rules, measurements string, job Job) *Result {
	t.Helper()
	var err error
	if job.Spec, err = spec.Parse("s.yaml", []byte("metrics: {"+rules+"}")); err != nil {
		t.Fatal(err)
	}
	job.Results, job.Stdin = "-", strings.NewReader(measurements)
	result, err := Run(t.Context(), job)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestWhatIsNotANumberIsNeverZero(t *testing.T) {
	for _, test := range []struct{ jq, measurements, want string }{
		{".n", `{}`, `"n" is missing`},
		{".n", `{"n": null}`, `"n" is missing`},
		{".n", `{"n": "0"}`, `is the text "0"`},
		{".n", `{"n": false}`, "is false, not a number"},
		{".n", `{"n": NaN}`, `"n" is missing`},
		{".n", `{"n": []}`, "not a number"},
		{".errors | length", `{}`, `"n" is missing`},
		{".errors | length", `{"errors": null}`, `"n" is missing`},
		{"if .m < 5 then 0 else 1 end", `{}`, `"n" is missing: it `},
		{"if max < 5 then 0 else 1 end", `[0, null]`, `"n" is missing: it compares null`},
		{"max", `[0, null]`, `"n" is missing`},
		{"add", `[0, NaN]`, `"n" is missing`},
		{".[]", `[0, 0]`, "is 2 values"},
		{"0 / .n", `{"n": 0}`, "could not be computed"},
		{"-infinite", `{}`, "not a finite number"},
	} {
		r := runOn(t, "values: {n: '"+test.jq+"'}, stability: {n: {max: 0}}, bands: {b: {n: {max: 0}}}",
			test.measurements, Job{})
		if r.Tiers != (Tiers{scoring.Fail, scoring.Skipped, scoring.Skipped}) ||
			!strings.Contains(r.Findings[0].Message, test.want) {
			t.Errorf("%+v: %v, %s", test, r.Tiers, r.Findings[0].Message)
		}
		if test.measurements == `{"n": false}` {
			continue
		}
		if r := runOn(t, "values: {n: {jq: '"+test.jq+"', default: 0}}, stability: {n: {max: 0}}", test.measurements,
			Job{}); r.Verdict != scoring.Pass {
			t.Errorf("%+v with a default: %s", test, r.Verdict)
		}
	}
}

func TestBands(t *testing.T) {
	const rules = `values: {a: '.[0]', b: '.[1]', c: '.[2]'}, bands_needed: 2,
  bands: {a: {a: {min: 0.3, max: 1}}, b: {b: {equals: 1}}, c: {veto: true, c: {min: 1}}}`
	for measurements, want := range map[string]scoring.Verdict{
		"[1, 1, 1]": scoring.Pass, "[0.29999999999999993, 0, 1]": scoring.Pass, "[1.001, 0, 1]": scoring.Warn,
		"[1, 1, 0]": scoring.Fail, "[1, 1]": scoring.Fail,
	} {
		if got := runOn(t, rules, measurements, Job{}).Verdict; got != want {
			t.Errorf("%s: got %s, want %s", measurements, got, want)
		}
	}
}

// replay runs each word through one ledger, and returns the verdicts' initials.
// A word that ends in ! is accepted, and an outlier's verdict is followed by *.
func replay(t *testing.T, rules, runs string) string {
	ledger, verdicts := filepath.Join(t.TempDir(), "ledger.jsonl"), ""
	for word := range strings.FieldsSeq(runs) {
		value, accept := strings.CutSuffix(word, "!")
		r := runOn(t, "values: {n: .}, "+rules, value, Job{Ledger: ledger, Accept: accept})
		verdicts += string(r.Verdict[:1])
		if slices.Contains(r.Outliers, "n") {
			verdicts += "*"
		}
	}
	return verdicts
}

func TestTheLedgerKeepsTheBaseline(t *testing.T) {
	const lower, higher = "regression: {n: {worse: lower}}", "regression: {n: {worse: higher}}"
	falls := ""
	for i := range 11 {
		falls += fmt.Sprint(100*math.Pow(0.9, float64(i)), " ")
	}
	for _, test := range []struct{ rules, runs, want string }{
		{lower, "8 8 6 8 8 9 8 153 7 7", "pppppppp*pp"},
		{lower, falls, "pppwwwwffff"},
		{lower, "8 153 7", "pp*p"},
		{lower, "1 100 100 90 80 70 60 49", "pp*pppwwf"},
		{lower, "8 8 8 153 153 153 7", "pppp*ppf"},
		{lower, "100 75 74 50 49", "ppwwf"},
		{lower, "100 40 40 40! 40 29", "pffppw"},
		{lower, "-10 -12 -16", "ppf"},
		{higher, "100 100 1 100 126 151", "ppp*pwf"},
		{higher, "0 0 1", "ppf"},
		{"bands_needed: 0, bands: {b: {n: {min: 1}}}", "0 0 1 0 0 0 0 1", "pppppwwp"},
		{"stability: {n: {min: 1}}, " + lower, "8 0! 3", "pff"},
	} {
		if got := replay(t, test.rules, test.runs); got != test.want {
			t.Errorf("%s on %s: got %s, want %s", test.rules, test.runs, got, test.want)
		}
	}
}

func TestALooserLimitIsPointedOutOnce(t *testing.T) {
	job := Job{Ledger: filepath.Join(t.TempDir(), "ledger.jsonl")}
	for _, run := range []struct{ limit, want string }{
		{"min: 5", ""}, {"min: 6, max: 9", ""}, {"min: 2, max: 9", "went from 6 to 2"}, {"min: 2, max: 9", ""},
		{"min: 2", `n.max" was removed`},
	} {
		got := strings.Join(runOn(t, "values: {n: .n}, stability: {n: {"+run.limit+"}}", `{"n": 7}`, job).Warnings,
			"\n")
		if !strings.Contains(got, run.want) || run.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", run.limit, got, run.want)
		}
	}
}
