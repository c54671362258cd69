package results

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
)

// openAIBatch reads the output and error files of OpenAI's Batch API.
type openAIBatch struct{}

func (openAIBatch) claims(record rows.Record) bool {
	if !record.Fields.Has("custom_id") {
		return false
	}
	var response struct {
		Body jsontext.Value `json:"body"`
	}
	if value := firstSet(record.Fields.Get("response")); value != nil {
		return decode(value, &response) == nil && response.Body != nil
	}
	// A row of our own may have a custom_id and an error too, but it has its own id.
	id := onlyText(record.Fields.Get("id"))
	return record.Fields.Has("error") && (!record.Fields.Has("id") || strings.HasPrefix(id, "batch_req"))
}

func (openAIBatch) read(record rows.Record) ([]scoring.Result, error) {
	var row struct {
		Error    jsontext.Value `json:"error"`
		Response struct {
			StatusCode int            `json:"status_code"`
			Body       jsontext.Value `json:"body"`
		} `json:"response"`
	}
	if err := decodeAs("OpenAI", record.Fields, &row); err != nil {
		return nil, err
	}
	result, err := Completion(row.Response.Body)
	result.Error = cmp.Or(errorText(row.Error), result.Error)
	if status := row.Response.StatusCode; status >= 300 {
		result.Error = strings.TrimSuffix(fmt.Sprintf("HTTP %d: %s", status, result.Error), ": ")
	}
	if err != nil && result.Error == "" {
		return nil, err
	}
	return withCustomID(record, result)
}

func withCustomID(record rows.Record, result scoring.Result) ([]scoring.Result, error) {
	if result.ID = idText(record.Fields.Get("custom_id")); result.ID == "" {
		return nil, errors.New("this result's custom_id is empty; give each request the id of its case")
	}
	return []scoring.Result{result}, nil
}

// idText returns a string or a number as it was typed, or "" if it is neither.
func idText(value jsontext.Value) string {
	if value.Kind() != '0' && strings.TrimSpace(onlyText(value)) == "" {
		return ""
	}
	return rows.Text(value)
}
