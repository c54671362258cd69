package rules

import (
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// TypeScript checks that a @ts-expect-error is needed, so one with a reason stands.
	scriptSwitch = lazyregexp.New(`^/[/*]+\s*@ts-(ignore\b|nocheck\b|expect-error\W*$)`)
	pythonSwitch = lazyregexp.New(`#\s*((type|pyright):\s*ignore\b|mypy:.*\bignore[-_]errors\s*(,|$|=\s*True))`)
)

// TypeCheckOff finds the comments and types that stop a type checker from checking.
func TypeCheckOff(f *source.File, _ int) []change.Hit {
	c := code{f}
	var lines []int
	if f.Language == source.TypeScript {
		lines = c.linesWhere(c.isAnyType)
	}
	for _, comment := range f.Comments {
		if f.Language.IsScript() && scriptSwitch.MatchString(comment.Text) ||
			f.Language == source.Python && pythonSwitch.MatchString(comment.Text) {
			lines = append(lines, comment.Line)
		}
	}
	return hitsAt(lines, "Type checking is switched off here; give the real type, or narrow an unknown one")
}

// isAnyType tells the type from a property or a function named any. In a
// constraint such as "T extends any", it takes no check away.
func (c code) isAnyType(i int) bool {
	if !c.Is(i, "any") || c.Is(i+1, "(", ":", ".") {
		return false
	}
	return c.Is(i-1, ":", "as", "<", "|", "&", "=>", "readonly") ||
		c.Is(i-1, ",", "=") && c.Is(i+1, ">", ">>", ">>>") || c.Is(i-3, "type") && c.Is(i-1, "=")
}
