package results

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// anthropicBatch reads the results of Anthropic's Message Batches API.
type anthropicBatch struct{}

func (anthropicBatch) claims(record rows.Record) bool {
	return !record.Fields.Has("id") && record.Fields.Has("custom_id", "result")
}

func (anthropicBatch) read(record rows.Record) ([]scoring.Result, error) {
	var row struct {
		Result struct {
			Type    string         `json:"type"`
			Message jsontext.Value `json:"message"`
			Error   jsontext.Value `json:"error"`
		} `json:"result"`
	}
	if err := decodeAs("Anthropic", record.Fields, &row); err != nil {
		return nil, err
	}
	if outcome := row.Result; outcome.Type != "succeeded" {
		// The error is the API's whole error body, which has an error of its own.
		body, _ := Completion(outcome.Error)
		failure := cmp.Or(body.Error, errorText(outcome.Error), "the request's result is "+problem.Quote(outcome.Type))
		return withCustomID(record, scoring.Result{Error: failure})
	}
	result, err := Completion(row.Result.Message)
	if err != nil {
		return nil, err
	}
	return withCustomID(record, result)
}
