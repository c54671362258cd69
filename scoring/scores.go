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

// applyGrades is the one rule for when a score is a verdict. It reads only the
// value and the spec, so a worse score never passes where a better one fails.
func (s *Scorer) applyGrades(c *spec.Case, r *Result) {
	for _, grade := range r.Grades {
		if s.isMeasure(c, grade) {
			continue
		}
		value := r.Scores[grade.Name]
		if figure.Above(1, value) {
			r.Passed = new(false)
			reason := cmp.Or(grade.Reason, grade.Name+" scored "+figure.Plain.Format(value))
			r.Reasons = append(slices.Clip(r.Reasons), reason)
		}
		if !grade.IsWord && value != 0 && value != 1 {
			warning := fmt.Sprintf("the score %s has no pass mark, so 1 or more passes and less fails; "+
				"to make it a measure, give it a limit such as min_mean under scores, or a score check",
				problem.Quote(grade.Name))
			s.mu.Lock()
			s.notices.add(warning)
			s.mu.Unlock()
		}
	}
}

// isMeasure reports whether the spec's limits judge a grade in place of the pass mark.
// A floor on the mean leaves a verdict in words standing, as the two agree on what is better.
func (s *Scorer) isMeasure(c *spec.Case, grade Grade) bool {
	for _, limits := range s.spec.Scores {
		hasFloor := limits.MinMean != nil || limits.AllowedDrop != nil
		hasCeiling := limits.MaxMean != nil || limits.AllowedRise != nil
		if limits.Name == grade.Name && (hasCeiling || hasFloor && !grade.IsWord) {
			return true
		}
	}
	return slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.LimitedScore == grade.Name })
}

// checkScoreScales refuses a limit such as 80%, which any score from 0 to 100 would meet.
func checkScoreScales(s *spec.Spec, means map[string]float64) error {
	for _, limits := range s.Scores {
		if mean := means[limits.Name]; limits.InPercent && figure.Above(mean, 1) {
			return problem.At(s.File, limits.Line,
				"a percentage suits a score from 0 to 1, but %s has a mean of %s; write its limits as plain numbers",
				problem.Quote(limits.Name), figure.Plain.Format(mean))
		}
	}
	return nil
}

// mayGiveScores reports whether the case has a command or a judge among its checks, or those of its turns.
func mayGiveScores(c spec.Case) bool {
	return slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.Test == nil }) ||
		slices.ContainsFunc(c.Turns, mayGiveScores)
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
				findings = append(findings, s.limitMean(run, limits, "min_mean", floor, *limits.MinMean))
			}
			if limits.MaxMean != nil {
				findings = append(findings, s.limitMean(run, limits, "max_mean", ceiling, *limits.MaxMean))
			}
		}
		for i := first; i < len(findings); i++ {
			findings[i].Place = Place{File: s.spec.File, Line: limits.Line}
		}
	}
	return findings
}

func (s *Scorer) explainNoScore(run *Evaluation, name string) Finding {
	label := scoreLabel(name)
	f := unmeasured("scores."+name, "Average "+label, "is measured", "The "+label+" is gated, but no result has it")
	found := sortedKeys(run.Summary.Scores)
	meant := problem.Closest(name, found)
	isGiver := func(t *tally) bool { return !t.isQuarantined && mayGiveScores(*t.spec) }
	isSilentGiver := func(t *tally) bool { return isGiver(t) && !t.hasAnswer() }
	switch {
	case meant != "":
		f.Message += "; did you mean " + problem.Quote(meant) + "?"
	case len(groupOf(run.Cases).gated()) == 0,
		!run.Filter.IsZero() && slices.ContainsFunc(s.spec.Cases, mayGiveScores) && s.idsWhere(isGiver) == nil:
		return allSetAside(f.Rule, f.Subject)
	case s.results > 0 && run.hasNoAnswer(), slices.ContainsFunc(s.tallies, isSilentGiver):
		f.holdForErrors()
	case len(found) > 0:
		f.Message += "; the scores found are " + problem.QuoteSome(found)
	}
	return f
}

// dueScores counts the answers of a case that should have a score. One that results bring is
// due from every answer. One that checks give is due only from the cases whose checks name it,
// and not from a trial that failed, since that may never have reached the check.
func (s *Scorer) dueScores(t *tally, name string) int {
	scored := len(t.named[name])
	switch {
	case t.isQuarantined:
		return 0
	case s.ownScores[name]:
		return len(t.scores) - len(t.errors)
	case scored == 0 && !slices.Contains(t.unscored, name):
		return 0
	}
	return max(scored, t.passes)
}

// limitMissing keeps a mean from being flattered by the answers that it leaves out.
func (s *Scorer) limitMissing(limits spec.ScoreLimits) []Finding {
	var ids []string
	due, missing := 0, 0
	for _, t := range s.tallies {
		scored, expected := len(t.named[limits.Name]), s.dueScores(t, limits.Name)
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
		Rule: scoreRule(limits.Name, "allowed_missing"), Subject: "Answers without the " + scoreLabel(limits.Name),
		Verdict: Warn, Evidence: fmt.Sprintf("%d of %d", missing, due),
		Limit: "at most " + figure.Percent.Format(allowed),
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

// worstScore is the worst that a missing score is taken to be: 0 under a floor and 1 under a ceiling,
// or the worst one measured if that is worse.
func (s *Scorer) worstScore(name string, b bound) float64 {
	worst := max(b.worse, 0)
	for _, t := range s.tallies {
		for _, value := range t.named[name] {
			if !t.isQuarantined && b.isBroken(value, worst) {
				worst = value
			}
		}
	}
	return worst
}

// meanWith returns a score's mean with a stand-in for each value that an answer lacks, and
// that mean with the stand-in for each case that has no answer as well.
func (s *Scorer) meanWith(name string, standIn float64) (ofAnswered, ofAll float64) {
	var answered, unanswered []float64
	for _, t := range s.tallies {
		values := t.named[name]
		switch due := max(s.dueScores(t, name), len(values)); {
		case t.isQuarantined:
		case due > 0:
			answered = append(answered,
				*mean(slices.Concat(values, slices.Repeat([]float64{standIn}, due-len(values)))))
		case !t.hasAnswer() && (s.ownScores[name] || mayGiveScores(*t.spec)):
			unanswered = append(unanswered, standIn)
		}
	}
	return *mean(answered), *mean(append(answered, unanswered...))
}

// holdForMissing holds a mean that meets its limit, if the scores that it lacks could break that.
// A spec that sets allowed_missing has chosen to judge the rest.
func (s *Scorer) holdForMissing(f *Finding, limits spec.ScoreLimits, b bound, limit float64) {
	if limits.AllowedMissing != nil {
		return
	}
	worst := s.worstScore(limits.Name, b)
	ofAnswered, ofAll := s.meanWith(limits.Name, worst)
	if !b.isBroken(ofAll, limit) {
		return
	}
	meanText, _ := figure.Plain.Apart(ofAll, limit)
	f.Verdict = Hold
	f.Message += fmt.Sprintf(", but it would be %s if the missing scores were %s; score them, or set allowed_missing",
		meanText, figure.Plain.Format(worst))
	if !b.isBroken(ofAnswered, limit) {
		f.Code = CodeErrors
	}
}

// limitMean holds a run whose unanswered cases could have met the limit, had they scored as the best one did.
func (s *Scorer) limitMean(run *Evaluation, limits spec.ScoreLimits, key string, b bound, limit float64) Finding {
	name := limits.Name
	average := run.Summary.Scores[name]
	f := b.judge(scoreRule(name, key), "Average "+scoreLabel(name), figure.Plain, average, limit)
	if f.Verdict == Pass {
		s.holdForMissing(&f, limits, b, limit)
		return f
	}
	var scored []*Outcome
	unanswered := 0.0
	for _, o := range groupOf(run.Cases).gated() {
		if _, has := o.Scores[name]; has {
			scored = append(scored, o)
		} else if o.Errors == o.Trials {
			unanswered++
		}
	}
	slices.SortStableFunc(scored, func(x, y *Outcome) int {
		return cmp.Compare(b.worse*y.Scores[name], b.worse*x.Scores[name])
	})
	best := scored[len(scored)-1].Scores[name]
	if atBest := average + (best-average)*unanswered/(unanswered+float64(len(scored))); !b.isBroken(atBest, limit) {
		f.holdForErrors()
		return f
	}
	var ids []string
	for _, o := range scored {
		if b.isBroken(o.Scores[name], limit) {
			ids = append(ids, o.ID)
		}
	}
	f.Message += ". Worst first: " + problem.QuoteSome(ids)
	return f
}
