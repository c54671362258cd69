package spec

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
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
	uses                    []use
}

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

// finish makes a case of a draft, with mistakes placed at mapping. It also returns
// the placeholders of the case itself, and those of what is sent for it.
func (l *loader) finish(d *draft, mapping yamldoc.Value) (c Case, uses, sent []use) {
	scope, uses := l.fillWithTurns(d, mapping)
	for _, target := range l.targetsOrNone() {
		p := cmp.Or(d.prompt, target.prompt, l.prompt)
		if p != nil && !p.note.IsNull() && !d.opening().isEmpty() {
			p.note.Fail("the prompt has no place for a case's input; put {{input}} in it, or name a note of your own x-prompt")
		}
		if p != nil && l.usesTemplates {
			l.checkUses(p.uses, &d.Case, scope)
			sent = append(sent, p.uses...)
		}
		if l.usesTemplates {
			l.checkUses(target.uses, &d.Case, scope)
			sent = append(sent, target.uses...)
		}
	}
	return d.Case, uses, sent
}

func (l *loader) fillWithTurns(d *draft, mapping yamldoc.Value) (scope Vars, uses []use) {
	turns := l.readTurns(d)
	uses = slices.Clip(d.uses)
	for i := range turns {
		l.fill(&turns[i], mapping)
		d.Turns, uses = append(d.Turns, turns[i].Case), append(uses, turns[i].uses...)
	}
	scope = l.fill(d, mapping)
	return scope, uses
}

// fill fills a draft's placeholders, if the spec uses templates, and reads its checks.
// The input comes first and then the reference, so that the rest may name those.
func (l *loader) fill(d *draft, mapping yamldoc.Value) (scope Vars) {
	if l.usesTemplates {
		scope = d.scope()
		if slices.ContainsFunc(d.uses, func(u use) bool { return u.key == "input" || u.key == "turns" || u.key == "reference" }) {
			d.Input = d.Input.fill(scope)
			d.Reference = template.Fill(d.Reference, d.scope(), nil)
			scope = d.scope()
		}
		l.checkUses(d.uses, &d.Case, scope)
		warnOfLists(d.Forbidden, scope, mapping)
		d.Forbidden, _ = fillPhrases(d.Forbidden, scope) // An empty cell forbids nothing.
		for _, expected := range []*[]string{&d.ExpectedAll, &d.ExpectedAny} {
			filled, isWhole := fillPhrases(*expected, scope)
			if !isWhole && (expected == &d.ExpectedAll || len(filled) == 0) {
				mapping.Fail("one of the phrases %s has an empty value for this case; give its var a value", problem.QuoteSome(*expected))
			}
			*expected = filled
		}
	}
	l.readChecks(d, d.checks, check.Scope{Vars: scope, Case: mapping})
	requireReference(&d.Case, mapping)
	return scope
}

func (l *loader) readChecks(d *draft, entries []yamldoc.Value, scope check.Scope) {
	d.Checks = slices.Clip(d.Checks)
	for _, entry := range entries {
		file, _ := entry.Place()
		checks := l.checks.Read(entry, filepath.Dir(file), scope)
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
