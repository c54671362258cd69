package check

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/itchyny/gojq"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

func readJQ(r *Reader, v yamldoc.Value, in entry) Check {
	source := filled(v)
	if source == "" {
		return Check{}
	}
	vars := in.vars
	program, bound := bindPlaceholders(source, vars)
	q, err := r.queries.get(program, compileStrict)
	if err != nil {
		v.Fail("jq is not a jq expression: %v; try it out with jq, and put it in 'single quotes'", err)
	}
	return Check{Settings: string(bound), Test: onJSON(func(input any) string {
		values, _ := decodeJSON(bound) // With none bound, this is null.
		got := untruth(q.Run(input, values))
		if got == "" {
			return ""
		}
		return fmt.Sprintf("expected %s to be true of %s, got %s", problem.Quote(template.Fill(source, vars, nil)), quoteAt("", input), got)
	})}
}

// untruth describes a result, unless it is one or more outputs that are all true.
func untruth(outputs []any, err error) string {
	var halt *gojq.HaltError
	switch {
	case errors.As(err, &halt):
		return "the error " + problem.Quote(fmt.Sprint(halt.Value()))
	case err != nil:
		return "the error " + problem.Quote(err.Error())
	case len(outputs) == 0:
		return "no output"
	}
	for _, output := range outputs {
		if truth, _ := output.(bool); !truth {
			return quoteAt("", output)
		}
	}
	return ""
}

// jq orders values of any two types, so null < 5 and "3" > 5 are both true.
// These comparisons halt instead. As try cannot catch a halt, an expression
// either has jq's own result or fails.
const strictComparisons = `
def _ordered($a; $b):
  if $a != null and ($a | type) == ($b | type) then .
  else "cannot order \($a | type) and \($b | type): a key is missing or has the wrong type" | halt_error end;
def _lt($a; $b): _ordered($a; $b) | $a < $b;
def _le($a; $b): _ordered($a; $b) | $a <= $b;
def _gt($a; $b): _ordered($a; $b) | $a > $b;
def _ge($a; $b): _ordered($a; $b) | $a >= $b;
`

var strictNames = map[gojq.Operator]string{gojq.OpLt: "_lt", gojq.OpLe: "_le", gojq.OpGt: "_gt", gojq.OpGe: "_ge"}

func compileStrict(source string) (*jq.Query, error) {
	parsed, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	makeStrict(reflect.ValueOf(parsed))
	return jq.Compile(strictComparisons+parsed.String(), jqValues)
}

// makeStrict replaces each comparison in a syntax tree, for which gojq has no walker.
func makeStrict(node reflect.Value) {
	switch node.Kind() {
	case reflect.Pointer:
		makeStrict(node.Elem())
		if q, _ := reflect.TypeAssert[*gojq.Query](node); q != nil && strictNames[q.Op] != "" {
			call := &gojq.Func{Name: strictNames[q.Op], Args: []*gojq.Query{q.Left, q.Right}}
			*q = gojq.Query{FuncDefs: q.FuncDefs, Term: &gojq.Term{Type: gojq.TermTypeFunc, Func: call}}
		}
	case reflect.Struct:
		for _, field := range node.Fields() {
			makeStrict(field)
		}
	case reflect.Slice:
		for _, item := range node.Seq2() {
			makeStrict(item)
		}
	}
}
