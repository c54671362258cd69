package variants

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const (
	// alpha is the most often that any of several equal variants is called worse.
	alpha  = 0.05
	method = "paired sign-flip permutation test, with Bonferroni's correction for every ordered pair of variants"

	rateDecimals = 4
	// costDecimals tells apart the prices of the smallest models.
	costDecimals = 9
)

// Compare ranks the runs on the cases that all of them answered, and chooses one.
// It gives an error for fewer than two runs, or if there is no such case.
func Compare(runs []Run) (*Comparison, error) {
	if err := checkCount(runs); err != nil {
		return nil, err
	}
	unranked := sharedOf(align(runs))
	if len(unranked) == 0 {
		return nil, explainNoneShared(runs)
	}
	runs = bestFirst(runs, unranked)
	cases := align(runs)
	disagreementsFirst(cases)
	shared := sharedOf(cases)
	c := &Comparison{
		SchemaVersion: scoring.SchemaVersion, Gate: "compare", Verdict: scoring.Pass, Method: method,
		SharedCases: len(shared), TotalCases: len(cases), Cases: cases, Tags: shared.byTag(),
		Filter: runs[0].Filter, Warnings: warningsOf(runs),
	}
	for v, run := range runs {
		variant := measure(shared, v)
		variant.P95LatencyMS = run.Summary.P95LatencyMS
		variant.Blocked = whyBlocked(run)
		variant.countUnanswered(cases, v)
		c.Variants = append(c.Variants, variant)
	}
	behind := c.compareScores(shared, runs[0].Tolerances)
	c.choose(shared)
	c.Reasons = append(c.Reasons, behind...)
	return c, nil
}

// whyBlocked gives the message of the run's worst finding, if that keeps it from shipping.
func whyBlocked(run Run) string {
	worst := scoring.Worst(run.Findings)
	if worst.Ships() {
		return ""
	}
	return run.Findings[slices.IndexFunc(run.Findings,
		func(f scoring.Finding) bool { return f.Verdict == worst })].Message
}

func checkCount(runs []Run) error {
	const fix = `give --results a file for each, or give each row a "variant"`
	switch len(runs) {
	case 0:
		return errors.New("the results hold no variant, and a comparison needs two; " + fix)
	case 1:
		return fmt.Errorf("the results hold only the variant %s, and a comparison needs two; %s",
			problem.Quote(runs[0].Name), fix)
	}
	return nil
}

func explainNoneShared(runs []Run) error {
	lines := []string{"the variants share no case that all of them answered; give them the same ids, or leave one out"}
	for _, run := range runs {
		var ids []string
		for i := range run.Cases {
			if o := &run.Cases[i]; o.Errors < o.Trials {
				ids = append(ids, o.ID)
			}
		}
		answered := problem.QuoteSome(ids)
		if len(ids) == 0 {
			answered = "none"
		}
		if len(ids) == 0 && len(run.Errors) > 0 {
			answered += ": " + run.Errors[0].Cause
		}
		lines = append(lines, problem.Quote(run.Name)+" answered "+answered)
	}
	return errors.New(strings.Join(lines, "\n"))
}

// bestFirst orders the runs by pass rate, then by cost, then by name.
func bestFirst(runs []Run, shared sample) []Run {
	const noiseDecimals = 12 // Beyond these, the order of a sum shows.
	rates, costs := map[string]float64{}, map[string]float64{}
	for v, run := range runs {
		rates[run.Name] = figure.Round(shared.passRate(v), noiseDecimals)
		costs[run.Name] = figure.Round(*cmp.Or(shared.avgCost(v), new(math.MaxFloat32)), costDecimals)
	}
	return slices.SortedFunc(slices.Values(runs), func(a, b Run) int {
		return cmp.Or(cmp.Compare(rates[b.Name], rates[a.Name]), cmp.Compare(costs[a.Name], costs[b.Name]),
			cmp.Compare(a.Name, b.Name))
	})
}

// measure sets the variant at index v beside the best, which is at 0.
func measure(shared sample, v int) Variant {
	low, high := stats.RateInterval(shared.tallies(v))
	variant := Variant{
		Name: shared[0].Answers[v].Variant, PassRate: rounded(shared.passRate(v)), Scores: shared.meanScores(v),
		PassRateInterval: scoring.Interval{Low: rounded(low), High: rounded(high)},
	}
	if cost := shared.avgCost(v); cost != nil {
		variant.AvgCostUSD = new(figure.Round(*cost, costDecimals))
	}
	if v == 0 {
		return variant
	}
	for _, c := range shared {
		switch own, best := c.Answers[v].answered().Share(), c.Answers[0].answered().Share(); {
		case own > best:
			variant.Wins++
		case own < best:
			variant.Losses++
		}
	}
	gap := shared.gap(0, v)
	variant.Gap = &Gap{Mean: rounded(gap.Mean),
		Interval: scoring.Interval{Low: rounded(gap.Low), High: rounded(gap.High)}, PValue: gap.PValue}
	variant.WorseThanBest = gap.PValue <= alpha
	return variant
}

func (variant *Variant) countUnanswered(cases []Case, v int) {
	sum := 0.0
	for i := range cases {
		a := cases[i].Answers[v]
		sum += stats.Tally{Trials: a.Trials, Passes: a.Passes}.Share()
		variant.ErrorTrials += a.Errors
		if a.Trials == 0 {
			variant.MissingCases++
		}
	}
	variant.StrictPassRate = rounded(sum / float64(len(cases)))
}

// warningsOf gives each warning once, and says whose it is unless it is everyone's.
func warningsOf(runs []Run) []string {
	var warnings []string
	names := map[string][]string{}
	for _, run := range runs {
		for _, warning := range run.Warnings {
			if names[warning] == nil {
				warnings = append(warnings, warning)
			}
			names[warning] = append(names[warning], run.Name)
		}
	}
	for i, warning := range warnings {
		if len(names[warning]) < len(runs) {
			warnings[i] = "for " + problem.QuoteSome(names[warning]) + ", " + warning
		}
	}
	return warnings
}

func rounded(share float64) float64 { return figure.Round(share, rateDecimals) }
