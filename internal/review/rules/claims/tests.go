package claims

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// Tests finds a claim that tests pass which the transcript does not bear out.
func Tests(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	claim := passingClaim(d.Title + "\n\n" + d.Body)
	switch isMissing := d.Transcript == "" || files.IsMissing(d.Transcript); {
	case isMissing && claim == "":
		return change.Outcome{Skipped: true}, nil
	case d.Transcript == "":
		return unchecked(claim, "there is no transcript; give one with --transcript"), nil
	case isMissing:
		return change.Outcome{}, problem.At(d.Transcript, 0, "the transcript does not exist, so the claim %s cannot "+
			"be checked; give the session's transcript, or drop the claim", problem.Quote(claim))
	}
	session, err := readSession(d.Transcript)
	if err != nil {
		return change.Outcome{}, err
	}
	a := newAudit(d, session.Dir)
	if claim != "" {
		return a.judge(claim, session.Events), nil
	}
	for i, event := range slices.Backward(session.Events) {
		if event.Kind != messageEvent {
			continue
		}
		if claim = passingClaim(event.Text); claim == "" {
			break
		}
		// A remark in the middle of the work need only have been true when it was made.
		if then := a.judge(claim, session.Events[:i]); len(then.Hits) == 0 {
			return then, nil
		}
		return a.judge(claim, session.Events), nil
	}
	return change.Outcome{Skipped: true}, nil
}

func unchecked(claim, why string) change.Outcome {
	return change.Outcome{Skipped: true,
		Warnings: []string{fmt.Sprintf("the claim %s was not checked: %s", problem.Quote(claim), why)}}
}

// An audit holds a transcript against one repository.
type audit struct {
	// roots are the repository's folder here, and where the agent worked.
	roots []string
	*change.Change
	configured []string
}

func newAudit(d *change.Delivery, agentDir string) audit {
	root := filepath.ToSlash(d.Root)
	a := audit{roots: []string{root}, Change: d.Change, configured: mainCommand(d.Config.Commands["test"])}
	if !strings.HasPrefix(root, agentDir+"/") {
		a.roots = append(a.roots, agentDir)
	}
	return a
}

func (a audit) judge(claim string, events []event) change.Outcome {
	var last, lastFull *event
	var editedSince string
	for i := range events {
		switch event := &events[i]; {
		case event.Kind == editEvent:
			editedSince = cmp.Or(editedSince, a.editedCode(event))
		case event.Kind == commandEvent && runsTests(event.Args, a.configured):
			last, editedSince = event, ""
			if !isNarrow(event.Args) {
				lastFull = event
			}
		}
	}
	if last == nil {
		return refuted(claim, nil, "the transcript shows no test run; run them, or drop the claim")
	}
	switch status := statusOf(last); {
	case status == failed:
		return refuted(claim, last, "the last run failed; fix them and run them again, or say that they fail")
	case status == unfinished:
		return refuted(claim, last, "the last run never finished; run them to the end, or drop the claim")
	case editedSince != "":
		return refuted(claim, last,
			problem.Quote(editedSince)+" was edited after the last run; run them again, or drop the claim")
	case lastFull != nil && coversAll(claim) && statusOf(lastFull) == failed:
		return refuted(claim, lastFull,
			"the last full run failed and only some ran after it; run them all again, or say that they fail")
	case status == unclear:
		return unchecked(claim,
			problem.Quote(last.Text)+" shows neither the tests' exit code nor their summary; run them on their own")
	}
	return change.Outcome{}
}

func refuted(claim string, run *event, why string) change.Outcome {
	evidence := problem.Quote(claim)
	if run != nil {
		evidence += fmt.Sprintf("; line %d of %s runs %s", run.Line, cmp.Or(run.Subagent, "the transcript"),
			problem.Quote(strings.Join(run.Args, " ")))
	}
	return change.Outcome{Hits: []change.Hit{{Message: "The tests are said to pass, but " + why, Evidence: evidence}}}
}

var documentation = lazyregexp.New(`(?i)\.(md|mdx|rst|adoc|png|jpe?g|gif|svg|log)$|^docs?/|^\.git(ignore$|/)|(^|` +
	`/)(readme|license|notice|authors|changes|changelog|notes|pr[_-]?body)(\.txt)?$`)

// editedCode returns the path in the repository of an edit that could change how
// tests end, or "". A file that is neither code nor part of the change is scratch.
func (a audit) editedCode(edit *event) string {
	if edit.Result != nil && edit.Result.Outcome == failed {
		return ""
	}
	name := edit.Text
	for _, root := range a.roots {
		if inside, ok := strings.CutPrefix(name, root+"/"); ok && root != "" {
			name = inside
			break
		}
	}
	outside := path.IsAbs(name) || strings.ContainsAny(name, "~$:") || strings.HasPrefix(name, "../")
	isScratch := a.FileAt(name) == nil && !a.Replaces(name) && source.LanguageOf(name) == source.Other
	if outside || isScratch || documentation.MatchString(name) {
		return ""
	}
	return name
}

var (
	// A launcher runs a command that is named later in its arguments.
	launcher = lazyregexp.New(`^(env|time|timeout|nice|nohup|sudo|exec|xvfb-run|cross-env|npx|bunx|pnpx|uvx|` +
		`python[\d.]*|py|(ba|z)?sh|pwsh|powershell|` +
		`coverage|uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|bundle|docker|docker-compose|npm|pnpm|yarn|bun|node|tsx)$`)
	// notLaunching is what a launcher does with a runner's name other than run it.
	notLaunching = lazyregexp.New(`^(pip3?|install|uninstall|i|add|remove|rm|show|info|view|list|ls|why|update|` +
		`upgrade|sync|build|pull|logs|init|echo|grep|rg|cat|which|ruff|mypy|black|flake8|pylint|pyright|py_compile|` +
		`eslint|prettier|tsc|xo|-c|--check|-n)$`)
	runner = lazyregexp.New(`^(pytest|py\.test|unittest|nose2|tox|nox|vitest|jest|ava|mocha|tap|` +
		`gotestsum|ginkgo|rspec|phpunit|ctest|bats|Invoke-Pester)(@.*)?$`)
	taskRunner = lazyregexp.New(`^(go|cargo|g?make|just|task|npm|pnpm|yarn|bun|deno|node|tsx|hatch|pdm|turbo|nx|` +
		`playwright|mvnw?|gradlew?|dotnet|swift|mix|rake|bazel|manage\.py)$`)
	takesManyTasks = lazyregexp.New(`make|mvn|gradle`)
	testTask       = lazyregexp.New(`^(--test|nextest|(\w+[:_-])?tests?([:_-].*)?)$`)
	otherTask      = lazyregexp.New(`^(vet|fmt|list|doc|get|mod|generate|clippy|lint|clean|typecheck)$|^(lint|build|` +
		`clean|typecheck)[:_-]`)
	testScript = lazyregexp.New(`(^|[_.-])(run)?tests?([_.-][\w.-]+)?\.(sh|py|[cm]?[jt]s|ps1|bat)$|^(run[_-]?)?tests?$`)
	dryRun     = lazyregexp.New(`^(--help|-h|--version|--co|--collect-?only|--fixtures|--markers|--?list(Tests|` +
		`envs)?|--no-run|--dry-run|--showConfig|--notest|-run=\^\$)$`)
	windowsSuffix = lazyregexp.New(`\.(?:exe|cmd)$|^(gradlew)\.bat$`)
	toxChore      = lazyregexp.New(`^(lint|style|typing|mypy|docs?|format)$`)
	nameFilter    = lazyregexp.New(`^(--?run=|-run$|-k$|-t$|-g$|--grep|--match|--testNamePattern|` +
		`--test-name-pattern)|^[^-].*(::|\.py$|\.[cm]?[jt]sx?$)`)

	colour  = lazyregexp.New(`\x1b\[[\d;]*m`)
	failure = lazyregexp.New(`(?m)^\s*(--- FAIL|FAIL(ED)?\b|not ok \d|panic: |ERROR (collecting|\S+\.py)|` +
		`npm (ERR!|error)|error: could not compile)|\b[1-9]\d* (tests? )?(failed|failing)\b|\b[1-9]\d* errors? in \d|` +
		`^\s*[1-9]\d* fail$|^(#|ℹ) fail [1-9]|^make.*: \*\*\*|no tests ran|No tests found|No module named '?pytest|` +
		`: command not found`)
	success = lazyregexp.New(`(?m)^(ok\s|PASS\b|OK\b)|\b[1-9]\d* (tests? )?(passed|passing)\b|^\s*[1-9]\d* pass$|^(#|` +
		`ℹ) fail 0|congratulations :\)`)
)

// runsTests reports whether a command runs tests. configured is the spec's test command.
func runsTests(args, configured []string) bool {
	if slices.ContainsFunc(args, dryRun.MatchString) {
		return false
	}
	if len(configured) > 0 && len(args) >= len(configured) && slices.Equal(args[:len(configured)], configured) {
		return true
	}
	for i, arg := range args {
		program := windowsSuffix.ReplaceAllString(path.Base(strings.ReplaceAll(arg, `\`, "/")), "$1")
		switch {
		case i > 0 && notLaunching.MatchString(arg):
			return false
		case program == "tox" || program == "nox":
			return !toxChore.MatchString(args[len(args)-1])
		case runner.MatchString(program):
			return true
		case taskRunner.MatchString(program) && hasTestTask(program, args[i+1:]):
			return true
		case testScript.MatchString(program) && strings.ContainsAny(arg, "./") && (i == 0 || path.Ext(program) != ""):
			return true
		case i == 0 && !launcher.MatchString(program):
			return false
		}
	}
	return false
}

func hasTestTask(program string, args []string) bool {
	for _, arg := range args {
		switch {
		case testTask.MatchString(arg) && !otherTask.MatchString(arg),
			arg == "check" && strings.HasSuffix(program, "make"),
			arg == "t" && strings.HasSuffix(program, "npm"):
			return true
		case (notLaunching.MatchString(arg) || otherTask.MatchString(arg)) && !takesManyTasks.MatchString(program):
			return false
		}
	}
	return false
}

// mainCommand returns the last command of a shell line that does more than show output.
func mainCommand(line string) []string {
	for _, e := range slices.Backward(eventsOf(line, "", nil)) {
		if e.Kind == commandEvent &&
			!slices.Contains(strings.Fields("tee tail head grep cat echo true exit cd rm"), e.Args[0]) {
			return e.Args
		}
	}
	return nil
}

// isNarrow reports whether a run picks tests by name or by file.
func isNarrow(args []string) bool {
	return slices.ContainsFunc(args[1:], func(arg string) bool {
		return nameFilter.MatchString(arg) && !strings.Contains(arg, "config") && arg != "manage.py"
	})
}

// statusOf trusts the exit code where it is the run's own, and otherwise reads the output.
func statusOf(run *event) outcome {
	if line := run.Result.Outcome; line == unfinished || line == passed && !run.Hidden ||
		line == failed && !run.Followed {
		return line
	}
	output, isWhole := run.Result.Output()
	switch output = colour.ReplaceAllString(output, ""); {
	case failure.MatchString(output):
		return failed
	case isWhole && success.MatchString(output):
		return passed
	}
	return unclear
}
