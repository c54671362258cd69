package results

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
)

// readResponse sets the answer of a result, and the thinking and the tool calls
// that it does not have yet.
func readResponse(value jsontext.Value, result *scoring.Result) error {
	if kind := value.Kind(); kind != '{' && kind != '[' {
		if string(value) != rows.NaN {
			result.Response = new(scalarText(value))
		}
		if result.ToolCalls == nil {
			result.ToolCalls = callsInResponse(value)
		}
		return nil
	}
	result.Error = cmp.Or(result.Error, BrokeOff(value))
	reply, ok := readAnyReply(value)
	if result.Messages == nil {
		result.Messages, result.HasNoExamples = reply.conversation, reply.conversation != nil
	}
	if result.ToolCalls == nil && reply.badCall == nil {
		result.ToolCalls = reply.calls
	}
	if result.ToolCalls == nil {
		result.ToolCalls = callsInResponse(value)
	}
	if ok {
		if len(reply.answer) > 0 {
			result.Response = new(JoinText(reply.answer))
		}
		result.Thinking = cmp.Or(result.Thinking, strings.Join(reply.thinking, "\n"))
		return nil
	}
	text, err := jsonText(value)
	result.Response, result.Structured = &text, true
	return err
}

func scalarText(value jsontext.Value) string {
	if value.Kind() == '0' && string(bytes.TrimPrefix(value, []byte("-"))) == rows.Infinity {
		return strings.Replace(string(value), rows.Infinity, "Infinity", 1)
	}
	return rows.Text(value)
}

// jsonText writes a value on one line, spaced as people type it and with no
// needless escapes, so that phrases match. NaN and Infinity become null.
func jsonText(value jsontext.Value) (string, error) {
	var text bytes.Buffer
	decoder := jsontext.NewDecoder(bytes.NewBuffer(value), rows.Lenient)
	encoder := jsontext.NewEncoder(&text, rows.Lenient, jsontext.SpaceAfterColon(true), jsontext.SpaceAfterComma(true))
	for {
		token, err := decoder.ReadToken()
		if errors.Is(err, io.EOF) {
			return strings.TrimSuffix(text.String(), "\n"), nil
		}
		if err != nil {
			return "", err
		}
		if err := encoder.WriteToken(rows.Finite(token)); err != nil {
			return "", err
		}
	}
}

// errorText returns what an error field says, or "" when the call succeeded.
func errorText(value jsontext.Value) string {
	switch kind := value.Kind(); {
	case len(value) == 0, kind == 'n', kind == 'f', string(value) == rows.NaN:
		return ""
	case kind != '{' && kind != '[':
		return strings.TrimSpace(scalarText(value))
	}
	var object struct {
		Message string `json:"message"`
	}
	if json.Unmarshal(value, &object, rows.Lenient) == nil && strings.TrimSpace(object.Message) != "" {
		return object.Message
	}
	text, err := jsonText(value)
	switch {
	case err != nil:
		return string(value)
	case text == "{}", text == "[]":
		return ""
	}
	return text
}

// JoinText joins the text of several blocks. A block may end inside a sentence,
// as around a citation, so a break goes only where two words would fuse.
func JoinText(parts []string) string {
	var text strings.Builder
	for _, part := range parts {
		last, _ := utf8.DecodeLastRuneInString(text.String())
		first, _ := utf8.DecodeRuneInString(part)
		endsWord := isSpacedLetter(last) || strings.ContainsRune(".,:;!?", last)
		if endsWord && isSpacedLetter(first) {
			text.WriteByte('\n')
		}
		text.WriteString(part)
	}
	return text.String()
}

// isSpacedLetter reports whether r is a digit, or a letter of a script that puts
// spaces between words.
func isSpacedLetter(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) &&
		!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer,
			unicode.Myanmar)
}
