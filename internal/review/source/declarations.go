package source

import (
	"slices"
	"strings"
)

var (
	typeWords = strings.Fields("class interface enum record struct object trait impl module")
	// notDeclared are the words that can stand as, or before, the name in "a b(…) {" where it is no method.
	notDeclared = strings.Fields("if for foreach while switch catch try using lock fixed synchronized when new " +
		"return else " +
		"await record class struct is case and or not in throw delegate async base this")
	// kotlinStarts are the words that start a declaration.
	kotlinStarts = strings.Fields("fun val var class object interface override private public internal protected " +
		"abstract open @")
)

// declaredFunctions finds the functions of Java, Kotlin, Rust, C# or Ruby.
func declaredFunctions(f *File) (functions []Function) {
	type owner struct {
		name string
		end  int
	}
	var owners []owner
	l, ends := f.Tokens, f.expressionEnds()
	for i, t := range l {
		for len(owners) > 0 && owners[len(owners)-1].end < i {
			owners = owners[:len(owners)-1]
		}
		if t.Kind != Name {
			continue
		}
		if name, end := f.typeAt(i); end > i {
			owners = append(owners, owner{name, end})
			continue
		}
		name, body := f.signatureAt(i)
		if body < 0 || body >= len(l) {
			continue
		}
		fn := Function{Name: strings.Trim(l[name].Text, "`"), Start: l[name].Line, BodyStart: body + 1}
		last := l[body].Match
		switch {
		case f.Language == Ruby && t.Match > i:
			fn.BodyStart, fn.BodyEnd, last = min(body, t.Match), t.Match, t.Match
		case l[body].Text == "{":
			fn.BodyEnd = last
		case body+1 < len(l):
			fn.BodyEnd, last = ends[body+1], ends[body+1]-1
		default:
			continue
		}
		if fn.End = l[last].LastLine(); len(owners) > 0 && owners[len(owners)-1].name != "" {
			fn.Name = owners[len(owners)-1].name + "." + fn.Name
		}
		functions, owners = append(functions, fn), append(owners, owner{end: last})
	}
	return functions
}

// typeAt returns the name and the last token of the type that token i declares, or else -1.
func (f *File) typeAt(i int) (name string, end int) {
	if !slices.Contains(typeWords, f.Text(i)) || f.Is(i-1, ".", "::", ":", "->", "(", ",", "<", "&") {
		return "", -1
	}
	at := f.afterTypeParameters(i + 1)
	if name = f.Text(at); f.At(at).Kind != Name {
		return "", -1
	}
	if f.Language == Ruby {
		for ; f.Text(at+1) == "::"; at += 2 {
			name = f.Text(at + 2)
		}
		return name, f.At(i).Match
	}
	if f.Text(i) == "object" && f.Language != Kotlin {
		return "", -1
	}
	for range maxHeader {
		switch {
		case f.Text(at) == "{":
			return name, f.At(at).Match
		case f.Is(at, "", ";", "=", "}", ")", "fun", "val", "var", "class"):
			return "", -1
		case f.Is(at, "for", "::") && f.Language == Rust && f.At(at+1).Kind == Name:
			name = f.Text(at + 1)
		}
		at = max(f.Next(at), f.afterTypeParameters(at))
	}
	return "", -1
}

// signatureAt returns the name of the function that token i declares, and the "{",
// "=" or "=>" that opens its body, or -1. In Ruby the body has no opener but "=".
func (f *File) signatureAt(i int) (name, body int) {
	switch word := f.Text(i); {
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

func (f *File) isMethodName(i int) bool {
	if f.Text(f.afterTypeParameters(i+1)) != "(" || slices.Contains(notDeclared, f.Text(i)) {
		return false
	}
	before := i - 1
	for steps := 0; f.Text(before) == "." && steps < maxHeader; steps++ {
		before -= 2
	}
	isType := f.At(before).Kind == Name && !slices.Contains(notDeclared, f.Text(before)) ||
		f.Is(before, ">", "]", "?", ")")
	isConstructor := f.Language == Java && before == i-1 && f.Is(before, "{", "}", ";")
	return isType || isConstructor
}

// bodyAfter finds the first of openers in the rest of a signature.
func (f *File) bodyAfter(i int, openers ...string) int {
	for range maxHeader {
		switch {
		case f.Is(i, openers...):
			return i
		case f.Is(i, "", ";", "}"), f.Language == Kotlin && slices.Contains(kotlinStarts, f.Text(i)):
			return -1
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
