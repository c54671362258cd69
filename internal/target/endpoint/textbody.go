package endpoint

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
)

var (
	// webPage matches the start of a whole page, and not an answer with some markup in it.
	webPage = regexp.MustCompile(`(?is)^\s*(<.*)?<(!doctype html|html|head|body|form)[\s>]`)
	// eventStream matches the start of server-sent events that come under another content type.
	eventStream = regexp.MustCompile(`^\s*(data: ?\{|event: ?\S+\r?\ndata:)`)
	errorEvent  = regexp.MustCompile(`(?m)^event: ?error\r?$`)
	eventData   = regexp.MustCompile(`(?m)^data: ?(.*)`)

	errCutShort = errors.New("its JSON is cut short")
)

// readText takes a body that is not one JSON value for the answer, unless it
// is JSON that broke off, or a stream that did.
func readText(body []byte, contentType string) (scoring.Result, error) {
	split := jsonLines
	if strings.Contains(contentType, "event-stream") || eventStream.Match(body) {
		split = serverEvents
	}
	events, err := split(body, strings.Contains(contentType, "json"))
	if err != nil {
		return scoring.Result{}, err
	}
	result := textResult(body)
	for i, event := range events {
		result.Error = cmp.Or(result.Error, eventFailure(event, i == len(events)-1))
	}
	return result, nil
}

// jsonLines returns the JSON values of a body, or none if it is text that only starts like JSON.
func jsonLines(body []byte, saysJSON bool) (values []jsontext.Value, err error) {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), rows.Lenient)
	for {
		kind := jsontext.Value(body[decoder.InputOffset():]).Kind()
		isNested := kind == '{' || kind == '['
		value, err := decoder.ReadValue()
		switch {
		case errors.Is(err, io.EOF) && (values != nil || !saysJSON):
			return values, nil
		case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF) && (isNested || saysJSON):
			return nil, errCutShort
		case err != nil && isNested && saysJSON:
			return nil, fmt.Errorf("its JSON is broken: %w", err)
		case len(value) == 0, !isNested:
			return nil, nil
		}
		values = append(values, value.Clone())
	}
}

// serverEvents returns the data of each server-sent event that is a JSON object.
func serverEvents(body []byte, _ bool) (values []jsontext.Value, err error) {
	if at := errorEvent.FindIndex(body); at != nil {
		return nil, fmt.Errorf("its stream has an error event: %s", bytes.TrimSpace(body[at[1]:]))
	}
	for _, match := range eventData.FindAllSubmatch(body, -1) {
		if data := jsontext.Value(match[1]); data.Kind() == '{' {
			values = append(values, data)
		}
	}
	// An event ends with a line break, and may hold text that is no JSON.
	if len(values) > 0 && !bytes.HasSuffix(body, []byte("\n")) && !values[len(values)-1].IsValid(rows.Lenient) {
		return nil, errCutShort
	}
	return values, nil
}

// eventFailure also looks where the streams of Anthropic, OpenAI's Responses and Ollama say how they ended.
func eventFailure(event jsontext.Value, isLast bool) string {
	var parts struct {
		Delta    jsontext.Value `json:"delta"`
		Response jsontext.Value `json:"response"`
		Done     jsontext.Value `json:"done"`
	}
	_ = decode(event, &parts) // An event of any other shape has none.
	failure := cmp.Or(results.Failure(event), results.BrokeOff(parts.Delta))
	switch {
	case !isLast:
		return failure
	case parts.Done.Kind() == 'f':
		return cmp.Or(failure, "the stream ended before it was done")
	}
	return cmp.Or(failure, results.BrokeOff(parts.Response))
}
