package hazard

import (
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// scan asks a rule about each token. The rule answers with a message, or "".
// A line has one hit at most.
func scan(f *source.File, rule func(i int) string) []change.Hit {
	var hits []change.Hit
	for i, token := range f.Tokens {
		if len(hits) > 0 && hits[len(hits)-1].Line == token.Line {
			continue
		}
		if message := rule(i); message != "" {
			hits = append(hits, change.Hit{Line: token.Line, Message: message})
		}
	}
	return hits
}

// declares reports whether the file gives a name a meaning of its own.
func (c code) declares(name string) bool {
	for i, token := range c.Tokens {
		if token.Text == name && c.Is(i-1, "function", "class", "import", "as", "const", "let", "var") {
			return true
		}
	}
	for _, fn := range c.Functions {
		if fn.Name == name {
			return true
		}
	}
	return false
}

// importedFrom returns the names on the import and require statements of a
// JavaScript module, or after Python's "from module import".
func (c code) importedFrom(module string) map[string]bool {
	names := map[string]bool{}
	for i, token := range c.Tokens {
		from, to := i, i
		switch {
		case c.Reads(i, "from", module, "import"):
			for from, to = i+3, i+3; c.At(to).Line == token.Line && to < i+maxSteps; {
				to = c.Next(to)
			}
		case strings.TrimPrefix(c.quoted(i), "node:") == module &&
			(c.Is(i-1, "from") || c.Is(i-2, "require", "import")):
			for from > max(0, i-maxSteps) && !c.Is(from, "const", "let", "var", ";") &&
				(!c.Is(from, "import") || c.Is(from+1, "(")) {
				from--
			}
		}
		for _, name := range c.Tokens[from:to] {
			if name.Kind == source.Name {
				names[name.Text] = true
			}
		}
	}
	return names
}
