package change

import (
	"context"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/spec"
)

// A Delivery is a change with what is said about it.
type Delivery struct {
	*Change
	Config *spec.Review

	// These may be empty. Ticket is text, and Transcript a path.
	Title, Body, Ticket, Transcript string
	// Claimed lists the files that a receipt says were written.
	Claimed []string
	// ReviewLimits lists what a spec's text asks of a review.
	ReviewLimits func(text []byte) (limits.Set, error)
}

// A Hit is one place where a rule fires.
type Hit struct {
	// Rule is set by a stage that serves several rules. File is set for a Scan.
	Rule string
	File string
	Line int
	// Message is a sentence, with no full stop, that starts with a capital or
	// with code: what is wrong, then "; " and what to do. Users' text stands in
	// it as quoted Go strings.
	Message string
	// Evidence is the text that shows it. For a Scan it defaults to the line.
	Evidence string
	// Key makes a Scan's hit the same as one before the change, in any file. It
	// defaults to the line without its spacing.
	Key string
}

// A Scan finds a rule's hits in one whole version of one file of code, with no
// regard to the change. limit is the rule's number, if it has one.
type Scan func(f *source.File, limit int) []Hit

// An Inspection finds a rule's hits in a whole delivery.
type Inspection func(ctx context.Context, d *Delivery, limit int) (Outcome, error)

// An Outcome is what an inspection or a stage found.
type Outcome struct {
	Hits []Hit
	// Output has more of what failed commands printed than their hits' evidence.
	Output string
	// Skipped is set by an Inspection that had nothing to measure.
	Skipped bool
	// Measured is set by a stage, to the rules that it applied.
	Measured []string
	// Hide, if set, masks the secrets that were found, wherever else they turn up.
	Hide func(text string) string
	// Warnings are doubts about the input.
	Warnings []string
	// Unmeasured says what a stage set out to measure and could not, and why.
	Unmeasured []string
}

// Matches reports whether a path, or a folder that holds it, matches one of the
// patterns. As in .gitignore, a pattern with no slash matches at any depth.
func Matches(patterns []string, path string) bool {
	for _, pattern := range patterns {
		pattern = strings.TrimSuffix(pattern, "/")
		if !strings.Contains(pattern, "/") {
			pattern = "**/" + pattern
		}
		pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
		if doublestar.MatchUnvalidated(pattern, path) || doublestar.MatchUnvalidated(pattern+"/**", path) {
			return true
		}
	}
	return false
}

// A Criterion is one of a ticket's acceptance criteria, as the judge saw it.
type Criterion struct {
	Text string `json:"text"`
	// Status is met, partial or missing.
	Status   string `json:"status"`
	Evidence string `json:"evidence"`
}

// EachToken asks a rule about each token, and the rule answers with a message or "". A line has one hit at most.
func EachToken(f *source.File, rule func(i int) string) (hits []Hit) {
	for i, token := range f.Tokens {
		if len(hits) > 0 && hits[len(hits)-1].Line == token.Line {
			continue
		}
		if message := rule(i); message != "" {
			hits = append(hits, Hit{Line: token.Line, Message: message})
		}
	}
	return hits
}

// TokensWhere is [EachToken] for a rule with one message.
func TokensWhere(f *source.File, message string, fits func(i int) bool) []Hit {
	return EachToken(f, func(i int) string {
		if fits(i) {
			return message
		}
		return ""
	})
}
