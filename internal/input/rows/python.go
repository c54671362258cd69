package rows

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"
)

// pythonWords has the e of an exponent too, as in 1e-05.
var pythonWords = map[string]string{"True": "true", "False": "false", "None": "null", "nan": "null", "e": "e"}

// FromPython reads a list or a dict as Python prints it, which is how pandas writes one into a cell.
// It returns nil for any other text.
func FromPython(text string) (value jsontext.Value) {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return nil
	}
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	for ok := true; text != ""; {
		switch word := text[:len(text)-len(strings.TrimLeft(text, letters))]; {
		case text[0] == '\'' || text[0] == '"':
			var plain []byte
			plain, text, ok = cutPythonString(text)
			value, _ = jsontext.AppendQuote(value, plain) // Bytes that are not UTF-8 are replaced.
		case word != "":
			value, text, ok = append(value, pythonWords[word]...), text[len(word):], pythonWords[word] != ""
		default:
			value, text = append(value, text[0]), text[1:]
		}
		if !ok {
			return nil
		}
	}
	if !value.IsValid(Lenient) {
		return nil
	}
	return value
}

func cutPythonString(text string) (plain []byte, rest string, ok bool) {
	quote, rest := text[:1], text[1:]
	for {
		at := strings.IndexAny(rest, quote+`\`)
		if at < 0 {
			return nil, "", false
		}
		if plain = append(plain, rest[:at]...); rest[at] == quote[0] {
			return plain, rest[at+1:], true
		}
		char, _, tail, err := strconv.UnquoteChar(rest[at:], quote[0])
		if err != nil {
			return nil, "", false
		}
		plain, rest = utf8.AppendRune(plain, char), tail
	}
}
