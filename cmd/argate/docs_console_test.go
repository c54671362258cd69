package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"
)

var (
	consoleBlock = regexp.MustCompile("(?s)```console\n(.*?)```")
	prompt       = regexp.MustCompile(`(?m)^\$ `)
)

// A consoleStep is a command that a page shows, and the output that it shows below it.
// That output is the command's stdout, or its stderr if it prints nothing on stdout.
type consoleStep struct{ command, output string }

func consoleSteps(page string) (steps []consoleStep) {
	for _, block := range consoleBlock.FindAllStringSubmatch(page, -1) {
		for _, text := range prompt.Split(block[1], -1)[1:] {
			command, output, _ := strings.Cut(text, "\n")
			steps = append(steps, consoleStep{command, output})
		}
	}
	return steps
}

func (s consoleStep) needsPython() bool { return strings.HasPrefix(s.command, "python3 ") }

// shows reports whether output is what the page shows. There, "..." at the end of a
// line stands for the rest of that line and any lines after it.
func (s consoleStep) shows(output string) bool {
	pattern := strings.ReplaceAll(regexp.QuoteMeta(s.output), `\.\.\.`+"\n", `(.*\n)*`)
	return regexp.MustCompile("^" + pattern + "$").MatchString(output)
}

// The console blocks of a page are one shell session. The tutorial's starts in an
// empty folder, and every other page's beside a copy of the examples.
func TestManualShowsRealOutput(t *testing.T) {
	const tutorial = "docs/tutorial.md"
	pages := manualPages(t)
	if len(consoleSteps(readFile(t, tutorial))) == 0 {
		t.Error("found no command in the tutorial")
	}
	for _, page := range pages {
		steps := consoleSteps(readFile(t, page))
		if len(steps) == 0 {
			continue
		}
		t.Run(page, func(t *testing.T) {
			_, lacksPython := exec.LookPath("python3")
			maySkip := lacksPython != nil && os.Getenv("ARGATE_REQUIRE_TOOLS") == ""
			if maySkip && slices.ContainsFunc(steps, consoleStep.needsPython) {
				t.Skip("python3 is not on PATH")
			}
			dir := t.TempDir()
			if filepath.ToSlash(page) != tutorial {
				must(t, os.CopyFS(filepath.Join(dir, "examples"), os.DirFS("examples")))
			}
			playSession(t, dir, steps)
		})
	}
}

// playSession fails at the first command that prints something else, or that exits
// with an error. A gate may say no: "echo $?" on the page then checks its exit code.
func playSession(t *testing.T, dir string, steps []consoleStep) {
	var stdout, stderr strings.Builder
	session, err := interp.New(interp.Dir(dir), interp.Env(readersEnvironment(t)), interp.StdIO(nil, &stdout, &stderr))
	must(t, err)
	for _, step := range steps {
		stdout.Reset()
		stderr.Reset()
		err := runInSession(t.Context(), session, step.command)
		isBlocked := strings.HasPrefix(step.command, "argate ") && errors.Is(err, interp.ExitStatus(exitBlocked))
		if err != nil && !isBlocked {
			t.Fatalf("%s: %v\n%s", step.command, err, &stderr)
		}
		if !step.shows(cmp.Or(stdout.String(), stderr.String())) {
			t.Fatalf("%s no longer prints what the page shows:\n%s\nstderr: %s", step.command, &stdout, &stderr)
		}
	}
}

func runInSession(ctx context.Context, session *interp.Runner, command string) error {
	parsed, err := syntax.NewParser().Parse(strings.NewReader(command), "")
	if err != nil {
		return err
	}
	return session.Run(ctx, parsed)
}

// readersEnvironment is that of a person outside CI who has set up git. The remote
// that the manual names is a folder, and git may reach nothing else.
func readersEnvironment(t *testing.T) expand.Environ {
	const gitConfig = `
[user]
	name = Reader
	email = reader@example.com
[url %q]
	insteadOf = https://github.com/YOU/shop.git
`
	home := t.TempDir()
	remote := filepath.Join(home, "shop.git")
	must(t, os.WriteFile(filepath.Join(home, ".gitconfig"), fmt.Appendf(nil, gitConfig, remote), 0o666))
	env := expand.ListEnviron("PATH="+os.Getenv("PATH"), "HOME="+home, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_ALLOW_PROTOCOL=file")
	setup, err := interp.New(interp.Dir(home), interp.Env(env))
	must(t, err)
	must(t, runInSession(t.Context(), setup, "git init --quiet --bare shop.git"))
	return env
}
