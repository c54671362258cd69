package variants

import (
	"strconv"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

// runOf has a case for each letter: p passed, f failed, F failed and is critical,
// e is an error, and a space is missing. A cost of 0 is unknown.
func runOf(name string, cost float64, letters string) Run {
	run := Run{name, &scoring.Evaluation{}}
	for i, letter := range letters {
		o := scoring.Outcome{ID: strconv.Itoa(i), Trials: 1, Status: scoring.StatusFailed, Critical: letter == 'F'}
		switch letter {
		case 'p':
			o.Status, o.Passes = scoring.StatusPassed, 1
		case 'e':
			o.Status, o.Errors = scoring.StatusError, 1
		case ' ':
			continue
		}
		if cost > 0 {
			o.AvgCostUSD = &cost
		}
		run.Cases = append(run.Cases, o)
	}
	return run
}

func blocked(run Run) Run {
	run.Findings = []scoring.Finding{{Verdict: scoring.Fail, Message: "It is over a limit"}}
	return run
}

func TestChoice(t *testing.T) {
	const all, most, none = "pppppppppp", "pppppppppf", "ffffffffff"
	for want, runs := range map[string][]Run{
		`pass: choose "b", the cheapest that is not clearly worse than "a"; it could be up to`: {runOf("a", 3, all),
			runOf("b", 2, most), runOf("c", 1, none)},
		`pass: choose "b", which is clearly the best | `: {runOf("a", 1, none),
			runOf("b", 2, all)},
		`"b", which is clearly the best; its cost is unknown`: {runOf("a", 1, none),
			runOf("b", 0, all)},
		`"a", which is not clearly the best, but none passed more; the cost of "b" is unknown`: {runOf("a", 1, all),
			runOf("b", 0, most)},
		`choose "b", as none passed more, and any that costs less is clearly worse`: {runOf("a", 2, all),
			runOf("b", 1, all)},
		`"a" fails 1 critical case: "1"`: {runOf("a", 1,
			"pFpppppp"), runOf("b", 2, "pppppppp")},
		`warn: too few cases to choose; none passes more than "b" of the 5 cases`: {runOf("a", 1, "ppppf"),
			runOf("b", 2, "ppppp")},
		`warn: too few cases to choose; none passes more than "b" of the 10 cases`: {runOf("a", 1,
			"pppppfffff"), runOf("b", 2, all)},
		`pass: choose "b", since the gate would block "a"`: {blocked(runOf("a", 1,
			most)), runOf("b", 2, all)},
		`choose "b", since the gate would block "a" |`: {blocked(runOf("a", 1,
			all)), runOf("b", 2, none)},
		`| The gate would block every variant`: {blocked(runOf("a", 1,
			most)), blocked(runOf("b", 2, all))},
	} {
		c, err := Compare(runs)
		if err != nil {
			t.Fatal(err)
		}
		if got := string(c.Verdict) + ": " + c.Headline + " | " +
			strings.Join(c.Reasons, " | "); !strings.Contains(got, want) {
			t.Errorf("got %s\nwant %s", got, want)
		}
	}
}

func TestUnansweredCasesCountForNobodyAndWarn(t *testing.T) {
	c, err := Compare([]Run{runOf("a", 1, "ppppppppff"), runOf("b", 1, "ppeeeeee  ")})
	if err != nil {
		t.Fatal(err)
	}
	a, b := c.Variants[0], c.Variants[1]
	if c.Verdict != scoring.Warn || c.SharedCases != 2 || a.PassRate != 1 || b.PassRate != 1 || b.WorseThanBest ||
		b.Losses != 0 {
		t.Errorf("got %+v", c)
	}
	if a.StrictPassRate != 0.8 || b.StrictPassRate != 0.2 || b.ErrorTrials != 6 || b.MissingCases != 2 {
		t.Errorf("got %+v", c.Variants)
	}
}

func TestDisagreementsComeFirstAndCriticalOnesLead(t *testing.T) {
	c, err := Compare([]Run{runOf("a", 1, "ppFp"), runOf("b", 1, "pfpf")})
	if err != nil {
		t.Fatal(err)
	}
	order := ""
	for i := range c.Cases {
		order += c.Cases[i].ID
	}
	if b := c.Variants[1]; order != "2130" || b.Wins != 1 || b.Losses != 2 {
		t.Errorf("got the order %s and %+v", order, b)
	}
}
