package results

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// goTest reads the events of go test -json. A case is a test without subtests, or one that failed
// by itself. Its id is the one that it has in a JUnit report.
type goTest struct {
	// packages are those that have started and not ended.
	packages map[string]*goPackage
	// builds holds what the compiler said, by import path.
	builds map[string]string
}

type goPackage struct {
	running map[string]*goRun
	// output is what was printed outside any test, and lastFailure is why the latest test to fail did.
	output      []byte
	lastFailure string
	// hasSummary says that the tests' binary reached its closing "FAIL", so it did not die.
	hasSummary bool
}

type goRun struct {
	output                       []string
	hasSubtest, hasFailedSubtest bool
}

type goEvent struct {
	Action, Package, Test, Output string
	ImportPath, FailedBuild       string
	Elapsed                       float64
}

// goFraming matches the lines in which go test tells of a test's progress.
var goFraming = lazyregexp.New(`^\s*(=== (RUN|PAUSE|CONT|NAME)|--- (PASS|FAIL|SKIP):) `)

func (*goTest) claims(record rows.Record) bool {
	return !record.Fields.Has("id") &&
		(record.Fields.Has("Action", "Package") || record.Fields.Has("Action", "ImportPath"))
}

func (g *goTest) read(record rows.Record) ([]scoring.Result, error) {
	var event goEvent
	if err := decodeAs("go test", record.Fields, &event); err != nil {
		return nil, err
	}
	if g.packages == nil {
		g.packages, g.builds = map[string]*goPackage{}, map[string]string{}
	}
	if event.Package == "" {
		g.builds[event.ImportPath] += event.Output
		return nil, nil
	}
	p := g.packages[event.Package]
	if p == nil {
		p = &goPackage{running: map[string]*goRun{}}
		g.packages[event.Package] = p
	}
	if event.Test != "" {
		return p.follow(event), nil
	}
	switch event.Action {
	case "output":
		p.output = append(p.output, event.Output...)
		p.hasSummary = p.hasSummary || event.Output == "FAIL\n"
	case "pass", "skip", "fail":
		delete(g.packages, event.Package)
		if event.Action == "fail" && (!p.hasSummary || p.lastFailure == "") {
			return []scoring.Result{p.stopped(event.Package, g.builds[event.FailedBuild])}, nil
		}
	}
	return nil, nil
}

// follow returns a result when an event ends a case.
func (p *goPackage) follow(event goEvent) []scoring.Result {
	if event.Action == "run" {
		p.running[event.Test] = &goRun{}
	}
	run := p.running[event.Test]
	if run == nil {
		return nil
	}
	if event.Action == "output" && !goFraming.MatchString(event.Output) {
		run.output = append(run.output, event.Output)
	}
	if !slices.Contains([]string{"pass", "fail", "skip"}, event.Action) {
		return nil
	}
	delete(p.running, event.Test)
	hasFailed := event.Action == "fail"
	for name := event.Test; strings.Contains(name, "/"); {
		name = name[:strings.LastIndex(name, "/")]
		if parent := p.running[name]; parent != nil {
			parent.hasSubtest, parent.hasFailedSubtest = true, parent.hasFailedSubtest || hasFailed
		}
	}
	result := scoring.Result{ID: event.Package + "::" + event.Test, Passed: new(!hasFailed)}
	result.LatencyMS = total(new(event.Elapsed * 1000))
	if hasFailed {
		p.lastFailure = cmp.Or(run.text(), "the test failed")
		result.Reasons = []string{p.lastFailure}
	}
	if event.Action == "skip" || run.hasFailedSubtest || run.hasSubtest && !hasFailed {
		return nil
	}
	return []scoring.Result{result}
}

func (r *goRun) text() string { return strings.TrimSpace(strings.Join(r.output, "")) }

// stopped stands for the tests that a package never got to.
func (p *goPackage) stopped(name, buildOutput string) scoring.Result {
	var unfinished string
	for _, test := range slices.Sorted(maps.Keys(p.running)) {
		unfinished += p.running[test].text()
	}
	cause := strings.TrimSpace(cmp.Or(buildOutput, unfinished, p.lastFailure, string(p.output), "the output ends early"))
	return scoring.Result{
		ID:    name + "::TestMain",
		Error: cause,
		RunStopped: fmt.Sprintf("go test could not run all of %s: %.300s; fix that, and run it again",
			name, problem.Plain(strings.Join(strings.Fields(cause), " "))),
	}
}

// release tells of the packages whose events were cut off.
func (g *goTest) release() (results []scoring.Result) {
	for _, name := range slices.Sorted(maps.Keys(g.packages)) {
		results = append(results, g.packages[name].stopped(name, ""))
	}
	return results
}
