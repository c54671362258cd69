package review

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// decide takes words such as "todo:a,a,b": a rule that was measured, and the files of its findings.
func decide(t *testing.T, policy, settings, found string, coverage *float64) string {
	config, err := spec.ParseReview("s.yaml", []byte("review: {policy: "+policy+", "+settings+"}"), rules.Names())
	if err != nil {
		t.Fatal(err)
	}
	tuned, e := rules.Tuned(config), Evidence{Coverage: coverage}
	for word := range strings.FieldsSeq(found) {
		name, files, _ := strings.Cut(word, ":")
		rule := &tuned[slices.IndexFunc(tuned, func(r rules.Rule) bool { return r.Name == name })]
		rule.Holds = false // These cases are about scores.
		e.Measured = append(e.Measured, Tally{Rule: rule, Files: strings.FieldsFunc(files, func(r rune) bool {
			return r == ','
		})})
	}
	d := Decide(e, config)
	for _, score := range []*float64{d.Score, d.RiskScore} {
		if score != nil {
			return fmt.Sprint(scoring.Worst(d.Checks), " ", *score)
		}
	}
	return string(scoring.Worst(d.Checks))
}

func TestPolicies(t *testing.T) {
	for _, test := range []struct{ policy, settings, found, want string }{
		{"weighted", "", "stub:a", "pass 80"}, // The seven unmeasured dimensions are left out.
		{"weighted", "", "stub:a todo:a", "warn 75"},
		{"weighted", "", "stub:a,a", "fail 60"},
		{"weighted", "", "todo:a,a,a,a,a,a", "pass 85"},
		{"weighted", "", "secret stub:a,a,a", "warn 74.29"},
		{"weighted", "", "secret protected-path test-failed stub:a,a,a,a", "fail 80"},
		{"weighted", "", "secret protected-path analyser:a,a,a,a,a", "pass 85.71"},
		{"weighted", "", "todo protected-path test-failed dynamic-eval:a", "fail 80"},
		{"weighted", "rules: {dynamic-eval: {severity: medium}}", "todo dynamic-eval:a", "pass 88.57"},
		{"weighted", "weighted: {weights: {completion: 0}}", "todo", "fail"},
		{"weakest", "", "secret stub:a todo:a,a", "pass 70"},
		{"weakest", "", "secret stub:a,a todo:a,a", "hold 50"},
		{"weakest", "", "dynamic-eval:a", "fail 40"},
		{"weakest", "penalties: {high: 30}", "dynamic-eval:a", "pass 70"},
		{"risk", "", "dynamic-eval:a,a sql-injection:a unreachable-code:a dead-code:a", "pass 30"},
		{"risk", "", "dynamic-eval:a long-file:a", "hold 40"},
		{"risk", "", "long-function:a,a,a,a", "hold 40"},
		{"risk", "", "secret:a,b", "hold 100"},
		{"risk", "", "lint-failed:a", "hold 0"},
		{"risk", "rules: {todo: blocking}", "todo:a", "fail 0"},
		{"weakest", "rules: {todo: {blocking: true}}", "todo:a", "fail 95"},
	} {
		if got := decide(t, test.policy, test.settings, test.found, nil); got != test.want {
			t.Errorf("%+v: got %s", test, got)
		}
	}
}

func TestAChangeThatNoRuleCanReadWarns(t *testing.T) {
	config := spec.DefaultReview()
	rule := &rules.Tuned(config)[slices.Index(rules.Names(), "todo")]
	d := Decide(Evidence{Measured: []Tally{{Rule: rule}}, Unread: []*rules.Rule{rule}}, config)
	if d.Score != nil || scoring.Worst(d.Checks) != scoring.Warn {
		t.Errorf("%+v", d)
	}
}

func TestCoverageIsTheShareOfCriteriaMet(t *testing.T) {
	if got := decide(t, "weighted", "", "secret criterion-partial:a", new(0.5)); got != "warn 75" {
		t.Error(got)
	}
}

func TestAHoldingRulesPenaltyIsCappedUnlessItIsCritical(t *testing.T) {
	penalties, names := spec.Penalties{Critical: 40, High: 20, LowRuleCap: 15}, []string{"safety"}
	for severity, want := range map[scoring.Severity]float64{scoring.High: 85, scoring.Critical: 20} {
		found := Tally{Rule: &rules.Rule{Severity: severity, Holds: true}, Files: []string{"a", "b"}}
		got := score(Evidence{Measured: []Tally{found}}, penalties, names, func(*rules.Rule) string { return "safety" })
		if *got[0].Score != want {
			t.Errorf("%v: got %v, want %v", severity, *got[0].Score, want)
		}
	}
}
