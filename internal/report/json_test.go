package report

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

func TestBatchesGiveTheSameJSON(t *testing.T) {
	e := &scoring.Evaluation{}
	for i := range 9*casesPerBatch + 1 {
		e.Cases = append(e.Cases, scoring.Outcome{ID: fmt.Sprint(i), Notes: []string{"a", "b"}})
	}
	var got bytes.Buffer
	want, err := json.Marshal(e, jsonOptions)
	if err != nil || marshalInBatches(&got, e) != nil || !bytes.Equal(got.Bytes(), want) {
		t.Errorf("the batches give other bytes; %v", err)
	}
}
