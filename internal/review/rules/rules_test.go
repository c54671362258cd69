package rules

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

var update = flag.Bool("update", false, "rewrite the table of rules in the manual")

func (r *Rule) columns() string {
	severity := string(r.Severity)
	if r.IsFatal() {
		severity += ", fatal"
	}
	if r.Holds {
		severity += ", holds"
	}
	if r.Warns {
		severity += ", warns"
	}
	if r.IsNote {
		severity = "listed only"
	}
	if r.Limit > 0 {
		severity += fmt.Sprint(", limit ", r.Limit)
	}
	if r.Risk != "" {
		severity += " (" + r.Risk + ")"
	}
	return strings.ReplaceAll(fmt.Sprintf("| %s | %s | %s |", severity, r.Weighted, r.Weakest), "_", " ")
}

// Each row of the manual is a name, what the rule finds, and then these columns.
func TestTheManualPrintsTheTable(t *testing.T) {
	const page = "../../../docs/reference/review-rules.md"
	text, err := os.ReadFile(page)
	if err != nil {
		t.Fatal(err)
	}
	want := string(text)
	for _, rule := range table {
		row := regexp.MustCompile("(?m)^(\\| `" + rule.Name + "` \\| [^|]+).*$")
		if !row.MatchString(want) {
			t.Errorf("%s has no row for %s", page, rule.Name)
		}
		want = row.ReplaceAllString(want, "${1}"+rule.columns())
	}
	if rows := strings.Count(want, "\n| `"); rows != len(table) {
		t.Errorf("%s has %d rows for %d rules", page, rows, len(table))
	}
	if *update {
		err = os.WriteFile(page, []byte(want), 0o666)
	} else if want != string(text) {
		t.Errorf("%s is out of date; run this test with -update", page)
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestTheSpecWeighsEveryDimensionAndRisk(t *testing.T) {
	defaults := spec.DefaultReview()
	if got, want := slices.Sorted(maps.Keys(defaults.Weighted.Weights)),
		slices.Sorted(slices.Values(WeightedDimensions)); !slices.Equal(got, want) {
		t.Errorf("weights for %q, dimensions %q", got, want)
	}
	for _, rule := range table {
		if _, ok := defaults.Risk.Points[rule.Risk]; !ok && rule.Risk != "" && rule.Risk != FailedCommand {
			t.Errorf("%s: no points for %s", rule.Name, rule.Risk)
		}
	}
}
