package rules

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var (
	shellShebang = lazyregexp.New(`^#!.*[/ ](?:ba|da)?sh(?:\s|$)`)
	// templateTag is a tag of Jinja, Go templates or ERB, and not the shell's ${%}.
	templateTag   = lazyregexp.New(`\{\{.*\}\}|\{%.*%\}|<%.*%>`)
	templateTypes = strings.Fields(".in .j2 .jinja .tmpl .tpl .template .erb")
)

// ShellSyntax finds the sh and bash scripts that a change leaves unable to parse.
func ShellSyntax(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	outcome := change.Outcome{Skipped: true}
	for _, f := range d.Files {
		if !isShell(f.Path, f.New) || f.After().Role == source.Generated {
			continue
		}
		outcome.Skipped = false
		fault, isBroken := errors.AsType[syntax.ParseError](parseShell(f.New))
		if !isBroken || parseShell(f.Old) != nil {
			continue
		}
		hit := change.Hit{
			File: f.Path, Line: int(fault.Pos.Line()),
			Message: "The script does not parse (" + problem.Quote(fault.Text) + "); correct its syntax",
		}
		if lines := f.After().Lines; hit.Line >= 1 && hit.Line <= len(lines) {
			hit.Evidence = lines[hit.Line-1].Raw
		}
		// A template is no script yet, but a tag in a string is only text.
		if !templateTag.MatchString(hit.Evidence) && !bytes.Contains(f.New, []byte("{%")) {
			outcome.Hits = append(outcome.Hits, hit)
		}
	}
	return outcome, nil
}

func isShell(name string, text []byte) bool {
	first, _, _ := bytes.Cut(text, []byte("\n"))
	extension := path.Ext(name)
	isNamedSo, hasShebang := extension == ".sh" || extension == ".bash", bytes.HasPrefix(first, []byte("#!"))
	if len(text) == 0 || hasShebang && !shellShebang.Match(first) || !hasShebang && !isNamedSo {
		return false
	}
	isZsh := bytes.HasPrefix(first, []byte("#compdef"))
	isFixture := slices.Contains(strings.Split(name, "/"), "testdata")
	return !isZsh && !isFixture && !slices.Contains(templateTypes, extension)
}

// parseShell reads sh as bash too, since many systems run it so.
func parseShell(text []byte) error {
	_, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(bytes.NewReader(text), "")
	return err
}
