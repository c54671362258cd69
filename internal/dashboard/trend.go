package dashboard

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/trend"
)

// confidence keeps the dashboard from calling noise a regression.
const confidence = 0.95

func trendOptions(window int) trend.Options {
	return trend.Options{Window: window, Confidence: confidence}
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
	for _, store := range []struct {
		path   string
		series *trend.History
		links  links
	}{
		{p.historyPath(), runs.series, links{run: p.runURL, ofCase: func(id string) string { return p.caseURL(id, "") }}},
		{p.ledgerPath(), ledger.series, links{run: p.recordURL}},
	} {
		if len(store.series.Runs) == 0 {
			continue
		}
		analysis := store.series.Analyze(trendOptions(window))
		analysis.FindFlakyCases()
		command := safetext.Command("argate", "trend", "--history", store.path, "--window", strconv.Itoa(window), "--confidence", fmt.Sprint(confidence))
		if err := shown.add(report.FromTrend(analysis), store.links, command); err != nil {
			return shown, err
		}
	}
	return shown, nil
}
