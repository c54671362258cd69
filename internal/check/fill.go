package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A Scope is the case for which checks are read. The zero Scope fills nothing.
type Scope struct {
	Vars template.Vars
	// Case is where a value that does not suit its check is reported.
	Case yamldoc.Value
}

// patternKeys are those whose text is a regular expression, in a check or in a schema.
var patternKeys = []string{"regex", "not_regex", "pattern"}

// IsCode reports whether a check's key names what is run, which a case's vars never choose.
func IsCode(key string) bool {
	return slices.Contains([]string{"command", "worker", "interpreter", "python", "node"}, key)
}

// workedAnswer matches a dataset's answer as GSM8K writes it: steps, then the result,
// in which commas mark thousands.
var workedAnswer = lazyregexp.New(`\n#### *(-?\d+(?:,\d{3})*(?:\.\d+)?)\s*$`)

func resultOf(answer string) string {
	if match := workedAnswer.FindStringSubmatch(answer); match != nil {
		return strings.ReplaceAll(match[1], ",", "")
	}
	return answer
}

// fill replaces the placeholders in an entry's values. A value stays text: it is
// escaped in a pattern, jq gets it as a variable, and a command line never holds it.
// A key that names only blank cells is left out.
func (in *entry) fill(scope Scope) {
	for name, value := range in.values {
		if IsCode(name) || !template.IsIn(value) {
			continue
		}
		if template.IsBlank(value, scope.Vars) {
			delete(in.values, name)
			continue
		}
		if name == "jq" {
			in.vars = scope.Vars.NamedIn(value.Text())
			continue
		}
		in.values[name] = value.Rewrite(template.Mark, scope.Case, func(scalar yamldoc.Value) (string, bool) {
			if slices.Contains(patternKeys, scalar.Name()) {
				return template.Fill(scalar.Text(), scope.Vars, regexp.QuoteMeta), false
			}
			whole, ok := template.Whole(scalar.Text(), scope.Vars)
			if !ok {
				return template.Fill(scalar.Text(), scope.Vars, nil), false
			}
			if name == "number" {
				whole.Text = resultOf(whole.Text)
			}
			in.hasCells = in.hasCells || whole.IsCell
			// Typing may respell a cell, and a check's own value is read from its text anyway.
			if typed := whole.Typed(); typed.Text == whole.Text || !value.IsScalar() {
				whole = typed
			}
			return whole.Text, whole.IsJSON
		})
	}
}

const jqValues = "$_values"

// takesPattern matches jq up to the opening quote of a regular expression.
var takesPattern = lazyregexp.New(`\b(test|match|capture|scan|splits|g?sub)\s*\(\s*$`)

// bindPlaceholders turns each placeholder in a jq program into an element of
// jqValues, and returns those elements as a JSON list.
func bindPlaceholders(source string, vars template.Vars) (program string, values []byte) {
	var out strings.Builder
	var list []string
	done := 0
	for p := range template.Placeholders(source) {
		value, ok := vars.Lookup(p.Name)
		if !ok {
			continue
		}
		reference := jqValues + "[" + strconv.Itoa(len(list)) + "]"
		if quote := openString(source[:p.Start]); quote < 0 {
			value = value.Typed()
		} else if reference, value.IsJSON = `\(`+reference+`)`, false; takesPattern.MatchString(source[:quote]) {
			value.Text = regexp.QuoteMeta(value.Text)
		}
		out.WriteString(source[done:p.Start] + reference)
		list, done = append(list, string(value.JSON())), p.End
	}
	if list == nil {
		return source, nil
	}
	return out.String() + source[done:], []byte("[" + strings.Join(list, ",") + "]")
}

// openString returns where the string opens that the start of a jq program ends in, or -1.
func openString(start string) int {
	var open []int // the offsets of quotes and of "(", innermost last
	for i := 0; i < len(start); i++ {
		inString := len(open) > 0 && start[open[len(open)-1]] == '"'
		switch c := start[i]; {
		case inString && c == '\\':
			i++
			if strings.HasPrefix(start[i:], "(") {
				open = append(open, i)
			}
		case inString && c == '"', !inString && c == ')' && len(open) > 0:
			open = open[:len(open)-1]
		case !inString && (c == '"' || c == '('):
			open = append(open, i)
		}
	}
	if len(open) > 0 && start[open[len(open)-1]] == '"' {
		return open[len(open)-1]
	}
	return -1
}
