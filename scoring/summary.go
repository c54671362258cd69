package scoring

import (
	"cmp"
	"slices"

	descriptive "github.com/montanaflynn/stats"

	"github.com/argate/argate/internal/check/series"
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
type caseGroup []*Outcome

func groupOf(cases []Outcome) caseGroup {
	group := make(caseGroup, len(cases))
	for i := range cases {
		group[i] = &cases[i]
	}
	return group
}

func groupByTag(cases []Outcome) map[string]caseGroup {
	groups := map[string]caseGroup{}
	for i := range cases {
		for at, tag := range cases[i].Tags {
			if slices.Index(cases[i].Tags, tag) == at { // A case may repeat a tag.
				groups[tag] = append(groups[tag], &cases[i])
			}
		}
	}
	return groups
}

// gated leaves out the cases that are in quarantine.
func (g caseGroup) gated() caseGroup {
	return slices.DeleteFunc(slices.Clone(g), func(o *Outcome) bool { return o.Quarantine != nil })
}

// rate is the mean of a share, and 0 for no cases.
func (g caseGroup) rate(share func(*Outcome) float64) float64 {
	shares := make([]float64, len(g))
	for i, c := range g {
		shares[i] = share(c)
	}
	return *cmp.Or(mean(shares), new(0.0))
}

func (o *Outcome) tally() stats.Tally { return stats.Tally{Trials: o.Trials, Passes: o.Passes} }

func (o *Outcome) passShare() float64 { return o.tally().Share() }

// bestShare is what the share of passes would be if every unanswered trial had passed.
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
	counts := map[Status]*int{
		StatusPassed: &s.PassedCases, StatusFailed: &s.FailedCases,
		StatusError: &s.ErrorCases, StatusMissing: &s.MissingCases,
	}
	tallies := make([]stats.Tally, len(cases))
	var scores scoreValues // Each case counts once, as in the pass rate.
	for i := range cases {
		if cases[i].Quarantine == nil {
			scores.add(cases[i].Scores)
		}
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
		s.PassAtK[k] = figure.Round(s.PassAtK[k], rateDecimals)
		s.PassHatK[k] = figure.Round(s.PassHatK[k], rateDecimals)
	}
	s.Unrounded.PassRate = groupOf(cases).rate((*Outcome).passShare)
	s.Figures = s.Unrounded.Rounded()
	s.Scores = scores.means()
	tags := groupByTag(cases)
	for _, tag := range sortedKeys(tags) {
		s.TagSummaries = append(s.TagSummaries, tags[tag].summary(tag))
	}
	return s
}

func (s *Summary) addFigures(measured *[len(series.All)][]float64) {
	s.Unrounded.AvgLatencyMS, s.Unrounded.AvgCostUSD = mean(measured[series.Latency]), mean(measured[series.Cost])
	s.Tokens = Tokens{
		AvgInputTokens: mean(measured[series.InputTokens]), AvgOutputTokens: mean(measured[series.OutputTokens]),
		AvgTotalTokens: mean(measured[series.TotalTokens]), AvgFirstTokenMS: mean(measured[series.FirstToken]),
	}
	s.Unrounded.P95LatencyMS = p95(measured[series.Latency])
	s.Figures = s.Unrounded.Rounded()
}

func (g caseGroup) summary(tag string) TagSummary {
	failing := []string{}
	for _, c := range g {
		if !c.Passed {
			failing = append(failing, c.ID)
		}
	}
	return TagSummary{
		Tag: tag, TotalCases: len(g), PassedCases: len(g) - len(failing),
		PassRate: figure.Round(g.rate((*Outcome).passShare), rateDecimals), FailingCaseIDs: failing,
	}
}

// mean returns nil for no values. It sorts them first, because the last digits
// of a sum depend on its order.
func mean(values []float64) *float64 {
	slices.Sort(values)
	return stats.Mean(values)
}

// p95 returns nil for no values.
func p95(values []float64) *float64 {
	value, err := descriptive.PercentileNearestRank(values, 95)
	if err != nil {
		return nil
	}
	return &value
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
