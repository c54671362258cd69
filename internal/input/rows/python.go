package rows

import (
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	pythonToken = lazyregexp.New(`'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|True|False|None|nan`)
	pythonWords = map[string]string{"True": "true", "False": "false", "None": "null", "nan": "null"}
)

// FromPython reads a list or a dict as Python prints it, which is how pandas writes one into a cell.
// It returns nil for any other text.
func FromPython(text string) jsontext.Value {
	if text = strings.TrimSpace(text); !strings.HasPrefix(text, "[") && !strings.HasPrefix(text, "{") {
		return nil
	}
	value := jsontext.Value(pythonToken.ReplaceAllStringFunc(text, func(token string) string {
		if word, isWord := pythonWords[token]; isWord {
			return word
		}
		var plain strings.Builder
		for rest := token[1 : len(token)-1]; rest != ""; {
			char, _, tail, err := strconv.UnquoteChar(rest, token[0])
			if err != nil {
				return token
			}
			plain.WriteRune(char)
			rest = tail
		}
		return string(Quote(plain.String()))
	}))
	if !value.IsValid(Lenient) {
		return nil
	}
	return value
}
