package spec

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
)

// Vars are the values that fill a case's placeholders. The type is opaque: it
// may change in any release.
type Vars = template.Vars

func (l *loader) readVars(mapping yamldoc.Value) (vars Vars) {
	l.usesTemplates = true
	for name, v := range mapping.Entries() {
		vars = append(vars, template.Var{Name: name, Value: l.valueOf(l.resolve(v))})
	}
	return vars
}

func (l *loader) valueOf(s source) template.Value {
	value := template.Value{Text: s.text, IsBlank: !s.isFile && s.value.IsNull()}
	if s.value.IsScalar() && !s.value.IsNull() && !s.value.IsLiteral() {
		value.Text = s.value.Text()
	} else if !s.value.IsNull() {
		value = template.ValueOf(s.value.JSON())
	}
	value.Text = l.shared(value.Text)
	return value
}

// shared returns the one copy of a long text, which many cases may hold.
func (l *loader) shared(text string) string {
	const long = 512
	if len(text) < long {
		return text
	}
	if known, ok := l.large[text]; ok {
		return known
	}
	l.large[text] = text
	return text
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
		} else if !column.IsBlank || defaults[at].Text == "" {
			vars[at].Value = column.Value
		}
	}
	return vars
}

// scope returns what a placeholder may name in a case: a few of its own keys, and its vars.
func (c *Case) scope() Vars { return c.scopeWith(c.opening()) }

func (c *Case) scopeWith(input Input) Vars {
	scope := append(make(Vars, 0, 4+len(c.Vars)), template.Var{Name: "id", Value: template.Value{Text: c.ID}})
	for _, key := range []template.Var{
		{Name: "input", Value: input.value()},
		{Name: "reference", Value: template.Value{Text: c.Reference}},
		{Name: "description", Value: template.Value{Text: c.Description}},
	} {
		if key.Text != "" {
			scope = append(scope, key)
		}
	}
	return append(scope, c.Vars...)
}

// fillPhrases never writes to phrases, which cases share. A placeholder that is a whole phrase
// may stand for a list of them, or for a cell in which separators part them. A phrase with
// an empty value is left out, and is among empty unless that value is a blank cell.
func (l *loader) fillPhrases(phrases []string, scope Vars, separators string) (filled, empty []string) {
	if !slices.ContainsFunc(phrases, func(p string) bool { return strings.Contains(p, template.Mark) }) {
		return phrases, nil
	}
	for _, p := range phrases {
		named := scope.NamedIn(p)
		value, isWhole := template.Whole(p, scope)
		switch {
		case slices.ContainsFunc(named, func(v template.Var) bool { return v.IsBlank }):
		case slices.ContainsFunc(named, func(v template.Var) bool { return phrase.Blank(v.Text) }):
			empty = append(empty, p)
		case isWhole:
			filled = append(filled, slices.DeleteFunc(listIn(value, separators), phrase.Blank)...)
		default:
			filled = append(filled, l.shared(template.Fill(p, scope, nil)))
		}
	}
	return filled, empty
}

func listIn(value template.Value, separators string) []string {
	if value.IsCell && separators != "" {
		if list, err := rows.ParseList(value.Text, separators); err == nil {
			return list
		}
	}
	return value.Texts()
}
