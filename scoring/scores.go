package scoring

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// This file gathers named scores, and applies the rules on them that need no baseline.

const (
	// usualMissing is the share of answers that may lack a gated score, with a warning.
	usualMissing = 0.1
	// largestScore keeps sums of squares finite.
	largestScore = 1e100
)

// scoreValues maps a score's name to its values.
type scoreValues map[string][]float64

// add takes NaN, and any number too large to be a score, as not measured.
func (v *scoreValues) add(scores map[string]float64) {
	for name, value := range scores {
		if math.Abs(value) <= largestScore {
			if *v == nil {
				*v = scoreValues{}
			}
			(*v)[name] = append((*v)[name], value)
		}
	}
}

// means is nil when there are no scores.
func (v scoreValues) means() map[string]float64 {
	if len(v) == 0 {
		return nil
	}
	means := make(map[string]float64, len(v))
	for name, values := range v {
		means[name] = *mean(values)
	}
	return means
}

// meanScores counts each case once, as the pass rate does.
func meanScores(cases []Outcome) map[string]float64 {
	var values scoreValues
	for i := range cases {
		if cases[i].Quarantine == nil {
			values.add(cases[i].Scores)
		}
	}
	return values.means()
}

func scoreRule(name, key string) string { return "scores." + name + "." + key }

func scoreLabel(name string) string { return "score " + problem.Quote(name) }

// standInForVerdict passes a result that has grades, until one of them fails it, and one
// that has only scores, where the spec gates on scores. If none was measured, allowed_missing judges that.
func (s *Scorer) standInForVerdict(r *Result) {
	hasOnlyScores := len(s.spec.Scores) > 0 && r.Scores != nil && r.Response == nil
	if r.Passed == nil && (hasOnlyScores || len(r.Grades) > 0) {
		r.Passed = new(true)
	}
}

// checkScoreScales refuses a limit such as 80%, which any score from 0 to 100 would meet.
func checkScoreScales(s *spec.Spec, means map[string]float64) error {
	for _, limits := range s.Scores {
		if mean := means[limits.Name]; limits.InPercent && figure.Above(mean, 1) {
			return problem.At(s.File, limits.Line, "a percentage suits a score from 0 to 1, but %s has a mean of %s; write its limits as plain numbers",
				problem.Quote(limits.Name), figure.Plain.Format(mean))
		}
	}
	return nil
}

// mayGiveScores reports whether the case has a command or a judge among its checks, or those of its turns.
func mayGiveScores(c spec.Case) bool {
	return slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.Test == nil }) || slices.ContainsFunc(c.Turns, mayGiveScores)
}

// limitScores applies each gated score's own limits.
func (s *Scorer) limitScores(run *Evaluation) (findings []Finding) {
	for _, limits := range s.spec.Scores {
		first := len(findings)
		if _, isMeasured := run.Summary.Scores[limits.Name]; !isMeasured {
			findings = append(findings, s.explainNoScore(run, limits.Name))
		} else {
			findings = append(findings, s.limitMissing(limits)...)
			if limits.MinMean != nil {
				findings = append(findings, limitMean(run, limits.Name, *limits.MinMean, true))
			}
			if limits.MaxMean != nil {
				findings = append(findings, limitMean(run, limits.Name, *limits.MaxMean, false))
			}
		}
		for i := first; i < len(findings); i++ {
			findings[i].Place = Place{File: s.spec.File, Line: limits.Line}
		}
	}
	return findings
}

func (s *Scorer) explainNoScore(run *Evaluation, name string) Finding {
	f := Finding{
		Rule: "scores." + name, Subject: "Average " + scoreLabel(name), Verdict: Fail, Evidence: notMeasured, Limit: "is measured",
		Message: "The " + scoreLabel(name) + " is gated, but no result has it",
	}
	found := sortedKeys(run.Summary.Scores)
	meant := problem.Closest(name, found)
	givers := slices.DeleteFunc(slices.Clone(s.tallies), func(t *tally) bool { return t.isQuarantined || !mayGiveScores(*t.spec) })
	switch {
	case meant != "":
		f.Message += "; did you mean " + problem.Quote(meant) + "?"
	case len(groupOf(run.Cases).gated().cases) == 0, len(givers) == 0 && slices.ContainsFunc(s.spec.Cases, mayGiveScores) && !run.Filter.IsZero():
		return allSetAside(f.Rule, f.Subject)
	case s.results > 0 && run.hasNoAnswer(), slices.ContainsFunc(givers, func(t *tally) bool { return len(t.errors) == len(t.scores) }):
		f.holdForErrors()
	case len(found) > 0:
		f.Message += "; the scores found are " + problem.QuoteSome(found)
	}
	return f
}

// limitMissing keeps a mean from being flattered by the answers that it leaves
// out. A score that results bring is due from every answer. One that checks
// give is due only from the cases whose checks name it, and not from a trial that
// failed, since that may never have reached the check.
func (s *Scorer) limitMissing(limits spec.ScoreLimits) []Finding {
	var ids []string
	due, missing := 0, 0
	for _, t := range s.tallies {
		scored := len(t.named[limits.Name])
		expected := len(t.scores) - len(t.errors)
		switch {
		case t.isQuarantined, !s.ownScores[limits.Name] && scored == 0 && !slices.Contains(t.unscored, limits.Name):
			continue
		case !s.ownScores[limits.Name]:
			expected = max(scored, t.passes)
		}
		due += expected
		if scored < expected {
			missing += expected - scored
			ids = append(ids, t.spec.ID)
		}
	}
	if missing == 0 {
		return nil
	}
	allowed := *cmp.Or(limits.AllowedMissing, new(usualMissing))
	f := Finding{
		Rule: scoreRule(limits.Name, "allowed_missing"), Subject: "Answers without the " + scoreLabel(limits.Name), Verdict: Warn,
		Evidence: fmt.Sprintf("%d of %d", missing, due), Limit: "at most " + figure.Percent.Format(allowed),
		Message: fmt.Sprintf("The %s is missing from %d of %s, which its mean leaves out: %s",
			scoreLabel(limits.Name), missing, figure.Count(due, "answer"), problem.QuoteSome(ids)),
	}
	if figure.Above(float64(missing)/float64(due), allowed) {
		f.Verdict = Fail
		f.Message += "; score them, or raise allowed_missing"
	} else if limits.AllowedMissing != nil {
		f.Verdict = Pass
	}
	return []Finding{f}
}

// limitMean holds a run whose unanswered cases could have met the limit, had they scored as the best one did.
func limitMean(run *Evaluation, name string, limit float64, isMinimum bool) Finding {
	key, bound, within, beyond, worse := "max_mean", "at most ", "within the cap", "above the cap", 1.0
	if isMinimum {
		key, bound, within, beyond, worse = "min_mean", "at least ", "which meets the minimum", "below the minimum", -1
	}
	average := run.Summary.Scores[name]
	averageText, limitText := figure.Plain.Apart(average, limit)
	f := Finding{Rule: scoreRule(name, key), Subject: "Average " + scoreLabel(name), Verdict: Pass, Evidence: averageText, Limit: bound + limitText}
	f.Message = fmt.Sprintf("%s is %s, %s of %s", f.Subject, averageText, within, limitText)
	if !figure.Above(worse*average, worse*limit) {
		return f
	}
	var scored []*Outcome
	unanswered := 0.0
	for _, o := range groupOf(run.Cases).gated().cases {
		if _, has := o.Scores[name]; has {
			scored = append(scored, o)
		} else if o.Errors == o.Trials {
			unanswered++
		}
	}
	slices.SortStableFunc(scored, func(a, b *Outcome) int { return cmp.Compare(worse*b.Scores[name], worse*a.Scores[name]) })
	f.Verdict, f.Message = Fail, fmt.Sprintf("%s is %s, %s of %s", f.Subject, averageText, beyond, limitText)
	best := scored[len(scored)-1].Scores[name]
	if atBest := average + (best-average)*unanswered/(unanswered+float64(len(scored))); !figure.Above(worse*atBest, worse*limit) {
		f.holdForErrors()
		return f
	}
	var ids []string
	for _, o := range scored {
		if figure.Above(worse*o.Scores[name], worse*limit) {
			ids = append(ids, o.ID)
		}
	}
	f.Message += ". Worst first: " + problem.QuoteSome(ids)
	return f
}
