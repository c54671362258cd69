package dashboard

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/trend"
)

// A card sums up one project.
type card struct {
	*project
	// Latest has the newest verdict of each gate, and Holds those that wait for a person.
	Latest, Holds folded[row]
	// Trends has a row for the history and one for the ledger.
	Trends   []row
	Chart    *web.Chart
	Reviews  folded[reviewRow]
	Problems folded[string]
	// Unchecked counts the history's files that have yet to be searched for damage.
	Unchecked int
	Empty     *advice
}

// A folded list shows its first few entries, and the rest on request.
type folded[T any] []T

const unfolded = 8

func (f folded[T]) First() []T { return f[:min(len(f), unfolded)] }

func (f folded[T]) Rest() []T { return f[len(f.First()):] }

func (p *project) card(runs historyView, records ledgerView) card {
	c := card{project: p}
	c.Problems, c.Unchecked = p.historyProblems(runs)
	c.Problems = append(c.Problems, records.problems...)
	for i, at := range runs.newestOfEachLine() {
		if c.Latest = append(c.Latest, p.runRow(runs, at)); i < unfolded {
			c.Latest[i].Note = runs.openBreaks(runs.runs[at])
		}
	}
	var gates []row
	for _, r := range latestOfEachGate(records.records) {
		gates = append(gates, p.recordRow(r))
	}
	// The runs of side branches come last, so that they cannot crowd out a gate.
	c.Latest = slices.Insert(c.Latest, min(len(c.Latest), unfolded/2), gates...)
	if len(c.Latest) == 0 {
		c.Empty = p.firstRun()
	}
	for _, r := range review.OpenHolds(records.records) {
		c.Holds = append(c.Holds, p.recordRow(r))
	}
	for _, s := range p.board.List() {
		if s.RecordID == "" ||
			!slices.ContainsFunc(records.records, func(r ledger.Record) bool { return r.ID() == s.RecordID }) {
			c.Reviews = append(c.Reviews, reviewRow{s, p.reviewURL(s.ID)})
		}
	}
	c.addTrend(runs.series.Analyze(trendOptions(recentRuns)), p.runURL)
	if len(c.Trends) > 0 && len(runs.newestOfEachLine()) > 1 {
		c.Trends[0].Note = "in the runs " + runs.series.Line.String()
	}
	c.addTrend(records.series.Analyze(trendOptions(recentRuns)), p.recordURL)
	return c
}

// latestOfEachGate takes each metrics spec as a gate of its own.
func latestOfEachGate(newestFirst []ledger.Record) []ledger.Record {
	latest, seen := standingReview(newestFirst), map[string]bool{}
	for _, r := range newestFirst {
		if gate := r.Gate + r.Subject; r.Gate != review.Gate && r.Gate != review.DecisionGate && !seen[gate] {
			seen[gate], latest = true, append(latest, r)
		}
	}
	return latest
}

// standingReview returns the latest review that says the most of its change, or
// else the decision that settles it. It is empty if there is no review.
func standingReview(newestFirst []ledger.Record) []ledger.Record {
	reviews := slices.DeleteFunc(slices.Clone(newestFirst), func(r ledger.Record) bool { return r.Gate != review.Gate })
	if len(reviews) == 0 {
		return nil
	}
	standing := reviews[max(0,
		slices.IndexFunc(reviews, func(r ledger.Record) bool { return !review.Overtakes(reviews[0], r) }))]
	if decision, ok := review.DecisionOn(standing, ledger.Intact(slices.Values(newestFirst))); ok {
		standing = decision
	}
	return []ledger.Record{standing}
}

// addTrend names the first metric that regresses, or else one that says something.
// The card's chart is of its first trend.
func (c *card) addTrend(a *trend.Analysis, link func(id string) string) {
	fitted := slices.DeleteFunc(slices.Clone(a.Fits), func(f trend.Fit) bool { return f.Slope == nil })
	if len(fitted) == 0 {
		return
	}
	regressing := slices.IndexFunc(fitted, func(f trend.Fit) bool { return f.Regression })
	// A suite that is gated on scores alone always has the same pass rate.
	if slices.ContainsFunc(fitted, isScore) && regressing < 0 && !varies(fitted[0]) {
		fitted = slices.DeleteFunc(fitted, func(f trend.Fit) bool { return !isScore(f) })
	}
	moving := slices.IndexFunc(fitted, func(f trend.Fit) bool { return f.Metric == trend.PassRate || *f.Slope != 0 })
	fit := fitted[max(0, moving)]
	if regressing >= 0 {
		fit = fitted[regressing]
	}
	c.Trends = append(c.Trends,
		row{URL: c.URL + "/trend", Gate: "trend", Verdict: a.Verdict, What: fit.Label + " is " + string(fit.Direction)})
	if c.Chart == nil {
		c.Chart = new(web.TrendChart(fit))
		c.Chart.Link = link
	}
}

func isScore(f trend.Fit) bool { return strings.HasPrefix(string(f.Metric), gate.ScorePrefix) }

func varies(f trend.Fit) bool {
	measured := slices.DeleteFunc(slices.Clone(f.Values), func(value *float64) bool { return value == nil })
	return slices.ContainsFunc(measured, func(value *float64) bool { return *value != *measured[0] })
}
