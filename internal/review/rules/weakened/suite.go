package weakened

import (
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A suite is the tests of one version of one file.
type suite struct {
	layout
	framework
	changed *change.File
	tests   []*test
}

// A test is a test or, when not collected, another function beside the tests.
type test struct {
	// The span has its annotations, and the body has neither those nor its name.
	span
	body        span
	in          *suite
	name, group string
	line        int
	isCollected bool
	skips       []skip
	assertions  []assertion
}

// A framework says how a language's test runners find tests.
type framework struct {
	// named matches the names of test functions, and files the names of the files that are searched.
	named, files *lazyregexp.Regexp
	// annotations make a function a test, in any file. calls declare one by its title.
	annotations, calls []string
}

var (
	jvm = framework{
		annotations: strings.Fields("Test ParameterizedTest RepeatedTest TestFactory TestTemplate Theory Property"),
		calls:       strings.Fields("it test should xit xtest xshould"),
	}
	script = framework{
		files: lazyregexp.New(`[.-](test|spec|cy)\.\w+$`),
		calls: strings.Fields("it test specify fit xit xtest xspecify"),
	}
	frameworks = map[source.Language]framework{
		source.Go: {
			named: lazyregexp.New(`^(Test|Fuzz)([^a-z]|$)`), files: lazyregexp.New(`_test\.go$`),
			calls: strings.Fields("It FIt XIt PIt Specify t.Run"),
		},
		source.Python: {named: lazyregexp.New(`^test`), files: lazyregexp.New(`^test.*\.py$|_test\.py$`)},
		source.Ruby: {
			named: lazyregexp.New(`^test_`), files: lazyregexp.New(`^test_|_(test|spec)\.rb$`),
			calls: strings.Fields("it test specify example scenario fit xit xspecify xexample xscenario"),
		},
		source.Rust: {annotations: strings.Fields("test rstest test_case quickcheck wasm_bindgen_test")},
		source.CSharp: {annotations: strings.Fields("Fact Theory Test TestCase TestCaseSource TestMethod " +
			"DataTestMethod SkippableFact SkippableTheory")},
		source.Java: jvm, source.Kotlin: jvm, source.JavaScript: script, source.TypeScript: script,
	}
)

// suiteOf is empty for a file that holds no tests, or cannot be read.
func suiteOf(f *source.File, changed *change.File) *suite {
	s := &suite{layout: layout{File: &source.File{}}, framework: frameworks[f.Language], changed: changed}
	isFixture := change.Matches([]string{"testdata", "fixtures", "__fixtures__"}, f.Path)
	if !f.Balanced || isFixture ||
		f.Role != source.Test && (f.Role != source.Product || !f.Has(s.annotations...)) {
		return s
	}
	s.layout = layoutOf(f)
	s.readFunctions()
	if f.Role == source.Test {
		s.readCalls()
	}
	slices.SortStableFunc(s.tests, func(a, b *test) int { return a.start - b.start })
	s.readAssertions()
	s.readSkips()
	return s
}

func (s *suite) readFunctions() {
	for _, fn := range s.Functions {
		at := s.first[fn.At]
		t := &test{
			span: span{s.annotationsAbove(at), fn.BodyEnd}, body: span{fn.BodyStart, fn.BodyEnd},
			in: s, name: fn.OwnName(), group: strings.TrimSuffix(fn.Name, fn.OwnName()), line: fn.Start,
		}
		isNamed := s.named != nil && s.named.MatchString(t.name) && t.name != "TestMain"
		head := s.of(span{t.start, t.body.start})
		t.isCollected = isNamed && !head.Has("fixture") ||
			s.Is(t.start, "@", "#", "[") && head.Has(s.annotations...)
		// A function inside a test is part of it.
		if last := len(s.tests) - 1; last < 0 || !s.tests[last].holds(at) {
			s.tests = append(s.tests, t)
		}
	}
}

// readCalls finds it("title", …), it.each(rows)("title", …), it "title" do, and t.Run("title", …).
func (s *suite) readCalls() {
	for i := range s.Tokens {
		names, end := chainAt(s.Tokens, i)
		if names == nil || slices.ContainsFunc(names[1:], notTest.MatchString) {
			continue
		}
		if !slices.Contains(s.calls, names[0]) && !slices.Contains(s.calls, strings.Join(names, ".")) {
			continue
		}
		if s.Is(s.Next(end), "(") && len(names) > 1 {
			end = s.Next(end)
		}
		t := &test{in: s, line: s.Tokens[i].Line, isCollected: true}
		switch {
		case s.Is(end, "(") && s.IsString(end+1) && s.Is(s.Next(end), "{", "do"):
			t.name, t.body = s.At(end+1).Contents(), span{s.Next(end), s.BlockEnd(i)}
		case s.Is(end, "(") && s.IsString(end+1):
			t.name, t.body = s.At(end+1).Contents(), span{end + 2, s.Tokens[end].Match}
		case s.IsString(end) && len(names) == 1:
			t.name, t.body = s.At(end).Contents(), span{end + 1, s.BlockEnd(i)}
		default:
			continue
		}
		if outer := s.outer[s.first[i]]; outer >= 0 {
			t.group = s.Lines[s.Tokens[outer].Line-1].Raw
		}
		t.span = span{i, t.body.end}
		s.tests = append(s.tests, t)
	}
}

// notTest matches what makes test.x(…) a group, a step or a hook.
var notTest = lazyregexp.New(`^(describe$|step$|before|after)`)

// testAt returns the innermost test or helper that holds token i, or nil.
func (s *suite) testAt(i int) *test {
	after, _ := slices.BinarySearchFunc(s.tests, i+1, func(t *test, i int) int { return t.start - i })
	for _, t := range slices.Backward(s.tests[:after]) {
		if t.holds(i) {
			return t
		}
	}
	return nil
}

func (s *suite) isSearched() bool { return s.files != nil && s.files.MatchString(path.Base(s.Path)) }

var (
	tableName      = lazyregexp.New(`(?i)^(tests?|\w*cases|\w*tests|table|scenarios|examples)$`)
	rowAnnotations = strings.Fields("InlineData TestCase DataRow case test_case Entry")
)

// rows returns the cases of the suite's tables.
func (s *suite) rows() (rows []span) {
	for i, t := range s.Tokens {
		if t.Kind != source.Name {
			continue
		}
		if s.Is(i, rowAnnotations...) && s.Is(i+1, "(") && (s.Is(i-1, "[") || t.Text == "Entry") {
			rows = append(rows, span{i + 2, s.Tokens[i+1].Match})
		}
		if list := s.tableAt(i); list > 0 {
			at := list + 1
			for _, row := range split(s.Inside(list), ",") {
				rows, at = append(rows, span{at, at + len(row)}), at+len(row)+1
			}
		}
	}
	return slices.DeleteFunc(rows, func(row span) bool { return row.end <= row.start })
}

// tableAt returns the bracket that opens the rows of a table that token i names or loops over, or 0.
func (s *suite) tableAt(i int) (list int) {
	from, to := i+1, i
	switch {
	case s.Reads(i, "range", "[", "]"):
		for list = i + 1; list < len(s.Tokens) && (!s.Is(list, "{") || s.Is(list-1, "struct")); {
			list = s.Next(list)
		}
		return list
	case s.Is(i+1, "=", ":=") && tableName.MatchString(s.Text(i)):
		to = s.statementEnd(i)
	case s.Is(i+1, "(") && s.Is(i, "parametrize", "each", "CsvSource", "ValueSource"):
		from, to = i+2, s.Tokens[i+1].Match
	}
	for at := from; at < to && !s.Is(at, "ids", "indirect", "=>", "func"); at = s.Next(at) {
		if s.Is(at, "[", "{") || s.Is(at, "(") && s.Is(at-1, ",", "=") {
			list = at
		}
	}
	return list
}

// A Test is one that a runner collects, with its annotations and subtests.
type Test struct {
	Name string
	// Line is that of its name, and First and Last are the lines that it spans.
	Line, First, Last int
}

// Tests lists the tests of a file, in order.
func Tests(f *source.File) (found []Test) {
	for _, t := range suiteOf(f, nil).tests {
		isSubtest := len(found) > 0 && t.line <= found[len(found)-1].Last
		if t.isCollected && !isSubtest {
			last := f.Tokens[min(t.end, len(f.Tokens))-1].LastLine()
			found = append(found, Test{t.name, t.line, f.Tokens[t.start].Line, last})
		}
	}
	return found
}
