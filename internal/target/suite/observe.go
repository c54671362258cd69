package suite

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

// An Observation is what came of one run of a test command.
type Observation struct {
	// Results is empty unless the command ran pytest, vitest or go test.
	Results  []scoring.Result
	ExitCode int
	// Output is stdout and then stderr, without colours. Secrets are not masked.
	Output string
}

// Observe runs any test command once, with each test's outcome where the runner can be made to give it.
// Unlike a [Client], it accepts a run in which some files could not be loaded.
func Observe(ctx context.Context, command process.Command) (Observation, error) {
	seen, err := observe(ctx, command, plannerOf(command))
	if strings.Contains(seen.Output, "No module named 'argate_pytest'") { // A script has replaced PYTHONPATH.
		return observe(ctx, command, planCommand)
	}
	return seen, err
}

func observe(ctx context.Context, command process.Command, plan planner) (Observation, error) {
	scratch, err := files.TempDir("suite")
	if err != nil {
		return Observation{}, err
	}
	defer os.RemoveAll(scratch)
	r := round{command: command.Line, dir: command.Dir, scratch: scratch, results: filepath.Join(scratch, "results")}
	l, err := plan(r)
	if err != nil {
		return Observation{}, err
	}
	var stderr bytes.Buffer
	command.Line, command.Stderr, command.Env = l.line, &stderr, withPlugin(command.Env, l.env, scratch)
	outcome, err := process.Run(ctx, command)
	if err != nil {
		return Observation{}, err
	}
	printed := outcome.Stdout
	if l.stdoutIsResults {
		if printed, err = saveEvents(r.results, printed); err != nil {
			return Observation{}, err
		}
	}
	seen := Observation{
		ExitCode: outcome.ExitCode, Output: terminalCode.ReplaceAllString(string(printed)+"\n"+stderr.String(), ""),
	}
	// Where no results can be read, the exit code stands.
	l.results = cmp.Or(l.results, r.results)
	seen.Results, _ = l.readResults(func(path string) ([]scoring.Result, error) { return readAll(nil, path) })
	return seen, nil
}

// plannerOf falls back on pytest's planner, whose plugin does nothing to another runner.
func plannerOf(c process.Command) planner {
	if call, err := findCall(c.Line, "go"); err == nil && call.names("go") && call.has("test") {
		return planGo
	}
	if call, err := findCall(c.Line, "vitest"); err == nil && call.names("vitest") || isVitestScript(c) {
		return planVitest
	}
	return planPytest
}

var (
	testScript = lazyregexp.New(`^(?:npm|pnpm|yarn)(?: run)? (test[\w:-]*)$`)
	onlyVitest = lazyregexp.New(`^vitest\b[^;&|]*$`)
)

// isVitestScript reports a command such as `npm test` whose script is just a call of vitest.
func isVitestScript(c process.Command) bool {
	name := testScript.FindStringSubmatch(c.Line)
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	data, err := os.ReadFile(filepath.Join(c.Dir, "package.json"))
	return name != nil && errors.Join(err, json.Unmarshal(data, &manifest)) == nil &&
		onlyVitest.MatchString(manifest.Scripts[name[1]])
}

// withPlugin joins the caller's variables to a launch's, so that pytest finds the plugin on either's path.
func withPlugin(own, launched []string, scratch string) []string {
	env := slices.Concat(launched, own, []string{addToList("PYTEST_ADDOPTS", "--continue-on-collection-errors", " ")})
	for i, variable := range own {
		if strings.HasPrefix(variable, "PYTHONPATH=") {
			env[len(launched)+i] += string(os.PathListSeparator) + scratch
		}
	}
	return env
}

// saveEvents writes the JSON lines of an output to a file, and returns the rest.
func saveEvents(path string, output []byte) (rest []byte, err error) {
	var events []byte
	for line := range bytes.Lines(output) {
		if bytes.HasPrefix(line, []byte(`{"`)) {
			events = append(events, line...)
		} else {
			rest = append(rest, line...)
		}
	}
	return rest, os.WriteFile(path, events, 0o600)
}
