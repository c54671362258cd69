package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// shownCase is the JSON of argate show.
type shownCase struct {
	SchemaVersion int              `json:"schema_version"`
	Case          *scoring.Outcome `json:"case"`
	Conditions    []condition      `json:"checks"`
	History       []history.Step   `json:"history"`
}

// FromCase returns the report of argate show: one case of a run, and its steps through a history.
func FromCase(e *scoring.Evaluation, c *scoring.Outcome, steps []history.Step) *Report {
	c = new(*c)
	c.Before = sameTurnBefore(c)
	shown := shownCase{scoring.SchemaVersion, c, conditionsOf(e, c), steps}
	return newReport(shown, func() document {
		class := classesOf(e.Comparison)[c.ID]
		baseline := e.Comparison.BaselineScores(c.ID)
		it := caseItem(c, class)
		isOfAnswer := func(q quote) bool { return q.isTranscript || q.label != "Input" && !q.isRequest }
		if !slices.ContainsFunc(it.quotes, isOfAnswer) && c.Trials > c.Errors {
			it.notes = append(slices.Clip(it.notes), "No answer was kept for this case; see history.keep_answers")
		}
		return document{
			gate: "show", verdict: verdictOfCase(c.Status), headline: caseHeadline(c, class), showsWholes: true,
			reasons: slices.Concat(
				driftOfCase(c, class), lastPass(c, steps), editSince(c, class, steps), worsenedScores(c, baseline)),
			leads:  []group{{title: "Case", size: 1, item: func(int) item { return it }}},
			tables: []table{caseScoresTable(c, baseline), conditionsTable(shown.Conditions), trailTable(steps)},
		}
	})
}

func verdictOfCase(status scoring.Status) scoring.Verdict {
	switch status {
	case scoring.StatusPassed:
		return scoring.Pass
	case scoring.StatusFailed:
		return scoring.Fail
	}
	return scoring.Hold
}

func caseHeadline(c *scoring.Outcome, class caseClass) string {
	switch {
	case isUnanswered(c):
		return problem.Quote(c.ID) + " has no answer"
	case class == brokenCase || class == fixedCase || class == flakyCase:
		return problem.Quote(c.ID) + " is " + string(class)
	}
	return problem.Quote(c.ID) + " " + string(c.Status)
}

// lastPass says when a break began, or else when a failing case last passed.
func lastPass(c *scoring.Outcome, steps []history.Step) []string {
	at := slices.IndexFunc(steps, func(s history.Step) bool { return s.Status == scoring.StatusPassed })
	switch since := c.BrokenSince(); {
	case since != nil:
		return []string{"Broken " + wording.Since(*since)}
	case c.Passed || len(steps) == 0:
		return nil
	case at < 0:
		return []string{"It passed in none of the runs listed"}
	case steps[at].Commit == "":
		return []string{"It last passed on " + timeOf(steps[at])}
	}
	commit := problem.Quote(wording.ShortHash(steps[at].Commit))
	return []string{"It last passed on " + timeOf(steps[at]) + ", at commit " + commit}
}

// editSince tells of an edit since the case last passed, which may be why it fails.
func editSince(c *scoring.Outcome, class caseClass, steps []history.Step) []string {
	at := slices.IndexFunc(steps, func(s history.Step) bool { return s.Status == scoring.StatusPassed })
	switch {
	case !c.Passed && at >= 0 && differ(steps[at].ChecksHash, c.ChecksHash):
		return []string{"Its checks were edited after that run"}
	case class == editedCase:
		return []string{"Its checks were edited after the baseline"}
	}
	return nil
}

// differ is false when a digest is not known.
func differ(a, b string) bool { return a != "" && b != "" && a != b }

func worsenedScores(c *scoring.Outcome, baseline map[string]float64) (sentences []string) {
	for _, name := range slices.Sorted(maps.Keys(baseline)) {
		before, now := figure.Plain.Apart(baseline[name], c.Scores[name])
		sentences = append(sentences,
			fmt.Sprintf("Its score %s worsened from %s in the baseline to %s", problem.Quote(name), before, now))
	}
	return sentences
}

// caseScoresTable has a column for each side that has any score.
func caseScoresTable(c *scoring.Outcome, baseline map[string]float64) table {
	var before map[string]float64
	if c.Before != nil {
		before = c.Before.Scores
	}
	names := map[string]float64{}
	maps.Copy(names, before)
	maps.Copy(names, c.Scores)
	t := table{title: "Scores", columns: []column{{"Score", nameColumn}}}
	t.rows = each(slices.Sorted(maps.Keys(names)), func(name string) []string { return []string{name} })
	add := func(title string, scores map[string]float64) {
		if len(scores) == 0 {
			return
		}
		t.columns = append(t.columns, column{title, numberColumn})
		for i, row := range t.rows {
			cell := ""
			if score, has := scores[row[0]]; has {
				cell = figure.Plain.Format(score)
			}
			t.rows[i] = append(row, cell)
		}
	}
	add("Now", c.Scores)
	add("Before", before)
	add("Baseline", baseline)
	return t
}

func timeOf(s history.Step) string {
	if when := history.Time(s.Timestamp); !when.IsZero() {
		return wording.Minute(when)
	}
	return problem.Quote(s.RunID)
}

func conditionsTable(conditions []condition) table {
	t := table{title: "Checks",
		columns: []column{{"Result", verdictColumn}, {"Check", wordsColumn}, {"Asks", nameColumn}}}
	for _, c := range conditions {
		if c.Remark != "" {
			c.Value += " (" + c.Remark + ")"
		}
		t.rows = append(t.rows, []string{string(c.Verdict), c.Key, c.Value})
	}
	return t
}

// trailTable gives the reason once for runs in a row that had the same outcome, and folds them on a terminal.
func trailTable(steps []history.Step) table {
	const longestWhy = 90
	t := table{title: "History, newest first",
		columns: []column{{"Run", wordsColumn}, {"Commit", nameColumn}, {"Result", wordsColumn}, {"Why", wordsColumn}}}
	newest := 0 // of the runs with this outcome
	for i, s := range steps {
		result, why := outcomeAt(steps, i)
		row := []string{timeOf(s), cmp.Or(wording.ShortHash(s.Commit), "none"), result, why}
		folded := []string{row[0], row[1], result, clip(why, longestWhy)}
		if first, firstWhy := outcomeAt(steps, newest); i == 0 || first != result || firstWhy != why {
			newest = i
			t.folded = append(t.folded, folded)
		} else {
			folded[0] = fmt.Sprintf("%d runs from %s", i-newest+1, row[0])
			if last := cmp.Or(wording.ShortHash(steps[newest].Commit), "none"); last != row[1] {
				folded[1] += " to " + last
			}
			t.folded[len(t.folded)-1] = folded
			if why != "" {
				row[3] = "As above"
			}
		}
		t.rows, t.runIDs = append(t.rows, row), append(t.runIDs, s.RunID)
	}
	return t
}

func outcomeAt(steps []history.Step, at int) (result, why string) {
	s := steps[at]
	result = cmp.Or(string(s.Status), "not in this run")
	if s.Trials > 1 {
		result = fmt.Sprintf("%d of %d passed", s.Passes, s.Trials)
	}
	if s.Replayed {
		result += ", replayed"
	}
	var parts []string
	if at+1 < len(steps) && differ(s.ChecksHash, steps[at+1].ChecksHash) {
		parts = append(parts, "Checks edited")
	}
	if len(s.Notes) > 0 {
		parts = append(parts, strings.Join(abridge(s.Notes, 1), " "))
	}
	for _, name := range slices.Sorted(maps.Keys(s.Scores)) {
		parts = append(parts, problem.Quote(name)+" "+figure.Plain.Format(s.Scores[name]))
	}
	return result, strings.Join(parts, "; ")
}
