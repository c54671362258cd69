package results

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

// promptfoo reads the output of promptfoo eval. A case is one test in one column
// of its table, and a column is a provider with a prompt.
//
// A prompt with no name can be known only by its place among its provider's
// prompts: its text changes with each edit, and promptIdx counts the columns of
// other providers too. No row shows that place, so results are held to the end.
type promptfoo struct {
	held []*heldRow
	// evalStart is where the rows of the open JSON or JSONL file start in held.
	evalStart int
	// failed holds that file's errors, which a retry replaces.
	failed map[promptfooCall]*heldRow
	// listed is set once the open JSON file has had a row.
	listed bool
	// configured is the most tests that a file's config lists.
	configured int
}

type heldRow struct {
	result scoring.Result
	column promptfooColumn
	file   string
	// fullName and assertions tell apart tests that would have one id.
	fullName   string
	assertions []string
	// transformed is the test, if it has transformVars and is yet to be named.
	transformed *promptfooTest
}

type promptfooColumn struct {
	name   string
	index  int
	prompt [sha256.Size]byte
}

type promptfooCase struct {
	name   string
	column promptfooColumn
}

type promptfooCall struct {
	promptfooCase
	test int
}

func (*promptfoo) listPath(before rows.Fields, key string) []string {
	if key == "results" && before.Has("evalId") && !before.Has("id") {
		return []string{"results", "results"}
	}
	return nil
}

func (*promptfoo) claims(record rows.Record) bool {
	return record.Fields.Has("promptIdx", "testCase", "success") || record.Outer.Has("evalId") ||
		record.Envelope && record.Fields.Has("evalId")
}

func (p *promptfoo) read(record rows.Record) ([]scoring.Result, error) {
	if record.Envelope && !p.listed {
		return nil, errors.New(`this promptfoo file has no results under "results.results"; check that the eval ran`)
	}
	if p.listed = record.Outer != nil; record.Envelope {
		p.endEval(record.Fields.Get("config"))
		return nil, nil
	}
	if !record.Fields.Has("testCase") {
		return nil, errors.New("this promptfoo result has no testCase; write it again with a current promptfoo")
	}
	var row promptfooRow
	if err := decodeAs("promptfoo", record.Fields, &row); err != nil {
		return nil, err
	}
	if len(p.held) == 0 || p.held[len(p.held)-1].file != record.File {
		p.endEval(nil)
	}
	return nil, p.hold(&row, record.File)
}

func (p *promptfoo) hold(row *promptfooRow, file string) error {
	delete(row.Test.Vars, "_conversation") // It holds earlier replies.
	result, err := row.result()
	held := &heldRow{result: result, column: row.column(), file: file, fullName: result.ID,
		assertions: row.Test.assertionDigests()}
	call := promptfooCall{promptfooCase: promptfooCase{result.ID, held.column}}
	if firstSet(row.Test.Options.TransformVars) != nil {
		held.transformed, call.name = new(row.Test), idText(row.Test.Description)
	}
	if row.TestIndex == nil {
		p.held = append(p.held, held)
		return err
	}
	call.test = *row.TestIndex
	if earlier := p.failed[call]; earlier != nil {
		*earlier = *held
		held = earlier
		delete(p.failed, call)
	} else {
		p.held = append(p.held, held)
	}
	if result.Error != "" {
		p.failed[call] = held
	}
	return err
}

// endEval names the tests that waited for their file's config. JSONL has none.
func (p *promptfoo) endEval(config jsontext.Value) {
	tests, declared := configuredTests(config)
	p.configured = max(p.configured, tests)
	for _, r := range p.held[p.evalStart:] {
		if r.transformed == nil {
			continue
		}
		test, isKnown := r.transformed.asWritten(declared.of(*r.transformed))
		r.result.ID, r.transformed = test.name(), nil
		if !isKnown {
			r.result.Warnings = []string{"ids hold the vars that promptfoo's transformVars computed, " +
				"so they may change; give each test a description"}
		}
	}
	p.evalStart, p.failed = len(p.held), map[promptfooCall]*heldRow{}
}

// configuredTests counts the tests of a config and names their vars. It returns
// 0 and nil where some come from other files or from scenarios.
func configuredTests(value jsontext.Value) (count int, vars *declaredVars) {
	var config struct {
		Tests     []promptfooTest  `json:"tests"`
		Default   promptfooTest    `json:"defaultTest"`
		Scenarios []jsontext.Value `json:"scenarios"`
	}
	isElsewhere := func(t promptfooTest) bool { return firstSet(t.Path) != nil }
	if decode(value, &config) != nil || len(config.Tests) == 0 || len(config.Scenarios) > 0 ||
		slices.ContainsFunc(config.Tests, isElsewhere) || isElsewhere(config.Default) {
		return 0, nil
	}
	return len(config.Tests), declareVars(config.Tests, config.Default)
}

// stoppingError matches an error that names a status at which promptfoo stops.
var stoppingError = lazyregexp.New(`(?i)(^|error|status|code|HTTP)\W{0,3}(40[134]|501)\b`)

// checkWhole tells of tests that the config lists and no row has. That may be a
// filter's doing, so it holds the run only beside an error that stops promptfoo.
func (p *promptfoo) checkWhole(held []*heldRow) {
	if len(held) == 0 {
		return
	}
	// Repeats count once, and tests that are copies of each other in full.
	tests := map[string]int{}
	for at, trials := range groupByCase(held) {
		firsts := slices.DeleteFunc(trials, func(r *heldRow) bool {
			return r.result.Trial != nil && *r.result.Trial > 1
		})
		tests[at.name] = max(tests[at.name], len(firsts))
	}
	found := 0
	for _, count := range tests {
		found += count
	}
	if found >= p.configured {
		return
	}
	gap := fmt.Sprintf("promptfoo has results for %d of the %d tests in its config", found, p.configured)
	for _, r := range held {
		switch {
		case r.result.RunStopped != "":
		case stoppingError.MatchString(r.result.Error):
			r.result.RunStopped = gap + "; fix the error that stopped it, and run it again"
		default:
			r.result.Warnings = append(r.result.Warnings, gap+"; unless a filter left the others out, run it again")
		}
	}
}

// release ends each id with its column.
func (p *promptfoo) release() []scoring.Result {
	p.endEval(nil)
	separateNamesakes(p.held)
	p.checkWhole(p.held)
	labels := p.labels()
	results := make([]scoring.Result, len(p.held))
	for i, r := range p.held {
		results[i] = r.result
		results[i].ID += " [" + labels[r.column] + "]"
	}
	return results
}

// releaseVariants makes each column a variant. Files that hold different tests
// are shards and merge. Files that repeat a test in one column are separate
// runs, and each variant's name then starts with that of its file.
func (p *promptfoo) releaseVariants(fileNames map[string]string) []scoring.Result {
	p.endEval(nil)
	byFile := map[string][]*heldRow{}
	for _, r := range p.held {
		byFile[r.file] = append(byFile[r.file], r)
	}
	for _, held := range byFile {
		separateNamesakes(held)
	}
	p.checkWhole(p.held)

	type cell struct{ id, column string }
	labels := p.labels()
	fileOf := map[cell]string{}
	areSeparateRuns := false
	for _, r := range p.held {
		at := cell{r.result.ID, labels[r.column]}
		if file, isSeen := fileOf[at]; isSeen && file != r.file {
			areSeparateRuns = true
		}
		fileOf[at] = r.file
	}
	results := make([]scoring.Result, len(p.held))
	for i, r := range p.held {
		result := r.result
		result.File, result.Variant = r.file, labels[r.column]
		if areSeparateRuns {
			result.Variant = fileNames[r.file] + ": " + result.Variant
		}
		results[i] = result
	}
	return results
}

// labels names the columns, and numbers those that share a name.
func (p *promptfoo) labels() map[promptfooColumn]string {
	labels := map[promptfooColumn]string{}
	for _, r := range p.held {
		labels[r.column] = r.column.name
	}
	namesakes := map[string]int{}
	for _, column := range slices.SortedFunc(maps.Keys(labels), func(a, b promptfooColumn) int {
		return cmp.Or(cmp.Compare(a.index, b.index), slices.Compare(a.prompt[:], b.prompt[:]))
	}) {
		if namesakes[column.name]++; namesakes[column.name] > 1 {
			labels[column] += fmt.Sprintf(", variant %d", namesakes[column.name])
		}
	}
	return labels
}
