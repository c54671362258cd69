package rules

import (
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// EmptyError finds an error of a general type that is made with no message.
func EmptyError(f *source.File, _ int) []change.Hit {
	c := code{f}
	return hitsAt(c.linesWhere(c.makesEmptyError), "This error has no message; say what went wrong")
}

func (c code) makesEmptyError(i int) bool {
	switch c.Language {
	case source.Go:
		return (c.Reads(i, "errors", ".", "New") || c.Reads(i, "fmt", ".", "Errorf")) && c.passesNothing(i+3)
	case source.Python:
		return c.Is(i, "raise") && c.Is(i+1, "Exception", "ValueError", "RuntimeError", "TypeError") &&
			(c.passesNothing(i+2) || c.startsLine(i+2) || c.Is(i+2, ""))
	default:
		// An error that is made for its stack needs no message.
		return c.Is(i, "Error", "TypeError", "RangeError") && c.Is(i-1, "new", "throw") &&
			c.passesNothing(i+1) && !c.Is(c.Next(i+1), ".", "?.") && !c.Reads(c.Next(i+1), ")", ".", "stack")
	}
}

// passesNothing reports whether token i opens a call with no argument, or a blank string.
func (c code) passesNothing(i int) bool {
	argument := c.At(i + 1)
	isBlank := argument.Kind == source.String && strings.Trim(argument.Text, "\"'` ") == ""
	return c.Is(i, "(") && (c.Is(i+1, ")") || isBlank && c.Is(i+2, ")"))
}
