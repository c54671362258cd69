package rules

import (
	"bytes"
	"context"
	"errors"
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
)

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
