package weakened

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A strength is how little an assertion lets through.
type strength int

const (
	// vacuous cannot fail.
	vacuous strength = iota
	// present is not nil, not equal, a type, or any error.
	present
	truthy
	// partial is a part, a pattern, a bound, or an error's type.
	partial
	exact
)

// An assertion is one check in a test.
type assertion struct {
	span
	key      string
	strength strength
	// operands are the values that it compares, with no message. tolerance is 0 for none.
	operands  []source.Tokens
	tolerance float64
	isOnError bool
	// call is the token that starts its call. conditions counts what must hold for it to be made and to count.
	call, conditions int
}

// matchers has the words of assertions in lower case, with no "assert", "to", "be", "is" or the like before them.
// An unknown one counts as exact.
var matchers = spelled(map[strength]string{
	present: "notbenull notbeempty notbe notnil notnone notnull defined notundefined notequal notequals ne notsame " +
		"notempty notzero instance instanceof type oftype typeof kindof a an exist exists present some called",
	truthy: "true false truthy falsy falsey ok",
	partial: "in notin contain contains containequal containing notcontains include includes match matches " +
		"matchobject regex regexp subset startwith startswith endwith endswith hasprefix hassuffix property key " +
		"greater greaterthan greaterequal greaterorequal greaterthanorequal greaterthanorequalto less lessthan " +
		"lessequal lessorequal lessthanorequal lessthanorequalto above below atleast atmost least most gt lt gte lte " +
		"positive negative inrange operator len length size count",
})

var (
	assertionStart = lazyregexp.New(`^_?(assert|Assert|refute|expect$|Expect$|expectTypeOf|require$|verify|must_|` +
		`wont_|should[A-Z]|check[A-Z_]|fail$|flunk$|raises$|debug_assert|eqnice|(Collection|String)Assert)`)
	assertionMember = lazyregexp.New(`^(_?assert|[sS]hould|must_|wont_|raises$|warns$|fail$|Verify$)`)
	// afterSubject matches a matcher that follows what it checks, as in a.Should().Be(b) and a shouldBe b.
	afterSubject  = lazyregexp.New(`^([sS]hould|must_)`)
	matcherPrefix = lazyregexp.New(`^(debug)?(assert|refute|should|must|to|that)*(have|has|been|be|is|are)*`)
	onError       = lazyregexp.New(`^(raise|throw|panics|fails|rejects|error$|errors$|erroris|erroras|errorcontains|` +
		`equalerror|warns)`)
	// avaAssertions are the methods of t in AVA, tap and node:test.
	avaAssertions = strings.Fields("is not true false truthy falsy deepEqual notDeepEqual like throws throwsAsync " +
		"notThrows notThrowsAsync regex notRegex snapshot pass equal same ok match")
	failures  = strings.Fields("Error Errorf Fatal Fatalf Fail FailNow fail flunk")
	anyError  = strings.Fields("Exception BaseException Error Throwable StandardError RuntimeException")
	wildcards = strings.Fields("anything any ANY Anything objectContaining stringContaining arrayContaining " +
		"stringMatching")
	mockWildcards = strings.Fields("anyInt anyLong anyString anyList anyMap anyBoolean atLeast atLeastOnce IsAny")
	tolerances    = strings.Fields("abs rel delta atol rtol abs_tol rel_tol epsilon tolerance within Within " +
		"be_within isWithin offset")
)

func (s *suite) readAssertions() {
	for i := range s.Tokens {
		if s.Tokens[i].Kind != source.Name || s.IsMember(i) {
			continue
		}
		names, end := chainAt(s.Tokens, i)
		if !s.isAssertion(i, names, end) {
			continue
		}
		t := s.testAt(i)
		if t == nil || i < t.body.start {
			continue
		}
		a := s.assertionAt(i, names)
		if s.Reads(i, "expect", "(") && s.Language.IsScript() && s.Next(i+1) == a.end && s.first[i] == i {
			a.strength = vacuous
		}
		t.assertions = append(t.assertions, a)
	}
	for _, t := range s.tests {
		s.guardAssertions(t)
	}
}

func (s *suite) isAssertion(i int, names []string, end int) bool {
	if s.Is(end, "=", ":=", ":", ",", ")") && len(names) == 1 || s.Is(i-1, "def", "func", "function", "fn", "fun") {
		return false
	}
	switch {
	// A variable that ends a line.
	case len(names) == 1 && !s.startsStatement(i) && (end >= len(s.Tokens) || s.first[end] == end):
		return false
	case strings.HasSuffix(names[0], "Error"):
		return false
	case names[0] == "expect" && len(names) > 1 && s.Is(i+1, "."):
		return names[1] == "soft" || names[1] == "poll"
	case names[0] == "require":
		return s.Language == source.Go && len(names) > 1
	case s.Language == source.Go && len(names) > 1 && s.Is(end-1, failures...):
		return slices.Contains(skippers, names[0]) && (!s.Is(end+1, ")") || !s.Is(end-1, "Error"))
	case s.Language == source.Go && s.Reads(end, "(", "t", ",") && s.first[i] == i: // A helper that is handed the test.
		return true
	// SuperTest's request(app).get(…).expect(200).
	case s.Language.IsScript() && len(names) > 2 && names[len(names)-1] == "expect":
		return true
	case names[0] == "t" && len(names) == 2 && slices.Contains(avaAssertions, names[1]):
		return true
	}
	return assertionStart.MatchString(names[0]) || slices.ContainsFunc(names[1:], assertionMember.MatchString)
}

func (s *suite) assertionAt(i int, names []string) assertion {
	a := assertion{span: span{i, s.statementEnd(i)}, call: i, strength: exact}
	if s.Language == source.Kotlin && afterSubject.MatchString(names[0]) && !s.Is(i+1, "(", "<", "{") {
		a.start = s.first[i]
	}
	if s.Is(i-1, "with") {
		a.end = i + len(split(s.of(a.span), ":", "as")[0])
	}
	a.key = keyOf(s.of(a.span))
	switch {
	case slices.Contains(failures, names[len(names)-1]) && (names[0] != "assert" && names[0] != "require"):
		a.strength = truthy
		if headers := s.headers(i); len(headers) > 0 {
			if c, isIf := s.condition(headers[0]); isIf {
				a.start, a.key = headers[0], keyOf(c)
				a.readCondition(c, never)
			}
		}
	case s.Is(i, "assert") && !s.Is(i+1, ".", "!") && a.end > i+1:
		a.readCondition(split(s.of(span{i + 1, a.end}), ",")[0], always)
	default:
		a.readCall(s.of(a.span), s.Language.IsScript())
	}
	a.readTolerance(s.of(a.span))
	return a
}

// readCondition reads an assertion that passes when c has the given truth.
func (a *assertion) readCondition(c source.Tokens, passes truth) {
	if parts := split(bare(c), ","); len(parts) > 0 {
		c = parts[0]
	}
	left, operator, right := comparison(bare(c))
	a.operands, a.strength = []source.Tokens{left, right}, partial
	either := map[truth][]string{always: {"or", "||"}, never: {"and", "&&"}}
	switch {
	case truthOf(c) == passes:
		a.strength = vacuous
	case len(split(bare(c), either[passes]...)) > 1:
		a.strength = present
	case len(split(bare(c), "instanceof")) > 1,
		operator == ">" && keyOf(right) == "0" && left.Has("len", "length", "size", "Count"):
		a.strength = present
	case operator == "":
		a.strength = truthy
		for i, t := range c {
			word := matcherWord(t.Text)
			if known := matchers[word]; c.Is(i+1, "(") &&
				(known == partial && word != "len" || t.Text == "isinstance") {
				a.strength = known
			} else if c.Is(i+1, "(") &&
				(strings.Contains(word, "equal") || t.Text == "Is" || word == "close" || word == "allclose") {
				a.strength, a.operands = exact, split(c[i+2:max(i+2, len(c)-1)], ",")
			}
		}
	case slices.Equal(comparisons[operator], []int{0}) && passes == always,
		strings.HasPrefix(operator, "!") && passes == never:
		a.strength = exact
		if keyOf(left) == keyOf(right) {
			a.strength = vacuous
		} else if left.Is(0, "typeof") || left.Reads(0, "type", "(") {
			a.strength = present
		}
	case slices.Equal(comparisons[operator], []int{0}), strings.HasPrefix(operator, "!"):
		a.strength = present
	}
}

func matcherWord(name string) string {
	word := strings.ToLower(strings.ReplaceAll(strings.TrimSuffix(name, "?"), "_", ""))
	return matcherPrefix.ReplaceAllString(word, "")
}

// readCall reads assertEqual(a, b), expect(a).not.toBe(b), a.Should().Be(b) and assert_equal a, b.
func (a *assertion) readCall(t source.Tokens, isScript bool) {
	word, isNegated := "", false
	isMatcher := func(t source.Token) bool { return t.Kind == source.Name && afterSubject.MatchString(t.Text) }
	if at := slices.IndexFunc(t, isMatcher); at > 0 && len(split(t, t[at].Text)[0]) == at {
		if a.operands, t = []source.Tokens{t[:at]}, t[at:]; a.operands[0].Is(at-1, ".") {
			a.operands[0] = a.operands[0][:at-1]
		}
	}
	for i := 0; i < len(t); i++ {
		if t[i].Kind == source.Name && (i == 0 || t.IsMember(i) || t.Is(i-1, "to", "not_to", "to_not", "::")) {
			if t.Is(i, "not", "not_to", "to_not", "NotTo", "ToNot") || strings.HasPrefix(t[i].Text, "refute") {
				isNegated = true
			}
			word = matcherWord(t[i].Text)
			a.isOnError = a.isOnError || onError.MatchString(word)
			continue
		}
		end := len(t)
		switch {
		case t.Is(i, ".", "!", "::", "?"):
			continue
		case t.Is(i-1, "be") && t.Is(i, "<", "<=", ">", ">="):
			word = "operator"
			continue
		case nesting[t[i].Text] > 0, t.Is(i, "<"):
			i++
			end = closer(t, i)
		}
		a.operands, i = append(a.operands, split(t[i:end], ",")...), end
	}
	a.operands = slices.DeleteFunc(a.operands, func(o source.Tokens) bool { return len(o) == 0 || keyOf(o) == "t" })
	a.rate(word, isNegated)
	if isScript && word == "pass" {
		a.strength = vacuous
	}
}

// closer returns the bracket that closes the arguments, or type arguments, that start at token i.
func closer(t source.Tokens, i int) int {
	for end, depth := i, 1; end < len(t); end++ {
		depth += nesting[t[end].Text]
		if depth == 0 || t.Is(i-1, "<") && t.Is(end, ">") {
			return end
		}
	}
	return len(t)
}

// rate sets the strength of a call from its last matcher and its operands.
func (a *assertion) rate(word string, isNegated bool) {
	known, isKnown := matchers[word]
	all := slices.Concat(a.operands...)
	switch {
	case a.isOnError:
		a.strength = present
		for i, operand := range a.operands {
			isType := errorName.MatchString(keyOf(operand)) && !operand.Has(anyError...) && !isNil(operand)
			isText := slices.ContainsFunc(operand, func(t source.Token) bool {
				return t.Kind == source.String || t.Kind == source.Regex
			})
			if isText && i > 0 && len(operand) == 1 || operand.Reads(0, "match", "=") ||
				operand.Is(0, "{") && operand.Has("message") {
				a.strength = exact
			} else if isType {
				a.strength = max(a.strength, partial)
			}
		}
	case len(a.operands) == 0:
		if isKnown {
			a.strength = known
		}
	case known == truthy || word == "" && len(a.operands) == 1:
		if strings.HasPrefix(word, "fals") != isNegated {
			a.readCondition(a.operands[0], never)
		} else {
			a.readCondition(a.operands[0], always)
		}
	case !slices.ContainsFunc(a.operands, func(o source.Tokens) bool { return !isLiteral(o) }) &&
		(isKnown || isEquality(word)),
		isEquality(word) && !isNegated && len(a.operands) > 1 && keyOf(a.operands[0]) == keyOf(a.operands[1]),
		strings.HasPrefix(word, "greater") && strings.Contains(word, "equal") &&
			len(a.operands) > 1 && compared(a.operands[0], ">=", a.operands[1]) == always:
		a.strength = vacuous
	case isKnown:
		a.strength = known
	case isNegated, a.operands[0].Is(0, "typeof"):
		a.strength = present
	case all.Has(wildcards...) && all.Has("expect", "mock", "ANY"), all.Has(mockWildcards...):
		a.strength = partial
	}
}

var errorName = lazyregexp.New(`^\(?[\w.:]*(Error|Exception|Err[A-Z]|Warning)|^[A-Z][\w.:]*$|^\w+\.[A-Z]\w*$|` +
	`instanceOf`)

func isEquality(word string) bool {
	return word == "" || word == "eq" || word == "same" || strings.HasSuffix(strings.TrimSuffix(word, "s"), "equal") ||
		word == "equalto"
}

// readTolerance finds how far a number may be off.
func (a *assertion) readTolerance(t source.Tokens) {
	number := func(t source.Tokens) float64 {
		n, _ := strconv.ParseFloat(strings.TrimRight(keyOf(t), "fFdDm"), 64) // 0 for what is not a number.
		return n
	}
	third := 0.0
	if len(a.operands) > 2 {
		third = number(a.operands[2])
	}
	for i := range t {
		switch value := t[min(i+2, len(t)):min(i+3, len(t))]; {
		case t.Is(i, tolerances...) && t.Is(i+1, "=", "(", ":") && number(value) > 0:
			a.tolerance = max(a.tolerance, number(value))
		case t.Is(i, "places", "decimal", "precision") && t.Is(i+1, "=", ":"):
			a.tolerance = math.Pow(10, -number(value))
		case t.Is(i, "toBeCloseTo", "assertAlmostEqual") && len(a.operands) > 2 && len(a.operands[2]) == 1:
			a.tolerance = math.Pow(10, -third)
		case t.Is(i, "toBeCloseTo"):
			a.tolerance = 0.01
		case t.Is(i, "InDelta", "InEpsilon", "assertEquals", "AreEqual", "closeTo", "assert_in_delta",
			"BeApproximately"):
			a.tolerance = third
		case t.Is(i, "abs", "Abs") && a.strength == partial && len(a.operands) == 2:
			a.tolerance = number(a.operands[1])
		}
	}
}
