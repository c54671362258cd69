package endpoint

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

// webPage matches the start of a whole page, and not an answer with some markup in it.
var webPage = lazyregexp.New(`(?is)^\s*(<.*)?<(!doctype html|html|head|body|form)[\s>]`)

// readText takes a body that is neither one JSON value nor a stream for the answer, unless it is JSON that broke off.
func readText(body []byte, contentType string) (scoring.Result, error) {
	kind, saysJSON := jsontext.Value(body).Kind(), strings.Contains(contentType, "json")
	isNested := kind == '{' || kind == '['
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), rows.Lenient)
	err := decoder.SkipValue()
	if err == nil && isNested {
		err = decoder.SkipValue()
	}
	switch {
	case errors.Is(err, io.EOF) && saysJSON, errors.Is(err, io.ErrUnexpectedEOF) && (isNested || saysJSON):
		return scoring.Result{}, errors.New("its JSON is cut short")
	case err != nil && isNested && saysJSON:
		return scoring.Result{}, fmt.Errorf("its JSON is broken: %w", err)
	}
	return textResult(body), nil
}
