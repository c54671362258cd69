// Package source tells code from comments and strings in Go, Python,
// JavaScript, TypeScript, Java, Kotlin, Rust, Ruby and C#.
package source

import (
	"go/ast"
	"go/token"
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

// Indent returns how many spaces and tabs the line starts with.
func (l Line) Indent() int { return len(l.Raw) - len(strings.TrimLeft(l.Raw, " \t")) }

// A Function is a named function or method, or a function assigned to a name.
type Function struct {
	// Name is qualified by the class or receiver: "Parser.parse".
	Name string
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

	// Syntax and Positions are set for Go that parses, with its comments.
	Syntax    *ast.File
	Positions *token.FileSet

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
