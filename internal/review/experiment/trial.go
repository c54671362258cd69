package experiment

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/target/suite"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A trial is one run of the test command.
type trial struct {
	// passed has the ids of the tests that did. It is empty when the runner gives only an exit code.
	passed   []string
	failures []failure
	// unrun has the files and packages that could not be built, loaded or run to their end.
	unrun   []failure
	isGreen bool
}

// A failure has no id when the output does not say which test it was.
type failure struct{ id, message string }

var (
	// heading is the line with which unittest, go test, TAP, node, Jest, vitest, pytest or cargo opens a failure.
	heading = lazyregexp.New(`(?m)^[ \t]*(?:(?:FAIL|ERROR): |--- FAIL: |not ok \d+ (?:- )?|[●✖] |` +
		`FAIL +\S+ > |_{3,} |---- )(.+?)(?: _{3,})?$`)
	duration = lazyregexp.New(`\(?\b[\d.]+ ?m?s\b\)?`)
	asserted = lazyregexp.New(`Assertion(?:Failed)?Error|ERR_ASSERTION|(?m)^\s*(?:Error: )?(?:expect\(|Snapshot )`)
	// crashed is how a test ends that could not be built, imported or run up to its assertion.
	crashed = lazyregexp.New(`(?m)^\W*(?:E +|name: ')?[\w.]*(?:Error|Exception|NotFound|Exit)\b(?:[:'\[ ]|$)|` +
		`^panic: |\[(?:build|setup) failed\]|\berror(?:\[\w+\]| [A-Z]+\d+):|Cannot find (?:module|package)|Timeout >|` +
		`COMPILATION ERROR|Compilation failed|: not found|No such file or directory|No module named|No rule to make`)
	// raised is how pytest's message starts when the test ended in an exception.
	raised = lazyregexp.New(`^(?:\w+\.)+[A-Z]\w*(?::|$)`)
	// wholeFile is the id under which a runner reports a file, in place of its tests.
	wholeFile = lazyregexp.New(`_FailedTest|^ERROR collecting|^Test suite failed to run|^\S+\.[cm]?[jt]sx?$`)
	tapEnd    = lazyregexp.New(`(?ms)\A(---\n.*?)^ *\.\.\.$.*`)
)

func trialOf(seen suite.Observation) trial {
	t := trial{isGreen: seen.ExitCode == 0}
	for _, r := range seen.Results {
		f := failure{r.ID, cmp.Or(strings.Join(r.Reasons, "\n"), r.Error)}
		switch {
		case r.Passed != nil && *r.Passed:
			t.passed = append(t.passed, r.ID)
			continue
		case r.RunStopped != "" || r.Passed == nil && f.isAssertion():
			t.unrun = append(t.unrun, f)
		default:
			t.failures = append(t.failures, f)
		}
		t.isGreen = false
	}
	if !t.isGreen && len(seen.Results) == 0 {
		t.readOutput(seen.Output)
	}
	return t
}

func (t *trial) readOutput(output string) {
	for _, f := range failuresIn(output) {
		isWhole := f.id == "" || wholeFile.MatchString(f.id)
		switch {
		case strings.Contains(f.message, "'subtestsFailed'"): // Its subtests say why.
		case isWhole && !asserted.MatchString(f.message) && !(failure{message: output}).isAssertion():
			t.unrun = append(t.unrun, f)
		default:
			t.failures = append(t.failures, f)
		}
	}
}

// failuresIn parts a failed command's output by test, as far as it can.
func failuresIn(output string) (failures []failure) {
	headings := heading.FindAllStringSubmatchIndex(output, -1)
	for i, at := range headings {
		end := len(output)
		if i+1 < len(headings) {
			end = headings[i+1][0]
		}
		id := strings.TrimSpace(duration.ReplaceAllString(output[at[2]:at[3]], ""))
		if message := strings.TrimSpace(output[at[1]:end]); message != "" {
			failures = append(failures, failure{id, tapEnd.ReplaceAllString(message, "$1")})
		}
	}
	// Some runners name a test in a list, and again with its message.
	slices.SortStableFunc(failures, func(a, b failure) int {
		return cmp.Or(cmp.Compare(a.id, b.id), len(b.message)-len(a.message))
	})
	if failures == nil {
		return []failure{{message: output}}
	}
	return slices.CompactFunc(failures, func(a, b failure) bool { return a.id == b.id })
}

func (f failure) isAssertion() bool {
	return asserted.MatchString(f.message) || !crashed.MatchString(f.message) && !raised.MatchString(f.message)
}

func (t trial) fails(f failure) bool {
	return slices.ContainsFunc(t.failures, func(other failure) bool { return other.id == f.id })
}

func (t trial) passes(f failure) bool {
	return slices.Contains(t.passed, f.id) || t.isGreen && len(t.passed) == 0
}

var (
	// incidental matches what differs in a message without being a value: stack frames, places, times and counts.
	incidental = lazyregexp.New(`(?m)^\s*(?:File ".*\n(?:    .*\n)*|at .*|Traceback .*|Ran \d+ tests?.*|FAILED \(.*|` +
		`g?make\b.*|[-=^~]{5,}$|>? *\d+ ?\|.*|@@ .*|[#ℹ] \w+ [\d.]+$|duration_ms: .*|\d+ failed.*|---$|` +
		`(?:location|failureType|type|code|name|operator): '.*'$|stack: \|-(?:\n {4,}.*)*|(?:E +)?\+ +(?:where|` +
		`and) <(?:function|bound method|module) .*)|[\w./-]+\.\w+:\d+(?::\d+)?:?|\b[\d.]+ ?m?s\b`)
	// address is how Python shows a function, or where an object is.
	address = lazyregexp.New(`<function (\S+) at 0x[\da-fA-F]+>| at 0x[\da-fA-F]+`)
)

// values returns the part of the message that says what was expected and what came.
func (f failure) values() string {
	return strings.TrimSpace(address.ReplaceAllString(incidental.ReplaceAllString(f.message, ""), "$1"))
}
