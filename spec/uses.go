package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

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
			isInCommand := scalar.Name() == "command" || v.Name() == "checks" && check.IsCode(scalar.Name())
			uses = append(uses, use{p.Name, file, scalar.LineOf(p.Start), v.Name(), isInCommand})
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

// isNamedBy reports whether any placeholder reads a var.
func isNamedBy(v template.Var, uses []use) bool {
	return slices.ContainsFunc(uses, func(u use) bool {
		at, _ := Vars{v}.Root(u.name)
		return at == 0
	})
}

// placeholders gathers those that name no var. They are mistakes in a spec that uses
// templates, and text in any other. Which it is may show only at the last case.
type placeholders struct {
	// usesTemplates says that the spec has a prompt or vars, or names a column.
	usesTemplates bool
	unknown       []unknownUse
	isNoted       map[use]bool
}

type unknownUse struct {
	use
	mistake *problem.Problem
	// isDoubtful says that even a spec without templates may have meant a var.
	isDoubtful bool
}

// checkUses notes each placeholder that a case cannot fill, for the first such case only.
// It reports false if one is sure to be refused.
func (l *loader) checkUses(uses []use, d *draft, scope Vars) (ok bool) {
	ok = true
	for _, u := range uses {
		if _, isKnown := scope.Lookup(u.name); isKnown != u.isInCommand || template.IsEscape(u.name) ||
			u.isFilePaths() {
			continue
		}
		if u.isInCommand {
			l.decoder.Report(problem.At(u.file, u.line,
				"a command line is never filled, since {{%s}} could then run as code; "+
					"have the command read it from its standard input", u.name))
			continue
		}
		if !l.isNoted[u] {
			l.noteUnknown(u, d, scope)
		}
		if l.isNoted[u] && l.usesTemplates {
			ok = false
		}
	}
	return ok
}

func (l *loader) noteUnknown(u use, d *draft, scope Vars) {
	names := scope.Beside(u.name)
	meant := problem.Closest(u.name, names)
	isSlip := slices.ContainsFunc(d.Vars, func(v template.Var) bool { return v.Name == meant })
	if d.isRow && u.file == d.File && u.key != "checks" && !isSlip {
		return // A dataset's own text may hold braces, as code does.
	}
	fix := "it has " + problem.QuoteSome(names) + ", and {{{{" + u.name + "}}}} gives the text itself"
	if meant != "" {
		fix = "did you mean " + problem.Quote(meant) + "?"
	} else if strings.ContainsAny(u.name, "|(") {
		fix = "there are no filters or functions, so give the finished value as a var"
	}
	subject := "the case " + problem.Quote(d.ID)
	if d.hasMadeID {
		subject = "the case at " + d.place()
	}
	isShared := slices.Contains(l.template.uses, u)
	l.isNoted[u], l.usesTemplates = true, l.usesTemplates || isSlip && (isShared || !d.isRow)
	l.unknown = append(l.unknown, unknownUse{
		use:        u,
		mistake:    problem.At(u.file, u.line, "%s has no var named %s; %s", subject, problem.Quote(u.name), fix),
		isDoubtful: isShared && len(d.Vars) > 0,
	})
}

func (l *loader) reportUnknown() {
	for _, u := range l.unknown {
		switch {
		case l.usesTemplates:
			l.decoder.Report(u.mistake)
		case u.key == "url" || u.key == "body" || u.key == "returns":
			l.decoder.Warn(problem.At(u.file, u.line,
				"{{%s}} is sent as it stands; give the cases vars, "+
					"or use {{input}}, {{messages}}, {{id}}, {{trial}} or {{run}}", u.name))
		case u.isDoubtful:
			l.decoder.Warn(problem.At(u.file, u.line,
				"{{%s}} is plain text, as no column has that name; "+
					"correct it, or write {{{{%[1]s}}}} for the text itself", u.name))
		}
	}
}

// sentUses returns the placeholders of the prompts and the targets that a case is sent through.
func (l *loader) sentUses(own *prompt) (uses []use) {
	for _, target := range l.targetsOrNone() {
		if p := cmp.Or(own, target.prompt, l.prompt); p != nil {
			uses = append(uses, p.uses...)
		}
		uses = append(uses, target.uses...)
	}
	return uses
}
