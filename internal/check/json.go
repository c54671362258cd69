package check

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// onJSON turns a test of a JSON value into a test of the reply that holds one.
func onJSON(test func(any) string) func(*Reply) string {
	return func(r *Reply) string {
		value, err := replyJSON(r.Text)
		if err != nil {
			return fmt.Sprintf("expected JSON, alone or in a code fence, got %s (%s)",
				problem.Quote(strings.TrimSpace(r.Text)), problem.Quote(err.Error()))
		}
		return test(value)
	}
}

// fence captures a code block's language, and its text in two parts. A block
// closes only at an end of a line, which cannot be inside a JSON string.
var fence = lazyregexp.New("(?ms)(?:```+|~~~+)[ \t]*([\\w+#-]*)[ \t]*([\r\n{\\[])(.*?)" +
	"(?:^[ \t]*(?:```+|~~~+)|(?:```+|~~~+)[ \t\r]*$|\\z)")

// replyJSON decodes the whole text, or else its last block marked as JSON, or
// else its last unmarked block. An earlier block never stands in for a broken one.
func replyJSON(text string) (any, error) {
	value, err := decodeJSON([]byte(strings.TrimSpace(strings.TrimPrefix(text, "\ufeff"))))
	if err == nil {
		return value, nil
	}
	blocks := fence.FindAllStringSubmatch(text, -1)
	for _, language := range []string{"json", ""} {
		for _, block := range slices.Backward(blocks) {
			if strings.EqualFold(block[1], language) {
				return decodeJSON([]byte(block[2] + block[3]))
			}
		}
	}
	return nil, err
}

// decodeJSON keeps every digit of an integer, since long ids differ in their last.
func decodeJSON(text []byte) (any, error) {
	value, err := jsonschema.UnmarshalJSON(bytes.NewReader(text))
	return boundNumbers(value), err
}

// boundNumbers rounds numbers such as 1e999999999, which the schema validator
// would otherwise try to write out in full.
func boundNumbers(value any) any {
	const mostDigits = 400
	switch v := value.(type) {
	case json.Number:
		if len(v) > mostDigits || strings.ContainsAny(string(v), "eE") {
			return max(-math.MaxFloat64, min(toFloat(string(v)), math.MaxFloat64))
		}
	case []any:
		for i := range v {
			v[i] = boundNumbers(v[i])
		}
	case map[string]any:
		for key := range v {
			v[key] = boundNumbers(v[key])
		}
	}
	return value
}

func readJSON(v yamldoc.Value) any {
	value, _ := decodeJSON(v.JSON()) // It is always valid.
	return value
}

// quoteAt keeps a value beside its key, by which a password is recognised.
func quoteAt(path string, value any) string {
	if path == "" {
		return problem.Quote(jq.Show(value))
	}
	return problem.Quote(path + ": " + jq.Show(value))
}
