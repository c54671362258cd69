package claims

import (
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// A launcher runs a command that is named later in its arguments.
	launcher = lazyregexp.New(`^(env|time|timeout|nice|nohup|sudo|exec|xvfb-run|cross-env|npx|bunx|pnpx|uvx|` +
		`python[\d.]*|py|(ba|z)?sh|pwsh|powershell|` +
		`coverage|uv|poetry|pipenv|pdm|hatch|rye|pixi|conda|bundle|docker|docker-compose|npm|pnpm|yarn|bun|node|tsx)$`)
	// notLaunching is what a launcher does with a runner's name other than run it.
	notLaunching = lazyregexp.New(`^(pip3?|install|uninstall|i|add|remove|rm|show|info|view|list|ls|why|update|` +
		`upgrade|sync|build|pull|logs|init|` +
		`echo|grep|rg|cat|which|ruff|mypy|black|flake8|pylint|pyright|py_compile|eslint|prettier|tsc|xo|-c|--check|` +
		`-n)$`)
	runner = lazyregexp.New(`^(pytest|py\.test|unittest|nose2|tox|nox|vitest|jest|ava|mocha|tap|` +
		`gotestsum|ginkgo|rspec|phpunit|ctest|bats|Invoke-Pester)(@.*)?$`)
	taskRunner = lazyregexp.New(`^(go|cargo|g?make|just|task|npm|pnpm|yarn|bun|deno|node|tsx|hatch|pdm|turbo|nx|` +
		`playwright|mvnw?|gradlew?|dotnet|swift|mix|rake|bazel|manage\.py)$`)
	takesManyTasks = lazyregexp.New(`make|mvn|gradle`)
	testTask       = lazyregexp.New(`^(--test|nextest|(\w+[:_-])?tests?([:_-].*)?)$`)
	otherTask      = lazyregexp.New(`^(vet|fmt|list|doc|get|mod|generate|clippy|lint|clean|typecheck)$|^(lint|build|` +
		`clean|typecheck)[:_-]`)
	testScript = lazyregexp.New(`(^|[_.-])(run)?tests?([_.-][\w.-]+)?\.(sh|py|[cm]?[jt]s|ps1|bat)$|` +
		`^(run[_-]?)?tests?$`)
	dryRun = lazyregexp.New(`^(--help|-h|--version|--co|--collect-?only|--fixtures|--markers|--?list(Tests|` +
		`envs)?|--no-run|--dry-run|--showConfig|--notest|-run=\^\$)$`)
	windowsSuffix = lazyregexp.New(`\.(?:exe|cmd)$|^(gradlew)\.bat$`)
	toxChore      = lazyregexp.New(`^(lint|style|typing|mypy|docs?|format)$`)
	nameFilter    = lazyregexp.New(`^(--?run=|-run$|-k$|-t$|-g$|--grep|--match|--testNamePattern|` +
		`--test-name-pattern)|^[^-].*(::|\.py$|\.[cm]?[jt]sx?$)`)

	colour  = lazyregexp.New(`\x1b\[[\d;]*m`)
	failure = lazyregexp.New(`(?m)^\s*(--- FAIL|FAIL(ED)?\b|not ok \d|panic: |ERROR (collecting|\S+\.py)|npm (ERR!|` +
		`error)|error: could not compile)|` +
		`\b[1-9]\d* (tests? )?(failed|failing)\b|\b[1-9]\d* errors? in \d|^\s*[1-9]\d* fail$|^(#|ℹ) fail [1-9]|` +
		`^make.*: \*\*\*|` +
		`no tests ran|No tests found|No module named '?pytest|: command not found`)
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
	var s script
	s.parse(line, position{})
	for _, e := range slices.Backward(s.events) {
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
