package scoring

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// Two kinds of case are set aside. One in quarantine gates nothing. One that an
// acceptance names is not compared, and still counts towards the limits.

func (o *Outcome) isSetAside() bool { return o.Quarantine != nil || o.AcceptedFor != "" }

// without returns the group less the cases that leave selects.
func (g *caseGroup) without(leave func(*Outcome) bool) *caseGroup {
	return &caseGroup{cases: slices.DeleteFunc(slices.Clone(g.cases), leave)}
}

func (g *caseGroup) gated() *caseGroup {
	return g.without(func(o *Outcome) bool { return o.Quarantine != nil })
}

// compared blanks the observations of the cases that are set aside, so that no rule sees them.
func compared(cases []Outcome, observations []memory.Observation) []memory.Observation {
	for i := range cases {
		if o := &observations[i]; cases[i].isSetAside() {
			*o = memory.Observation{ID: o.ID, Hash: o.Hash, Tags: o.Tags, Checks: memory.CheckResults{All: o.Checks.All}}
		}
	}
	return observations
}

// quarantineWarnings names the quarantines that have ended, and so are to be removed or renewed.
func (s *Scorer) quarantineWarnings() []string {
	ids := s.idsWhere(func(t *tally) bool { return t.spec.Quarantine != nil && !t.isQuarantined })
	if len(ids) == 0 {
		return nil
	}
	return []string{fmt.Sprintf("the quarantine of %s has ended, so that counts again: %s; remove the key, or set a later day",
		figure.Count(len(ids), "case"), problem.QuoteSome(ids))}
}

func allSetAside(rule, subject string) Finding {
	return Finding{Rule: rule, Subject: subject, Verdict: Skipped, Evidence: notMeasured, Limit: "none", Message: subject + " is not judged, as all its cases are set aside"}
}
