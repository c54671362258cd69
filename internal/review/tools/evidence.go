package tools

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	evidenceLength = 200
	passageLength  = 3000
	// evidenceLines is enough to hold the whole of a private key, which is hidden only when whole.
	evidenceLines = 100
)

var (
	colour = lazyregexp.New(`\x1b\[[0-9;?]*[A-Za-z]`)
	// alarm is how compilers and test runners mark a failure. A test's name may hold a bare "error".
	alarm = lazyregexp.New(`\b(?:FAIL|FAILED|ERROR)\b|(?:Error|Exception|\berror|\bpanic|\bfatal)(?:\[\w+\]|` +
		` TS\d+)?:|^E  |^not ok\b|^[✖✘✕●×]`)
	// mention is a.go:12, a.ts(12,5) or a traceback's "a.py", line 12.
	mention = lazyregexp.New(`((?:file://|\b[A-Za-z]:)?[^\s:"'()]+)(?::|\(|", line )(\d+)`)
)

// plainLines returns the lines that hold text, without colours or indentation.
func plainLines(output string) (lines []string) {
	for line := range strings.Lines(output) {
		if line = strings.TrimSpace(colour.ReplaceAllString(line, "")); line != "" {
			lines = append(lines, line)
		}
	}
	return lines
}

// diagnose finds the place and evidence in a failed command's output. It
// prefers the first line that marks a failure, then the first that names a
// changed file, then the end. passage is a longer excerpt from the same place.
func (r *runner) diagnose(output string) (hit change.Hit, passage string) {
	lines := plainLines(output)
	namesChange := func(line string) bool {
		for _, m := range mention.FindAllStringSubmatch(line, -1) {
			if hit.File = r.guess(m[1]); hit.File != "" {
				hit.Line, _ = strconv.Atoi(m[2])
				return true
			}
		}
		return false
	}
	start := slices.IndexFunc(lines, alarm.MatchString)
	if start < 0 {
		start = slices.IndexFunc(lines, namesChange)
	} else if !slices.ContainsFunc(lines[start:], namesChange) {
		if earlier := slices.IndexFunc(lines[:start], namesChange); earlier >= 0 {
			start = earlier
		}
	}
	if start < 0 {
		hit.Evidence = hazard.ExcerptWithoutSecrets(ending(lines, evidenceLength))
		return hit, ending(lines, passageLength)
	}
	hit.Evidence = hazard.ExcerptWithoutSecrets(opening(lines[start:], evidenceLength))
	return hit, opening(lines[start:], passageLength)
}

// opening returns the first lines that fit in length, and at least one.
func opening(lines []string, length int) string {
	text := hazard.HideSecrets(strings.Join(lines[:min(evidenceLines, len(lines))], "\n"))
	for len(text) > length && strings.Contains(text, "\n") {
		text = text[:strings.LastIndex(text, "\n")]
	}
	return text
}

// ending returns the last lines that fit in length, and at least one.
func ending(lines []string, length int) string {
	text := hazard.HideSecrets(strings.Join(lines[max(0, len(lines)-evidenceLines):], "\n"))
	for len(text) > length && strings.Contains(text, "\n") {
		_, text, _ = strings.Cut(text, "\n")
	}
	return text
}

// firstDifference shows where two unequal outputs part.
func firstDifference(a, b string) string {
	around := func(line []rune, at int) string {
		const eachSide = evidenceLength / 5
		return strconv.Quote(cmp.Or(string(line[max(0, at-eachSide):min(len(line), at+eachSide)]), "(nothing)"))
	}
	for number := 1; ; number++ {
		lineA, restA, moreA := strings.Cut(a, "\n")
		lineB, restB, moreB := strings.Cut(b, "\n")
		if lineA != lineB || !moreA || !moreB {
			x, y := []rune(hazard.HideSecrets(lineA)), []rune(hazard.HideSecrets(lineB))
			same := 0
			for same < min(len(x), len(y)) && x[same] == y[same] {
				same++
			}
			return fmt.Sprintf("line %d was %s, then %s", number, around(x, same), around(y, same))
		}
		a, b = restA, restB
	}
}
