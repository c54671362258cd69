// Package shell works out what a bash command line would run, and runs none of it.
package shell

import (
	"maps"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Unknown stands in a text for any part that only running the line would tell.
// Unicode reserves the character for a program's own use.
const Unknown = "\uFDD0"

const (
	longestText = 1 << 20
	// mostScripts stops an eval that calls itself.
	mostScripts = 100
)

// IsKnown reports whether every part of every text is known.
func IsKnown(texts ...string) bool { return !strings.Contains(strings.Join(texts, ""), Unknown) }

// A Call is a program that the line may run, with wrappers such as env removed.
type Call struct {
	Args       []string
	Dir, Stdin string
	// Written has the text that the line has so far redirected to each file.
	Written map[string]string
	// Sources lists the files whose text went into the line so far.
	Sources []string
	Position
}

// A Position says how a call's exit code bears on the line's. Hidden means that the line can succeed
// though the call fails, and Followed that it can fail though the call succeeds.
type Position struct{ Hidden, Followed bool }

var masked = Position{Hidden: true, Followed: true}

// Program returns the name of the program without its folder.
func (c Call) Program() string { return programOf(c.Args[0]) }

// Path returns the absolute path of a file that the call names.
func (c Call) Path(name string) string { return resolve(c.Dir, name) }

// Read returns the text that the call would find in a file, or for "-" on stdin.
func (c Call) Read(name string) string {
	if name == "-" || name == "/dev/stdin" {
		return c.Stdin
	}
	return read(c.Written, c.Path(name))
}

// Trace visits, in order, each call that line may make when it starts in dir.
// A Call is valid only during its visit. Trace reports whether it could read
// all of the line, and all the scripts that the line hands to a shell.
func Trace(line, dir string, visit func(Call)) (complete bool) {
	return (&tracer{visit: visit}).trace(line, dir)
}

// Retrace is [Trace] for a line that has run already, perhaps on another machine, so it reads no
// file. It also tells of each file that the line redirects output to.
func Retrace(line, dir string, visit func(Call), wrote func(path string)) {
	(&tracer{visit: visit, wrote: wrote}).trace(line, dir)
}

func (t *tracer) trace(line, dir string) bool {
	t.written, t.complete = map[string]string{}, true
	t.scope = scope{dir: dir, stdin: Unknown, vars: map[string]string{"IFS": " \t\n", "HOME": os.Getenv("HOME")}}
	t.script(line)
	return t.complete
}

// A scope is what a subshell cannot change for its parent.
type scope struct {
	dir, stdin string
	vars       map[string]string
}

func (s scope) clone() scope {
	s.vars = maps.Clone(s.vars)
	return s
}

// A tracer's methods return what the traced code prints on stdout.
type tracer struct {
	scope
	position Position
	visit    func(Call)
	// wrote is set for a line that has run already.
	wrote    func(path string)
	written  map[string]string
	sources  []string
	scripts  int
	complete bool
}

func (t *tracer) script(text string) string {
	t.scripts++
	if t.scripts > mostScripts || len(text) > longestText {
		t.complete = false
		return Unknown
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	t.complete = t.complete && err == nil && IsKnown(text)
	if err != nil {
		return Unknown
	}
	return t.list(file.Stmts)
}

func (t *tracer) list(stmts []*syntax.Stmt) (out string) {
	for i, stmt := range stmts {
		if i < len(stmts)-1 {
			out = join(out, t.at(masked, stmt))
		} else {
			out = join(out, t.stmt(stmt))
		}
	}
	return out
}

func (t *tracer) stmt(stmt *syntax.Stmt) string {
	defer func(stdin string, position Position) { t.stdin, t.position = stdin, position }(t.stdin, t.position)
	if stmt.Background {
		defer t.subshell()()
	}
	switch stmt.Cmd.(type) {
	case *syntax.CallExpr, *syntax.Block, *syntax.Subshell, *syntax.BinaryCmd, *syntax.TimeClause:
		if stmt.Background || stmt.Negated {
			t.position = masked
		}
	default:
		t.position = masked
	}
	deliver := t.redirect(stmt.Redirs)
	return deliver(t.command(stmt.Cmd))
}

func (t *tracer) command(command syntax.Command) string {
	switch c := command.(type) {
	case nil:
		return t.stdin // as in $(<file)
	case *syntax.CallExpr:
		return t.simple(c)
	case *syntax.DeclClause:
		t.assign(c.Args)
		return ""
	case *syntax.Block:
		return t.list(c.Stmts)
	case *syntax.Subshell:
		defer t.subshell()()
		return t.list(c.Stmts)
	case *syntax.BinaryCmd:
		return t.binary(c)
	case *syntax.IfClause:
		t.list(c.Cond)
		t.perhaps(func() { t.list(c.Then) })
		if c.Else != nil {
			t.perhaps(func() { t.command(c.Else) })
		}
	case *syntax.FuncDecl:
		// The body runs wherever, and with whatever variables, it is called.
		t.perhaps(func() {
			t.dir, t.vars = Unknown, map[string]string{"IFS": t.vars["IFS"]}
			t.stmt(c.Body)
		})
	default:
		t.within(c)
	}
	return Unknown
}

// within traces the statements anywhere in a loop, case, test or the like.
func (t *tracer) within(parent syntax.Node) {
	syntax.Walk(parent, func(node syntax.Node) bool {
		switch n := node.(type) {
		case *syntax.WordIter:
			delete(t.vars, n.Name.Value)
		case *syntax.Stmt:
			t.perhaps(func() { t.stmt(n) })
			return false
		}
		return true
	})
}

func (t *tracer) binary(c *syntax.BinaryCmd) string {
	switch c.Op {
	case syntax.AndStmt:
		out, afterFirst := t.chain(c)
		t.keepCommon(afterFirst)
		return out
	case syntax.OrStmt:
		t.at(masked, c.X)
		t.perhaps(func() { t.at(masked, c.Y) })
		return Unknown
	default:
		leave := t.subshell()
		piped := t.at(masked, c.X)
		leave()
		defer t.subshell()()
		t.stdin = piped
		return t.stmt(c.Y)
	}
}

// chain traces a && b && c, in which each link can count on those before it,
// but what follows the chain only on the first.
func (t *tracer) chain(c *syntax.BinaryCmd) (out string, afterFirst scope) {
	position := t.position
	t.position.Followed = true
	if left, ok := c.X.Cmd.(*syntax.BinaryCmd); ok && left.Op == syntax.AndStmt {
		out, afterFirst = t.chain(left)
	} else {
		out = t.stmt(c.X)
		afterFirst = t.clone()
	}
	t.position = position
	return join(out, t.stmt(c.Y)), afterFirst
}

// subshell enters a subshell, and returns the function that leaves it.
func (t *tracer) subshell() (leave func()) {
	parent := t.clone()
	return func() { t.scope = parent }
}

// perhaps traces code that may not run, so that what it sets becomes unknown.
func (t *tracer) perhaps(trace func()) {
	before, written := t.clone(), maps.Clone(t.written)
	trace()
	t.keepCommon(before)
	for path, text := range t.written {
		if text != written[path] {
			t.written[path] = Unknown
		}
	}
}

func (t *tracer) keepCommon(other scope) {
	if t.dir != other.dir {
		t.dir = Unknown
	}
	maps.DeleteFunc(t.vars, func(name, value string) bool { return other.vars[name] != value })
}

func resolve(dir, name string) string {
	switch {
	case !IsKnown(name):
		return Unknown
	case filepath.IsAbs(name):
		return filepath.Clean(name)
	case !IsKnown(dir):
		return Unknown
	}
	return filepath.Join(dir, name)
}

func join(a, b string) string {
	if len(a)+len(b) > longestText {
		return Unknown
	}
	return a + b
}

func (t *tracer) at(position Position, stmt *syntax.Stmt) string {
	defer func(outer Position) { t.position = outer }(t.position)
	t.position = position
	return t.stmt(stmt)
}
