package scoring

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// usability fails results that say nothing about the spec's cases, whatever
// the limits allow.
func (s *Scorer) usability() []Finding {
	unusable := func(evidence, message string) []Finding {
		return []Finding{{Rule: resultsRule, Subject: "Usable results", Verdict: Fail, Evidence: evidence, Limit: "at least 1", Message: message}}
	}
	unmatched := s.idsWhere(func(t *tally) bool { return len(t.scores) == 0 })
	switch {
	case s.results == 0:
		return unusable("no rows", "The results hold no rows")
	case len(unmatched) == len(s.tallies):
		return unusable("no id matches", fmt.Sprintf("No result matches a case: the results have the ids %s, and the spec has %s",
			problem.QuoteSome(sortedKeys(s.unlistedIDs)), problem.QuoteSome(unmatched)))
	case s.withEvidence == 0:
		return unusable("no responses", fmt.Sprintf(`No result fills a "response" field: the fields found are %s`,
			problem.QuoteSome(sortedKeys(s.fieldsFound))))
	}
	ids := s.idsWhere(func(t *tally) bool { return t.hasReply && reads(t.spec, check.ToolCalls) })
	if len(ids) > 0 && s.withToolCalls == 0 {
		return unusable("no tool calls", fmt.Sprintf(`No result has "tool_calls", which the checks of %s read; record [] where no tool was called`,
			problem.QuoteSome(ids)))
	}
	return slices.Concat(s.completeness(), s.notices.hold(), s.judgeReliability())
}

// explainNoCases returns [ErrNoCases], with the scores that the spec could limit.
func (s *Scorer) explainNoCases() error {
	if len(s.ownScores) == 0 {
		return ErrNoCases
	}
	return fmt.Errorf("%w; %s", ErrNoCases, s.adviseLimits())
}

func (s *Scorer) adviseLimits() string {
	names := sortedKeys(s.ownScores)
	return fmt.Sprintf("the results have the scores %s, so set a limit in the spec, as in scores: {%s: {min_mean: 0.8}}",
		problem.QuoteSome(names), problem.Quote(names[0]))
}

// completeness holds a run that argate run did not finish, whatever the limits
// allow: the trials that it did make are no sample of the rest.
func (s *Scorer) completeness() []Finding {
	isFromRun := slices.ContainsFunc(s.tallies, func(t *tally) bool { return t.isFromRun })
	ids := s.idsWhere(func(t *tally) bool {
		return !t.isQuarantined && (t.isUnfinished || len(t.scores) < t.planned || isFromRun && len(t.scores) == 0)
	})
	if len(ids) == 0 {
		return nil
	}
	fix := "finish it with argate run --resume"
	if s.spending.Total > 0 {
		fix = "finish it with argate test --resume, once the target answers and --max-cost allows"
	}
	return []Finding{{
		Rule: resultsRule, Subject: "Usable results", Verdict: Hold, Evidence: "unfinished", Limit: "every planned trial",
		Message: fmt.Sprintf("The run is unfinished, as trials are missing from %s; %s", problem.QuoteSome(ids), fix),
	}}
}

// judgeReliability keeps a broken judge from hiding among the errors that a
// minimum pass rate allows.
func (s *Scorer) judgeReliability() []Finding {
	judged, unjudged := 0, 0
	for _, t := range s.tallies {
		judged, unjudged = judged+t.judged, unjudged+t.unjudged
	}
	if unjudged == 0 {
		return nil
	}
	f := Finding{
		Rule: "judge", Subject: "Judge's verdicts", Verdict: Warn, Evidence: fmt.Sprintf("%d of %d", judged-unjudged, judged), Limit: "one for each trial",
		Message: fmt.Sprintf("The judge gave no verdict on %d of %s", unjudged, figure.Count(judged, "trial")),
	}
	if unjudged == judged {
		f.Verdict = Hold
	}
	return []Finding{f}
}

// resultsRule names the findings about the results themselves.
const resultsRule = "--results"
