package gate

import (
	"cmp"
	"math"
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// The decimals of the figures in a report of the Python tool.
const rateDecimals, latencyDecimals, costDecimals = 4, 2, 6

// slack returns how far a figure may lie from the value that it was rounded from.
func slack(value float64, decimals int, mayBeRounded bool) float64 {
	if !mayBeRounded || figure.Round(value, decimals) != value {
		return 0
	}
	return math.Pow10(-decimals) / 2
}

// judgesTotals reports whether the rules compare totals, as the Python tool does. That
// is so for a report and the plain limits, unless the run leaves some cases out.
func (g *gate) judgesTotals() bool {
	if g.isAgainstControl || g.reference.Totals == nil {
		return false
	}
	isWhole := g.run.Filter.IsZero() && !g.hasCase((*pairedCase).isSetAside)
	return g.noise.isPlain() && isWhole || !g.hasCase((*pairedCase).hasRecord)
}

// statedRate returns the reference's own figure for a rule's cases.
func (g *gate) statedRate(r *dropRule) (rate float64, isStated bool) {
	switch totals := g.reference.Totals; {
	case totals == nil:
		return 0, false
	case r.rule == passRateRule:
		return totals.PassRate, true
	default:
		rate, isStated = totals.TagPassRates[r.Tag]
		return rate, isStated
	}
}

// ratesOf returns the pass rate, and what it would be if every unanswered trial had passed.
func ratesOf(cases []*pairedCase) (rate, atBest float64) {
	for _, c := range cases {
		share := stats.Tally{Trials: c.Trials, Passes: c.Passes}.Share()
		rate, atBest = rate+share, atBest+share+c.unanswered()
	}
	return rate / float64(len(cases)), atBest / float64(len(cases))
}

func (g *gate) limitTotalDrop(r *dropRule, f *Finding, d *Drop) {
	before, isStated := g.statedRate(r)
	if isStated {
		rate, atBest := ratesOf(r.cases)
		*d = Drop{Tag: d.Tag, Allowed: d.Allowed, Rate: scoring.Change{Before: before, After: rate},
			Unanswered: atBest - rate}
		// Reports state a tag's rate only rounded.
		before -= slack(before, rateDecimals, g.reference.Totals.MayBeRounded || r.rule != passRateRule)
		d.Loss = before - rate
	}
	switch {
	case !isStated && !g.hasRecords:
		f.Verdict, d.Lack = scoring.Fail, NotInBaseline
	case !isStated && d.Compared == 0:
		f.Verdict, d.Lack = scoring.Warn, NoCaseInBaseline
	case !hasFallen(d.Rate.After+d.Loss, d.Rate.After, d.Allowed):
	case hasFallen(d.Rate.After+d.Loss, d.Rate.After+d.Unanswered, d.Allowed):
		f.Verdict = scoring.Fail
	default:
		f.holdForErrors()
	}
	if !g.noise.isPlain() {
		g.remark(JudgedOnTotals{Rule: r.rule})
	}
}

// judgeTotal compares the means of whole runs, as the Python tool does.
func (g *gate) judgeTotal(s series, f *Finding) Shift {
	totals := g.totals()
	fact, before, now := Shift{Measure: s.Measure}, s.total(&totals.Figures), s.total(&g.run.Summary.Unrounded)
	f.Verdict = scoring.Fail
	switch {
	case now == nil:
		fact.Lack = NotInRun
	case before == nil:
		fact.Lack = NotInBaseline
	default:
		fact.Mean = scoring.Change{Before: *before, After: *now}
		if fact.IsOver = s.isOver(fact.Mean, slack(*before, s.decimals, totals.MayBeRounded)); !fact.IsOver {
			f.Verdict = scoring.Pass
		}
	}
	if summary := g.run.Summary; f.Verdict == scoring.Fail && summary.ErrorTrials == summary.TotalTrials {
		f.holdForErrors()
	}
	if fact.Lack == 0 && g.seriesConfidence() > 0 {
		g.remark(JudgedOnTotals{Rule: s.Rule})
	}
	return fact
}

// totals returns those that the reference states, or else those of its cases' levels. A
// filtered run is held only to the cases that it has.
func (g *gate) totals() Totals {
	if stated := g.reference.Totals; stated != nil && (g.run.Filter.IsZero() || g.judgesTotals()) {
		return *stated
	}
	return g.totalsBy(func(c *pairedCase) float64 {
		before, _ := c.shares()
		return before
	})
}

func (g *gate) totalsBy(passRate func(*pairedCase) float64) Totals {
	var rates []float64
	ofTag, ofSeries := map[string][]float64{}, map[string][]float64{}
	add := func(known *Case, share float64) {
		rates = append(rates, share)
		for i, tag := range known.Tags {
			if !slices.Contains(known.Tags[:i], tag) {
				ofTag[tag] = append(ofTag[tag], share)
			}
		}
		for _, mean := range known.Means {
			ofSeries[mean.Name] = append(ofSeries[mean.Name], mean.Value)
		}
	}
	for _, c := range g.cases {
		if c.known != nil && c.hasRecord() {
			add(c.known, passRate(c))
		}
	}
	for _, known := range g.removed {
		add(known, g.memory.Level(known).Share())
	}
	totals := Totals{TagPassRates: map[string]float64{}}
	totals.PassRate = *cmp.Or(stats.Mean(rates), new(0.0))
	totals.AvgLatencyMS, totals.AvgCostUSD = stats.Mean(ofSeries["latency_ms"]), stats.Mean(ofSeries["cost_usd"])
	for tag, shares := range ofTag {
		totals.TagPassRates[tag] = *stats.Mean(shares)
	}
	return totals
}
