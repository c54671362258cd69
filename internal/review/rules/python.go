package rules

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// A pythonClass is the top-level class whose body is being read.
type pythonClass struct {
	name string
	// indent is that of its members.
	indent int
	// mayOverride is set when it has a base, which may document its methods.
	mayOverride bool
}

func pythonExports(f *source.File) []export {
	t := f.Tokens
	isPublic := publicNames(t)
	var exports []export
	var owner pythonClass
	isTypedDict := map[string]bool{"TypedDict": true}
	for i := 0; i < len(t); i = t.Next(i) {
		if !startsLine(t, i) || t.At(i).Kind != source.Name {
			continue
		}
		indent := f.Lines[t[i].Line-1].Indent()
		if indent == 0 {
			owner = pythonClass{}
		} else if owner.indent == 0 {
			owner.indent = indent
		}
		if t.Is(i, "async") {
			i++
		}
		if !t.Is(i, "def", "class") || t.At(i+1).Kind != source.Name {
			continue
		}
		e := export{t[i+1].Text, function, f, t[i].Line, hasDocstring(t, i)}
		switch {
		case indent == 0 && isPublic(e.name):
			if t.Is(i, "class") {
				e.kind = class
				if slices.ContainsFunc(bases(t, i), func(base source.Token) bool { return isTypedDict[base.Text] }) {
					e.kind, isTypedDict[e.name] = typeName, true
				}
				owner = pythonClass{name: e.name, mayOverride: t.Is(i+2, "(") && !t.Is(i+3, ")", "object")}
			}
			exports = append(exports, e)
		case owner.name != "" && indent == owner.indent && t.Is(i, "def") && !strings.HasPrefix(e.name, "_"):
			e.name, e.kind, e.isDocumented = owner.name+"."+e.name, method, e.isDocumented || owner.mayOverride
			exports = append(exports, e)
		}
	}
	return exports
}

// bases returns the tokens between the parentheses of the class at i.
func bases(t source.Tokens, i int) source.Tokens {
	if end := t.At(i + 2).Match; t.Is(i+2, "(") && end > i+2 {
		return t[i+3 : end]
	}
	return nil
}

// publicNames tells a module's public names by __all__, or else by their spelling.
func publicNames(t source.Tokens) func(name string) bool {
	listed := map[string]bool{}
	for i := 0; i < len(t); i = t.Next(i) {
		if t.Is(i, "__all__") && t.Is(i+1, "=", "+=") {
			for j := i + 3; j < t.At(i+2).Match; j++ {
				listed[strings.Trim(t[j].Text, `"'`)] = true
			}
		}
	}
	return func(name string) bool {
		return listed[name] || len(listed) == 0 && !strings.HasPrefix(name, "_") && name != "main"
	}
}

// hasDocstring reports whether the body of the def or class at i starts with a string.
func hasDocstring(t source.Tokens, i int) bool {
	i++
	for i < len(t) && !t.Is(i, ":", "def", "class") {
		i = t.Next(i)
	}
	return t.IsString(i + 1)
}
