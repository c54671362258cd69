package dashboard

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/trend"
)

// confidence keeps the dashboard from calling noise a regression. It does not wait
// for a flaky case, since a page also judges latency, which is noisy in any suite.
const confidence = 0.95

func trendOptions(window int) trend.Options {
	return trend.Options{Window: window, Confidence: confidence}
}

// lineOfSpec follows the project's own suite if that has runs, as argate trend does.
func (p *project) lineOfSpec(h *trend.History) *trend.History {
	if name := p.find(specPlaces); name != "" {
		if suite, hasRuns := h.SuiteOf(filepath.Join(p.Dir, name)); hasRuns {
			if own, err := h.Follow(trend.Line{Suite: suite}); err == nil {
				return own
			}
		}
	}
	return h
}

// trendCommand gives the page's report from any folder.
func trendCommand(path string, window int, line trend.Line) string {
	words := []string{
		"argate", "trend", "--history", path, "--window", strconv.Itoa(window), "--confidence", fmt.Sprint(confidence),
	}
	if line.Suite != "" {
		words = append(words, "--suite", line.Suite)
	}
	return safetext.Command(words...)
}

func trendPage(p *project, r *http.Request) (page, error) {
	window, badWindow := strconv.Atoi(r.FormValue("window"))
	if badWindow != nil || window < 0 {
		window = recentRuns
	}
	runs, ledger := p.runs(), p.records()
	shown := page{Title: "Trend", Tab: "trend"}
	if len(runs.series.Runs)+len(ledger.series.Runs) == 0 {
		shown.Empty, shown.Problems = p.firstRun(), slices.Concat(runs.problems, ledger.problems)
		return shown, nil
	}
	for _, n := range []int{10, recentRuns, 100, 1000, 0} {
		c := choice{Label: fmt.Sprint("Last ", n), URL: fmt.Sprint(p.URL, "/trend?window=", n), IsCurrent: n == window}
		if n == 0 {
			c.Label = "All runs"
		}
		shown.Choices = append(shown.Choices, c)
	}
	caseURL := func(id string) string { return p.caseURL(id, "") }
	for _, store := range []struct {
		path   string
		series *trend.History
		links  links
	}{
		{p.historyPath(), runs.series, links{run: p.runURL, ofCase: caseURL}},
		{p.ledgerPath(), ledger.series, links{run: p.recordURL}},
	} {
		if len(store.series.Runs) == 0 {
			continue
		}
		analysis := store.series.Analyze(trendOptions(window))
		analysis.FindFlakyCases()
		command := trendCommand(store.path, window, analysis.Line)
		if err := shown.add(report.FromTrend(analysis), store.links, command); err != nil {
			return shown, err
		}
	}
	return shown, nil
}
