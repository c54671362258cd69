package trend

import (
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// stableShare is how much of its own size a ledger's value may move in a run and
// be stable. Its unit is unknown, so no fixed amount would do.
const stableShare = 0.005

// fitLedger fits every number of each source, over that source's own window.
func (a *Analysis) fitLedger(all []Run, failOn []Metric) {
	sources := map[string][]Run{}
	for _, run := range slices.Backward(all) {
		if source := run.source(); a.window <= 0 || len(sources[source]) < a.window {
			sources[source], a.Runs = append(sources[source], run), append(a.Runs, run)
		}
	}
	slices.Reverse(a.Runs)
	if len(all) == 0 {
		a.Warnings = append(a.Warnings, a.tooFewRuns(0))
	}

	gated, anyDirected := slices.Contains(failOn, LedgerValues), false
	for _, source := range slices.Sorted(maps.Keys(sources)) {
		runs, prefix, warned := sources[source], "", len(a.Warnings)
		slices.Reverse(runs)
		start := a.start(runs)
		if len(sources) > 1 {
			prefix = source + "/"
			for i := warned; i < len(a.Warnings); i++ {
				a.Warnings[i] = fmt.Sprintf("For %s: %s", problem.Quote(source), a.Warnings[i])
			}
		}
		for _, name := range numberNames(runs) {
			m := namedMeasure(name, runs[start:], stableShare, func(r Run) (*float64, bool) {
				value, isNamed := r.Values[name]
				return value, isNamed
			})
			m.metric, m.label = Metric(prefix+name), prefix+name
			anyDirected = anyDirected || !m.neutral
			a.apply(m, runs, start, gated && !m.neutral)
		}
	}
	switch {
	case len(failOn) > 0 && !gated:
		a.Warnings = append(a.Warnings,
			"The latency and cost flags do not apply to a ledger, so nothing can fail; use --fail-on-regression")
	case gated && !anyDirected && len(a.Fits) > 0:
		a.Warnings = append(a.Warnings,
			"No value has a worse direction, so nothing can fail; give one under metrics.regression in the spec")
	}
}

// numberNames lists the values that are a number in any run.
func numberNames(runs []Run) []string {
	names := map[string]bool{}
	for _, run := range runs {
		for name, value := range run.Values {
			if value != nil {
				names[name] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// namedMeasure takes a value's size from the runs that are judged, and its worse
// direction from the latest of them that names it.
func namedMeasure(name string, judged []Run, stableShare float64, of func(Run) (value *float64, isNamed bool)) measure {
	var total, measured float64
	var worse string
	for _, run := range judged {
		value, named := of(run)
		if named {
			worse = run.worse[name]
		}
		if value != nil {
			total, measured = total+math.Abs(*value), measured+1
		}
	}
	return measure{
		flag: "--fail-on-regression", value: func(r Run) *float64 {
			value, _ := of(r)
			return value
		},
		stableWithin: stableShare * total / max(measured, 1),
		moreIsBetter: worse == "lower", neutral: worse != "lower" && worse != "higher",
		unit: figure.Plain, changeUnit: figure.Plain,
	}
}
