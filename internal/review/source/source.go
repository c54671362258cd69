// Package source tells code from comments and strings in Go, Python,
// JavaScript, TypeScript, Java, Kotlin, Rust, Ruby and C#.
package source

import (
	"slices"
	"strings"
)

// A Language is one that code rules cover, or Other.
type Language int

// The languages. JSX counts as JavaScript, and TSX as TypeScript.
const (
	Other Language = iota
	Go
	Python
	JavaScript
	TypeScript
	Java
	Kotlin
	Rust
	Ruby
	CSharp
)

// HasEveryRule reports whether every code rule reads l. The other languages have
// only the rules about tests and unfinished work.
func (l Language) HasEveryRule() bool { return l == Go || l == Python || l.IsScript() }

// IsScript reports whether l is JavaScript or TypeScript.
func (l Language) IsScript() bool { return l == JavaScript || l == TypeScript }

// A Role is what a file is for, told from its path and its first lines.
type Role int

// The roles.
const (
	Product   Role = iota
	Test           // tests, their helpers and fixtures
	Example        // examples, benchmarks and docs' code
	Generated      // also vendored and minified files, and lock files
)

// A Kind is a kind of token.
type Kind int

// The kinds of token.
const (
	Name    Kind = iota // an identifier or a keyword
	Number              //
	String              // with its prefix and quotes; the code inside a template or f-string is not split out
	Regex               // a JavaScript or Ruby literal, with its slashes and flags
	Punct               // one operator or bracket: "=>", "+=", "("
	Comment             // with its markers
)

// A Token is a piece of a file. Lines count from 1.
type Token struct {
	Kind Kind
	Text string
	Line int
	// Match is the index in File.Tokens of a bracket's partner, and otherwise -1.
	// Ruby's "end" and the keyword that it closes are partners too.
	Match int
}

// A Line is one line in three forms, without its line break.
type Line struct {
	Raw string
	// Code has comments, and the insides of strings and regexes, turned into spaces.
	Code string
	// Comment is the text of the comments on the line, with their markers.
	Comment string
}

// A Function is a named function or method, or a function assigned to a name.
type Function struct {
	// Name is qualified by the class or receiver: "Parser.parse".
	Name string
	// At is the token of its name.
	At int
	// Start is the line of its name, and End its last.
	Start, End int
	// Body is the range of File.Tokens inside it, without its own braces.
	BodyStart, BodyEnd int
}

// A File is one version of a file. For Other it has only Path, Role and Raw lines.
type File struct {
	Path     string
	Language Language
	Role     Role
	// Lines[0] is line 1.
	Lines []Line
	// Tokens has no comments and no white space. A Python docstring is a String.
	Tokens
	Comments []Token
	// Balanced is false when the brackets do not match up, or Go does not parse.
	// Functions is then empty, and what needs them is not measured.
	Balanced  bool
	Functions []Function

	// testSpans holds the first and last lines of Rust's tests and test modules.
	testSpans [][2]int
}

// RoleAt returns the role of one line, since Rust keeps tests in product files.
func (f *File) RoleAt(line int) Role {
	if f.Role == Product &&
		slices.ContainsFunc(f.testSpans, func(s [2]int) bool { return s[0] <= line && line <= s[1] }) {
		return Test
	}
	return f.Role
}

// HasTests reports whether any line has the role Test.
func (f *File) HasTests() bool { return f.Role == Test || f.Role == Product && len(f.testSpans) > 0 }

// Line returns the line with a number, which is empty outside the file.
func (f *File) Line(number int) Line {
	if number < 1 || number > len(f.Lines) {
		return Line{}
	}
	return f.Lines[number-1]
}

// Indent returns that of token i's line.
func (f *File) Indent(i int) int {
	line := f.Line(f.At(i).Line).Raw
	return len(line) - len(strings.TrimLeft(line, " \t"))
}

// StartsLine reports whether token i is the first on a line that does not continue another by a backslash.
func (f *File) StartsLine(i int) bool {
	line, previous := f.At(i).Line, f.At(i-1)
	return line > previous.Line && line > previous.LastLine() &&
		!strings.HasSuffix(f.Line(previous.LastLine()).Code, `\`)
}

// BlockEnd returns the index after token i's line and all that is indented under it.
func (f *File) BlockEnd(i int) int {
	indent := f.Indent(i)
	for i = f.Next(i); i < len(f.Tokens); i = f.Next(i) {
		if f.StartsLine(i) && f.Indent(i) <= indent && (!f.Is(i, "{") || f.Language == Python) {
			break
		}
	}
	return min(i, len(f.Tokens))
}

// FunctionAt returns the innermost function whose body holds token i. Outside any, it has no name.
func (f *File) FunctionAt(i int) Function {
	after, _ := slices.BinarySearchFunc(f.Functions, i, func(fn Function, i int) int { return fn.At - i })
	for _, fn := range slices.Backward(f.Functions[:after]) {
		if fn.BodyStart <= i && i < fn.BodyEnd {
			return fn
		}
	}
	return Function{}
}

// Body returns the tokens inside a function.
func (f *File) Body(fn Function) Tokens { return f.Tokens[fn.BodyStart:fn.BodyEnd] }

// OwnName returns the name without its class or receiver.
func (fn Function) OwnName() string { return fn.Name[strings.LastIndexByte(fn.Name, '.')+1:] }

// HasCode reports whether the line holds more than comments and the insides of strings.
func (l Line) HasCode() bool { return strings.TrimSpace(l.Code) != "" }
