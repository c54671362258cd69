package report

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// scoresInHeadline gives the first few means, gated ones first.
func scoresInHeadline(e *scoring.Evaluation) (text string) {
	const most = 3
	names := scoreNames(e)
	for _, name := range names[:min(len(names), most)] {
		text += ", " + problem.Quote(name) + " " + figure.Plain.Format(e.Summary.Scores[name])
	}
	return text
}

// scoreNames lists the measured scores, gated ones first.
func scoreNames(e *scoring.Evaluation) []string {
	var names []string
	rest := maps.Clone(e.Summary.Scores)
	if e.Tolerances != nil {
		for _, gated := range e.Tolerances.Scores {
			if _, isMeasured := rest[gated.Name]; isMeasured {
				names = append(names, gated.Name)
				delete(rest, gated.Name)
			}
		}
	}
	return append(names, slices.Sorted(maps.Keys(rest))...)
}

func scoreChanges(e *scoring.Evaluation) []scoring.ScoreChange {
	if e.Comparison == nil {
		return nil
	}
	return e.Comparison.Scores
}

// scoresTable gives the change over the cases that both sides have.
func scoresTable(e *scoring.Evaluation) table {
	t := table{title: "Scores",
		columns: []column{{"Score", nameColumn}, {"Mean", numberColumn}, {"Cases", numberColumn}}}
	changes := scoreChanges(e)
	if len(changes) > 0 {
		t.columns = append(t.columns, column{"Baseline", numberColumn}, column{"Change", numberColumn})
	}
	for _, name := range scoreNames(e) {
		cases := countCases(e, func(c *scoring.Outcome) bool {
			_, has := c.Scores[name]
			return has && c.Quarantine == nil
		})
		row := []string{name, figure.Plain.Format(e.Summary.Scores[name]), strconv.Itoa(cases), "", ""}
		if at := slices.IndexFunc(changes, func(c scoring.ScoreChange) bool { return c.Name == name }); at >= 0 {
			row[3], row[4] = figure.Plain.Format(changes[at].Before), difference(changes[at].Change)
			if changes[at].ComparedCases < cases {
				row[4] += " on " + figure.Count(changes[at].ComparedCases, "case")
			}
		}
		t.rows = append(t.rows, row[:len(t.columns)])
	}
	return t
}

func difference(c scoring.Change) string {
	return figure.Plain.Signed(figure.Round(c.After-c.Before, 9))
}

// movedTable covers only the scores that a rule objects to: some case moves in every run.
func movedTable(e *scoring.Evaluation) table {
	t := table{title: "Cases whose score worsened most", columns: []column{
		{"Case", nameColumn}, {"Score", nameColumn}, {"Now", numberColumn}, {"Baseline", numberColumn},
		{"Change", numberColumn},
	}}
	for _, score := range scoreChanges(e) {
		if !slices.ContainsFunc(e.Findings,
			func(f scoring.Finding) bool { return f.Rule == score.Rule && f.Verdict != scoring.Pass }) {
			continue
		}
		for _, c := range score.Worst {
			t.rows = append(t.rows, []string{c.ID, score.Name, figure.Plain.Format(c.After),
				figure.Plain.Format(c.Before), difference(c.Change)})
		}
	}
	return t
}

// ungatedScores names a large change in a score that the spec does not list.
func ungatedScores(e *scoring.Evaluation) (sentences []string) {
	const largeShare = 0.25
	for _, c := range scoreChanges(e) {
		isGated := e.Tolerances != nil && slices.ContainsFunc(e.Tolerances.Scores, func(t scoring.ScoreTolerance) bool {
			return t.Name == c.Name
		})
		if !isGated && math.Abs(c.After-c.Before) > largeShare*max(math.Abs(c.Before), 1) {
			before, after := figure.Plain.Apart(c.Before, c.After)
			sentences = append(sentences, fmt.Sprintf("Average score %s went from %s to %s, and has no limit",
				problem.Quote(c.Name), before, after))
		}
	}
	return sentences
}

// describeScores gives each score of a case, and its earlier value if that differs.
func describeScores(now map[string]float64, before *scoring.Before) []string {
	return each(slices.Sorted(maps.Keys(now)), func(name string) string {
		if before != nil {
			if earlier, has := before.Scores[name]; has && earlier != now[name] {
				was, is := figure.Plain.Apart(earlier, now[name])
				return name + " " + is + " (was " + was + ")"
			}
		}
		return name + " " + figure.Plain.Format(now[name])
	})
}
