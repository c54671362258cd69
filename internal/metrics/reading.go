package metrics

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// A reading is one value in one run: a number, a truth value, or why it is neither.
type reading struct {
	number    *float64
	truth     *bool
	isDefault bool
	// lack completes the sentence "the value ...". A default keeps that of what it replaced.
	lack string
}

// readings holds a run's values by name. Only the exit code may be absent.
type readings map[string]reading

const missing = "is missing"

func measure(values []spec.MetricValue, document any) readings {
	measured := readings{}
	for _, value := range values {
		r := evaluate(value.JQ, document)
		if r.lack != "" && value.Default != nil {
			r = reading{number: value.Default, isDefault: true, lack: r.lack}
		}
		measured[value.Name] = r
	}
	return measured
}

func evaluate(expression string, document any) reading {
	q, err := jq.Compile(expression)
	var outputs []any
	if err == nil {
		outputs, err = q.Measurement().Run(document)
	}
	switch {
	case errors.Is(err, jq.ErrNull):
		return reading{lack: missing + ": " + safetext.Head(strings.TrimSuffix(err.Error(), ": "+jq.ErrNull.Error()))}
	case err != nil:
		return reading{lack: "could not be computed: " + quote(err.Error())}
	case len(outputs) == 0:
		return reading{lack: missing}
	case len(outputs) > 1:
		return reading{lack: fmt.Sprintf("is %d values, not one", len(outputs))}
	}
	if number, ok := outputs[0].(float64); ok &&
		(math.IsNaN(number) || math.Abs(number) == math.MaxFloat64 || math.IsInf(number, 0)) {
		return reading{lack: "is not a finite number"}
	}
	return readingOf(jsontext.Value(jq.Show(outputs[0])))
}

func readingOf(value jsontext.Value) reading {
	switch kind := value.Kind(); kind {
	case 't', 'f':
		return reading{truth: new(kind == 't')}
	case 'n', 0:
		return reading{lack: missing}
	case '"':
		return reading{lack: "is the text " + safetext.Head(string(value)) + ", not a number"}
	}
	number, err := strconv.ParseFloat(string(value), 64)
	if err != nil {
		return reading{lack: "is " + quote(string(value)) + ", not a number"}
	}
	return reading{number: &number}
}

func quote(text string) string { return problem.Quote(safetext.Head(text)) }

// asNumber returns the number, or why there is none.
func (r reading) asNumber() (number float64, lack string) {
	switch {
	case r.number != nil:
		return *r.number, ""
	case r.truth != nil:
		return 0, fmt.Sprintf("is %t, not a number", *r.truth)
	}
	return 0, r.lack
}

// json is null for a value that was not measured.
func (r reading) json() jsontext.Value {
	switch {
	case r.number != nil:
		return jsontext.Value(jq.Show(*r.number))
	case r.truth != nil:
		return jsontext.Value(strconv.FormatBool(*r.truth))
	}
	return jsontext.Value("null")
}
