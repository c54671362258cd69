// Package jq runs the jq expressions of a spec.
package jq

import (
	"bytes"
	"context"
	stdjson "encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/itchyny/gojq"

	"github.com/argate/argate/internal/input/yamldoc"
)

const (
	timeLimit   = 10 * time.Second
	mostOutputs = 1 << 20
)

// A Query is a compiled jq expression. It cannot read files or the
// environment, and is safe for concurrent use.
type Query struct {
	source string
	code   *gojq.Code
	// isQuick spares each run a timer, which costs as much as a short expression.
	isQuick bool
	tracker *KeyTracker
}

// Compile prepares an expression that may use variables, named with their "$".
func Compile(source string, variables ...string) (*Query, error) {
	parsed, err := gojq.Parse(source)
	if err != nil {
		return nil, err
	}
	code, err := gojq.Compile(parsed, gojq.WithVariables(variables))
	if err != nil {
		return nil, err
	}
	return &Query{source: source, code: code, isQuick: cannotLoop(parsed)}, nil
}

// Read compiles a value of a spec. It returns nil after recording a mistake.
func Read(v yamldoc.Value, variables ...string) *Query {
	source := v.Text()
	if !v.IsScalar() {
		return nil
	}
	q, err := Compile(source, variables...)
	if err != nil {
		v.Fail("%s is not a jq expression: %v; try it out with jq, and put it in 'single quotes'", v.Name(), err)
	}
	return q
}

// String returns the expression as it was written.
func (q *Query) String() string { return q.source }

// Decode turns JSON into the value that Run takes. Long integers keep every digit.
func Decode(text []byte) (any, error) {
	var value any
	if hasLongInteger(text) && stdjson.Valid(text) {
		decoder := stdjson.NewDecoder(bytes.NewReader(text))
		decoder.UseNumber()
		err := decoder.Decode(&value)
		return value, err
	}
	err := json.Unmarshal(text, &value, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))
	return value, err
}

// hasLongInteger looks for more digits than a float64 is sure to hold, other than after a point.
func hasLongInteger(text []byte) bool {
	start := 0
	for i, c := range text {
		if c < '0' || c > '9' {
			start = i + 1
		} else if i-start == 15 && (start == 0 || text[start-1] != '.') {
			return true
		}
	}
	return false
}

// Run returns every output of the expression, given a value for each variable.
func (q *Query) Run(input any, variables ...any) ([]any, error) {
	if q.tracker != nil {
		q.tracker.input = input
	}
	ctx := context.Background()
	if !q.isQuick {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, timeLimit)
		defer cancel()
	}
	var outputs []any
	for results := q.code.RunWithContext(ctx, input, variables...); len(outputs) <= mostOutputs; {
		output, ok := results.Next()
		if !ok {
			return outputs, nil
		}
		if err, failed := output.(error); failed {
			return nil, causeOf(err)
		}
		outputs = append(outputs, output)
	}
	return nil, fmt.Errorf("it has over %d outputs", mostOutputs)
}

func causeOf(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("it ran for over %v", timeLimit)
	}
	if halted, ok := errors.AsType[*gojq.HaltError](err); ok {
		if cause, ok := halted.Value().(error); ok {
			return cause
		}
	}
	return err
}

// Show prints an output as compact JSON.
func Show(output any) string {
	text, _ := gojq.Marshal(output) // It fails for no value that jq can make.
	return string(text)
}
