package weakened

import (
	"cmp"
	"go/build/constraint"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A skip keeps a test from running, or its failure from counting.
type skip struct {
	line int
	// what completes "The test …".
	what string
	// isMild is set when it depends on the platform, a version or an optional dependency.
	isMild bool
	// isCertain is set when it depends on nothing.
	isCertain bool
}

const (
	skipped        = "is skipped"
	expectedToFail = "is marked as expected to fail"
)

// A skipWord is one spelling of a skip.
type skipWord struct {
	what string
	// when is always if a true first argument skips, never if a false one does, and depends if it takes no condition.
	when truth
}

var skipWords = spelled(map[skipWord]string{
	{skipped, depends}: "skip Skip Skipf SkipNow skipTest SkipTest todo fixme pending ignore Ignore Disabled " +
		"Explicit Inconclusive Pass abort importorskip omit DisabledOnOs EnabledOnOs DisabledOnJre EnabledOnJre " +
		"DisabledForJreRange EnabledForJreRange DisabledIf EnabledIf DisabledIfEnvironmentVariable " +
		"EnabledIfEnvironmentVariable DisabledIfSystemProperty EnabledIfSystemProperty",
	{skipped, always}:         "skipif skipIf assumeFalse",
	{skipped, never}:          "skipUnless runIf assumeTrue",
	{expectedToFail, depends}: "xfail expectedFailure failing fails should_panic",
})

// spelled turns lists of words into a table of what each word means.
func spelled[Meaning comparable](lists map[Meaning]string) map[string]Meaning {
	meanings := map[string]Meaning{}
	for meaning, list := range lists {
		for word := range strings.FieldsSeq(list) {
			meanings[word] = meaning
		}
	}
	return meanings
}

var (
	// runners declare a test or a group of them. With a prefix of x or f, they skip or focus it.
	runners = strings.Fields("it test describe context suite specify example scenario should")
	// ginkgoNodes take a prefix: F to focus, and X or P to skip.
	ginkgoNodes = strings.Fields("It Describe Context When Specify Entry DescribeTable")
	// skippers are what a call that skips is made on.
	skippers = strings.Fields("t tb b s suite self this ctx context pytest unittest test testInfo Assert Assume " +
		"Assumptions")

	// environment matches a condition on where the tests run.
	environment = lazyregexp.New(`(?i)\bos\b|onos|jre|goos|arch|platform|win|darwin|linux|mac|unix|posix|bsd|version|` +
		`\bpy|jvm|java|ruby|node|deno|bun|browser|mobile|runtime|engine|import|short|which|lookpath|\bhas|have|` +
		`install|avail|support|enabled|env|\bis_?\w*\d|is None|typeof|\bdefined|root|uid|feature|target|miri|system|` +
		`network|docker|wasm|wasi|native|\bisJs`)
	// whereItCounts matches one that is likely to be true in CI: it names CI, waits for a variable, or
	// leaves out Linux.
	whereItCounts = lazyregexp.New(`\b(is|IS_|IN_|in_)?(CI|ci|GITHUB_ACTIONS)\b|environ\b|[gG]etenv|LookupEnv|` +
		`\. env [.[]|\bENV\b|EnvironmentVariable|` +
		`^(\( )?[\w. ()]*(===? ["'][lL]inux|!==? ["']([wW]in|[dD]arwin))[^|&]*$|^DisabledOnOs .*LINUX`)
	setUp = lazyregexp.New(`(?i)^(set_?up|before)`)
)

// readSkips gives each test the skips in it, and those of its groups and its file.
func (s *suite) readSkips() {
	apply := func(scope span, mark skip) {
		for _, t := range s.tests {
			if scope.holds(t.body.start) || scope.holds(t.start) {
				t.skips = append(t.skips, mark)
			}
		}
	}
	for i, token := range s.Tokens {
		if token.Kind != source.Name {
			continue
		}
		what, condition, scope := s.skipAt(i)
		if what == "" {
			continue
		}
		all := s.guardsOf(i)
		if condition != nil {
			all = slices.Insert(all, 0, guard{i, condition, truthOf(condition)})
		}
		if when, text := all.truth(), all.String(); when != never {
			isMild := when == depends && environment.MatchString(text) && !whereItCounts.MatchString(text)
			apply(scope, skip{token.Line, what, isMild, when == always})
		}
	}
	for _, comment := range s.Comments {
		if tags, err := constraint.Parse(comment.Text); err == nil && s.Language == source.Go {
			isMild := environment.MatchString(tags.String()) || strings.Contains(tags.String(), "go1") ||
				tags.Eval(func(string) bool { return false })
			apply(span{0, len(s.Tokens)},
				skip{comment.Line, "is left out by a build tag", isMild, tags.String() == "ignore"})
		}
	}
}

// skipAt reads the skip that starts at token i, if any: its condition, and the tokens whose tests it applies to.
func (s *suite) skipAt(i int) (what string, condition source.Tokens, scope span) {
	names, end := chainAt(s.Tokens, i)
	if names == nil {
		return "", nil, scope
	}
	last, line := names[len(names)-1], s.first[i]
	at := slices.IndexFunc(names, func(name string) bool { return skipWords[name].what != "" })
	var word skipWord
	if at >= 0 {
		word = skipWords[names[at]]
		condition = conditionOf(names[at], word, s.Inside(end))
	}
	switch {
	case s.Is(line, "@", "#") || s.Is(line, "[") && s.annotations != nil:
		return s.annotatedSkip(i, word.what, condition)
	case s.Reads(i, "__test__", "=", "False"):
		return skipped, nil, s.enclosing(i)
	case at > 0 && names[at-1] == "mark":
		return word.what, condition, s.marked(i)
	case slices.Contains(runners, names[0]) && (at > 0 || last == "fail") &&
		(s.IsString(end+1) || s.Is(s.Next(end), "(")):
		return cmp.Or(word.what, expectedToFail), condition, span{i, s.statementEnd(i)}
	case hasPrefix(s.File, names, end, "x"), isGinkgo(s.File, names, end, "X"), isGinkgo(s.File, names, end, "P"):
		return skipped, nil, span{i, s.BlockEnd(i)}
	case at == 0 && s.isOption(i):
		if s.Is(i+1, ":") {
			condition = split(s.of(span{i + 2, s.statementEnd(i)}), ",", "do")[0]
		}
		return word.what, condition, span{line, s.BlockEnd(line)}
	case at >= 0 && at == len(names)-1 && s.isSkipCall(i, names, end):
		if names[0] == "test" && s.Is(end, "(") && !s.Is(end+1, ")") { // Playwright's test.skip(condition, reason).
			condition = split(s.Inside(end), ",")[0]
		}
		return word.what, condition, s.enclosing(i)
	}
	return "", nil, scope
}

// annotatedSkip is skipAt for a token in an annotation, which is the skip word what, or no such word.
func (s *suite) annotatedSkip(i int, what string, condition source.Tokens) (string, source.Tokens, span) {
	line := s.first[i]
	switch {
	case s.Reads(i, "enabled", "=", "false"):
		what = skipped
	case s.Is(line+2, "cfg_attr"):
		condition = s.Inside(line + 3)
	case what == "", !s.Is(i-1, "@", "[", "=", "(", ","),
		s.Language == source.Python && !s.Is(i-1, "@") && !s.Is(i+1, "."):
		return "", nil, span{}
	}
	return what, condition, s.declarationAfter(line)
}

// conditionOf returns what must be true for a skip with these arguments to apply, or nil.
func conditionOf(name string, word skipWord, arguments source.Tokens) source.Tokens {
	if len(arguments) == 0 {
		return nil
	}
	first := split(arguments, ",")[0]
	if first.Reads(0, "condition", "=") {
		first = first[2:]
	}
	switch {
	case word.when == never:
		return negated(first)
	case word.when == always, name == "xfail" && !first.IsString(0) && !first.Is(1, "="):
		return first
	case name == "importorskip", strings.Contains(name, "abled") && name != "Disabled":
		return append(source.Tokens{{Kind: source.Name, Text: name}}, first...)
	}
	return nil
}

func (s *suite) isSkipCall(i int, names []string, end int) bool {
	if !s.startsStatement(i) && !s.Is(i-1, "raise", "return") || s.Is(end, "=", ":=", ":", ",") {
		return false
	}
	if len(names) > 1 {
		return slices.Contains(skippers, names[0]) && s.Is(end, "(") &&
			(names[0] != "s" && names[0] != "b" || len(names) > 2)
	}
	isRuby := s.Language == source.Ruby
	return s.Is(i, "Skip", "SkipTest", "assumeTrue", "assumeFalse", "pending") && s.Is(end, "(") ||
		isRuby && s.Is(i, "skip", "pending", "omit") ||
		s.Is(i, "skip") && s.Is(end, "(") && s.annotations == nil
}

// isOption matches the option in test("title", {skip: true}, …) and it "title", :skip do.
func (s *suite) isOption(i int) bool {
	isSet := s.Is(i+1, ":") && s.statementEnd(i) > i+2 || s.Reads(i-2, ",", ":")
	isNext := s.IsString(i-2) && s.Is(i-1, ",") || s.IsString(i-3) && s.Is(i-2, ",")
	return isSet && isNext && s.Is(s.first[i], runners...) && s.Is(i, "skip", "todo", "pending")
}

// declarationAfter returns the function or class that the annotation on a line belongs to.
func (s *suite) declarationAfter(line int) span {
	if t := s.testAt(line); t != nil {
		return t.span
	}
	at := line
	for s.Is(at, "@", "#", "[") && !s.of(span{at, s.statementEnd(at)}).Has("class", "mod", ";") {
		at = s.statementEnd(at)
	}
	if !s.of(span{at, s.statementEnd(at)}).Has("class", "mod") {
		return span{}
	}
	return span{line, s.BlockEnd(at)}
}

// marked returns what a pytest mark outside a decorator applies to: a row of a test, or all beside a pytestmark.
func (s *suite) marked(i int) span {
	for _, header := range s.headers(i) {
		if s.Is(header, "pytestmark") {
			return s.enclosing(header)
		}
	}
	if t := s.testAt(i); t != nil {
		return t.span
	}
	return span{}
}

// enclosing returns the test that a statement is in or, from outside tests and from set-up code, its group or file.
func (s *suite) enclosing(i int) span {
	if t := s.testAt(i); t != nil && !setUp.MatchString(t.name) {
		return t.span
	}
	for _, header := range s.headers(i) {
		if s.Is(header, "class", "describe", "context", "RSpec", "suite") || s.Is(header+1, "class") ||
			s.Is(header+2, "describe") {
			return span{header, s.BlockEnd(header)}
		}
	}
	return span{0, len(s.Tokens)}
}

// FocusedTest finds tests that are marked as the only ones to run.
func FocusedTest(f *source.File, _ int) []change.Hit {
	const message = "A focused test keeps the other tests from running; remove the focus"
	return change.TokensWhere(f, message, func(i int) bool {
		switch names, end := chainAt(f.Tokens, i); {
		case names == nil:
			return false
		case f.Language == source.Go:
			return isGinkgo(f, names, end, "F")
		case f.Language == source.Python:
			return strings.TrimPrefix(strings.Join(names, "."), "pytest.") == "mark.only"
		case f.Language.IsScript() && slices.Contains(names, "only") && slices.Contains(runners, names[0]):
			return f.Is(end, "(", "<") || f.IsString(end)
		default:
			return (f.Language.IsScript() || f.Language == source.Ruby) && hasPrefix(f, names, end, "f")
		}
	})
}

// hasPrefix matches fit("title", …), xdescribe.each(…) and xit "title" do.
func hasPrefix(f *source.File, names []string, end int, prefix string) bool {
	runner, ok := strings.CutPrefix(names[0], prefix)
	if !ok || !slices.Contains(runners, runner) {
		return false
	}
	if len(names) > 1 {
		return names[1] == "each"
	}
	return f.IsString(end) || f.Is(end+1, "do") ||
		f.Is(end, "(") && f.IsString(end+1) && (f.Is(end+2, ",") || f.Is(end+3, "{", "do"))
}

func isGinkgo(f *source.File, names []string, end int, prefix string) bool {
	node, ok := strings.CutPrefix(names[len(names)-1], prefix)
	isOurs := len(names) == 1 || len(names) == 2 && names[0] == "ginkgo"
	return ok && isOurs && slices.Contains(ginkgoNodes, node) && f.Text(end) == "(" && f.IsString(end+1)
}
