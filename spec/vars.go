package spec

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// Vars are the values that fill a case's placeholders. The type is opaque: it
// may change in any release.
type Vars = template.Vars

func (l *loader) readVars(mapping yamldoc.Value) (vars Vars) {
	l.needsTemplates = true
	for name, v := range mapping.Entries() {
		source := l.resolve(v)
		value := template.Value{Text: source.text}
		if source.value.IsScalar() && !source.value.IsLiteral() {
			value.Text = source.value.Text()
		} else if !source.value.IsNull() {
			value = template.ValueOf(source.value.JSON())
		}
		vars = append(vars, template.Var{Name: name, Value: value})
	}
	return vars
}

// withColumns adds a row's columns to the vars of the defaults. An empty cell
// leaves a default in force, and is otherwise empty text.
func withColumns(defaults, columns Vars) Vars {
	if len(defaults) == 0 {
		return columns
	}
	vars := append(make(Vars, 0, len(defaults)+len(columns)), defaults...)
	for _, column := range columns {
		if at, rest := defaults.Root(column.Name); at < 0 || rest != "" {
			vars = append(vars, column)
		} else if column.Text != "" {
			vars[at].Value = column.Value
		}
	}
	return vars
}

// scope returns what a placeholder may name in a case: a few of its own keys, and its vars.
func (c *Case) scope() Vars {
	scope := append(make(Vars, 0, 4+len(c.Vars)), template.Var{Name: "id", Value: template.Value{Text: c.ID}})
	for _, key := range []template.Var{
		{Name: "input", Value: c.opening().value()},
		{Name: "reference", Value: template.Value{Text: c.Reference}},
		{Name: "description", Value: template.Value{Text: c.Description}},
	} {
		if key.Text != "" {
			scope = append(scope, key)
		}
	}
	return append(scope, c.Vars...)
}

// A use is one placeholder, and where it is written.
type use struct {
	name, file string
	line       int
	// key is the case's key that holds the placeholder, if one does.
	key string
	// isInCommand says that it stands in a command line, which is never filled.
	isInCommand bool
}

func usesIn(v yamldoc.Value) (uses []use) {
	for scalar := range v.ScalarsWith(template.Mark) {
		file, _ := scalar.Place()
		for p := range template.Placeholders(scalar.Text()) {
			uses = append(uses, use{p.Name, file, scalar.LineOf(p.Start), v.Name(), scalar.Name() == "command"})
		}
	}
	return uses
}

func usesInFile(path, text string) (uses []use) {
	line, counted := 1, 0
	for p := range template.Placeholders(text) {
		line, counted = line+strings.Count(text[counted:p.Start], "\n"), p.Start
		uses = append(uses, use{name: p.Name, file: path, line: line})
	}
	return uses
}

// checkUses reports each placeholder that a case cannot fill, for the first such case only.
func (l *loader) checkUses(uses []use, c *Case, scope Vars) {
	for _, u := range uses {
		if _, isKnown := scope.Lookup(u.name); isKnown != u.isInCommand || l.isRefused[u] {
			continue
		}
		l.isRefused[u] = true
		if u.isInCommand {
			l.decoder.Report(problem.At(u.file, u.line,
				"a command line is never filled, since {{%s}} could then run as code; have the command read it from its standard input", u.name))
			continue
		}
		names := scope.Beside(u.name)
		fix := "it has " + problem.QuoteSome(names)
		if meant := problem.Closest(u.name, names); meant != "" {
			fix = "did you mean " + problem.Quote(meant) + "?"
		} else if strings.ContainsAny(u.name, "|(") {
			fix = "there are no filters or functions, so give the finished value as a var"
		}
		l.decoder.Report(problem.At(u.file, u.line, "the case %s has no var named %s; %s", problem.Quote(c.ID), problem.Quote(u.name), fix))
	}
}

// isNamedBy reports whether any placeholder reads a var.
func isNamedBy(v template.Var, uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool {
		at, _ := Vars{v}.Root(u.name)
		return at == 0
	})
}

// fillPhrases never writes to phrases, which cases share. A placeholder that is a whole
// phrase may stand for a list of them. isWhole is false if one had an empty value.
func fillPhrases(phrases []string, scope Vars) (filled []string, isWhole bool) {
	if !slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(p, template.Mark) }) {
		return phrases, true
	}
	for _, p := range phrases {
		if value, ok := template.Whole(p, scope); ok {
			filled = append(filled, value.Texts()...)
			continue
		}
		hasGap := false
		text := template.Fill(p, scope, func(value string) string {
			hasGap = hasGap || phrase.Blank(value)
			return value
		})
		if hasGap {
			text = ""
		}
		filled = append(filled, text)
	}
	count := len(filled)
	filled = slices.DeleteFunc(filled, phrase.Blank)
	return filled, count > 0 && len(filled) == count
}

// warnOfLists points out a cell that was meant as several forbidden phrases, which no failure would show.
func warnOfLists(forbidden []string, scope Vars, row yamldoc.Value) {
	for _, p := range forbidden {
		if value, ok := template.Whole(p, scope); ok && value.IsCell && !value.Typed().IsJSON && strings.ContainsAny(value.Text, rows.PhraseSeparators) {
			row.Warn(`%s is forbidden as one phrase; to forbid each part, write the cell as ["a", "b"]`, problem.Quote(value.Text))
		}
	}
}
