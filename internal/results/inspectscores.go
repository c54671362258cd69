package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// inspectWords are the words of Inspect's scorers at its own values, and the
// words that custom scorers use for the same.
var inspectWords = map[string]float64{
	"c": 1, "correct": 1, "true": 1, "yes": 1, "pass": 1, "passed": 1,
	"p": 0.5, "partial": 0.5,
	"i": 0, "incorrect": 0, "false": 0, "no": 0, "fail": 0, "failed": 0,
	"n": 0, "noanswer": 0,
}

// An inspectScore is what one scorer wrote on one sample.
type inspectScore struct {
	Value       jsontext.Value `json:"value"`
	Explanation string         `json:"explanation"`
	Reason      string         `json:"reason"`
}

// isBroken reports a fault of the scorer, not of the answer. Logs from before
// reasons were recorded show it only in the explanation, beside the grade I.
func (s inspectScore) isBroken() bool {
	return s.Reason == "grader_failed" || s.Reason == "scoring_failed" ||
		strings.HasPrefix(s.Explanation, "Grade not found in model output")
}

// A scorerTally notes what the scorers of one log have given, for its warnings.
type scorerTally struct {
	// answered counts the samples with no error, and graded those of them that each scorer graded.
	answered int
	graded   map[string]int
	// hasLabels names the scorers that gave other text or a list.
	hasLabels map[string]bool
}

// grade gives a result a score and a grade for each scorer, or for each key of one that gives an object.
func (t *scorerTally) grade(result *scoring.Result, scores map[string]inspectScore) {
	for _, scorer := range slices.Sorted(maps.Keys(scores)) {
		score := scores[scorer]
		var parts map[string]jsontext.Value
		switch {
		case score.isBroken():
			lacksScore(result, scorer, cmp.Or(score.Explanation, score.Reason))
		case score.Value.Kind() != '{' || decode(score.Value, &parts) != nil:
			t.add(result, scorer, score.Value, score.Explanation)
		}
		for _, key := range slices.Sorted(maps.Keys(parts)) {
			if parts[key].Kind() != 'n' {
				t.add(result, scorer+"."+key, parts[key], score.Explanation)
			}
		}
	}
	if result.Error != "" {
		result.Grades = nil
		return
	}
	t.answered++
	for _, grade := range result.Grades {
		t.graded[grade.Name]++
	}
}

func lacksScore(result *scoring.Result, name, why string) {
	message := "Inspect's scorer " + problem.Quote(name) + " gave no score: " + strings.TrimSpace(why)
	result.Error = cmp.Or(result.Error, strings.TrimSuffix(message, ": "))
}

func (t *scorerTally) add(result *scoring.Result, name string, value jsontext.Value, explanation string) {
	if string(value) == rows.NaN || firstSet(value) == nil {
		lacksScore(result, name, explanation)
		return
	}
	text := rows.Text(value)
	number, isWord := inspectWords[strings.ToLower(strings.TrimSpace(text))]
	if !isWord {
		var err error
		if number, err = rows.ParseNumber(text); err != nil {
			t.hasLabels[name] = true // It counts as 0, as in Inspect's metrics.
		}
	}
	if result.Scores == nil {
		result.Scores = map[string]float64{}
	}
	result.Scores[name] = number
	reason := strings.TrimSuffix(name+" scored "+text+": "+strings.TrimSpace(explanation), ": ")
	result.Grades = append(result.Grades, scoring.Grade{Name: name, IsWord: isWord, Reason: reason})
}

// warnings names the scorers that did not judge every answered sample.
func (t *scorerTally) warnings(eval inspectEval) []string {
	var warnings []string
	warn := func(name, what string) {
		warnings = append(warnings,
			fmt.Sprintf("Inspect's scorer %s of %s %s", problem.Quote(name), problem.Quote(eval.Task), what))
	}
	names := slices.Sorted(maps.Keys(t.graded))
	for _, name := range names {
		if t.hasLabels[name] {
			warn(name, "gave values that are no grade or number, which count as 0; "+
				"have it return C, I or a number, or make it a measure with a limit such as {min_mean: 0} under scores")
		}
		if missing := t.answered - t.graded[name]; missing > 0 {
			warn(name, "left out "+figure.Count(missing, "sample")+", which only the other scorers judged")
		}
	}
	for _, listed := range eval.Scorers {
		name := listed.Name[strings.LastIndex(listed.Name, "/")+1:] // Scores are keyed without the package.
		if t.answered > 0 && !slices.ContainsFunc(names,
			func(given string) bool { return strings.Contains(given, name) }) {
			warn(listed.Name, "scored no sample, so it decides nothing")
		}
	}
	return warnings
}
