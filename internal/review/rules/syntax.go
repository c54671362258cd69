package rules

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var (
	// samplePath matches files that a program reads as its input, and that need not parse.
	samplePath = lazyregexp.New(`(?i)(^|/)_*(testdata|test[_-]data|fixtures?|snapshots?|templates?|snippets)_*/|` +
		`\{\{|\.(in|j2|jinja|tmpl|tpl|template|erb)(\.\w+)?$`)
	// templateTag is a tag of Jinja, Go templates or ERB, and not the shell's ${%} or a workflow's ${{ x }}.
	templateTag = lazyregexp.New(`(?:^|[^$])(?:\{\{.*\}\}|\{%.*%\})|<%.*%>`)
)

// ShellSyntax finds the sh and bash scripts that a change leaves unable to parse.
func ShellSyntax(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	return shellParser.inspect(ctx, d.Files), ctx.Err()
}

// SyntaxErrors finds the other code and data that a change leaves unable to parse.
func SyntaxErrors(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	outcomes := make([]change.Outcome, len(parsers))
	var group errgroup.Group
	for i, p := range parsers {
		group.Go(func() error { outcomes[i] = p.inspect(ctx, d.Files); return ctx.Err() })
	}
	err := group.Wait()
	all := change.Outcome{Skipped: true}
	for _, o := range outcomes {
		all.Hits, all.Warnings = append(all.Hits, o.Hits...), append(all.Warnings, o.Warnings...)
		all.Skipped = all.Skipped && o.Skipped
	}
	return all, err
}

func (p parser) inspect(ctx context.Context, all []*change.File) change.Outcome {
	var changed []*change.File
	var texts [][]byte
	for _, f := range all {
		if f.Path != "" && f.Opaque == "" && p.reads(f) && mustParse(f) {
			changed, texts = append(changed, f), append(texts, f.New)
		}
	}
	if len(changed) == 0 {
		return change.Outcome{Skipped: true}
	}
	faults, err := p.parse(ctx, texts)
	if err != nil {
		return p.unavailable(err)
	}
	var broken []*change.File
	var before [][]byte
	hits := map[*change.File]change.Hit{}
	for i, f := range changed {
		if faults[i] != nil && !p.isDialect(f.After(), faults[i]) && !isTemplate(f.After(), faults[i]) {
			broken, before, hits[f] = append(broken, f), append(before, f.Old), p.hit(f.After(), faults[i])
		}
	}
	var outcome change.Outcome
	if len(broken) == 0 {
		return outcome
	}
	if faults, err = p.parse(ctx, before); err != nil {
		return p.unavailable(err)
	}
	for i, f := range broken {
		if f.OldPath == "" || faults[i] == nil {
			outcome.Hits = append(outcome.Hits, hits[f])
		}
	}
	return outcome
}

func (p parser) unavailable(err error) change.Outcome {
	return change.Outcome{Skipped: true, Warnings: []string{fmt.Sprintf("%s files were not parsed: %v", p.name, err)}}
}

func (p parser) hit(f *source.File, fault *syntaxFault) change.Hit {
	message := fmt.Sprintf("The file does not parse as %s (%s); correct its syntax", p.name,
		problem.Quote(fault.message))
	at, line := fault.lineIn(f)
	return change.Hit{File: f.Path, Line: at, Message: message, Evidence: line.Raw}
}

// mustParse leaves out what may be broken on purpose: samples, and new files that stand beside tests.
func mustParse(f *change.File) bool {
	code := f.After()
	switch {
	case code.Role == source.Generated || samplePath.MatchString(f.Path):
		return false
	case code.Role == source.Product || f.OldPath != "":
		return true
	case code.Role == source.Test:
		return source.RoleOf(path.Base(f.Path), nil) == source.Test
	}
	return code.Language != source.Other || isShell(f)
}

// isTemplate looks for a tag outside strings on the fault's line. A tag of control flow spoils any line.
func isTemplate(f *source.File, fault *syntaxFault) bool {
	_, faulty := fault.lineIn(f)
	return templateTag.MatchString(cmp.Or(faulty.Code, faulty.Raw)) ||
		slices.ContainsFunc(f.Lines, func(l source.Line) bool {
			code := strings.TrimSpace(cmp.Or(l.Code, l.Raw))
			return strings.HasPrefix(code, "{%") || strings.HasPrefix(code, "<%")
		})
}

// lineIn returns the fault's line, or the last one for a fault at the end of the file.
func (s *syntaxFault) lineIn(f *source.File) (int, source.Line) {
	at := min(s.line, len(f.Lines))
	if at < 1 {
		return 0, source.Line{}
	}
	return at, f.Lines[at-1]
}
