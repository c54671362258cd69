package hazard

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	percentField = lazyregexp.New(`%(\(\w+\)|\[\d+\])?[-+#0-9.]*[a-zA-Z%]`)
	braceField   = lazyregexp.New(`\{\{|\{[^{}]*\}`)
	numericField = lazyregexp.New(`^(%|\{.*:).*[df]\}?$`)
	namedField   = lazyregexp.New(`^(%[(\[]|\{\w)`)
	spaceEscapes = strings.NewReplacer(`\n`, " ", `\t`, " ", "\\\n", " ")
)

// unquote parts a string token into its prefix, in lower case, and its contents.
func unquote(token string) (prefix, body string) {
	at := strings.IndexAny(token, "\"'`")
	if at < 0 {
		return "", token
	}
	quote := token[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(token[at:], triple) {
		quote = triple
	}
	return strings.ToLower(token[:at]), strings.TrimSuffix(token[at+len(quote):], quote)
}

// literals sketches strings that stand side by side.
func (t *tracer) literals(e expr) sketch {
	var parts []sketch
	for _, token := range e.Tokens[e.from:e.to] {
		if token.Kind != source.String {
			continue
		}
		switch prefix, body := unquote(token.Text); {
		case e.Language.IsScript() && strings.HasPrefix(token.Text, "`"):
			parts = append(parts, t.interpolate(body, "${", `\$`))
		case strings.Contains(prefix, "f"):
			parts = append(parts, t.interpolate(body, "{", "{{"))
		default:
			parts = append(parts, plain(body))
		}
	}
	return join(parts...)
}

func plain(text string) sketch { return sketch(spaceEscapes.Replace(text)) }

// interpolate sketches a template or f-string, whose code runs from open to a closing brace.
func (t *tracer) interpolate(body, open, escaped string) sketch {
	var parts []sketch
	for body = strings.ReplaceAll(body, escaped, " "); body != ""; {
		text, rest, _ := strings.Cut(body, open)
		end := closingBrace(rest)
		parts = append(parts, plain(text), t.field(rest[:end]))
		body = rest[min(end+1, len(rest)):]
	}
	return join(parts...)
}

func closingBrace(text string) int {
	depth := 0
	for i, r := range text {
		switch {
		case r == '{':
			depth++
		case r == '}' && depth == 0:
			return i
		case r == '}':
			depth--
		}
	}
	return len(text)
}

// field sketches the code inside a template or f-string.
func (t *tracer) field(text string) sketch {
	if text == "" {
		return ""
	}
	inner := code{source.Parse(t.Path, []byte(text))}
	e := expr{inner, 0, len(inner.Tokens)}
	if format := e.find(":", "!"); format >= 0 && t.Language == source.Python {
		if numericField.MatchString("{" + text) {
			return trusted
		}
		e.to = format
	}
	return t.sketch(e)
}

// fill puts values into the fields of a format. A field that names its value
// is unknown if any value is.
func fill(format sketch, fields *lazyregexp.Regexp, values []sketch) sketch {
	anyValue := trusted
	if slices.ContainsFunc(values, func(s sketch) bool { return s.unknowns() > 0 }) {
		anyValue = unknown
	}
	n := 0
	return join(sketch(fields.ReplaceAllStringFunc(string(format), func(field string) string {
		if field == "%%" || field == "{{" {
			return field[1:]
		}
		n++
		switch {
		case numericField.MatchString(field):
			return string(trusted)
		case namedField.MatchString(field) || n > len(values):
			return string(anyValue)
		}
		return string(values[n-1])
	})))
}
