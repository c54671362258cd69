package check

import (
	"errors"
	"fmt"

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
		return fmt.Sprintf("expected %s to be true of %s, got %s", problem.Quote(template.Fill(source, vars, nil)),
			quoteAt("", input), got)
	})}
}

// untruth describes a result, unless it is one or more outputs that are all true.
func untruth(outputs []any, err error) string {
	var halt *gojq.HaltError
	switch {
	case errors.As(err, &halt):
		return "the error " + problem.Quote(fmt.Sprint(halt.Value()))
	case errors.Is(err, jq.ErrNull):
		return "the error " + problem.Quote(err.Error()) + "; if it may be missing, give it a default with //"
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

func compileStrict(source string) (*jq.Query, error) {
	q, err := jq.Compile(source, jqValues)
	if err != nil {
		return nil, err
	}
	return q.Strict(jq.Condition, nil, jqValues), nil
}
