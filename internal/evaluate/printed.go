package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// The keys that a command may print, in lower case, with the spellings of other tools.
var (
	verdictKeys = []string{"pass", "pass_", "passed", "verdict", "success"}
	scoresKeys  = []string{"scores", "namedscores", "named_scores"}
	reasonKeys  = []string{"reason", "reasoning", "explanation", "comment"}
)

// scoreKey holds a lone score, and is its name too.
const scoreKey = "score"

// meantAsVerdict finds what a person would read as a verdict, such as Python's {'pass': False}.
var meantAsVerdict = lazyregexp.New(
	`(?is)\{(?:.*,)?\s*['"]?(?:` + strings.Join(slices.Concat(verdictKeys, scoresKeys, []string{scoreKey}), "|") +
		`)['"]?\s*(?::|=>)`)

// bareFailure finds a line that says no, as jq's false does.
var bareFailure = lazyregexp.New(`(?m)^[ \t]*(?:(?i:false|fail|failed)\s*$|FAIL\b)`)

// readPrinted reads the JSON objects that start a line of a command's output and
// hold a verdict, a score or a reason. The rest is a log. It passes unless one fails,
// or there is no verdict and a line of the log says no.
func readPrinted(output string) (opinion scoring.Opinion, hasVerdict bool, err error) {
	opinion.Passed = true
	var log strings.Builder // since the last verdict
	for rest := strings.TrimSpace(output); rest != ""; {
		members, length := leadingObject(rest)
		if members == nil {
			line, after, _ := strings.Cut(rest, "\n")
			log.WriteString(line + "\n")
			rest = after
			continue
		}
		rest = strings.TrimLeft(rest[length:], " \t\r")
		if err := addPrinted(&opinion, members); err != nil {
			return scoring.Opinion{}, false, err
		}
		for name := range members {
			if slices.Contains(verdictKeys, strings.ToLower(name)) {
				hasVerdict = true
				log.Reset()
			}
		}
	}
	if meantAsVerdict.MatchString(log.String()) {
		return scoring.Opinion{}, false, errors.New("a verdict must be a valid JSON object that starts a line")
	}
	if !hasVerdict && bareFailure.MatchString(log.String()) {
		opinion.Passed = false
	}
	return opinion, hasVerdict, nil
}

// leadingObject returns the object that text starts with, or nil, and its length.
func leadingObject(text string) (members map[string]jsontext.Value, length int) {
	if !strings.HasPrefix(text, "{") {
		return nil, 0
	}
	decoder := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowInvalidUTF8(true))
	if json.UnmarshalDecode(decoder, &members) != nil {
		return nil, 0
	}
	return members, int(decoder.InputOffset())
}

// addPrinted adds one object to an opinion.
func addPrinted(opinion *scoring.Opinion, members map[string]jsontext.Value) (err error) {
	hadFailed, reason := !opinion.Passed, ""
	for _, name := range slices.Sorted(maps.Keys(members)) {
		switch key, value := strings.ToLower(name), members[name]; {
		case slices.Contains(verdictKeys, key):
			passed, ok := rows.ParseBool(rows.Text(value))
			if !ok {
				return fmt.Errorf("%s must be true or false, or pass or fail", name)
			}
			opinion.Passed = opinion.Passed && passed
		case key == scoreKey:
			err = addScore(opinion, scoreKey, value)
		case slices.Contains(scoresKeys, key):
			var scores map[string]jsontext.Value
			if json.Unmarshal(value, &scores, rows.Lenient) != nil {
				return fmt.Errorf(`%s must be an object such as {"accuracy": 0.9}`, name)
			}
			for _, name := range slices.Sorted(maps.Keys(scores)) {
				err = cmp.Or(err, addScore(opinion, name, scores[name]))
			}
		case slices.Contains(reasonKeys, key) && value.Kind() != 'n':
			reason = cmp.Or(reason, rows.Text(value))
		}
		if err != nil {
			return err
		}
	}
	if !hadFailed || opinion.Reason == "" {
		opinion.Reason = cmp.Or(reason, opinion.Reason)
	}
	return nil
}

// addScore takes a number, or a verdict as 1 or 0. A null was not measured.
func addScore(opinion *scoring.Opinion, name string, value jsontext.Value) error {
	score, err := rows.ParseNumber(rows.Text(value))
	if value.Kind() == 'n' {
		score, err = math.NaN(), nil
	} else if yes, ok := rows.ParseBool(rows.Text(value)); ok {
		score, err = 0, nil
		if yes {
			score = 1
		}
	}
	if err != nil {
		return fmt.Errorf("the score %s must be a number", problem.Quote(name))
	}
	if opinion.Scores == nil {
		opinion.Scores = map[string]float64{}
	}
	opinion.Scores[safetext.Mask(name)] = score
	return nil
}
