package rules

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	goparser "go/parser"
	"go/scanner"
	"go/token"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"
	"mvdan.cc/sh/v3/syntax"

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
	all := change.Outcome{Skipped: true}
	for _, p := range parsers {
		o := p.inspect(ctx, d.Files)
		all.Hits, all.Warnings = append(all.Hits, o.Hits...), append(all.Warnings, o.Warnings...)
		all.Skipped = all.Skipped && o.Skipped
	}
	return all, ctx.Err()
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
	// What parses now needs no second look, so the old texts are read only for the rest.
	faults, err := p.parse(ctx, texts)
	var hits []change.Hit
	var before [][]byte
	for i, fault := range faults {
		if f := changed[i]; fault != nil && !p.isDialect(f.After(), fault) && !isTemplate(f.After(), fault) {
			hits, before = append(hits, p.hit(f.After(), fault)), append(before, f.Old)
		}
	}
	if len(hits) > 0 {
		faults, err = p.parse(ctx, before)
	}
	if err != nil {
		return change.Outcome{Skipped: true, Warnings: []string{p.name + " files were not parsed: " + err.Error()}}
	}
	var outcome change.Outcome
	for i, hit := range hits {
		if faults[i] == nil || len(before[i]) == 0 {
			outcome.Hits = append(outcome.Hits, hit)
		}
	}
	return outcome
}

func (p parser) hit(f *source.File, fault *syntaxFault) change.Hit {
	message := fmt.Sprintf("The file does not parse as %s (%s); correct its syntax", p.name,
		problem.Quote(fault.message))
	at := min(fault.line, len(f.Lines)) // A fault may be past the last line.
	return change.Hit{File: f.Path, Line: at, Message: message, Evidence: f.Line(at).Raw}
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
	faulty := f.Line(min(fault.line, len(f.Lines)))
	return templateTag.MatchString(cmp.Or(faulty.Code, faulty.Raw)) ||
		slices.ContainsFunc(f.Lines, func(l source.Line) bool {
			code := strings.TrimSpace(cmp.Or(l.Code, l.Raw))
			return strings.HasPrefix(code, "{%") || strings.HasPrefix(code, "<%")
		})
}

// A parser checks the syntax of one language.
type parser struct {
	name  string
	reads func(*change.File) bool
	// parse returns a fault, or nil, for each text.
	parse func(ctx context.Context, texts [][]byte) ([]*syntaxFault, error)
	// isDialect reports whether a file may be right in an extension or a later version of the language.
	isDialect func(*source.File, *syntaxFault) bool
}

// A syntaxFault is the first error in a text.
type syntaxFault struct {
	line    int
	message string
	// version is the interpreter's, as "v3.11".
	version string
}

var (
	shellParser = parser{"shell", isShell, each(parseShell), isZsh}
	parsers     = []parser{
		{"Go", named(".go"), each(parseGo), isLooseGo},
		{"JSON", named(".json"), each(parseJSON), isLooseJSON},
		{"YAML", named(".yaml", ".yml"), each(parseYAML), isLooseYAML},
		{"Python", named(".py", ".pyi"), python.parse, python.isDialect},
		{"JavaScript", named(".js", ".mjs", ".cjs"), node.parse, node.isDialect},
		{"Ruby", named(".rb", ".rake"), ruby.parse, ruby.isDialect},
	}
)

var (
	shellShebang = lazyregexp.New(`^#!.*[/ ](?:ba|da)?sh(?:\s|$)`)
	// jsonWithComments matches the settings of tools that also allow trailing commas.
	jsonWithComments = lazyregexp.New(`(^|/)(\.[^/]+(/.*)?|[jt]sconfig[^/]*|[^/]*(settings|config|rc)(\.\w+)?|` +
		`deno|biome|turbo|nx|rush|tslint|typedoc|cspell|renovate|wrangler|devcontainer|api-extractor)\.json$`)
	jsonString    = lazyregexp.New(`"(?:[^"\\]|\\.)*"`)
	jsonExtension = lazyregexp.New(`//|/\*|\bNaN\b|\bInfinity\b|\$\{?\w`)
	jsonComma     = lazyregexp.New(`,\s*[\]}]`)
	yamlFault     = lazyregexp.New(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)`)
	// yamlLimit matches what YAML 1.2, or a tool that joins files, allows and our library does not.
	yamlLimit = lazyregexp.New(`unknown anchor|incompatible YAML|unknown escape|unknown directive`)
)

func named(extensions ...string) func(*change.File) bool {
	return func(f *change.File) bool { return slices.Contains(extensions, path.Ext(f.Path)) }
}

func each(parse func(text []byte) *syntaxFault) func(context.Context, [][]byte) ([]*syntaxFault, error) {
	return func(_ context.Context, texts [][]byte) ([]*syntaxFault, error) {
		faults := make([]*syntaxFault, len(texts))
		for i, text := range texts {
			faults[i] = parse(text)
		}
		return faults, nil
	}
}

func isShell(f *change.File) bool {
	if first, _, _ := bytes.Cut(f.New, []byte("\n")); bytes.HasPrefix(first, []byte("#!")) {
		return shellShebang.Match(first)
	}
	return named(".sh", ".bash")(f)
}

// parseShell reads sh as bash too, since many systems run it so.
func parseShell(text []byte) *syntaxFault {
	_, err := syntax.NewParser(syntax.Variant(syntax.LangBash)).Parse(bytes.NewReader(text), "")
	if fault, ok := errors.AsType[syntax.ParseError](err); ok {
		return &syntaxFault{line: int(fault.Pos.Line()), message: fault.Text}
	}
	return nil
}

func isZsh(f *source.File, _ *syntaxFault) bool { return strings.HasPrefix(f.Lines[0].Raw, "#compdef") }

func parseGo(text []byte) *syntaxFault {
	_, err := goparser.ParseFile(token.NewFileSet(), "", string(text), goparser.SkipObjectResolution)
	if faults, ok := errors.AsType[scanner.ErrorList](err); ok {
		return &syntaxFault{line: faults[0].Pos.Line, message: faults[0].Msg}
	}
	return nil
}

// isLooseGo allows generic methods, and files that the go command leaves out.
func isLooseGo(f *source.File, fault *syntaxFault) bool {
	return strings.Contains(fault.message, "must have no type parameters") || strings.Contains("/"+f.Path, "/_") ||
		slices.ContainsFunc(f.Comments, func(c source.Token) bool { return c.Text == "//go:build ignore" })
}

// parseJSON allows several values, since JSON Lines often has this extension.
func parseJSON(text []byte) *syntaxFault {
	decoder := jsontext.NewDecoder(bytes.NewReader(text),
		jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	for {
		_, err := decoder.ReadValue()
		if fault, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
			line := 1 + bytes.Count(text[:min(int(fault.ByteOffset), len(text))], []byte("\n"))
			return &syntaxFault{line: line, message: fault.Err.Error()}
		} else if err != nil {
			return nil
		}
	}
}

func isLooseJSON(f *source.File, _ *syntaxFault) bool {
	if name := path.Base(f.Path); name == "package.json" || name == "composer.json" {
		return false
	}
	outside := jsonString.ReplaceAllString(joined(f, raw), `""`)
	return jsonExtension.MatchString(outside) || jsonWithComments.MatchString(f.Path) && jsonComma.MatchString(outside)
}

func parseYAML(text []byte) *syntaxFault {
	decoder := yaml.NewDecoder(bytes.NewReader(text))
	for {
		if err := decoder.Decode(&yaml.Node{}); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			match := yamlFault.FindStringSubmatch(err.Error())
			line, _ := strconv.Atoi(match[1]) // Some faults have none.
			return &syntaxFault{line: line, message: match[2]}
		}
	}
}

// isLooseYAML looks for a template's tag in the whole file, since the library may blame another line.
func isLooseYAML(f *source.File, fault *syntaxFault) bool {
	return yamlLimit.MatchString(fault.message) || templateTag.MatchString(joined(f, raw))
}

func raw(l source.Line) string { return l.Raw }

func joined(f *source.File, form func(source.Line) string) string {
	var text strings.Builder
	for _, line := range f.Lines {
		text.WriteString(form(line) + "\n")
	}
	return text.String()
}

func onlyCode(l source.Line) string { return l.Code }
