package rules

import (
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// The kinds of export.
const (
	function = "function"
	method   = "method"
	class    = "class"
	typeName = "type"
)

// An export is a declaration that other files can use.
type export struct {
	// name is qualified for a method: "Parser.parse".
	name, kind string
	file       *source.File
	// at is the token of its name.
	at           int
	isDocumented bool
}

var (
	declarationKinds = map[string]string{
		"func": function, "def": function, "function": function, "const": function, "let": function, "var": function,
		"class": class, "interface": typeName, "type": typeName, "enum": typeName,
	}
	// standardMethod matches methods that the language's own library documents.
	standardMethod = lazyregexp.New(`^(String|GoString|Format|Error|Unwrap|Is|As|Len|Less|Swap|Push|Pop|Read|Write|` +
		`Close|Seek|ServeHTTP|RoundTrip|Scan|Value|(Unm|M)arshal\w+|toString|toJSON|valueOf)$`)
	toolComment = lazyregexp.New(`^\W*(eslint|ts-|prettier-|biome-|istanbul |c8 |go:|nolint|TODO|FIXME)`)
)

// exportsOf lists each name once, in order. Overloads share their documentation.
func exportsOf(f *source.File) (exports []export) {
	if !f.Language.HasEveryRule() || path.Ext(f.Path) == ".pyi" {
		return nil
	}
	declared := code{f}.topLevelExports()
	declared = append(declared, code{f}.methodsOf(declared)...)
	slices.SortFunc(declared, func(a, b export) int { return a.at - b.at })
	seen := map[string]int{}
	for _, e := range declared {
		if at, ok := seen[e.name]; ok {
			exports[at].isDocumented = exports[at].isDocumented || e.isDocumented
		} else {
			seen[e.name], exports = len(exports), append(exports, e)
		}
	}
	return exports
}

func (c code) topLevelExports() (exports []export) {
	listed, isTypedDict := c.listedNames(), map[string]bool{"TypedDict": true}
	for i := 0; i < len(c.Tokens); i = c.Next(i) {
		kind := declarationKinds[c.Text(i)]
		if kind == "" || c.Language == source.Python && (c.Indent(i) > 0 || !c.Is(i, "def", "class")) {
			continue
		}
		if slices.ContainsFunc(c.Inside(i+2), func(base source.Token) bool { return isTypedDict[base.Text] }) &&
			kind == class {
			kind, isTypedDict[c.Text(i+1)] = typeName, true
		}
		for _, at := range c.namesDeclaredAt(i) {
			if c.At(at).Kind == source.Name && !c.Is(at, "extends", "enum") && c.isExported(at, listed) {
				exports = append(exports, export{c.Text(at), kind, c.File, at, c.isDocumented(i) || c.isDocumented(at)})
			}
		}
	}
	return exports
}

// namesDeclaredAt returns the tokens of the types or functions that the keyword at i declares.
func (c code) namesDeclaredAt(i int) []int {
	switch {
	case c.Is(i, "type"):
		return c.Declared(i)
	case c.Is(i+1, "*"):
		return []int{i + 2}
	case c.Is(i, "const", "let", "var") &&
		!slices.ContainsFunc(c.Functions, func(fn source.Function) bool { return fn.At == i+1 }):
		return nil
	}
	return []int{i + 1}
}

func (c code) isExported(name int, listed map[string]bool) bool {
	switch text := c.Text(name); c.Language {
	case source.Go:
		return token.IsExported(text)
	case source.Python:
		return listed[text] || len(listed) == 0 && text[0] != '_' && text != "main"
	default:
		return listed[text] || c.Is(c.firstOnLine(name), "export")
	}
}

// listedNames returns the names in __all__, "export {…}", "export default name" and "module.exports = …".
func (c code) listedNames() map[string]bool {
	names := map[string]bool{}
	for i := 0; i < len(c.Tokens); i = c.Next(i) {
		list := i + 2
		switch {
		case c.Is(i, "__all__") && c.Is(i+1, "=", "+="):
		case !c.Language.IsScript():
			continue
		case c.Reads(i, "export", "{"):
			list = i + 1
		case c.Reads(i, "export", "default"), c.Reads(i, "exports", "="), c.Reads(i, "export", "type", "{"):
			names[c.Text(list)] = true
		default:
			continue
		}
		for at := list + 1; at < c.At(list).Match; at = c.Next(at) {
			names[strings.Trim(c.Text(at), `"'`)] = true
		}
	}
	return names
}

// methodsOf returns the public methods of the classes among some exports, or of Go's exported types.
func (c code) methodsOf(owners []export) (methods []export) {
	for _, fn := range c.Functions {
		owner, name, _ := strings.Cut(fn.Name, ".")
		e := export{fn.Name, method, c.File, fn.At, standardMethod.MatchString(name) || c.isDocumented(fn.At)}
		if c.Language == source.Go && token.IsExported(owner) && token.IsExported(name) {
			methods = append(methods, e)
		}
		at := slices.IndexFunc(owners, func(o export) bool { return o.name == owner && o.kind == class })
		if name == "" || at < 0 || name[0] == '_' || name[0] == '#' || name == "constructor" ||
			!c.Is(fn.At+1, "(", "<", "[") || c.Tokens[c.firstOnLine(fn.At):fn.At].Has("private", "protected") {
			continue
		}
		// A base class may document it, or the first of its overloads.
		header := owners[at].at
		e.isDocumented = e.isDocumented || c.Is(header+1, "(") && !c.Is(header+2, ")", "object")
		if c.Language.IsScript() {
			body, _ := c.Block(header)
			e.isDocumented = e.isDocumented || c.Tokens[header:max(header, body)].Has("extends", "implements")
			for i := body; i < fn.At; i = c.Next(i) {
				e.isDocumented = e.isDocumented || c.Is(i, name) && c.isDocumented(i)
			}
		}
		methods = append(methods, e)
	}
	return methods
}

// isDocumented reports whether the declaration at token i has a docstring, or a
// comment no more than two lines above it and its decorators.
func (c code) isDocumented(i int) bool {
	if c.Language == source.Python {
		body, _ := c.Block(i)
		return c.IsString(body)
	}
	i = c.firstOnLine(i)
	for i > 0 && c.Is(c.firstOnLine(c.Previous(i-1)+1), "@") {
		i = c.firstOnLine(c.Previous(i-1) + 1)
	}
	for line := c.At(i).Line - 1; line > max(c.At(i-1).Line, c.At(i).Line-3); line-- {
		if comment := c.Line(line).Comment; comment != "" && !toolComment.MatchString(comment) {
			return true
		}
	}
	return false
}

// passedOn lists the names in a script's export { ... }, and those that an __init__.py imports from its package.
func passedOn(f *source.File) (names []export) {
	isInit, ownPackage := path.Base(f.Path) == "__init__.py", path.Base(path.Dir(f.Path))
	for i := 0; i < len(f.Tokens); i = f.Next(i) {
		end := i
		switch {
		case f.Language.IsScript() && f.Is(i, "{") && (f.Is(i-1, "export") || f.Reads(i-2, "export", "type")):
			end = f.At(i).Match
		case isInit && f.Is(i, "from") && f.StartsLine(i) && f.Is(i+1, ".", "..", ownPackage):
			end = f.BlockEnd(i)
		}
		for at := i + 1; at < end; at++ {
			if t := f.At(at); t.Kind == source.Name && (at+1 == end || f.Is(at+1, ",", ")")) && t.Text[0] != '_' {
				names = append(names, export{name: t.Text, file: f, at: at})
			}
		}
	}
	return names
}

// wildcards counts the imports of everything in a module.
func wildcards(f *source.File) (count int) {
	for i := range f.Tokens {
		if f.Reads(i, "import", "*") && f.Language == source.Python || f.Reads(i, "export", "*", "from") {
			count++
		}
	}
	return count
}
