package judge

import (
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/reasoning"
	"github.com/argate/argate/internal/text/safetext"
)

var codeFence = lazyregexp.New("(?is)^```(?:json)?(.*)```$")

// readReply returns the one JSON object that text is. It never searches prose
// for one, because a judge may be quoting an object that an exhibit planted.
func readReply(text string, validate func([]byte) error) ([]byte, error) {
	answer, _ := reasoning.Answer(text) // Reasoning alone is no JSON object.
	object := jsontext.Value(codeFence.ReplaceAllString(strings.TrimSpace(answer), "$1"))
	if object.Kind() != '{' || !object.IsValid(jsontext.AllowInvalidUTF8(true)) {
		return nil, unclear(text, errors.New("it must be one JSON object with no repeated key, and nothing else"))
	}
	reply, err := safetext.MaskJSON(object) // It goes into the cache.
	if err == nil && validate != nil {
		err = validate(reply)
	}
	if err != nil {
		return nil, unclear(text, err)
	}
	return reply, nil
}

func unclear(text string, cause error) error {
	return fmt.Errorf("the reply is unclear: %w; it was: %s", cause, safetext.Head(text))
}
