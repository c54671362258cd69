package suite

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

// planVitest is for type vitest. A case's id is FILE::SUITE > TEST. It reads the JSON report, since in
// the JUnit one a test whose worker died looks like one that passed.
func planVitest(r round) (launch, error) {
	call, err := findCall(r.command, "vitest")
	if err != nil {
		return launch{}, err
	}
	call.drop("--bail", "--outputFile", "--outputFile.json")
	arguments := []string{"--watch=false", "--reporter=default", "--reporter=json", "--outputFile.json=" + r.results}
	if filter := vitestFilter(r.dir, r.cases); filter != nil && len(strings.Join(filter, " ")) <= maxFilterSize {
		call.drop("-t", "--testNamePattern")
		arguments = append(arguments, filter...)
	}
	read := func(path string, _ reader) ([]scoring.Result, error) {
		return readVitest(path, r.dir)
	}
	return launch{line: call.with(arguments...), failureCodes: []int{1}, read: read}, nil
}

var (
	// namesakeNumber matches what tells apart the tests of one file that have one name.
	namesakeNumber = lazyregexp.New(` #\d+$`)
	stackFrames    = lazyregexp.New(`(?s)\n\s+at .*`)
)

// vitestFilter returns the arguments that select the cases' names, and their files.
func vitestFilter(dir string, cases []string) []string {
	if cases == nil {
		return nil
	}
	var names, paths []string
	for _, id := range cases {
		file, name, _ := strings.Cut(id, "::")
		paths = append(paths, filepath.Join(files.RealPath(dir), file))
		for _, name := range []string{name, namesakeNumber.ReplaceAllString(name, "")} {
			// vitest matches a name whose parts are joined by spaces. A part may hold " > " itself.
			name = strings.ReplaceAll(regexp.QuoteMeta(name), " > ", " (?:> )?")
			names = append(names, strings.ReplaceAll(name, "\x00", `\x00`))
		}
	}
	slices.Sort(names)
	slices.Sort(paths)
	return append(slices.Compact(paths), "--testNamePattern=^ ?(?:"+strings.Join(slices.Compact(names), "|")+")$")
}

type vitestFile struct {
	Path    string `json:"name"`
	Status  string `json:"status"`
	Message string `json:"message"`
	Tests   []struct {
		Suites   []string `json:"ancestorTitles"`
		Title    string   `json:"title"`
		Status   string   `json:"status"`
		Duration *float64 `json:"duration"`
		Failures []string `json:"failureMessages"`
	} `json:"assertionResults"`
}

func readVitest(path, dir string) ([]scoring.Result, error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, errors.New("vitest wrote no results; see its log above")
	}
	var report struct {
		Files []vitestFile `json:"testResults"`
	}
	if err := json.Unmarshal(data, &report, rows.Lenient); err != nil {
		return nil, fmt.Errorf("vitest's report cannot be read: %w", err)
	}
	var found []scoring.Result
	for _, file := range report.Files {
		if relative, err := filepath.Rel(files.RealPath(dir), file.Path); err == nil {
			file.Path = filepath.ToSlash(relative)
		}
		found = append(found, file.results()...)
	}
	if found == nil {
		return nil, errors.New("vitest ran no test")
	}
	return found, nil
}

func (f vitestFile) results() (found []scoring.Result) {
	namesakes := map[string]int{}
	var hasFailedTest, hasUnfinishedTest bool
	for _, test := range f.Tests {
		id := f.Path + "::" + strings.Join(append(test.Suites, test.Title), " > ")
		// A rerun lists the tests that it skips, so the numbers hold.
		if namesakes[id]++; namesakes[id] > 1 {
			id += fmt.Sprintf(" #%d", namesakes[id])
		}
		result := scoring.Result{ID: id, Passed: new(test.Status == "passed"), LatencyMS: test.Duration}
		switch test.Status {
		case "passed":
			found = append(found, result)
		case "failed":
			for _, failure := range test.Failures {
				results.FailTest(&result, stackFrames.ReplaceAllString(failure, ""))
			}
			found, hasFailedTest = append(found, result), true
		case "pending":
			hasUnfinishedTest = true
		}
	}
	if hasUnfinishedTest || f.Message != "" || f.Status == "failed" && !hasFailedTest {
		found = append(found, scoring.Result{
			ID:         f.Path,
			Error:      cmp.Or(f.Message, "a hook failed, a worker died, or vitest bailed out"),
			RunStopped: "vitest could not run all of " + f.Path + "; fix what stopped it, and run it again",
		})
	}
	return found
}
