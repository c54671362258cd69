package dashboard

import (
	"cmp"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/history"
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
	for _, flag := range [][]string{{"--suite", line.Suite}, {"--target", line.Variant}, {"--branch", line.Branch}} {
		if flag[1] != "" {
			words = append(words, flag...)
		}
	}
	return safetext.Command(words...)
}

// seriesOf returns the trend that a run is part of. There is none for a run that names
// no variant or branch beside others that do, since argate trend has no flag for that.
func (view historyView) seriesOf(run history.Head) (*trend.History, bool) {
	line := trend.Line{Branch: run.Branch}
	if run.Suite != nil {
		line.Suite, line.Variant = run.Suite.Spec, run.Suite.Variant
	}
	series, err := view.series.Follow(line)
	return series, err == nil && slices.ContainsFunc(series.Runs, func(r trend.Run) bool { return r.ID == run.ID })
}

// headsOf finds a trend's runs in the history.
func (view historyView) headsOf(series *trend.History) []history.Head {
	has := make(map[string]bool, len(series.Runs))
	for _, run := range series.Runs {
		has[run.ID] = true
	}
	return slices.DeleteFunc(slices.Clone(view.runs), func(run history.Head) bool { return !has[run.ID] })
}

// laterInLine returns the later runs of a run's suite, variant and branch. Its trend also follows a spec that moved.
func (view historyView) laterInLine(at int) []history.Head {
	later := historyView{runs: view.runs[at+1:]}
	if series, ok := view.seriesOf(view.runs[at]); ok {
		return later.headsOf(series)
	}
	line := lineOf(view.runs[at])
	return slices.DeleteFunc(slices.Clone(later.runs), func(run history.Head) bool { return lineOf(run) != line })
}

// chooseSeries returns the trend of the line that a request asks for, or else the
// project's own, with the name of its line. It is empty if that line has no trend.
func (view historyView) chooseSeries(r *http.Request) (series *trend.History, line string) {
	line = r.FormValue("of")
	lines := view.newestOfEachLine()
	at := slices.IndexFunc(lines, func(at int) bool { return lineOf(view.runs[at]) == line })
	if at < 0 || !r.Form.Has("of") {
		if own := view.headsOf(view.series); len(own) > 0 {
			return view.series, lineOf(own[len(own)-1])
		}
		return view.series, ""
	}
	if series, ok := view.seriesOf(view.runs[lines[at]]); ok {
		return series, line
	}
	return &trend.History{}, line
}

// trendChoices offers the history's lines, if it has several, and the windows. Each keeps the other.
func (p *project) trendChoices(view historyView, line string, window int) (lines, windows []choice) {
	address := func(line string, window int) string {
		return p.URL + "/trend?" + url.Values{"of": {line}, "window": {strconv.Itoa(window)}}.Encode()
	}
	if newest := view.newestOfEachLine(); len(newest) > 1 {
		for _, at := range newest {
			name := lineOf(view.runs[at])
			lines = append(lines, choice{cmp.Or(name, "Other runs"), address(name, window), name == line})
		}
	}
	for _, n := range []int{10, recentRuns, 100, 1000} {
		windows = append(windows, choice{fmt.Sprint("Last ", n), address(line, n), n == window})
	}
	return lines, append(windows, choice{"All runs", address(line, 0), window == 0})
}

func trendPage(p *project, r *http.Request) (page, error) {
	window, badWindow := strconv.Atoi(r.FormValue("window"))
	if badWindow != nil || window < 0 {
		window = recentRuns
	}
	runs, ledger := p.runs(), p.records()
	shown := page{Title: "Trend", Tab: "trend"}
	if len(runs.runs)+len(ledger.series.Runs) == 0 {
		shown.Empty, shown.Problems = p.firstRun(), slices.Concat(runs.problems, ledger.problems)
		return shown, nil
	}
	series, line := runs.chooseSeries(r)
	shown.Line = line
	shown.Lines, shown.Choices = p.trendChoices(runs, line, window)
	if len(series.Runs) == 0 && len(runs.runs) > 0 {
		shown.Empty = &advice{Text: "These runs have no trend, since they do not name the spec, " +
			"target or branch that others do."}
	}
	for _, store := range []struct {
		path   string
		series *trend.History
		links  links
	}{
		{p.historyPath(), series, links{run: p.runURL, ofCase: p.newestOfCases(runs.headsOf(series))}},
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
