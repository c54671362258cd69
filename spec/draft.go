package spec

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// A draft is a case or a turn whose keys are read, and whose placeholders are not yet filled.
type draft struct {
	Case
	// These wait for the loader. It compiles a repeated check only once.
	checks                  []yamldoc.Value
	turns, vars, promptText yamldoc.Value
	files                   yamldoc.Value
	uses                    []use
	// settings are the single values that wait for the case's vars.
	settings []setting
	// isRow marks a case of a CSV or JSON file, and hasMadeID one that came with no id.
	isRow, hasMadeID bool
	// hasBlankKey says that the row leaves blank a column of phrases or checks.
	hasBlankKey bool
}

// A setting is a key's value that holds a placeholder, and what reads it once it is filled.
type setting struct {
	value yamldoc.Value
	set   func(*draft, yamldoc.Value)
}

// fillable lets a key with a single value take it from a var.
func fillable(set func(*draft, yamldoc.Value)) func(*draft, yamldoc.Value) {
	return func(d *draft, v yamldoc.Value) {
		if len(d.settings) > 0 {
			isReplaced := func(s setting) bool { return s.value.Name() == v.Name() }
			d.settings = slices.DeleteFunc(slices.Clone(d.settings), isReplaced)
		}
		if template.IsIn(d.replacing(v)) {
			d.settings = append(d.settings, setting{v, set})
		} else {
			set(d, v)
		}
	}
}

// fillSettings leaves unset a key that names a blank cell.
func (l *loader) fillSettings(d *draft, mapping yamldoc.Value) {
	for _, s := range d.settings {
		scope := d.scope()
		if !l.checkUses(usesIn(s.value), d, scope) || template.IsBlank(s.value, scope) {
			continue
		}
		s.set(d, s.value.Rewrite(template.Mark, mapping, func(scalar yamldoc.Value) (string, bool) {
			if whole, ok := template.Whole(scalar.Text(), scope); ok {
				return whole.Text, whole.IsJSON
			}
			return template.Fill(scalar.Text(), scope, nil), false
		}))
	}
	d.settings = nil
}

func (c *Case) place() string { return fmt.Sprintf("%s:%d", c.File, c.Line) }

// adding notes the placeholders of a value that adds to what the defaults give.
func (d *draft) adding(v yamldoc.Value) yamldoc.Value {
	d.uses = append(slices.Clip(d.uses), usesIn(v)...)
	return v
}

// replacing does so for a value that takes the place of theirs.
func (d *draft) replacing(v yamldoc.Value) yamldoc.Value {
	isReplaced := func(u use) bool { return u.key == v.Name() }
	if slices.ContainsFunc(d.uses, isReplaced) {
		d.uses = slices.DeleteFunc(slices.Clone(d.uses), isReplaced)
	}
	return d.adding(v)
}

// finish fills a case and its turns, and reads their checks, with mistakes placed at mapping.
// It reports false if a placeholder is refused, so that checks may be missing.
func (l *loader) finish(d *draft, mapping yamldoc.Value, sent []use) (ok bool) {
	l.fillSettings(d, mapping)
	ok = true
	turns := l.readTurns(d)
	l.attachFiles(d, turns, sent)
	for i := range turns {
		turn := &turns[i]
		turn.isRow, turn.hasMadeID = d.isRow, d.hasMadeID
		l.fillSettings(turn, mapping)
		ok = l.fill(turn, mapping, nil) && ok
		d.Turns = append(d.Turns, turn.Case)
	}
	for _, target := range l.targetsOrNone() {
		p := cmp.Or(d.prompt, target.prompt, l.prompt)
		if p != nil && !p.note.IsNull() && !d.opening().isEmpty() {
			p.note.Fail("the prompt has no place for a case's input; " +
				"put {{input}} in it, or name a note of your own x-prompt")
		}
	}
	return l.fill(d, mapping, sent) && ok
}

// fill fills all but a draft's input, which [Case.FilledInput] fills when it is needed.
// The reference comes first, so that the rest may name it.
func (l *loader) fill(d *draft, mapping yamldoc.Value, sent []use) (ok bool) {
	var scope Vars
	if len(d.uses)+len(sent) > 0 {
		if scope = d.scope(); strings.Contains(d.Reference, template.Mark) {
			d.Reference = l.shared(template.Fill(d.Reference, scope, nil))
			scope = d.scope()
		}
		if !l.checkUses(slices.Concat(d.uses, sent), d, scope) {
			return false
		}
		l.fillLists(d, mapping, scope)
	}
	l.readChecks(d, d.checks, check.Scope{Vars: scope, Case: mapping})
	requireReference(&d.Case, mapping)
	return true
}

// fillLists keeps a cell whole under expected_all, where most of its parts would be enough to pass.
func (l *loader) fillLists(d *draft, mapping yamldoc.Value, scope Vars) {
	if slices.ContainsFunc(d.uses, func(u use) bool { return u.key == "tags" }) {
		tags, _ := l.fillPhrases(d.Tags, scope, rows.TagSeparators)
		d.Tags = nil
		for _, tag := range tags {
			d.Tags = addUp(d.Tags, []string{tag})
		}
	}
	for _, phrase := range d.Forbidden { // No failure would show that a cell was misread.
		if value, isWhole := template.Whole(phrase, scope); isWhole && value.IsCell && value.Text != "-" {
			file, line := mapping.Place()
			l.readListCell(file, line, "forbidden", value.Text)
		}
	}
	var empty, emptyChoices []string
	d.Forbidden, _ = l.fillPhrases(d.Forbidden, scope, rows.PhraseSeparators)
	d.ExpectedAll, empty = l.fillPhrases(d.ExpectedAll, scope, "")
	d.ExpectedAny, emptyChoices = l.fillPhrases(d.ExpectedAny, scope, rows.PhraseSeparators)
	if len(d.ExpectedAny) == 0 {
		empty = append(empty, emptyChoices...)
	}
	if len(empty) > 0 {
		mapping.Fail("the phrase %s has an empty value for this case; give its var a value", problem.Quote(empty[0]))
	}
}

func (l *loader) readChecks(d *draft, entries []yamldoc.Value, scope check.Scope) {
	d.Checks = slices.Clip(d.Checks)
	for _, entry := range entries {
		file, _ := entry.Place()
		checks := l.checks.Read(entry, filepath.Dir(file), scope)
		for i := range checks {
			checks[i].Settings = l.shared(checks[i].Settings)
		}
		l.requireGraders(entry, checks)
		d.Checks = append(d.Checks, checks...)
	}
}

// summarize lists the vars that tell a case from the others, for a case with no input.
func summarize(own Vars, uses []use) string {
	const longest = 1000
	var parts []string
	for _, v := range own {
		if v.Text != "" && isNamedBy(v, uses) {
			parts = append(parts, v.Name+": "+strings.ToValidUTF8(v.Text[:min(len(v.Text), longest)], ""))
		}
	}
	return strings.Join(parts, "; ")
}
