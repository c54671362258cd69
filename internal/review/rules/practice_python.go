package rules

import "strings"

// A statement is one logical line of Python: the tokens from start up to end.
type statement struct {
	start, end, indent int
}

func (c code) statements() []statement {
	if !c.Balanced {
		return nil
	}
	var all []statement
	for i := 0; i < len(c.Tokens); i = c.Next(i) {
		number := c.At(i).Line
		if len(all) == 0 || c.startsLine(i) && !strings.HasSuffix(strings.TrimSpace(c.line(number-1).Code), `\`) {
			all = append(all, statement{start: i, indent: c.line(number).Indent()})
		}
		all[len(all)-1].end = c.Next(i)
	}
	return all
}
