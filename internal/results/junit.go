package results

import (
	"cmp"
	"encoding/xml"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

var (
	opensXML = lazyregexp.New(`^\s*<(\?xml|!|testsuite)`)
	// anonymousSuite matches a runner's default name, and a path that differs between machines.
	anonymousSuite = lazyregexp.New(`^(pytest|undefined|/.*|[A-Za-z]:\\.*)$`)
	goSubtest      = lazyregexp.New(`^(Test|Fuzz|Benchmark)[^/\s]*/`)
	scriptFile     = lazyregexp.New(`\.[cm]?[jt]sx?$`)
)

// A junitFile is one JUnit XML report being read. Each attempt at a test is a trial.
type junitFile struct {
	*reading
	name    string
	input   *io.LimitedReader
	decoder *xml.Decoder
	// suites are those that are open, outermost first.
	suites []junitSuite
	// countsFaults says that a suite's totals have a failure or an error, and hasFault that a test does.
	countsFaults, hasFault bool
}

type junitSuite struct {
	name string
	// counted is the suite's own total of tests, and is -1 if it gives none.
	counted, listed int
	// trials are held until the suite ends, as what they mean depends on the others.
	trials []junitTrial
	// parents has the id of each Go test with subtests, and whether one of those did not pass.
	parents map[string]bool
}

type junitTrial struct {
	scoring.Result
	// mayBeTodo marks a test as jest-junit writes a test.todo: with no outcome, and a time of "0".
	mayBeTodo bool
}

type junitCase struct {
	Name       string `xml:"name,attr"`
	Class      string `xml:"classname,attr"`
	Time       string `xml:"time,attr"`
	Status     string `xml:"status,attr"`
	Properties []struct {
		Name  string `xml:"name,attr"`
		Value string `xml:"value,attr"`
	} `xml:"properties>property"`
	Out      struct{}    `xml:"system-out"`
	Err      struct{}    `xml:"system-err"`
	Outcomes []junitNote `xml:",any"`
}

// A junitNote is an element such as failure or flakyError.
type junitNote struct {
	XMLName xml.Name
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (r *reading) junit(name string, input io.Reader) bool {
	f := junitFile{reading: r, name: name, input: &io.LimitedReader{R: files.Text(input)}}
	f.decoder = xml.NewDecoder(f.input)
	f.decoder.CharsetReader = func(_ string, decoded io.Reader) (io.Reader, error) { return decoded, nil }
	err := f.read()
	return err == nil || !errors.Is(err, errStopped) && r.fail(err)
}

// errStopped unwinds a reading whose caller wants no more results.
var errStopped = errors.New("stopped")

// A testRun spans the JUnit reports of a reading, since a runner may write one for each class.
type testRun struct {
	skipped []string
	// last is held back, to carry the warning about the tests that were skipped.
	last *scoring.Result
	file string
}

func (f *junitFile) emitTrials(trials []junitTrial) error {
	for _, trial := range trials {
		if last := f.tests.last; last != nil && !f.emit(*last) {
			return errStopped
		}
		f.tests.last = &trial.Result
	}
	return nil
}

func (r *reading) endTests() bool {
	run := r.tests
	r.tests = testRun{}
	switch {
	case run.file == "":
		return true
	case run.last == nil && run.skipped == nil:
		return r.fail(problem.At(run.file, 0, "this report has no tests; check that the runner found some"))
	case run.last == nil:
		return r.fail(problem.At(run.file, 0,
			"every test was skipped, so nothing was measured; see the runner's log for why"))
	case run.skipped != nil:
		run.last.Warnings = []string{"left out " + figure.Count(len(run.skipped), "skipped test") + ": " +
			problem.QuoteSome(run.skipped)}
	}
	return r.emit(*run.last)
}

func (f *junitFile) read() error {
	f.tests.file = f.name
	for hasRoot := false; ; {
		f.input.N = rows.MaxSize
		token, err := f.decoder.Token()
		switch token := token.(type) {
		case xml.StartElement:
			hasRoot, err = true, f.open(token)
		case xml.EndElement:
			err = f.close()
		}
		switch {
		case errors.Is(err, io.EOF) && !hasRoot:
			return problem.At(f.name, 0, "this XML has no test suite; check that the step that writes it has finished")
		case errors.Is(err, io.EOF) && f.input.N > 0 && f.countsFaults && !f.hasFault:
			return problem.At(f.name, 0, "the totals count failures or errors that no test has, "+
				"as after a build that failed; see the runner's log")
		case errors.Is(err, io.EOF) && f.input.N > 0:
			return nil
		case err != nil:
			return f.explain(err)
		}
	}
}

func (f *junitFile) explain(err error) error {
	syntax, isSyntax := errors.AsType[*xml.SyntaxError](err)
	_, isWorded := errors.AsType[*problem.Problem](err)
	switch {
	case isWorded, errors.Is(err, errStopped):
		return err
	case f.input.N <= 0:
		return f.problem("this element is over the limit of %d MiB; capture less output", rows.MaxSize>>20)
	case isSyntax:
		return f.problem("invalid XML: %s; check that the step that writes it has finished", problem.Plain(syntax.Msg))
	}
	line, _ := f.decoder.InputPos()
	return files.Problem(f.name, line, err)
}

func (f *junitFile) problem(format string, args ...any) error {
	line, _ := f.decoder.InputPos()
	return problem.At(f.name, line, format, args...)
}

func (f *junitFile) open(element xml.StartElement) error {
	var test junitCase
	switch kind := element.Name.Local; {
	case kind == "testsuites", kind == "testsuite":
		suite := junitSuite{counted: count(element, "tests"), parents: map[string]bool{}}
		if kind == "testsuite" {
			suite.name = strings.TrimSpace(attribute(element, "name"))
		}
		f.countsFaults = f.countsFaults || count(element, "failures") > 0 || count(element, "errors") > 0
		f.suites = append(f.suites, suite)
		return nil
	case len(f.suites) == 0:
		return f.problem("this XML starts with %s, so it is not JUnit's; write JUnit XML, "+
			"or JSON to map under results: in the spec", problem.Quote(kind))
	case kind == "testcase":
		if err := f.decoder.DecodeElement(&test, &element); err != nil {
			return err
		}
	case kind == "error", kind == "failure": // The suite itself broke.
		test = junitCase{Name: "(suite)", Outcomes: make([]junitNote, 1)}
		if err := f.decoder.DecodeElement(&test.Outcomes[0], &element); err != nil {
			return err
		}
	default:
		return f.decoder.Skip()
	}
	return f.add(&test)
}

func (f *junitFile) add(test *junitCase) error {
	suite := &f.suites[len(f.suites)-1]
	suite.listed++
	id := f.idOf(test)
	trials, err := test.trials(id)
	switch {
	case err != nil:
		return f.problem("%v", err)
	case len(trials) == 0:
		f.tests.skipped = append(f.tests.skipped, id)
	case strings.TrimSpace(test.Name) == "":
		return f.problem("this test has no name, as when a runner is interrupted; run the tests again")
	}
	hasFault := slices.ContainsFunc(trials, func(t scoring.Result) bool { return !isPass(t) })
	f.hasFault = f.hasFault || hasFault
	for name := test.Name; goSubtest.MatchString(name); {
		name = name[:strings.LastIndex(name, "/")]
		parent := f.idOf(&junitCase{Class: test.Class, Name: name})
		suite.parents[parent] = suite.parents[parent] || hasFault
	}
	for _, trial := range trials {
		suite.trials = append(suite.trials, junitTrial{trial, test.Time == "0" && isPass(trial)})
	}
	return nil
}

// close ends a suite. pytest and Jest list some tests that they do not count, and that did
// not pass. Their reports are known by that surplus, since a suite may have any name.
func (f *junitFile) close() error {
	suite := f.suites[len(f.suites)-1]
	f.suites = f.suites[:len(f.suites)-1]
	hasSurplus := suite.counted >= 0 && suite.listed > suite.counted
	if hasSurplus && !slices.ContainsFunc(suite.trials, func(t junitTrial) bool { return t.mayBeTodo }) {
		failRepeatedAttempts(suite.trials)
	}
	return f.emitTrials(slices.DeleteFunc(suite.trials, func(trial junitTrial) bool {
		if hasSurplus && trial.mayBeTodo {
			f.tests.skipped = append(f.tests.skipped, trial.ID)
			return true
		}
		// A Go test repeats its subtests' verdict, unless it alone failed.
		hasFailedSubtest, isParent := suite.parents[trial.ID]
		return isParent && (hasFailedSubtest || isPass(trial.Result))
	}))
}

// failRepeatedAttempts is for pytest-rerunfailures, which lists each attempt that failed as a test with no outcome.
func failRepeatedAttempts(trials []junitTrial) {
	isRunAgain := map[string]bool{}
	for i, trial := range slices.Backward(trials) {
		if isRunAgain[trial.ID] && isPass(trial.Result) {
			trials[i].Passed, trials[i].Reasons = new(false), []string{"the test runner ran it again"}
		}
		isRunAgain[trial.ID] = isRunAgain[trial.ID] || !strings.Contains(trial.Error, "failed on teardown")
	}
}

func isPass(trial scoring.Result) bool { return trial.Passed != nil && *trial.Passed }

// idOf joins the names of the suites, the class and the test, less those that a later one starts with.
func (f *junitFile) idOf(test *junitCase) string {
	var names []string
	for _, suite := range f.suites {
		// By default Jest names a file's suite after its first describe, whichever that is.
		// It then gives the class and the test one name: the describes, a space and the title.
		isFirstDescribe := test.Class == test.Name && strings.Contains(test.Name, " ") &&
			!scriptFile.MatchString(suite.name)
		if !isFirstDescribe && !anonymousSuite.MatchString(suite.name) {
			names = append(names, suite.name)
		}
	}
	names = append(names, strings.TrimSpace(test.Class), strings.TrimSpace(test.Name))
	var parts []string
	for i, name := range names {
		if name != "" && !slices.ContainsFunc(names[i+1:],
			func(later string) bool { return startsWithWord(later, name) }) {
			parts = append(parts, name)
		}
	}
	return strings.Join(parts, "::")
}

func startsWithWord(text, word string) bool {
	rest, ok := strings.CutPrefix(text, word)
	return ok && (rest == "" || strings.ContainsAny(rest[:1], " .:$"))
}

// trials returns the attempts at a test in their order, and none for one that was skipped.
func (test *junitCase) trials(id string) ([]scoring.Result, error) {
	var reader rowReader
	for _, property := range test.Properties {
		if name, ok := strings.CutPrefix(property.Name, scorePrefix); ok {
			delete(reader.result.Scores, name) // A test that runs again records it again.
			if err := reader.score(name, rows.Quote(property.Value)); err != nil {
				return nil, errors.New(problem.Quote(property.Name) + ": " + err.Error())
			}
		}
	}
	status := strings.ToLower(test.Status)
	main := scoring.Result{ID: id, Passed: new(!slices.Contains([]string{"fail", "failed", "error"}, status)),
		Scores: reader.result.Scores}
	if seconds, err := rows.ParseNumber(test.Time); err == nil && seconds >= 0 && seconds < maxFigure/1000 {
		main.LatencyMS = new(seconds * 1000)
	}
	isSkipped := slices.Contains([]string{"notrun", "disabled", "skipped"}, status)
	var before, after []scoring.Result
	for _, note := range test.Outcomes {
		switch kind := note.XMLName.Local; kind {
		case "skipped":
			isSkipped = true
			if note.Type == "pytest.xfail" && !strings.Contains(note.Message, "[NOTRUN]") { // It ran, and failed.
				main.Passed, main.Reasons = new(false),
					append(main.Reasons, strings.TrimSuffix("xfail: "+note.Message, ": "))
			}
		case "failure", "error":
			note.failTrial(&main)
		case "flakyFailure", "flakyError":
			before = append(before, *note.failTrial(&scoring.Result{ID: id}))
		case "rerunFailure", "rerunError":
			after = append(after, *note.failTrial(&scoring.Result{ID: id}))
		}
	}
	// gotestsum reports a package that did not build, or died, as its TestMain.
	if !isPass(main) && (test.Class == "" && test.Name == "TestMain" || main.Error == "collection failure") {
		main.Passed, main.Error, main.Reasons = nil, main.Error+strings.Join(main.Reasons, "\n"), nil
		main.RunStopped = "the test runner could not run a whole package or file"
	}
	if isSkipped && isPass(main) {
		return slices.Concat(before, after), nil
	}
	return slices.Concat(before, []scoring.Result{main}, after), nil
}

// failTrial makes a trial a failure or an error. One that is both is a failure.
func (n junitNote) failTrial(trial *scoring.Result) *scoring.Result {
	why := strings.TrimSpace(n.Message)
	if why == "" || why == "Failed" { // Go's converters put the cause in the text.
		why = cmp.Or(strings.TrimSpace(n.Text), why, n.XMLName.Local)
	}
	switch {
	case !strings.HasSuffix(strings.ToLower(n.XMLName.Local), "error"):
		FailTest(trial, why)
	case trial.Reasons == nil:
		trial.Passed, trial.Error = nil, why
	}
	return trial
}

func attribute(element xml.StartElement, name string) string {
	for _, a := range element.Attr {
		if a.Name.Local == name {
			return a.Value
		}
	}
	return ""
}

// count returns a suite's total, or -1 if it has none.
func count(suite xml.StartElement, name string) int {
	total, err := strconv.Atoi(attribute(suite, name))
	if err != nil {
		return -1
	}
	return total
}
