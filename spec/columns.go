package spec

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// ownNames are the case keys that a placeholder may always name.
var ownNames = []string{"id", "input", "reference", "description"}

// plainKeys are the case keys that gate nothing. A dataset may well have a column like one, such as references.
var plainKeys = append([]string{"prompt", "vars", filesKey}, ownNames...)

// expectingKeys are the case keys that say what an answer must be.
var expectingKeys = []string{"expected_all", "expected_any", "forbidden", "checks"}

// isColumn reports whether a key of a case is its own, and so a var. A dataset's prompt
// or input is one too, where it goes into the spec's instead of taking its place.
func (l *loader) isColumn(name string) bool {
	switch name {
	case "prompt":
		return isNamedBy(template.Var{Name: name}, l.usesOf(&l.template))
	case "input":
		return slices.ContainsFunc(l.template.uses, func(u use) bool { return u.key == name && u.name == name })
	}
	return !slices.Contains(caseKeys, name)
}

// isAlwaysVar reports whether a key of a case is a var even if no placeholder names it.
func (l *loader) isAlwaysVar(name string) bool { return name == filesKey || l.isColumn(name) }

// isSeveralReferences reports a list that a judge could not take as one answer. It is a var.
func isSeveralReferences(field rows.Field) bool {
	return field.Name == "reference" && field.Value.Kind() == '['
}

// blankOwnKeys returns a blank var for each of ownNames that a case has, leaves blank and names.
func blankOwnKeys(d *draft, uses []use, has func(name string) bool) (blanks Vars) {
	add := func(name string, isEmpty bool) {
		blank := template.Var{Name: name, Value: template.Value{IsBlank: true}}
		if isEmpty && has(name) && isNamedBy(blank, uses) {
			blanks = append(blanks, blank)
		}
	}
	isSet := func(s setting) bool { return s.value.Name() == "description" }
	add("input", d.Input.isEmpty() && d.turns.IsNull())
	add("reference", d.Reference == "")
	add("description", d.Description == "" && !slices.ContainsFunc(d.settings, isSet))
	return blanks
}

func (l *loader) isCaseKey(name string) bool { return !l.isColumn(name) }

// columnsOf returns a row's vars: its own columns, and the case keys that uses name.
func (l *loader) columnsOf(row rows.Record, uses []use) (columns Vars) {
	isVar := func(name string) bool {
		return l.isAlwaysVar(name) || !slices.Contains(ownNames, name) && isNamedBy(template.Var{Name: name}, uses)
	}
	for _, field := range row.Fields {
		if isVar(field.Name) || isSeveralReferences(field) {
			value := template.ValueOf(field.Value)
			value.Text, value.IsBlank = l.shared(value.Text), strings.TrimSpace(value.Text) == ""
			value.IsCell = row.CSV && (row.Separator != ';' || !rows.MayMarkThousands(value.Text))
			columns = append(columns, template.Var{Name: field.Name, Value: value})
		}
	}
	for _, name := range row.Header {
		if row.Fields.Get(name) == nil && isVar(name) {
			columns = append(columns, template.Var{Name: name, Value: template.Value{IsBlank: true}})
		}
	}
	return columns
}

// judgeUnread finds the columns that no placeholder reads, and that may be meant as keys.
func (l *loader) judgeUnread(d *draft, mapping yamldoc.Value, columns Vars, uses []use, isFilled bool) {
	var unread []string
	for _, column := range columns {
		isForRubrics := column.Name == "context" && len(d.Checks) > 0
		isHarmless := yamldoc.IsNote(column.Name) || slices.Contains(caseKeys, column.Name) || d.isRow && column.IsBlank
		if !isNamedBy(column, uses) && !isForRubrics && !isHarmless {
			unread = append(unread, column.Name)
		}
	}
	if len(unread) == 0 {
		return
	}
	failures := l.decoder.Mistakes()
	for _, name := range unread {
		l.judgeKey(d, mapping, name)
	}
	// A case whose expectations are blank is meant to check nothing.
	meansToCheck := d.hasBlankKey || slices.ContainsFunc(uses, func(u use) bool {
		return slices.Contains(expectingKeys, u.key)
	})
	if !isFilled || meansToCheck || !d.ChecksNothing() || len(l.Scores) > 0 || l.decoder.Mistakes() > failures {
		return
	}
	if !d.isRow {
		key := mapping.Get(unread[0])
		key.Fail("%s is not a key of a case, and without it the case checks nothing; did you mean %q?",
			problem.Quote(unread[0]), likelyCheck(unread[0]))
	} else if failures == 0 {
		mapping.Fail(`the case checks nothing, as no check reads %s; name the column that holds what is expected, `+
			`as in defaults: {expected_all: "{{COLUMN}}"}`, problem.QuoteSome(unread))
	}
}

// judgeKey speaks once of a column, and of a key in YAML wherever it is typed.
func (l *loader) judgeKey(d *draft, mapping yamldoc.Value, name string) {
	switch {
	case !d.isRow && problem.Closest(name, caseKeys) == filesKey && !l.isVarOfSpec(name):
		mapping.Get(name).Warn("unknown key %s is ignored; to attach a file, write files", problem.Quote(name))
	case !d.isRow && (d.File == l.File || !l.usesTemplates):
		if !l.isVarOfSpec(name) {
			caseSection.Decode(mapping.Only(func(key string) bool { return key == name }), &draft{})
		}
	case !l.isJudged[name]:
		if l.isJudged[name] = true; l.isVarOfSpec(name) {
			return
		}
		meant := problem.Closest(name, caseKeys)
		if !slices.Contains(plainKeys, meant) || problem.Squash(meant) == problem.Squash(name) {
			caseSection.RefuseSlip(mapping, name)
		}
		if !l.usesTemplates {
			mapping.Warn("the column %s is not read; name it as {{%s}}, or start it with x- to silence this",
				problem.Quote(name), name)
		}
	}
}

// isVarOfSpec reports whether the spec declares or names a var, which one case may still leave unread.
func (l *loader) isVarOfSpec(name string) bool {
	at, _ := l.template.Vars.Root(name)
	return at >= 0 || isNamedBy(template.Var{Name: name}, append(l.usesOf(&l.template), usesIn(l.tools)...))
}

func likelyCheck(typed string) string {
	if meant := problem.Closest(typed, caseKeys); meant != "" {
		return meant
	}
	if strings.Contains(typed, "not") {
		return "forbidden"
	}
	return "expected_all"
}
