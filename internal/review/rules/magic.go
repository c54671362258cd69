package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	comparisons = []string{"<", "<=", ">", ">=", "==", "!=", "===", "!=="}
	arithmetic  = []string{"+", "-", "*", "/", "//", "%", "+=", "-=", "*=", "/=", "%="}
	// plainNumbers explain themselves, as counts or as the factors of common units.
	plainNumbers = []float64{0, 0.5, 1, 2, 10, 100, 24, 60, 1000, 1024, 3600}
	// selfExplaining matches a line that names a constant, or has a duration's unit.
	selfExplaining = lazyregexp.New(`^\s*(const\s+)?_*[A-Z][A-Z0-9_]+\s*(:[^=]*)?=[^=]|` +
		`\btime\.(Nano|Micro|Milli)?[sS]econd\b|\btime\.(Minute|Hour)\b|\btimedelta\(|version_info`)
	aboutHTTP = lazyregexp.New(`(?i)status|code`)
	// baseNotation matches bit patterns and file modes.
	baseNotation = lazyregexp.New(`^0[0-9xXoObB]`)
)

// MagicNumber finds an unexplained number that a function compares or computes with.
func MagicNumber(f *source.File, _ int) []change.Hit {
	c := code{f}
	owners := c.owners()
	var hits []change.Hit
	judgedLine := 0
	for i := 0; i < len(c.Tokens); i++ {
		t := c.At(i)
		switch {
		case c.opensIndex(i), c.Language == source.Go && c.Is(i-1, "const") && c.Is(i, "("):
			i = c.Next(i) - 1
		case c.namesConstant(i):
			judgedLine = t.Line
		case t.Kind == source.Number && t.Line != judgedLine && owners[i] != "" && c.isOperand(i) && !c.isPlain(i):
			judgedLine = t.Line
			isExplained := c.hasComment(t.Line, t.Line) ||
				c.hasComment(t.Line-1, t.Line-1) && strings.TrimSpace(c.line(t.Line-1).Code) == ""
			if !isExplained && !selfExplaining.MatchString(c.line(t.Line).Code) {
				hits = append(hits, change.Hit{Line: t.Line, Message: "The number " + t.Text +
					" is unexplained; give it a name"})
			}
		}
	}
	return hits
}

func (c code) opensIndex(i int) bool {
	return c.Is(i, "[") && c.endsValue(i-1) && !c.Is(i-1, "return")
}

// namesConstant reports whether token i declares a constant. In scripts, "const"
// declares most variables too, so there the value must start with a number.
func (c code) namesConstant(i int) bool {
	return c.Is(i, "const") && (c.Language == source.Go || c.Is(i+2, "=") && c.At(i+3).Kind == source.Number)
}

func (c code) isOperand(i int) bool {
	before := i - 1
	if c.Is(before, "-") && (!c.endsValue(before-1) || c.Is(before-1, "return", "case")) { // A sign.
		before--
	}
	if c.IsString(before-1) && c.Is(before, "*", "%") { // A ruler, or a format.
		return false
	}
	isOperator := func(i int) bool { return c.Is(i, comparisons...) || c.Is(i, arithmetic...) }
	isMarkup := c.Is(before, ">") && c.Is(i+1, "<", "</") || c.Is(before, "<") && c.Is(i+1, ">")
	return !isMarkup && (isOperator(before) || isOperator(i+1))
}

func (c code) isPlain(i int) bool {
	text := c.Text(i)
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, "_", ""), 64)
	if err != nil || baseNotation.MatchString(text) || slices.Contains(plainNumbers, value) {
		return true
	}
	const firstStatus, lastStatus, nearby = 100, 600, 8
	return firstStatus <= value && value <= lastStatus &&
		slices.ContainsFunc(c.Tokens[max(i-nearby, 0):min(i+nearby, len(c.Tokens))], func(t source.Token) bool {
			return aboutHTTP.MatchString(t.Text)
		})
}
