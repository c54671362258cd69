package safetext

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

// MaskJSON masks each string value by itself, so the JSON stays whole.
// Names stay as they are, since two masked names would collide.
func MaskJSON(value []byte) ([]byte, error) {
	return rewriteJSON(value, func(token jsontext.Token, _ string, isName bool) jsontext.Token {
		if isName || token.Kind() != '"' {
			return token
		}
		return jsontext.String(Mask(token.String()))
	})
}

// MaskAnswer masks JSON that a system gave and that is still to be checked, and reports whether it
// held a secret. Names and numbers count, and a name is the label of its value. What reads as
// code, such as api_key="YOUR_KEY" or token=next_token, stays. So does JSON that is not valid.
func MaskAnswer(value []byte) (masked []byte, heldSecret bool) {
	masked, err := rewriteJSON(value, func(token jsontext.Token, name string, _ bool) jsontext.Token {
		label := name + `="`
		text := label + token.String()
		secrets := append(findShapes(text, isNoPlaceholder), learned().find(text)...)
		if kept := redact(text, span{len(label), len(text)}, secrets); kept != text[len(label):] {
			heldSecret = true
			return jsontext.String(kept)
		}
		return token
	})
	if err != nil || !heldSecret {
		return value, false
	}
	return masked, true
}

func isNoPlaceholder(s *shape, value string) bool {
	isKey := s.isToken && value != strings.ToLower(value) || strings.HasPrefix(value, pemOpening)
	return isKey || strings.ContainsAny(value, "0123456789!@#^")
}

// rewriteJSON passes each string and number through change, with the name of the member whose value it is.
func rewriteJSON(value []byte, change func(t jsontext.Token, name string, isName bool) jsontext.Token) ([]byte, error) {
	lenient := []jsontext.Options{jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)}
	var rewritten bytes.Buffer
	in, out := jsontext.NewDecoder(bytes.NewBuffer(value), lenient...), jsontext.NewEncoder(&rewritten, lenient...)
	for name := ""; ; {
		token, err := in.ReadToken()
		if errors.Is(err, io.EOF) {
			return bytes.TrimSpace(rewritten.Bytes()), nil
		} else if err != nil {
			return nil, err
		}
		nextName := ""
		if kind := token.Kind(); kind == '"' || kind == '0' {
			parent, count := in.StackIndex(in.StackDepth())
			isName := parent == '{' && count%2 == 1
			if isName {
				nextName = token.String()
			}
			token = change(token, name, isName)
		}
		if err := out.WriteToken(token); err != nil {
			return nil, err
		}
		name = nextName
	}
}
