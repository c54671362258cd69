package trend

import (
	"fmt"
	"iter"
	"strings"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/system/parallel"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const (
	// runsReadWhole bounds the files whose cases are read, however long the window is.
	runsReadWhole = 100
	// leastAnswered is the share of its cases that a run must answer to stand for the suite.
	leastAnswered = 0.5
	// fewUnanswered is the share of a run's cases that may lack an answer
	// while its latency, cost and scores still count.
	fewUnanswered = 0.1
)

// An outage is what is fitted for a run that lacks answers.
type outage struct {
	// passRate is nil when the run is a gap.
	passRate *float64
	// spoilsFigures says that latency, cost and scores are gaps: they measure the failed calls.
	spoilsFigures bool
}

// answers has the trials of each of a run's cases that count in a trend.
type answers struct {
	keys    []string
	tallies []stats.Tally
	// unanswered counts the cases that had trials left out.
	unanswered int
}

// caseTrials are one case's trials in one run.
type caseTrials struct {
	key      string
	answered stats.Tally
	// unanswered is 1 for a case with no result.
	unanswered int
}

func readTrials(file string) []caseTrials {
	cases := readCases(file)
	all := make([]caseTrials, len(cases))
	for i := range cases {
		c := &cases[i]
		answered := stats.Tally{Trials: c.Trials - c.Errors, Passes: c.Passes}
		all[i] = caseTrials{spec.Key(c.ID), answered, max(c.Trials, 1) - answered.Trials}
	}
	return all
}

func (r Run) answers() (a answers) {
	if r.trialsByCase == nil {
		return a
	}
	for _, c := range r.trialsByCase() {
		if r.crashes[c.key] {
			c.answered.Trials += c.unanswered
		} else if c.unanswered > 0 {
			a.unanswered++
		}
		a.keys, a.tallies = append(a.keys, c.key), append(a.tallies, c.answered)
	}
	return a
}

// answersOf yields each run's answers, and reads on every core.
func answersOf(runs []Run) iter.Seq2[answers, error] {
	return parallel.Map(runs, func(r Run) (answers, error) { return r.answers(), nil })
}

// findCrashes tells a crash from an outage, which passes. A case crashes if it has lacked an answer
// in every run since it first did, and two of those shipped. Only the trend can see such cases add up.
func findCrashes(runs []Run) {
	var lasting map[string]bool
	var shipped []*Run
	for i := len(runs) - 1; i >= 0 && !runs[i].isComplete && runs[i].trialsByCase != nil; i-- {
		still := map[string]bool{}
		for _, c := range runs[i].trialsByCase() {
			if c.unanswered > 0 && (lasting == nil || lasting[c.key]) {
				still[c.key] = true
			}
		}
		if lasting = still; len(lasting) == 0 {
			return
		}
		if !runs[i].GatePassed || runs[i].PassRate == 0 { // An outage may have been recorded as a pass.
			continue
		}
		if shipped = append(shipped, &runs[i]); len(shipped) > 1 {
			runs[i].crashes = lasting
			shipped[0].crashes = shipped[1].crashes
		}
	}
}

// findOutages marks the window's runs whose figures an outage distorts, and warns of them.
func (a *Analysis) findOutages() {
	first := max(0, len(a.Runs)-runsReadWhole)
	findCrashes(a.Runs[first:])
	var usual usualShares
	var names []string
	for i := range a.Runs {
		run := &a.Runs[i]
		switch {
		case i < first && run.Verdict == scoring.Hold:
			run.outage = &outage{spoilsFigures: true}
		case i >= first && (!run.isComplete || run.Verdict == scoring.Hold):
			got := run.answers()
			if run.Verdict == scoring.Hold {
				got.addLost(a.Runs[first:i])
			}
			if got.unanswered == 0 {
				continue
			}
			if usual == nil {
				usual = usualSharesOf(a.Runs[first:])
			}
			isWidespread := float64(got.unanswered) > fewUnanswered*float64(len(got.keys))
			run.outage = &outage{usual.estimate(got), isWidespread || run.Verdict == scoring.Hold}
			run.Unanswered = got.unanswered
		default:
			continue
		}
		names = append(names, run.name())
	}
	if len(names) > 0 {
		a.Warnings = append(a.Warnings, outageWarning(names))
	}
}

// addLost adds the cases that the latest run to ship had and this one lacks.
// A run with no spec knows its cases only from the results that came.
func (a *answers) addLost(earlier []Run) {
	shipped := where(earlier, func(r Run) bool { return r.GatePassed })
	if len(shipped) == 0 || len(a.keys) == 0 {
		return
	}
	has := make(map[string]bool, len(a.keys))
	for _, key := range a.keys {
		has[key] = true
	}
	for _, key := range shipped[len(shipped)-1].answers().keys {
		if !has[key] {
			a.keys, a.tallies = append(a.keys, key), append(a.tallies, stats.Tally{})
			a.unanswered++
		}
	}
}

// usualShares pools each case's trials over some runs.
type usualShares map[string]stats.Tally

func usualSharesOf(runs []Run) usualShares {
	usual := usualShares{}
	for got := range answersOf(runs) {
		for i, key := range got.keys {
			usual[key] = usual[key].Plus(got.tallies[i])
		}
	}
	return usual
}

// estimate returns the suite's usual pass rate, moved by as much as the answered
// cases differ from their own usual. The plain rate of those cases would rise
// whenever the hard ones time out. It is nil when too few were answered.
func (usual usualShares) estimate(got answers) *float64 {
	var known, answered, level, change float64
	for i, key := range got.keys {
		if usual[key].Trials == 0 {
			continue
		}
		known, level = known+1, level+usual[key].Share()
		if got.tallies[i].Trials > 0 {
			answered, change = answered+1, change+got.tallies[i].Share()-usual[key].Share()
		}
	}
	if answered == 0 || answered < leastAnswered*known {
		return nil
	}
	return new(min(max(level/known+change/answered, 0), 1))
}

func outageWarning(names []string) string {
	const most = 3
	listed := strings.Join(names[max(0, len(names)-most):], ", ")
	if len(names) > most {
		listed += " and " + figure.Count(len(names)-most, "earlier run")
	}
	return fmt.Sprintf("The trend leaves out the unanswered cases of %s. "+
		"Such a run is fitted by the cases that it answered, or is a gap if those are under half", listed)
}
