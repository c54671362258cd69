package main

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"strings"
	"testing"

	"github.com/argate/argate/internal/evaluate/calibrate"
)

// numberedLines joins what line gives for each number below count.
func numberedLines(count int, line func(i int) string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(line(i) + "\n")
	}
	return text.String()
}

func calibrated(t *testing.T, args ...string) (c calibrate.Calibration) {
	t.Helper()
	got := call(t, append([]string{"calibrate", "--results", "r.jsonl", "--labels", "l.csv"}, args...)...)
	if got.exit != exitShip {
		t.Fatal(got)
	}
	must(t, json.Unmarshal([]byte(got.stdout), &c))
	return c
}

func TestCalibrateReadsBackItsSample(t *testing.T) {
	// Trial 0 is right and trial 1 is wrong, and the verdicts say so.
	enter(t, map[string]string{"r.jsonl": numberedLines(400, func(i int) string {
		return fmt.Sprintf(`{"id": "-%d", "trial": %d, "variant": "v%d", "passed": %v, "response": "- said `+
			`\"%[4]v\";\nso, é"}`,
			i/4, i%2, i/2%2, i%2 == 0)
	})})
	if got := call(t, "calibrate", "--results", "r.jsonl", "--sample", "l.csv"); !strings.Contains(got.stderr,
		"pick one with --target") {
		t.Fatal(got)
	}
	call(t, "calibrate", "--results", "r.jsonl", "--sample", "l.csv", "--target", "v1", "--sample-size", "50")
	table, err := csv.NewReader(strings.NewReader(readFile(t, "l.csv"))).ReadAll()
	must(t, err)
	for _, row := range table[1:41] {
		row[len(row)-1] = strings.ToUpper(fmt.Sprint(strings.Contains(row[len(row)-2], "true")))
	}
	var saved strings.Builder
	excel := csv.NewWriter(&saved)
	excel.Comma, excel.UseCRLF = ';', true
	must(t, excel.WriteAll(table))
	must(t, os.WriteFile("l.csv", []byte(saved.String()), 0o666))

	c := calibrated(t, "--target", "v1")
	if c.Verdict != "pass" || c.Labels != 40 || *c.Kappa != 1 || c.CorrectedPassRate.Estimate != 0.5 ||
		len(c.Warnings) > 0 {
		t.Errorf("%+v", c)
	}
	must(t, os.WriteFile("r.jsonl", []byte(strings.ReplaceAll(readFile(t, "r.jsonl"), "said", "wrote")), 0o666))
	if c := calibrated(t, "--target", "v1"); !strings.Contains(fmt.Sprint(c.Warnings), "shows other answers") {
		t.Errorf("new answers got no warning: %+v", c)
	}
	for labels, want := range map[string]string{
		"id,passed\n-1,yes":            "has 2 trials, and a label is for one answer",
		"id,trial,passed\n-1,2,yes":    "its trials go from 0 to 1",
		"id,variant,passed\n-1,v0,yes": "check --target",
	} {
		must(t, os.WriteFile("l.csv", []byte(labels), 0o666))
		got := call(t, "calibrate", "--results", "r.jsonl", "--labels", "l.csv", "--target", "v1")
		if got.exit != exitUndecided || !strings.Contains(got.stderr, want) {
			t.Errorf("%q: %v", labels, got)
		}
	}
}

func TestCalibrateDoubts(t *testing.T) {
	// The verdicts fail every fourth case of 400, and ten more rows have none.
	results := numberedLines(400, func(i int) string { return fmt.Sprintf(`{"id": %d, "passed": %v}`, i, i%4 > 0) }) +
		numberedLines(10, func(i int) string { return fmt.Sprintf(`{"id": "x%d", "response": "unchecked"}`, i) })
	for _, test := range []struct {
		count, step int
		isRight     func(id int) bool
		kappa       float64
		want        string
	}{
		{40, 4, func(int) bool { return false }, math.NaN(), "the verdicts pass 0% of the labelled cases"},
		{40, 1, func(id int) bool { return id%4 > 0 }, 1, "the first 40 cases"},
		{12, 3, func(id int) bool { return id%4 > 0 }, 1, "too few"},
		{100, 3, func(id int) bool { return id%4 > 1 }, 0.5, "too lenient"},
		{100, 3, func(int) bool { return true }, 0, "too strict"},
	} {
		enter(t, map[string]string{"r.jsonl": results, "l.csv": "id,passed\n" +
			numberedLines(test.count, func(i int) string {
				return fmt.Sprint(i*test.step, ",", test.isRight(i*test.step))
			})})
		c := calibrated(t)
		if c.Verdict != "warn" || c.Cases != 400 || !strings.Contains(c.Reasons[0], test.want) ||
			(c.Kappa == nil) != math.IsNaN(test.kappa) || c.Kappa != nil && *c.Kappa != test.kappa {
			t.Errorf("want %q and kappa %v, got %q", test.want, test.kappa, c.Reasons)
		}
	}
}
