package hook

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

const (
	// patience is how many blocked reviews in a row call for a person.
	patience = 3
	// Claude Code cuts a hook's output at 10,000 characters.
	longestMessage, longestLine = 9000, 500
)

// explain says what to do, then why, so that a cut loses only the least findings.
// It names no command by which a person decides.
func explain(result *review.Result, consequence string, blocked int) string {
	advice := "Fix the findings, then try again. Do not weaken a test or a check to do so."
	switch {
	case result.Verdict == scoring.Hold:
		advice = "Restore what the change weakened, and finish what it left undone. If the change is right as it is, " +
			"stop and ask your user to decide on review " + result.RecordID + "."
	case blocked >= patience:
		advice = fmt.Sprintf("That is %d blocked reviews in a row on this branch. Stop, and ask a person how to go on.",
			blocked)
	}
	lines := []string{fmt.Sprintf("the review's verdict is %s, so %s.", result.Verdict, consequence), advice}
	for _, check := range result.Checks {
		if !check.Verdict.Ships() {
			lines = append(lines, safetext.Line(check.Message))
		}
	}
	lines = append(lines, list(result.Findings, scoring.Fail, scoring.Hold)...)
	for line := range strings.Lines(result.Output) {
		lines = append(lines, "  | "+strings.TrimSpace(line))
	}
	return strings.Join(append(lines, lesserFindings(result)...), "\n")
}

// list gives a line to each finding that has one of the verdicts, and is no style note.
func list(findings []scoring.Finding, verdicts ...scoring.Verdict) (lines []string) {
	for _, f := range findings {
		if !slices.Contains(verdicts, f.Verdict) || rules.IsStyleNote(f) {
			continue
		}
		line := fmt.Sprintf("- %s: %s", strings.TrimSpace(f.Rule+" "+f.Place.String()), f.Message)
		if f.Evidence != "" {
			line += " (" + f.Evidence + ")"
		}
		lines = append(lines, safetext.Line(line))
	}
	return lines
}

func warningsOf(result *review.Result) (lines []string) {
	for _, warning := range result.Warnings {
		lines = append(lines, safetext.Line(warning))
	}
	return slices.Concat(lines, lesserFindings(result), list(result.Findings, scoring.Pass))
}

// replyWith makes no decision, since "allow" would skip the user's own permission prompt.
// At a Stop the warnings are for the user, since context for the agent would start it again.
func replyWith(warnings []string, forAgent bool) ([]byte, error) {
	if len(warnings) == 0 {
		return nil, nil
	}
	text := fit("argate lets the change through, with warnings:\n" + strings.Join(warnings, "\n"))
	type toolOutput struct {
		Event   string `json:"hookEventName"`
		Context string `json:"additionalContext"`
	}
	var reply struct {
		ForUser  string     `json:"systemMessage,omitzero"`
		ForAgent toolOutput `json:"hookSpecificOutput,omitzero"`
	}
	if forAgent {
		reply.ForAgent = toolOutput{"PreToolUse", text}
	} else {
		reply.ForUser = text
	}
	return json.Marshal(reply, jsontext.AllowInvalidUTF8(true))
}

// blockedInARow counts a branch's reviews since the last that shipped.
func blockedInARow(path, branch string) (count int) {
	for record, err := range ledger.Read(path) {
		if err != nil || record.Gate != review.Gate || record.Branch != branch {
			continue
		}
		count++
		if record.Verdict.Ships() {
			count = 0
		}
	}
	return count
}

// fit makes a message safe to print, and short enough to arrive whole.
func fit(message string) string {
	lines, size := strings.Split(message, "\n"), 0
	for i, line := range lines {
		if line = safetext.Line(safetext.Mask(line)); len(line) > longestLine {
			line = strings.ToValidUTF8(line[:longestLine], "") + "..."
		}
		size += len(line) + 1
		if size > longestMessage {
			lines = append(lines[:i], fmt.Sprintf("... and %d more; argate review lists them all", len(lines)-i))
			break
		}
		lines[i] = line
	}
	return strings.Join(lines, "\n")
}

// lesserFindings lists those that only count towards the score, with the style notes in one line.
func lesserFindings(result *review.Result) []string {
	lines := list(result.Findings, scoring.Warn)
	if style := result.StyleLine(); style != "" {
		lines = append(lines, "- "+style)
	}
	return lines
}
