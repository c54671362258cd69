package source

import (
	"strings"
	"sync"
)

var (
	// notDeclared are the words that can stand as, or before, the name in "a b(…) {" where it is no method.
	notDeclared = strings.Fields("if for foreach while switch catch try using lock fixed synchronized when new " +
		"return else await record class struct is case and or not in throw delegate async base this")
	// kotlinStarts are the words that start a declaration.
	kotlinStarts = strings.Fields("fun val var class object interface override private public internal protected " +
		"abstract open @")
)

// typeAt returns the name and the last token of the type that the keyword at i declares, or else -1.
func (f *File) typeAt(i int) (name string, end int) {
	at := f.afterTypeParameters(i + 1)
	name = f.Text(at)
	switch {
	case f.At(at).Kind != Name || name == "extends" || f.Is(i-1, ".", "::", ":", "->", "(", ",", "<", "&"):
		return "", -1
	case f.Language == Python:
		return name, f.BlockEnd(i) - 1
	case f.Language == Ruby:
		for ; f.Is(at+1, "::"); at += 2 {
			name = f.Text(at + 2)
		}
		return name, f.At(i).Match
	}
	for steps := 0; steps < maxHeader && !f.Is(at, "", ";", "=", "}", ")", "fun", "val", "var", "class"); steps++ {
		if f.Is(at, "{") {
			return name, f.At(at).Match
		} else if f.Language == Rust && f.Is(at, "for", "::") && f.At(at+1).Kind == Name {
			name = f.Text(at + 1)
		}
		at = max(f.Next(at), f.afterTypeParameters(at))
	}
	return "", -1
}

// signatureAt returns the name of the function that token i declares, and the "{", ":",
// "=" or "=>" that opens its body, or -1. In Ruby the body has no opener but "=".
func (f *File) signatureAt(i int) (name, body int) {
	switch word := f.Text(i); {
	case f.Language.IsScript():
		return i, max(f.declaredBody(i), f.assignedBody(i))
	case f.Language == Go && word == "func" && f.StartsLine(i):
		if name = i + 1; f.Is(name, "(") {
			name = f.Next(name)
		}
		if f.At(name).Kind == Name && !f.Is(name, "func", "map") && f.Is(name+1, "(", "[") {
			return name, f.bodyAfter(name+1, "{")
		}
	case f.Language == Python && word == "def" && f.At(i+1).Kind == Name:
		return i + 1, f.bodyAfter(i+2, ":")
	case f.Language == Ruby && word == "def" && !f.IsMember(i) && f.Text(i+1) != ":":
		return f.rubyName(i), f.afterRubySignature(i)
	case f.Language == Rust && word == "fn" && f.At(i+1).Kind == Name:
		return i + 1, f.bodyAfter(i+2, "{")
	case f.Language == Kotlin && word == "fun" && f.Text(i+1) != "interface":
		for name = i + 1; name < i+maxHeader && !f.Is(name+1, "(", "{", ""); {
			name++
		}
		if f.Text(i+1) != "(" && f.At(name).Kind == Name {
			return name, f.bodyAfter(name+1, "{", "=")
		}
	case (f.Language == Java || f.Language == CSharp) && f.isMethodName(i):
		after := f.Next(f.afterTypeParameters(i + 1))
		if f.Is(after, "{", "=>", "throws", "where") || f.Is(after, ":") && f.Is(after+1, "base", "this") {
			return i, f.bodyAfter(after, "{", "=>")
		}
	}
	return i, -1
}

// bodyAfter finds the first of openers in the rest of a signature.
func (f *File) bodyAfter(i int, openers ...string) int {
	for range maxHeader {
		switch {
		case f.Is(i, "", "}"), f.Language == Kotlin && f.Is(i, kotlinStarts...),
			f.Language == Go && f.StartsLine(i) && !f.Is(i-1, "&&", "||"), f.Language != Go && f.Is(i, ";"):
			return -1
		case f.Is(i, openers...) && !f.Is(i-1, "interface", "struct"):
			return i
		}
		i = f.Next(i)
	}
	return -1
}

// rustTests returns the first and last lines of each item that is built only for tests.
func rustTests(l Tokens) (spans [][2]int) {
	for i := 0; i < len(l); i++ {
		if l.Reads(i, "#", "!", "[", "cfg", "(", "test", ")") {
			return append(spans, [2]int{l[i].Line, l[len(l)-1].LastLine()})
		}
		if !l.Reads(i, "#", "[") {
			continue
		}
		isTest := l.Is(i+2, "test", "rstest", "test_case") || l.Reads(i+3, "::", "test") ||
			l.Reads(i+2, "cfg", "(", "test", ")") || l.Reads(i+2, "cfg", "(", "all", "(", "test")
		if !isTest {
			continue
		}
		first := i
		for l.Text(first-1) == "]" && l.Text(l[first-1].Match-1) == "#" {
			first = l[first-1].Match - 1
		}
		for !l.Is(i, "{", ";", "}", "") {
			i = l.Next(i)
		}
		i = min(l.Next(i), len(l)) - 1
		spans = append(spans, [2]int{l[first].Line, l[i].Line})
	}
	return spans
}

// findFunctions names each after the type that directly holds it.
func (f *File) findFunctions() (functions []Function) {
	type scope struct {
		prefix string
		end    int
	}
	scopes, expressionEnds := []scope{{end: len(f.Tokens)}}, sync.OnceValue(f.expressionEnds)
	types := strings.Fields(dialects[f.Language].types)
	for i, t := range f.Tokens {
		for scopes[len(scopes)-1].end < i {
			scopes = scopes[:len(scopes)-1]
		}
		if t.Kind != Name {
			continue
		}
		if f.Is(i, types...) {
			if name, end := f.typeAt(i); end > i {
				scopes = append(scopes, scope{name + ".", end})
			}
			continue
		}
		name, body := f.signatureAt(i)
		if body < 0 || body >= len(f.Tokens) {
			continue
		}
		outer, last := scopes[len(scopes)-1], f.At(body).Match
		fn := Function{At: name, Start: f.At(name).Line, BodyStart: body + 1, BodyEnd: last}
		switch {
		case f.Language == Python:
			fn.BodyEnd = max(fn.BodyStart, f.BlockEnd(i))
			last = fn.BodyEnd - 1
		case f.Language == Ruby && t.Match > i:
			fn.BodyStart, fn.BodyEnd, last = min(body, t.Match), t.Match, t.Match
		case !f.Is(body, "{"):
			// "a = () => b = () => …" is one function, so that rules read each token once.
			if body+1 == len(f.Tokens) || outer.prefix == "" && expressionEnds()[body+1]-1 == outer.end {
				continue
			}
			fn.BodyEnd = expressionEnds()[body+1]
			last = fn.BodyEnd - 1
		}
		fn.Name, fn.End = outer.prefix+f.receiver(i)+strings.Trim(f.Text(name), "`"), f.At(last).LastLine()
		functions, scopes = append(functions, fn), append(scopes, scope{end: last})
	}
	return functions
}

// receiver returns "T." if token i declares a Go method of T, *T or T[K].
func (f *File) receiver(i int) string {
	if f.Language != Go || !f.Is(i+1, "(") {
		return ""
	}
	last := f.At(i+1).Match - 1
	if f.Is(last, "]") {
		last = f.Previous(last)
	}
	return f.Text(last) + "."
}

func (f *File) isMethodName(i int) bool {
	if !f.Is(f.afterTypeParameters(i+1), "(") || f.Is(i, notDeclared...) {
		return false
	}
	before := i - 1
	for steps := 0; f.Is(before, ".") && steps < maxHeader; steps++ {
		before -= 2
	}
	isType := f.At(before).Kind == Name && !f.Is(before, notDeclared...) || f.Is(before, ">", "]", "?", ")")
	isConstructor := f.Language == Java && before == i-1 && f.Is(before, "{", "}", ";")
	return isType || isConstructor
}

// Block returns the range of tokens that the clause at token i governs. It is empty if there is no block.
func (f *File) Block(i int) (start, end int) {
	if f.Language != Python {
		brace := f.bodyAfter(i+1, "{")
		return brace + 1, max(brace+1, f.At(brace).Match)
	}
	if colon := f.bodyAfter(i, ":"); colon >= 0 {
		return colon + 1, max(colon+1, f.BlockEnd(i))
	}
	return 0, 0
}

// Declared returns the tokens of the names that Go's const or type at token i declares, alone or in a group.
func (f *File) Declared(i int) (names []int) {
	if !f.Is(i+1, "(") {
		return []int{i + 1}
	}
	for at := i + 2; at < f.At(i+1).Match; at = f.Next(at) {
		if f.StartsLine(at) {
			names = append(names, at)
		}
	}
	return names
}
