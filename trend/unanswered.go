package trend

import (
	"fmt"
	"iter"
	"slices"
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

// caseTrials are one case's trials in one run.
type caseTrials struct {
	key      string
	answered stats.Tally
	// unanswered is 1 for a case with no result.
	unanswered    int
	isQuarantined bool
}

func readTrials(file string) []caseTrials {
	cases := readCases(file)
	all := make([]caseTrials, len(cases))
	for i := range cases {
		c := &cases[i]
		answered := stats.Tally{Trials: c.Trials - c.Errors, Passes: c.Passes}
		all[i] = caseTrials{spec.Key(c.ID), answered, max(c.Trials, 1) - answered.Trials, c.Quarantine != nil}
	}
	return all
}

// answers returns the trials that count in a trend, in which a crash is an answer that failed.
func (r Run) answers() []caseTrials {
	if r.trialsByCase == nil {
		return nil
	}
	all := slices.DeleteFunc(slices.Clone(r.trialsByCase()), func(c caseTrials) bool { return c.isQuarantined })
	for i := range all {
		if c := &all[i]; r.crashes[c.key] {
			c.answered.Trials, c.unanswered = c.answered.Trials+c.unanswered, 0
		}
	}
	return all
}

// answersOf yields each run's answers, and reads on every core.
func answersOf(runs []Run) iter.Seq2[[]caseTrials, error] {
	return parallel.Map(runs, func(r Run) ([]caseTrials, error) { return r.answers(), nil })
}

// findCrashes tells a crash from an outage, which passes. A case crashes if it has lacked an answer
// in every run since it first did, and two of those shipped. Only the trend can see such cases add up.
func findCrashes(runs []Run) {
	var lasting map[string]bool
	var shipped []*Run
	for i := len(runs) - 1; i >= 0 && !runs[i].isComplete; i-- {
		still := map[string]bool{}
		for _, c := range runs[i].answers() {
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
				got = withLost(got, a.Runs[first:i])
			}
			if run.Unanswered = countUnanswered(got); run.Unanswered == 0 {
				continue
			}
			if usual == nil {
				usual = usualSharesOf(a.Runs[first:])
			}
			isWidespread := float64(run.Unanswered) > fewUnanswered*float64(len(got))
			run.outage = &outage{usual.estimate(got), isWidespread || run.Verdict == scoring.Hold}
		default:
			continue
		}
		names = append(names, run.name())
	}
	if len(names) > 0 {
		a.Warnings = append(a.Warnings, outageWarning(names))
	}
}

func countUnanswered(cases []caseTrials) (count int) {
	for _, c := range cases {
		count += min(c.unanswered, 1)
	}
	return count
}

// withLost adds the cases that the latest run to ship had and this one lacks.
// A run with no spec knows its cases only from the results that came.
func withLost(got []caseTrials, earlier []Run) []caseTrials {
	shipped := where(earlier, func(r Run) bool { return r.GatePassed })
	if len(shipped) == 0 || len(got) == 0 {
		return got
	}
	has := make(map[string]bool, len(got))
	for _, c := range got {
		has[c.key] = true
	}
	for _, c := range shipped[len(shipped)-1].answers() {
		if !has[c.key] {
			got = append(got, caseTrials{key: c.key, unanswered: 1})
		}
	}
	return got
}

// usualShares pools each case's trials over some runs.
type usualShares map[string]stats.Tally

func usualSharesOf(runs []Run) usualShares {
	usual := usualShares{}
	for got := range answersOf(runs) {
		for _, c := range got {
			usual[c.key] = usual[c.key].Plus(c.answered)
		}
	}
	return usual
}

// estimate returns the suite's usual pass rate, moved by as much as the answered
// cases differ from their own usual. The plain rate of those cases would rise
// whenever the hard ones time out. It is nil when too few were answered.
func (usual usualShares) estimate(got []caseTrials) *float64 {
	var known, answered, level, change float64
	for _, c := range got {
		if usual[c.key].Trials == 0 {
			continue
		}
		known, level = known+1, level+usual[c.key].Share()
		if c.answered.Trials > 0 {
			answered, change = answered+1, change+c.answered.Share()-usual[c.key].Share()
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
