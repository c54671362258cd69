package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// Written returns a check's value and options as YAML on one line, with secrets
// masked: "refund, arguments: {amount: 40}".
func Written(c *Check) string {
	at := slices.IndexFunc(kinds, func(k kind) bool { return k.name == c.Kind })
	if at < 0 {
		return ""
	}
	var parts []string
	rest := c.Settings
	for i, name := range append([]string{c.Kind}, kinds[at].options...) {
		setting, isSet := strings.CutPrefix(rest, name+"=")
		if !isSet {
			continue
		}
		var value string
		value, rest = cutValue(setting)
		rest = strings.TrimPrefix(rest, ";")
		if i > 0 {
			value = name + ": " + value
		}
		parts = append(parts, value)
	}
	return safetext.Mask(strings.Join(parts, ", "))
}

// cutValue takes what [typed] wrote from the start of text, and returns it as YAML.
func cutValue(text string) (value, rest string) {
	if quoted, err := strconv.QuotedPrefix(text); err == nil {
		value, _ = strconv.Unquote(quoted)
		return scalar(value, plainScalar), text[len(quoted):]
	}
	tokens := jsontext.NewDecoder(strings.NewReader(text), jsontext.AllowDuplicateNames(true),
		jsontext.AllowInvalidUTF8(true))
	value = flow(tokens)
	return value, text[tokens.InputOffset():]
}

// flow rewrites the next JSON value in YAML's flow style.
func flow(tokens *jsontext.Decoder) string {
	token, err := tokens.ReadToken()
	if err != nil {
		return ""
	}
	switch opening := token.Kind(); opening {
	case '"':
		return scalar(token.String(), plainString)
	case '[', '{':
		var entries []string
		for !slices.Contains([]jsontext.Kind{']', '}', 0}, tokens.PeekKind()) {
			entry := flow(tokens)
			if opening == '{' {
				entry += ": " + flow(tokens)
			}
			entries = append(entries, entry)
		}
		return string(opening) + strings.Join(entries, ", ") + flow(tokens)
	}
	return token.String()
}

var (
	plainScalar = lazyregexp.New(`^-?[\pL\pN_./]([\pL\pN_./ %-]*[\pL\pN_./%])?$`)
	// plainString leaves the quotes on a string that would read as a number.
	plainString = lazyregexp.New(`^[\pL_]([\pL\pN_./ -]*[\pL\pN_./])?$`)
)

// scalar prefers single quotes, in which a pattern's backslashes stand as they are.
func scalar(text string, plain *lazyregexp.Regexp) string {
	switch {
	case plain.MatchString(text) && (plain == plainScalar || !slices.Contains([]string{"true", "false", "null"}, text)):
		return text
	case strings.ContainsAny(text, "'\n\r\t"):
		return strconv.Quote(text)
	}
	return "'" + text + "'"
}
