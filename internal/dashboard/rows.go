package dashboard

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// A row is one run or record, as every page names it.
type row struct {
	ID, URL, Gate, What string
	// Number counts the runs that the history keeps, or is a record's sequence number.
	Number         int
	Time           time.Time
	Commit, Branch string
	Verdict        scoring.Verdict
	// Note says what became of a hold, or which breaks a run has.
	Note string
}

// When is a run's id if it has no time.
func (r row) When() string {
	if r.Time.IsZero() {
		return r.ID
	}
	return r.Time.UTC().Format("2006-01-02 15:04:05Z")
}

func (p *project) runURL(id string) string { return p.URL + "/run?id=" + url.QueryEscape(id) }

func (p *project) recordURL(id string) string { return p.URL + "/record?id=" + url.QueryEscape(id) }

func (p *project) caseURL(id, run string) string {
	return p.URL + "/case?" + url.Values{"id": {id}, "run": {run}}.Encode()
}

func (p *project) runRow(view historyView, at int) row {
	run := view.runs[at]
	what := headline(run)
	if suiteOf(run) != "" && view.hasSeveralSuites() {
		what = suiteOf(run) + ": " + what
	}
	return row{
		ID: run.ID, URL: p.runURL(run.ID), Gate: "evaluate", What: what, Number: at + 1,
		Time: history.Time(run.Timestamp), Commit: short(run.Commit), Branch: run.Branch, Verdict: run.Verdict,
	}
}

// headline gives a run's pass rate and its first few scores.
func headline(run history.Head) string {
	const mostScores = 3
	if run.Verdict == scoring.Hold { // Its figures count what is missing as failed.
		return "Incomplete run"
	}
	text := "Pass rate " + figure.Percent.Format(run.PassRate)
	for _, name := range slices.Sorted(maps.Keys(run.Scores))[:min(len(run.Scores), mostScores)] {
		text += ", " + problem.Quote(name) + " " + figure.Plain.Format(run.Scores[name])
	}
	if rest := len(run.Scores) - mostScores; rest > 0 {
		text += " and " + figure.Count(rest, "more score")
	}
	if run.ReplayedTrials > 0 {
		text += fmt.Sprintf("; %d of %s replayed", run.ReplayedTrials, figure.Count(run.Trials, "trial"))
	}
	return text
}

// suiteOf names a run's spec and variant, as far as it has them.
func suiteOf(run history.Head) string {
	if run.Suite == nil {
		return ""
	}
	return joinKnown(", ", run.Suite.Spec, run.Suite.Variant)
}

func (view historyView) hasSeveralSuites() bool {
	newest := view.runs[len(view.runs)-1].Suite
	return newest != nil && slices.ContainsFunc(view.runs, func(run history.Head) bool {
		return run.Suite != nil && (run.Suite.Spec != newest.Spec || run.Suite.Variant != newest.Variant)
	})
}

// lineOf names a run's suite, variant and branch.
func lineOf(run history.Head) string { return joinKnown(" on ", suiteOf(run), run.Branch) }

// newestOfEachLine returns indexes of runs, newest first. A run that names no
// suite belongs to any later one of its branch.
func (view historyView) newestOfEachLine() (indexes []int) {
	lines, branches := map[string]bool{}, map[string]bool{}
	for at, run := range slices.Backward(view.runs) {
		if !lines[lineOf(run)] && (run.Suite != nil || !branches[run.Branch]) {
			indexes = append(indexes, at)
		}
		lines[lineOf(run)], branches[run.Branch], branches[""] = true, true, true
	}
	return indexes
}

// find returns the index of the run with an id, or -1.
func (view historyView) find(id string) int {
	return slices.IndexFunc(view.runs, func(run history.Head) bool { return run.ID == id })
}

func (view historyView) at(indexes []int) []history.Head {
	runs := make([]history.Head, len(indexes))
	for i, at := range indexes {
		runs[i] = view.runs[at]
	}
	return runs
}

// indexOf finds a run by its id, or else by its number, as in 9 or #9.
func (view historyView) indexOf(name string) (int, error) {
	if at := view.find(name); at >= 0 {
		return at, nil
	}
	number, err := strconv.Atoi(strings.TrimPrefix(strings.TrimSpace(name), "#"))
	if err != nil || number < 1 || number > len(view.runs) {
		return 0, notFound(fmt.Sprintf("The history has no run %s. It holds %s; give a run's number or its id.",
			problem.Quote(name), figure.Count(len(view.runs), "run")))
	}
	return number - 1, nil
}

// ancestry returns the indexes of a run and of the latest runs that it descends from, newest first.
func (view historyView) ancestry(at int) (indexes []int) {
	for _, run := range slices.Backward(history.Ancestry(view.runs[:at+1])) {
		for view.runs[at].File != run.File {
			at--
		}
		if indexes = append(indexes, at); len(indexes) == recentRuns {
			break
		}
	}
	return indexes
}

func (p *project) recordRow(r ledger.Record) row {
	shown := row{
		ID: r.ID(), URL: p.recordURL(r.ID()), Gate: r.Gate, What: cmp.Or(r.Subject, r.ID()), Number: r.Sequence,
		Time: r.Time, Commit: short(r.Commit), Branch: r.Branch, Verdict: r.Verdict,
	}
	if r.Gate == review.DecisionGate {
		shown.Note = review.DescribeDecision(r)
	}
	return shown
}

// listedRecord also says what became of a hold.
func (p *project) listedRecord(view ledgerView, r ledger.Record) row {
	shown := p.recordRow(r)
	switch hold := p.holdOf(view, r); {
	case hold == nil:
	case hold.Decision != nil:
		shown.Note = hold.Decision.Note
	case hold.Later != nil:
		shown.Note = "overtaken"
	default:
		shown.Note = "waits for a person"
	}
	return shown
}

func short(commit string) string { return commit[:min(len(commit), 7)] }

func joinKnown(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), separator)
}
