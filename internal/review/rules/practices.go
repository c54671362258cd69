package rules

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// code is a file under review.
type code struct{ *source.File }

func (c code) firstOnLine(i int) int {
	for i > 0 && !c.StartsLine(i) {
		i--
	}
	return i
}

// EmptyError finds an error of a general type that is made with no message.
func EmptyError(f *source.File, _ int) []change.Hit {
	return change.TokensWhere(f, "This error has no message; say what went wrong", code{f}.makesEmptyError)
}

func (c code) makesEmptyError(i int) bool {
	switch c.Language {
	case source.Go:
		return (c.Reads(i, "errors", ".", "New") || c.Reads(i, "fmt", ".", "Errorf")) && c.passesNothing(i+3)
	case source.Python:
		return c.Is(i, "raise") && c.Is(i+1, "Exception", "ValueError", "RuntimeError", "TypeError") &&
			(c.passesNothing(i+2) || c.StartsLine(i+2) || c.Is(i+2, ""))
	default:
		// An error that is made for its stack needs no message.
		return c.Is(i, "Error", "TypeError", "RangeError") && c.Is(i-1, "new", "throw") &&
			c.passesNothing(i+1) && !c.Is(c.Next(i+1), ".", "?.") && !c.Reads(c.Next(i+1), ")", ".", "stack")
	}
}

// passesNothing reports whether token i opens a call with no argument, or a blank string.
func (c code) passesNothing(i int) bool {
	isBlank := c.IsString(i+1) && strings.TrimSpace(c.At(i+1).Contents()) == ""
	return c.Is(i, "(") && (c.Is(i+1, ")") || isBlank && c.Is(i+2, ")"))
}

// UnreachableCode finds a statement that follows a jump in the same block, which is told by its indentation.
func UnreachableCode(f *source.File, _ int) []change.Hit {
	unreachable := map[int]bool{}
	for i := range f.Tokens {
		if f.Balanced && (code{f}).isJump(i) {
			next := f.BlockEnd(i)
			unreachable[next] = f.Indent(next) == f.Indent(i) && code{f}.startsWork(next)
		}
	}
	const message = "This statement can never run; remove it, or the jump before it"
	return change.TokensWhere(f, message, func(i int) bool { return unreachable[i] })
}

var jumps = map[source.Language]string{
	source.Go: "goto", source.Python: "raise", source.JavaScript: "throw", source.TypeScript: "throw",
}

// isJump reports whether token i starts a line with a jump that nothing makes conditional.
func (c code) isJump(i int) bool {
	isWord := c.Is(i, "return", "break", "continue", jumps[c.Language]) ||
		c.Language == source.Go && c.Reads(i, "panic", "(")
	if !isWord || !c.StartsLine(i) || !c.Language.IsScript() {
		return isWord && c.StartsLine(i)
	}
	isMember := c.Is(i+1, ":", "?", ",", "=") || c.Is(i+1, "(") && c.Is(c.Next(i+1), "{", ":")
	return !isMember && !c.Is(i-1, "else") && !c.Is(c.Previous(i-1), "if", "for", "while")
}

// startsWork reports whether token i starts a statement that is there to be run. A yield makes its function
// a generator, some declarations are hoisted, and a break after a return is a habit in switches.
func (c code) startsWork(i int) bool {
	isLabel := c.Is(i+1, ":") && c.Language != source.Python
	isInert := c.Is(i, "function", "async", "var", "type", "interface", "declare", "break") && c.Language.IsScript()
	return c.At(i).Kind == source.Name && (c.endsValue(i-1) || c.Is(i-1, ";")) && !isLabel && !isInert &&
		!c.Is(i, "case", "else", "yield")
}

func (c code) endsValue(i int) bool { return c.Is(i, ")", "]", "}") || c.At(i).Kind != source.Punct }

var (
	operators = strings.Fields("< <= > >= == != === !== + - * / // % += -= *= /= %=")
	// plainNumbers explain themselves, as counts or as the factors of common units.
	plainNumbers = []float64{0, 0.5, 1, 2, 10, 100, 24, 60, 1000, 1024, 3600}
	// selfExplaining matches a line that names a constant, or has a duration's unit. In scripts,
	// "const" declares most variables too, so there the value must start with a number.
	selfExplaining = lazyregexp.New(`^\s*(const\s+)?_*[A-Z][A-Z0-9_]+\s*(:[^=]*)?=[^=]|\bconst \w+ = \d|` +
		`\btime\.(Nano|Micro|Milli)?[sS]econd\b|\btime\.(Minute|Hour)\b|\btimedelta\(|version_info`)
	aboutHTTP = lazyregexp.New(`(?i:status|(\b|_)code)|Code`)
	// baseNotation matches bit patterns and file modes.
	baseNotation = lazyregexp.New(`^0[0-9xXoObB]`)
)

// MagicNumber finds an unexplained number that a function compares or computes with, outside an index.
func MagicNumber(f *source.File, _ int) []change.Hit {
	c, resume := code{f}, 0
	return change.EachToken(f, func(i int) string {
		if c.Is(i, "[") && c.endsValue(i-1) && !c.Is(i-1, "return") {
			resume = max(resume, c.Next(i))
		} else if c.Language == source.Go && c.Is(i, "const") {
			resume = c.BlockEnd(i)
		}
		if i < resume || c.At(i).Kind != source.Number || !c.isOperand(i) || c.isExplained(i) ||
			c.FunctionAt(i).Name == "" {
			return ""
		}
		return "The number " + c.Text(i) + " is unexplained; give it a name"
	})
}

func (c code) isOperand(i int) bool {
	before := i - 1
	if c.Is(before, "-") && (!c.endsValue(before-1) || c.Is(before-1, "return", "case", "in")) { // A sign.
		before--
	}
	isFormat := c.IsString(before-1) && c.Is(before, "*", "%")
	isMarkup := c.Is(before, ">") && c.Is(i+1, "<", "</") || c.Is(before, "<") && c.Is(i+1, ">")
	return !isFormat && !isMarkup && (c.Is(before, operators...) || c.Is(i+1, operators...))
}

func (c code) isExplained(i int) bool {
	const firstStatus, lastStatus = 100, 600
	value, err := strconv.ParseFloat(strings.ReplaceAll(c.Text(i), "_", ""), 64)
	line, above := c.Line(c.At(i).Line), c.Line(c.At(i).Line-1)
	return err != nil || baseNotation.MatchString(c.Text(i)) || slices.Contains(plainNumbers, value) ||
		firstStatus <= value && value <= lastStatus && aboutHTTP.MatchString(above.Raw+line.Raw) ||
		line.Comment != "" || above.Comment != "" && !above.HasCode() || selfExplaining.MatchString(line.Code)
}

var (
	// TypeScript checks that a @ts-expect-error is needed, so one with a reason stands.
	scriptSwitch = lazyregexp.New(`^/[/*]+\s*@ts-(ignore\b|nocheck\b|expect-error\W*$)`)
	pythonSwitch = lazyregexp.New(`#\s*((type|pyright):\s*ignore\b|mypy:.*\bignore[-_]errors\s*(,|$|=\s*True))`)
)

// TypeCheckOff finds the comments and types that stop a type checker from checking.
func TypeCheckOff(f *source.File, _ int) []change.Hit {
	const message = "Type checking is switched off here; give the real type, or narrow an unknown one"
	hits := change.TokensWhere(f, message, code{f}.isAnyType)
	for _, comment := range f.Comments {
		if f.Language.IsScript() && scriptSwitch.MatchString(comment.Text) ||
			f.Language == source.Python && pythonSwitch.MatchString(comment.Text) {
			hits = append(hits, change.Hit{Line: comment.Line, Message: message})
		}
	}
	slices.SortFunc(hits, func(a, b change.Hit) int { return a.Line - b.Line })
	return slices.Compact(hits)
}

// isAnyType tells the type from a property or a function named any. In a
// constraint such as "T extends any", it takes no check away.
func (c code) isAnyType(i int) bool {
	if c.Language != source.TypeScript || !c.Is(i, "any") || c.Is(i+1, "(", ":", ".") {
		return false
	}
	return c.Is(i-1, ":", "as", "<", "|", "&", "=>", "readonly") ||
		c.Is(i-1, ",", "=") && c.Is(i+1, ">") || c.Is(i-3, "type") && c.Is(i-1, "=")
}
