package scoring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// An ErrorGroup is the trials that gave no answer for one cause.
type ErrorGroup struct {
	// Cause is one trial's note. The others differ from it only in numbers and ids.
	Cause string `json:"cause"`
	// Trials counts a case with no result as one.
	Trials  int      `json:"trials"`
	CaseIDs []string `json:"case_ids"`
}

// The notes of trials that lack an answer from the system itself.
const (
	noResultNote      = "No result has this id"
	notCalledNote     = "The call was not made, as the run stopped first"
	failedCallNote    = "The call failed: "
	onlyReasoningNote = "The response holds reasoning and no answer"
	noResponseNote    = "The result has no response"
)

// SealedError is the error of a result whose call succeeded, and whose sealed answer cannot be opened.
const SealedError = "The answer held a secret, and its seal is damaged or was made with another key; " +
	"set ARGATE_SEAL_KEY to one secret wherever results are recorded or scored"

// NeedsCalls reports whether calling the system again may answer the trials. It
// cannot when a check gave no verdict, or a result is not in the form that its case needs.
func (g ErrorGroup) NeedsCalls() bool {
	isCause := func(note string) bool { return strings.HasSuffix(g.Cause, note) } // It may follow a turn's name.
	return strings.HasPrefix(g.Cause, failedCallNote) ||
		slices.ContainsFunc([]string{noResultNote, notCalledNote, onlyReasoningNote, noResponseNote}, isCause)
}

// WasCalled is false for the trials that were left when the run stopped.
func (g ErrorGroup) WasCalled() bool { return g.Cause != notCalledNote }

// Weight orders groups, highest first: by their trials, with the calls that were never made last,
// since those only follow from another cause.
func (g ErrorGroup) Weight() int {
	if !g.WasCalled() {
		return 0
	}
	return g.Trials
}

// holdForErrors takes the blame off the change: a failed call says nothing about its quality.
func (f *Finding) holdForErrors() {
	f.Verdict, f.Code = Hold, CodeErrors
	f.Message += ", but only because some trials have no answer"
}

func (e *Evaluation) hasNoAnswer() bool { return e.Summary.ErrorTrials == e.Summary.TotalTrials }

// particulars matches what differs between errors of one cause: any word with a
// digit. An HTTP status or an exit code is part of the cause.
var particulars = lazyregexp.New(`(?i)(?:HTTP|status|code):? \d{1,3}\b|[\w-]*\d[\w.-]*`)

func causeOf(note string) string {
	return particulars.ReplaceAllStringFunc(note, func(match string) string {
		if strings.Contains(match, " ") {
			return match
		}
		return "#"
	})
}

// groupErrors takes the tallies in the report's order, and puts the weightiest group first.
func groupErrors(tallies []*tally) []ErrorGroup {
	var groups []ErrorGroup
	indexOf := map[string]int{}
	add := func(id, note string) {
		cause := causeOf(note)
		if _, isKnown := indexOf[cause]; !isKnown {
			indexOf[cause] = len(groups)
			groups = append(groups, ErrorGroup{Cause: note})
		}
		g := &groups[indexOf[cause]]
		g.Trials++
		if len(g.CaseIDs) == 0 || g.CaseIDs[len(g.CaseIDs)-1] != id {
			g.CaseIDs = append(g.CaseIDs, id)
		}
	}
	for _, t := range tallies {
		if len(t.scores) == 0 {
			add(t.spec.ID, noResultNote)
		}
		slices.Sort(t.errors)
		for _, note := range t.errors {
			add(t.spec.ID, note)
		}
	}
	slices.SortStableFunc(groups, func(a, b ErrorGroup) int { return cmp.Compare(b.Weight(), a.Weight()) })
	return groups
}

// explainErrors names the causes, when errors hold the run.
func explainErrors(e *Evaluation) []Finding {
	const mostCauses = 3
	trials := e.Summary.ErrorTrials + e.Summary.MissingCases
	isHeld := e.hasNoAnswer() || slices.ContainsFunc(e.Findings, func(f Finding) bool { return f.Code == CodeErrors })
	if trials == 0 || !isHeld {
		return nil
	}
	var causes []string
	for _, g := range e.Errors[:min(len(e.Errors), mostCauses)] {
		causes = append(causes, fmt.Sprintf("%s (%s)", g.Cause, describeCases(g.CaseIDs)))
	}
	if len(e.Errors) > mostCauses {
		causes = append(causes, "and "+figure.Count(len(e.Errors)-mostCauses, "other cause"))
	}
	f := Finding{
		Rule: resultsRule, Subject: "Trials with no answer", Code: CodeErrorCauses, Verdict: Hold,
		Evidence: fmt.Sprint(trials), Limit: "too few to matter",
		Message: figure.Count(trials, "trial") + " gave no answer",
	}
	if len(causes) > 0 {
		f.Message += ". " + strings.Join(causes, "; ")
	}
	return []Finding{f}
}

func describeCases(ids []string) string {
	if len(ids) == 1 {
		return "case " + problem.Quote(ids[0])
	}
	return figure.Count(len(ids), "case")
}
