package report

import (
	"slices"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A condition is one phrase, cap or check of a case, and how the case's trials fared on it.
type condition struct {
	// Key is the spec's, such as "forbidden", after any turn: "turn 2: regex".
	Key   string `json:"key"`
	Value string `json:"value"`
	// Verdict is Warn for one that was not met by a trial which passed all the same.
	Verdict scoring.Verdict `json:"verdict"`
	// Remark explains any verdict but Pass and Fail.
	Remark string `json:"remark,omitzero"`
}

// conditionsOf lists those of o.Spec, which may have been edited since the run.
func conditionsOf(e *scoring.Evaluation, o *scoring.Outcome) []condition {
	if o.Spec == nil {
		return nil
	}
	all := checkid.Conditions{Case: o.Spec, JudgeHash: e.JudgeHash}
	var conditions []condition
	for i := range all.Turns {
		for _, c := range openConditions(all.Turn(i)) {
			c.Key, c.ids = checkid.TurnName(i)+": "+c.Key, checkid.InTurn(i, c.ids)
			conditions = append(conditions, c.in(o))
		}
	}
	for _, c := range openConditions(all) {
		conditions = append(conditions, c.in(o))
	}
	return conditions
}

// An openCondition has no verdict yet. It is met when any of its ids is.
type openCondition struct {
	condition
	ids []checkid.ID
	// runsLast is for a check with effects, which a trial that has failed is spared.
	runsLast bool
}

func openConditions(c checkid.Conditions) (conditions []openCondition) {
	add := func(key, value string, ids ...checkid.ID) {
		if c.KeepThinking {
			ids = checkid.WithReasoning(ids)
		}
		named := condition{Key: key, Value: safetext.Mask(value)}
		conditions = append(conditions, openCondition{condition: named, ids: ids})
	}
	for _, p := range c.ExpectedAll {
		add(checkid.ExpectedAll, problem.Quote(p), checkid.OfPhrase(checkid.ExpectedAll, p, c.WholeWords))
	}
	var alternatives []checkid.ID
	for _, p := range c.ExpectedAny {
		alternatives = append(alternatives, checkid.OfPhrase(checkid.ExpectedAny, p, c.WholeWords))
	}
	if alternatives != nil {
		add(checkid.ExpectedAny, problem.QuoteSome(c.ExpectedAny), alternatives...)
	}
	for _, p := range c.Forbidden {
		add(checkid.Forbidden, problem.Quote(p), checkid.OfPhrase(checkid.Forbidden, p, c.WholeWords))
	}
	for i, limit := range series.CaseCaps(c.Case) {
		if s := series.All[i]; limit != nil {
			add("max_"+s.Name, s.Unit.Format(*limit), checkid.OfNumber(s.Name, *limit))
		}
	}
	for i := range c.Checks {
		k := &c.Checks[i]
		add(k.Kind, check.Written(k), c.CheckID(k))
		conditions[len(conditions)-1].runsLast = k.Test == nil
	}
	return conditions
}

func (c openCondition) in(o *scoring.Outcome) condition {
	isAllIn := func(set checkid.Set) bool {
		return !slices.ContainsFunc(c.ids, func(id checkid.ID) bool { return !slices.Contains(set, id) })
	}
	c.Verdict = scoring.Skipped
	checks := checkid.Parse(o.Checks)
	switch {
	case o.Trials == o.Errors:
		c.Remark = "no answer to check"
	case !isAllIn(checks.All):
		c.Remark = "this run has no result for it"
	case slices.ContainsFunc(checks.Failures, func(f checkid.Failure) bool { return isAllIn(f.Unmet) }):
		c.Verdict = scoring.Fail
	case isAllIn(checks.Tolerated):
		c.Verdict, c.Remark = scoring.Warn, "not met, and min_score allows that"
	case c.runsLast && o.Passes == 0:
		c.Remark = "met, or not run after another check failed"
	default:
		c.Verdict = scoring.Pass
	}
	return c.condition
}
