package results

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// gradedFiles write one row for each value of the score acc.
var gradedFiles = map[string]struct{ around, row string }{
	"Inspect": {inspectJSON("success", "%s"), `{"id":%d,"scores":{"acc":{"value":%s}}}`},
	"lm-eval": {"[%s]", `{"doc_id":%d,"doc_hash":"h","filtered_resps":["x"],"metrics":["acc"],"acc":%s}`},
	"pydantic-evals": {`{"cases":[%s]}`,
		`{"name":"n%d","output":"x","task_duration":1,"assertions":{},"scores":{"acc":{"value":%s}}}`},
}

// statusesOf scores a tool's file, and returns the status of each value in turn.
func statusesOf(t *testing.T, tool, limits, values string) string {
	t.Helper()
	parsed, err := spec.Parse("argate.yaml", []byte("global: {minimum_pass_rate: 0}\n"+limits))
	if err != nil {
		t.Fatal(err)
	}
	var lines, statuses []string
	for i, value := range strings.Fields(values) {
		lines = append(lines, fmt.Sprintf(gradedFiles[tool].row, i, value))
	}
	scorer := scoring.NewScorer(parsed, scoring.Options{})
	for _, result := range mustRead(t, fmt.Sprintf(gradedFiles[tool].around, strings.Join(lines, ","))) {
		result.ID, _, _ = strings.Cut(result.ID, " #") // The cases are then sorted by their numbers.
		scorer.Add(result)
	}
	run, err := scorer.Score()
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range run.Cases {
		statuses = append(statuses, string(c.Status))
	}
	return strings.Join(statuses, " ")
}

func TestEveryToolsNumbersFollowOneRule(t *testing.T) {
	for _, test := range []struct{ limits, values, want string }{
		{"", "1 0 0", "passed failed failed"},
		{"", "1 0.5 0", "passed failed failed"},
		{"", "2 0.9 0", "passed failed failed"},
		{"scores: {acc: {allowed_missing: 0.5}}", "1 0", "passed failed"},
		{"scores: {other: {min_mean: 0.5}}", "1 0", "passed failed"},
		{"scores: {acc: {min_mean: 0.5}}", "1 0.6 0", "passed passed passed"},
		{"scores: {acc: {max_mean: 0.1}}", "0 0", "passed passed"},
		{"defaults: {checks: [{score: acc, min: 0.5}]}", "0.6 0.4", "passed failed"},
	} {
		for tool := range gradedFiles {
			if got := statusesOf(t, tool, test.limits, test.values); got != test.want {
				t.Errorf("%s, %+v: got %s", tool, test, got)
			}
		}
	}
}

func TestInspectVerdictsInWords(t *testing.T) {
	for _, test := range []struct{ limits, values, want string }{
		{"", `"C" "I" "N" true "no"`, "passed failed failed passed failed"},
		{"", `"CORRECT" "INCORRECT" "partial" "odd"`, "passed failed failed failed"},
		{"", `NaN "spam"`, "error failed"},
		{"scores: {acc: {min_mean: 0.1}}", `"C" "I"`, "passed failed"},
		{"scores: {acc: {max_mean: 0.1}}", "false false", "passed passed"},
	} {
		if got := statusesOf(t, "Inspect", test.limits, test.values); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}
