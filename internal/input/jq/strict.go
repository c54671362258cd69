package jq

import (
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/argate/argate/internal/input/rows"
)

// This file keeps a missing value, which is null in jq, from meeting a condition.

// ErrNull is wrapped by the error of a strict expression that lacked a key, or compared a null.
var ErrNull = errors.New("a value is missing")

// A Use is what an expression's output is for.
type Use int

const (
	// Condition is for an output that must not be true by accident. It may be false for want of a key.
	Condition Use = iota
	// Measure is for an output that must be null, if it is anything, for want of a key.
	Measure
	// Text is for an output that decides nothing itself. Its keys are tracked, and nothing stops it.
	Text
)

var comparisons = []gojq.Operator{gojq.OpLt, gojq.OpLe, gojq.OpGt, gojq.OpGe, gojq.OpEq, gojq.OpNe}

// Strict returns the expression with an error, which try cannot catch, in place of each lookup and comparison that
// could decide its output by accident. So it has either jq's own result, or none. With a tracker, which may be nil,
// it is not safe for concurrent use.
func (q *Query) Strict(use Use, tracker *KeyTracker, variables ...string) *Query {
	return q.strict(use, tracker, nil, variables)
}

// wholeAggregates keep jq from measuring a null as empty, and from passing over one in a list.
const wholeAggregates = `def _length: length; def length: if . == null then null else _length end;
def _whole(f): if any(.[]; . == null) then null else f end;
def _minimum: min; def min: _whole(_minimum);
def _maximum: max; def max: _whole(_maximum);
def _sum: add; def add: _whole(_sum); .`

// Measurement is like [Query.Strict] for a [Measure], and length, min, max and add give null for want of a value.
func (q *Query) Measurement() *Query {
	aggregates, _ := gojq.Parse(wholeAggregates) // It is constant.
	return q.strict(Measure, nil, aggregates.FuncDefs, nil)
}

func (q *Query) strict(use Use, tracker *KeyTracker, definitions []*gojq.FuncDef, variables []string) *Query {
	parsed := q.parse()
	r := rewriter{use: use, tracker: tracker, absences: absencesIn(parsed, use)}
	if use != Text {
		visit(reflect.ValueOf(parsed), r.guardComparison)
	}
	visit(reflect.ValueOf(parsed), r.guardLookups)
	parsed.FuncDefs = slices.Concat(definitions, parsed.FuncDefs)
	strict := q.rewritten(parsed, append(r.functions, gojq.WithVariables(variables))...)
	strict.tracker = tracker
	return strict
}

// A rewriter puts calls of Go functions into a syntax tree.
type rewriter struct {
	use       Use
	tracker   *KeyTracker
	absences  absences
	functions []gojq.CompilerOption
}

func (r *rewriter) call(f func(input any, args []any) any, args ...*gojq.Query) *gojq.Query {
	name := fmt.Sprint("_strict", len(r.functions))
	r.functions = append(r.functions, gojq.WithFunction(name, len(args), len(args), f))
	return &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: name, Args: args}}}
}

// guardLookups turns .a.b into ((. | guard("a")).a | guard("b")).b, in which a computed index keeps its input.
func (r *rewriter) guardLookups(term *gojq.Term) {
	absence, unguarded := r.absences.ofTerm[term], optionalSuffixes(term)
	if absence == expected || unguarded < 0 {
		return
	}
	rebuilt, suffixes := *term, term.SuffixList
	if term.Type == gojq.TermTypeIndex && unguarded == 0 {
		rebuilt = gojq.Term{Type: gojq.TermTypeIdentity}
		suffixes = slices.Concat([]*gojq.Suffix{{Index: term.Index}}, suffixes)
	}
	rebuilt.SuffixList = slices.Clone(suffixes[:unguarded])
	for _, suffix := range suffixes[unguarded:] {
		if key := fixedKey(suffix.Index); key != nil {
			guard := r.call(r.lookupGuard(absence != misleading || r.use == Text), key)
			guarded := &gojq.Query{Left: &gojq.Query{Term: new(rebuilt)}, Op: gojq.OpPipe, Right: guard}
			rebuilt = gojq.Term{Type: gojq.TermTypeQuery, Query: guarded}
		}
		rebuilt.SuffixList = append(rebuilt.SuffixList, suffix)
	}
	*term = rebuilt
}

// lookupGuard returns a function that lets its input through, if that has the key.
func (r *rewriter) lookupGuard(mayLack bool) func(any, []any) any {
	tracker, lookup := r.tracker, r.tracker.add()
	return func(input any, args []any) any {
		key, isText := args[0].(string)
		lacks := input == nil
		switch container := input.(type) {
		case map[string]any:
			_, has := container[key]
			lacks = isText && !has
			tracker.note(lookup, container, key, lacks)
		case []any:
			lacks = gojq.TypeOf(args[0]) == "number" &&
				(gojq.Compare(args[0], len(container)) >= 0 || gojq.Compare(args[0], -len(container)) < 0)
		}
		if lacks && !mayLack {
			return halt(fmt.Errorf("it reads %s, which is not there: %w", gojq.Preview(args[0]), ErrNull))
		}
		return input
	}
}

func (r *rewriter) guardComparison(e *gojq.Query) {
	if !slices.Contains(comparisons, e.Op) || asksForNull(e) {
		return
	}
	op := e.Op
	hasLiteral := isLiteral(e, gojq.TermTypeString, gojq.TermTypeNumber, gojq.TermTypeTrue, gojq.TermTypeFalse)
	minds := hasLiteral && !r.absences.isAlternative[e] // .n == 1 or .n == "1" allows for both types.
	mayBeNull := op == gojq.OpEq && (isVariable(e.Left) || isVariable(e.Right))
	e.Left = r.call(func(_ any, args []any) any {
		if err := checkComparison(op, args[0], args[1], minds); err != nil && !mayBeNull {
			return halt(fmt.Errorf("it compares %s with %s: %w", gojq.Preview(args[0]), gojq.Preview(args[1]), err))
		}
		return gojq.Compare(args[0], args[1])
	}, e.Left, e.Right)
	e.Right = &gojq.Query{Term: &gojq.Term{Type: gojq.TermTypeNumber, Number: "0"}}
}

func checkComparison(op gojq.Operator, left, right any, mindsSpelling bool) error {
	switch {
	case left == nil && right == nil, op != gojq.OpEq && (left == nil || right == nil):
		return ErrNull
	case gojq.TypeOf(left) == gojq.TypeOf(right):
		return nil
	case op != gojq.OpEq && op != gojq.OpNe:
		return errors.New("their types differ")
	case mindsSpelling && (spells(left, right) || spells(right, left)):
		return errors.New("only one is text, so they are never equal")
	}
	return nil
}

// halt wraps an error so that try cannot catch it. Only running halt_error makes such an error.
func halt(cause error) any {
	halted, _ := haltError.Run(cause).Next()
	return halted
}

var haltError, _ = gojq.Compile(&gojq.Query{
	Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: "halt_error"}},
})

// spells reports whether a value is text such as "False" or "1", where the other is that boolean or number.
func spells(value, other any) bool {
	text, _ := value.(string)
	if truth, isBoolean := other.(bool); isBoolean {
		return strings.EqualFold(text, fmt.Sprint(truth))
	}
	number, err := rows.ParseNumber(text)
	return err == nil && gojq.Compare(number, other) == 0
}

// WithStrictInterpolation returns the expression with "\(x)" failing where x is null, which jq writes as a word.
func (q *Query) WithStrictInterpolation(variables ...string) *Query {
	check, _ := gojq.Parse(`if . == null then error("it puts null in a text") end`) // It is constant.
	parsed := q.parse()
	visit(reflect.ValueOf(parsed), func(text *gojq.String) {
		for _, part := range text.Queries {
			if part.Term.Type == gojq.TermTypeQuery {
				part.Term.Query = &gojq.Query{Left: part.Term.Query, Op: gojq.OpPipe, Right: check}
			}
		}
	})
	return q.rewritten(parsed, gojq.WithVariables(variables))
}
