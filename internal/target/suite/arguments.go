package suite

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/argate/argate/internal/text/problem"
)

// A runnerCall is the one command in a team's shell line that starts the runner, so that
// arguments reach the runner in a line such as `cd evals && npx vitest run | tee log`.
type runnerCall struct {
	before, after string
	// words are as the team wrote them, quotes and all.
	words []string
}

// findCall returns the last command in line that names program. Where none does, it is the last that is
// not fed by a pipe, which is then taken for a script that hands its arguments on.
func findCall(line, program string) (*runnerCall, error) {
	file, err := syntax.NewParser().Parse(strings.NewReader(line), "")
	if err != nil {
		return nil, fmt.Errorf("the target's command is not a shell line: %w; correct it in the spec", err)
	}
	var found *runnerCall
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			call := callAt(line, node)
			if call != nil && (found == nil || call.names(program) || !found.names(program) && !call.isIncidental()) {
				found = call
			}
			return false
		case *syntax.Redirect:
			return false
		}
		return true
	})
	if found == nil {
		return nil, fmt.Errorf("the target's command %s starts no program; give the one that runs the suite",
			problem.Quote(line))
	}
	return found, nil
}

func callAt(line string, expression *syntax.CallExpr) *runnerCall {
	args := expression.Args
	if len(args) == 0 {
		return nil
	}
	call := &runnerCall{before: line[:args[0].Pos().Offset()], after: line[args[len(args)-1].End().Offset():]}
	for _, word := range args {
		call.words = append(call.words, line[word.Pos().Offset():word.End().Offset()])
	}
	return call
}

// names reports whether a word is the program, by any path, and at any version as in promptfoo@latest.
func (c *runnerCall) names(program string) bool {
	return !slices.Contains(shellChores, c.words[0]) && slices.ContainsFunc(c.words, func(word string) bool {
		name, _, _ := strings.Cut(path.Base(strings.Trim(word, `'"`)), "@")
		return name == program
	})
}

var shellChores = []string{"true", ":", "exit", "echo", "cd", "rm"}

// isIncidental reports a command that only deals with another's output or exit code.
func (c *runnerCall) isIncidental() bool {
	return slices.Contains(shellChores, c.words[0]) || strings.HasSuffix(strings.TrimSpace(c.before), "|")
}

// has reports whether the team gave an option, in either of its forms.
func (c *runnerCall) has(option string) bool {
	return slices.ContainsFunc(c.words, func(word string) bool { return strings.HasPrefix(word+"=", option+"=") })
}

// drop removes options that take a value, for a runner that refuses to get one twice.
func (c *runnerCall) drop(options ...string) {
	for i := 0; i < len(c.words); {
		switch name, _, hasValue := strings.Cut(c.words[i], "="); {
		case !slices.Contains(options, name):
			i++
		case hasValue || i == len(c.words)-1:
			c.words = slices.Delete(c.words, i, i+1)
		default:
			c.words = slices.Delete(c.words, i, i+2)
		}
	}
}

// with returns the shell line with more arguments for the runner.
func (c *runnerCall) with(arguments ...string) string {
	words := slices.Clone(c.words)
	// npm keeps for itself the options that come before "--".
	if c.names("npm") && !c.has("--") {
		words = append(words, "--")
	}
	// go test gives what follows -args to the test binary.
	end := slices.Index(words, "-args")
	if end < 0 {
		end = len(words)
	}
	for i, argument := range arguments {
		words = slices.Insert(words, end+i, "'"+strings.ReplaceAll(argument, "'", `'\''`)+"'")
	}
	return c.before + strings.Join(words, " ") + c.after
}

// maxFilterSize keeps a line within the 128 KiB that Linux allows one argument, as a shell's line is.
// A rerun that needs a longer filter runs the whole suite.
const maxFilterSize = 64 << 10
