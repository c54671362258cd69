package claims

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/argate/argate/internal/review/shell"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A script turns one shell line into events.
type script struct {
	line, dir string
	result    *callResult
	events    []event
}

// A position says how a command's exit code bears on the line's: see event.
type position struct{ hidden, followed bool }

var masked = position{hidden: true, followed: true}

// parse gives no events for a line that the shell would refuse too.
func (s *script) parse(line string, at position) {
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil {
		s.list(file.Stmts, at)
	}
}

func (s *script) list(statements []*syntax.Stmt, at position) {
	for i, statement := range statements {
		if i < len(statements)-1 {
			s.statement(statement, masked)
		} else {
			s.statement(statement, at)
		}
	}
}

func (s *script) statement(statement *syntax.Stmt, at position) {
	if statement.Background || statement.Negated {
		at = masked
	}
	switch command := statement.Cmd.(type) {
	case nil, *syntax.FuncDecl:
	case *syntax.CallExpr:
		s.nested(command)
		s.call(command, statement.Redirs, at)
	case *syntax.BinaryCmd:
		left, right := masked, masked
		if command.Op == syntax.AndStmt {
			left = position{hidden: at.hidden, followed: true}
		}
		if command.Op != syntax.OrStmt {
			right = at
		}
		s.statement(command.X, left)
		s.statement(command.Y, right)
	case *syntax.Block:
		s.list(command.Stmts, at)
	case *syntax.Subshell:
		dir := s.dir
		s.list(command.Stmts, at)
		s.dir = dir
	case *syntax.TimeClause:
		if command.Stmt != nil {
			s.statement(command.Stmt, at)
		}
	default:
		s.nested(command)
	}
	for _, redirect := range statement.Redirs {
		if slices.Contains([]syntax.RedirOperator{syntax.RdrOut, syntax.AppOut, syntax.RdrAll, syntax.AppAll},
			redirect.Op) {
			s.write(literal(redirect.Word.Parts))
		}
	}
}

// nested reads the statements in loops, conditions and substitutions.
func (s *script) nested(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		statement, ok := node.(*syntax.Stmt)
		if ok {
			s.statement(statement, masked)
		}
		return !ok
	})
}

func (s *script) call(call *syntax.CallExpr, redirects []*syntax.Redirect, at position) {
	if len(call.Args) == 0 {
		return
	}
	args := make([]string, len(call.Args))
	for i, word := range call.Args {
		args[i] = literal(word.Parts)
	}
	if line, ok := innerScript(args); ok {
		dir := s.dir
		s.parse(line, at)
		s.dir = dir
		return
	}
	s.events = append(s.events,
		event{Kind: commandEvent, Text: s.line, Args: args, Hidden: at.hidden, Followed: at.followed, Result: s.result})
	operands := slices.DeleteFunc(slices.Clone(args[1:]), func(arg string) bool { return arg == "" || arg[0] == '-' })
	switch path.Base(args[0]) {
	case "cd":
		s.dir = resolve(s.dir, strings.Join(operands, " "))
	case "tee":
		s.write(operands...)
	case "sed", "gsed", "perl":
		// The first operand is the script.
		if len(operands) > 1 && slices.ContainsFunc(args, inPlace.MatchString) {
			s.write(operands[1:]...)
		}
	case "cp", "mv":
		s.write(operands[max(len(operands)-1, 0):]...)
	case "apply_patch":
		for _, redirect := range redirects {
			if redirect.Hdoc != nil {
				operands = append(operands, literal(redirect.Hdoc.Parts))
			}
		}
		for _, name := range patched(strings.Join(operands, "\n")) {
			s.events = append(s.events, event{Kind: editEvent, Text: resolve(s.dir, name), Result: s.result})
		}
	}
}

func (s *script) write(paths ...string) {
	for _, name := range paths {
		s.events = append(s.events, event{Kind: editEvent, Text: resolve(s.dir, name)})
	}
}

var (
	inPlace    = lazyregexp.New(`^(-[Ernp0]*i|--in-place)`)
	scriptFlag = lazyregexp.New(`^-[a-z]*c$`)
)

// innerScript returns the line that a call such as `bash -lc LINE` runs.
func innerScript(args []string) (string, bool) {
	at := slices.IndexFunc(args, scriptFlag.MatchString)
	if at < 1 || at == len(args)-1 || !shell.IsShell(args[0]) {
		return "", false
	}
	return args[at+1], true
}

// literal returns a word without its quotes, and with "$" for each expansion.
func literal(parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(part.Value)
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(literal(part.Parts))
		default:
			text.WriteByte('$')
		}
	}
	return text.String()
}
