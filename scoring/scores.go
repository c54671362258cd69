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

// A gatedScore is one that the spec limits, with what the cases outside quarantine have of it.
type gatedScore struct {
	spec.ScoreLimits
	rule, label string
	// cases are those that have the score, or should.
	cases []scoredCase
	// unanswered counts those that gave no answer, and might have had it.
	unanswered int
}

type scoredCase struct {
	id      string
	values  []float64
	missing int
}

// gather takes a score that results bring as due from every answer. One that checks give is due only
// from the cases whose checks name it, and not from a trial that failed, which may never have reached the check.
func (s *Scorer) gather(limits spec.ScoreLimits) gatedScore {
	name := limits.Name
	score := gatedScore{ScoreLimits: limits, rule: "scores." + name, label: "score " + problem.Quote(name)}
	for _, t := range s.tallies {
		values, due := t.named[name], 0
		if s.ownScores[name] {
			due = len(t.scores) - len(t.errors)
		} else if len(values) > 0 || slices.Contains(t.unscored, name) {
			due = max(len(values), t.passes)
		}
		switch {
		case t.isQuarantined:
		case due > 0:
			score.cases = append(score.cases, scoredCase{t.spec.ID, values, due - len(values)})
		case !t.hasAnswer() && (s.ownScores[name] || mayGiveScores(*t.spec)):
			score.unanswered++
		}
	}
	return score
}

// limitScores applies each gated score's own limits.
func (s *Scorer) limitScores(run *Evaluation) (findings []Finding) {
	for _, limits := range s.spec.Scores {
		score, first := s.gather(limits), len(findings)
		if average, isMeasured := run.Summary.Scores[limits.Name]; !isMeasured {
			findings = append(findings, s.explainNoScore(run, score))
		} else {
			findings = slices.Concat(findings, score.limitMissing(),
				score.limitMean("min_mean", floor, average, limits.MinMean),
				score.limitMean("max_mean", ceiling, average, limits.MaxMean))
		}
		for i := first; i < len(findings); i++ {
			findings[i].Place = Place{File: s.spec.File, Line: limits.Line}
		}
	}
	return findings
}

func (s *Scorer) explainNoScore(run *Evaluation, score gatedScore) Finding {
	f := unmeasured(score.rule, "Average "+score.label, "is measured",
		"The "+score.label+" is gated, but no result has it")
	found := sortedKeys(run.Summary.Scores)
	isGiver := func(t *tally) bool { return mayGiveScores(*t.spec) }
	switch meant := problem.Closest(score.Name, found); {
	case meant != "":
		f.Message += "; did you mean " + problem.Quote(meant) + "?"
	case len(groupOf(run.Cases).gated()) == 0,
		!run.Filter.IsZero() && slices.ContainsFunc(s.spec.Cases, mayGiveScores) && s.gatedIDs(isGiver) == nil:
		return allSetAside(f.Rule, f.Subject)
	case s.results > 0 && run.hasNoAnswer(), score.unanswered > 0 && !s.ownScores[score.Name]:
		f.holdForErrors()
	case len(found) > 0:
		f.Message += "; the scores found are " + problem.QuoteSome(found)
	}
	return f
}

// limitMissing keeps a mean from being flattered by the answers that it leaves out.
func (s gatedScore) limitMissing() []Finding {
	var ids []string
	due, missing := 0, 0
	for _, c := range s.cases {
		if due, missing = due+len(c.values)+c.missing, missing+c.missing; c.missing > 0 {
			ids = append(ids, c.id)
		}
	}
	if missing == 0 {
		return nil
	}
	allowed := *cmp.Or(s.AllowedMissing, new(usualMissing))
	f := Finding{
		Rule: s.rule + ".allowed_missing", Subject: "Answers without the " + s.label, Verdict: Warn,
		Evidence: fmt.Sprintf("%d of %d", missing, due), Limit: "at most " + figure.Percent.Format(allowed),
		Message: fmt.Sprintf("The %s is missing from %d of %s, which its mean leaves out: %s",
			s.label, missing, figure.Count(due, "answer"), problem.QuoteSome(ids)),
	}
	if figure.Above(float64(missing)/float64(due), allowed) {
		f.Verdict = Fail
		f.Message += "; score them, or raise allowed_missing"
	} else if s.AllowedMissing != nil {
		f.Verdict = Pass
	}
	return []Finding{f}
}

// limitMean holds a run if the scores that it lacks could turn the verdict either way.
func (s gatedScore) limitMean(key string, b bound, average float64, limit *float64) []Finding {
	if limit == nil {
		return nil
	}
	f := b.judge(s.rule+"."+key, "Average "+s.label, figure.Plain, average, *limit)
	if f.Verdict == Fail {
		s.explainFailure(&f, b, average, *limit)
	} else if s.AllowedMissing == nil { // A spec that sets it has chosen to judge the rest.
		s.holdForMissing(&f, b, *limit)
	}
	return []Finding{f}
}

// explainFailure names the worst cases, unless the unanswered ones could have met the limit by scoring as the best did.
func (s gatedScore) explainFailure(f *Finding, b bound, average, limit float64) {
	scored := slices.DeleteFunc(slices.Clone(s.cases), func(c scoredCase) bool { return len(c.values) == 0 })
	harm := func(c scoredCase) float64 { return b.worse * *mean(c.values) }
	slices.SortStableFunc(scored, func(x, y scoredCase) int { return cmp.Compare(harm(y), harm(x)) })
	if !b.isBroken(s.withUnanswered(average, len(scored), *mean(scored[len(scored)-1].values)), limit) {
		f.holdForErrors()
		return
	}
	var ids []string
	for _, c := range scored {
		if b.isBroken(*mean(c.values), limit) {
			ids = append(ids, c.id)
		}
	}
	f.Message += ". Worst first: " + problem.QuoteSome(ids)
}

// holdForMissing takes a missing score as 0 under a floor and 1 under a ceiling, or as the worst one if that is worse.
func (s gatedScore) holdForMissing(f *Finding, b bound, limit float64) {
	worst := max(b.worse, 0)
	for _, c := range s.cases {
		for _, value := range c.values {
			worst = b.worse * max(b.worse*worst, b.worse*value)
		}
	}
	means := make([]float64, len(s.cases))
	for i, c := range s.cases {
		means[i] = *mean(slices.Concat(c.values, slices.Repeat([]float64{worst}, c.missing)))
	}
	if atWorst := s.withUnanswered(*mean(means), len(means), worst); b.isBroken(atWorst, limit) {
		text, _ := figure.Plain.Apart(atWorst, limit)
		f.Verdict = Hold
		f.Message += fmt.Sprintf(", but it would be %s if the missing scores were %s; "+
			"score them, or set allowed_missing", text, figure.Plain.Format(worst))
		if !b.isBroken(*mean(means), limit) {
			f.Code = CodeErrors
		}
	}
}

// withUnanswered adds the unanswered cases, each with a stand-in, to the average of some others.
func (s gatedScore) withUnanswered(average float64, cases int, standIn float64) float64 {
	return average + (standIn-average)*float64(s.unanswered)/float64(s.unanswered+cases)
}
