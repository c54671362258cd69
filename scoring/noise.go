package scoring

import (
	"fmt"

	"github.com/argate/argate/internal/text/figure"
)

// suggestive is how many times its rule's alpha a p-value may be, and still
// warn. A warning that came with most runs would be noise too.
const suggestive = 3

// A history keeps memoryShare of the error budget back from the rules. It pays
// for single cases that are called broken, which get brokenShare, and for the
// false alarms that an earlier one makes likelier.
const (
	memoryShare = 1.0 / 3
	brokenShare = 1.0 / 4
)

// alphaOf is the error rate that one rule's fixed test may have.
func (c *comparer) alphaOf(rule string) float64 {
	alpha := c.tolerances.alpha() * c.shareOf(rule)
	if c.kind == historyOfCases {
		alpha *= 1 - memoryShare
	}
	return alpha
}

// shareOf is one rule's share of the error budget, by Bonferroni's correction.
// The pass rate takes half, and the other rules, if any, share the rest.
func (c *comparer) shareOf(rule string) float64 {
	switch others := float64(len(c.tolerances.optionalRules())); {
	case others == 0:
		return 1
	case rule == dropRule:
		return 0.5
	default:
		return 0.5 / others
	}
}

// weigh lets a finding that is over its limit fail only if chance explains that badly.
func weigh(f *Finding, pValue, alpha float64) {
	p := figure.PValue(pValue, alpha)
	f.Evidence += ", " + p
	f.Limit += ", or is noise"
	switch {
	case f.Verdict != Fail:
	case figure.Above(pValue, suggestive*alpha):
		f.Verdict = Pass
		f.Message += fmt.Sprintf(". That is within the noise (%s)", p)
	case figure.Above(pValue, alpha):
		f.Verdict = Warn
		f.Message += fmt.Sprintf(". It could be noise (%s, and %s or less fails)", p, figure.Plain.Format(alpha))
	default:
		f.Message += fmt.Sprintf(". It is not likely to be noise (%s)", p)
	}
}

func (c *comparer) warnOfTotals(rule string) {
	c.warnings = append(c.warnings, rule+" is judged on the totals, without confidence: the baseline has no case to compare with")
}
