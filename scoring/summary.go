package scoring

import (
	"iter"
	"slices"

	descriptive "github.com/montanaflynn/stats"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
)

// The decimals that a report's figures are rounded to.
const (
	rateDecimals    = 4
	latencyDecimals = 2
	costDecimals    = 6
)

// A caseGroup is some of a run's cases, such as those that carry one tag.
type caseGroup struct{ cases []*Outcome }

func groupOf(cases []Outcome) *caseGroup {
	group := &caseGroup{cases: make([]*Outcome, len(cases))}
	for i := range cases {
		group.cases[i] = &cases[i]
	}
	return group
}

func groupByTag(cases []Outcome) map[string]*caseGroup {
	groups := map[string]*caseGroup{}
	for i := range cases {
		for tag := range distinct(cases[i].Tags) {
			if groups[tag] == nil {
				groups[tag] = &caseGroup{}
			}
			groups[tag].cases = append(groups[tag].cases, &cases[i])
		}
	}
	return groups
}

func distinct(tags []string) iter.Seq[string] {
	if len(tags) > 1 {
		tags = slices.Compact(slices.Sorted(slices.Values(tags)))
	}
	return slices.Values(tags)
}

func (g *caseGroup) passRate() float64 { return g.meanOf((*Outcome).passShare) }

// bestRate is what the pass rate would be if every unanswered trial had passed.
func (g *caseGroup) bestRate() float64 { return g.meanOf((*Outcome).bestShare) }

func (g *caseGroup) meanOf(share func(*Outcome) float64) float64 {
	if len(g.cases) == 0 {
		return 0
	}
	shares := make([]float64, len(g.cases))
	for i, c := range g.cases {
		shares[i] = share(c)
	}
	return *mean(shares)
}

func (o *Outcome) tally() stats.Tally {
	return stats.Tally{Trials: o.Trials, Passes: o.Passes}
}

func (o *Outcome) passShare() float64 { return o.tally().Share() }

func (o *Outcome) bestShare() float64 {
	if o.Trials == 0 {
		return 1
	}
	return float64(o.Passes+o.Errors) / float64(o.Trials)
}

// Summarize totals a run's cases. Of the figures, it sets only the pass rate and
// the scores, since the others come from the results.
func Summarize(cases []Outcome) Summary {
	s := Summary{TotalCases: len(cases), FlakyCaseIDs: []string{}, TagSummaries: []TagSummary{}}
	counts := map[Status]*int{StatusPassed: &s.PassedCases, StatusFailed: &s.FailedCases, StatusError: &s.ErrorCases, StatusMissing: &s.MissingCases}
	tallies := make([]stats.Tally, len(cases))
	for i := range cases {
		*counts[cases[i].Status]++
		s.TotalTrials += cases[i].Trials
		s.ErrorTrials += cases[i].Errors
		tallies[i] = cases[i].tally()
		if tallies[i].IsMixed() {
			s.FlakyCaseIDs = append(s.FlakyCaseIDs, cases[i].ID)
		}
	}
	low, high := stats.RateInterval(tallies)
	s.PassRateInterval = Interval{Low: figure.Round(low, rateDecimals), High: figure.Round(high, rateDecimals)}
	s.PassAtK, s.PassHatK = stats.PassAtK(tallies)
	for k := range s.PassAtK {
		s.PassAtK[k], s.PassHatK[k] = figure.Round(s.PassAtK[k], rateDecimals), figure.Round(s.PassHatK[k], rateDecimals)
	}
	s.Unrounded.PassRate = groupOf(cases).passRate()
	s.Figures = s.Unrounded.Rounded()
	s.Scores = meanScores(cases)
	tags := groupByTag(cases)
	for _, tag := range sortedKeys(tags) {
		s.TagSummaries = append(s.TagSummaries, tags[tag].summary(tag))
	}
	return s
}

func (s *Summary) addFigures(measured *measurements) {
	for i := range allSeries {
		*allSeries[i].inSummary(s) = mean(measured[i])
	}
	if p95, err := descriptive.PercentileNearestRank(measured[latency], 95); err == nil {
		s.Unrounded.P95LatencyMS = &p95
	}
	s.Figures = s.Unrounded.Rounded()
}

func (g *caseGroup) summary(tag string) TagSummary {
	failing := []string{}
	for _, c := range g.cases {
		if !c.Passed {
			failing = append(failing, c.ID)
		}
	}
	return TagSummary{
		Tag: tag, TotalCases: len(g.cases), PassedCases: len(g.cases) - len(failing),
		PassRate: figure.Round(g.passRate(), rateDecimals), FailingCaseIDs: failing,
	}
}

// mean returns nil for no values. It sorts them first, because the last digits
// of a sum depend on its order.
func mean(values []float64) *float64 {
	slices.Sort(values)
	average, err := descriptive.Mean(values)
	if err != nil {
		return nil
	}
	return &average
}

// Rounded returns the figures as a report states them.
func (f Figures) Rounded() Figures {
	return Figures{
		PassRate:     figure.Round(f.PassRate, rateDecimals),
		AvgLatencyMS: rounded(f.AvgLatencyMS, latencyDecimals),
		P95LatencyMS: rounded(f.P95LatencyMS, latencyDecimals),
		AvgCostUSD:   rounded(f.AvgCostUSD, costDecimals),
	}
}

func rounded(value *float64, decimals int) *float64 {
	if value == nil {
		return nil
	}
	return new(figure.Round(*value, decimals))
}

// gated leaves out the cases that are in quarantine.
func (g *caseGroup) gated() *caseGroup {
	return &caseGroup{cases: slices.DeleteFunc(slices.Clone(g.cases), func(o *Outcome) bool { return o.Quarantine != nil })}
}
