package rows

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/width"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// Encode writes text, numbers and JSON that is known to be valid, so it cannot fail. Keys are sorted.
func Encode(value any) jsontext.Value {
	text, _ := json.Marshal(value, Lenient, json.Deterministic(true))
	return text
}

// Quote writes text as a JSON string. Bytes that are not UTF-8 are replaced.
func Quote(text string) jsontext.Value {
	quoted, _ := jsontext.AppendQuote(nil, text) // The error only tells of that.
	return quoted
}

// Members returns those of an object, and nil for anything else.
func Members(value []byte) (members map[string]jsontext.Value) {
	if jsontext.Value(value).Kind() != '{' || json.Unmarshal(value, &members, Lenient) != nil {
		return nil
	}
	return members
}

// Text returns what a JSON string says, and any other value as it was typed.
func Text(value jsontext.Value) string {
	if value.Kind() != '"' {
		return string(value)
	}
	// The library would validate the string again, at several times this cost.
	var text strings.Builder
	text.Grow(len(value) - 2)
	for rest := value[1 : len(value)-1]; ; {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			text.Write(rest)
			return text.String()
		}
		escape := string(rest[at:min(at+len(`\u0000`), len(rest))])
		char, _, tail, err := strconv.UnquoteChar(escape, '"')
		if err != nil {
			// Go has no \/ and no surrogates. Half a pair is replaced, with an error.
			whole, _ := jsontext.AppendUnquote(nil, value)
			return string(whole)
		}
		text.Write(rest[:at])
		text.WriteRune(char)
		rest = rest[at+len(escape)-len(tail):]
	}
}

// ParseBool reads a yes or a no as people type them, in any letter case.
func ParseBool(text string) (value, ok bool) {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "true", "t", "yes", "y", "on", "1", "1.0", "pass", "passed":
		return true, true
	case "false", "f", "no", "n", "off", "0", "0.0", "fail", "failed":
		return false, true
	}
	return false, false
}

var (
	ambiguousComma = lazyregexp.New(`^[-+]?[1-9]\d{0,2},\d{3}$`)
	// notations lists the ways to write a number, each with its way back to Go's.
	notations = []struct {
		pattern *lazyregexp.Regexp
		plain   *strings.Replacer
	}{
		{lazyregexp.New(`^[-+]?\d*,\d+([eE][-+]?\d+)?$`), strings.NewReplacer(",", ".")},
		{lazyregexp.New(`^[-+]?[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?$`), strings.NewReplacer(",", "")},
		{lazyregexp.New(`^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d+)?$`), strings.NewReplacer(".", "", ",", ".")},
		{lazyregexp.New(`^[-+]?[1-9]\d{0,2}([ '_]\d{3})+([.,]\d+)?$`),
			strings.NewReplacer(" ", "", "'", "", "_", "", ",", ".")},
	}
	typography = strings.NewReplacer("\u00A0", " ", "\u202F", " ", "\u2009", " ", "’", "'", "−", "-")
)

// ParseNumber reads a finite number as people type it: with a decimal comma,
// thousands marks, or one of units before or after it. A lone point is always a
// decimal point. The error's text is the cause, then the fix.
func ParseNumber(text string, units ...string) (float64, error) {
	if number, ok := parsePlain(text); ok {
		return number, nil
	}
	digits := trimUnits(typography.Replace(width.Fold.String(text)), units)
	if number, ok := parsePlain(digits); ok {
		return number, nil
	}
	if ambiguousComma.MatchString(digits) {
		return 0, fmt.Errorf("%s is ambiguous, as the comma may mark thousands or decimals; write %s or %s",
			problem.Quote(text), strings.ReplaceAll(digits, ",", ""), strings.ReplaceAll(digits, ",", "."))
	}
	for _, notation := range notations {
		if notation.pattern.MatchString(digits) {
			if number, ok := parsePlain(notation.plain.Replace(digits)); ok {
				return number, nil
			}
		}
	}
	switch strings.TrimPrefix(text, "-") {
	case NaN:
		text = "NaN"
	case Infinity:
		text = strings.Replace(text, Infinity, "Infinity", 1)
	}
	fix := "write one such as 12.5"
	if len(units) > 0 {
		fix += ", in " + units[0]
	}
	return 0, fmt.Errorf("%s is not a finite number; %s", problem.Quote(text), fix)
}

func parsePlain(text string) (float64, bool) {
	number, err := strconv.ParseFloat(text, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0) && !strings.ContainsAny(text, "xX_")
}

func trimUnits(text string, units []string) string {
	text = strings.ToLower(strings.TrimSpace(text))
	for _, unit := range units {
		unit = strings.ToLower(unit)
		text = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(text, unit), unit))
	}
	return text
}
