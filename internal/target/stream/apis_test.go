package stream

import (
	"strings"
	"testing"
)

func TestResponsesItemsKeepTheOrderOfTheOutput(t *testing.T) {
	var r Recording
	for _, event := range []string{
		`{"type":"response.output_item.done","output_index":1,"item":{"id":"second"}}`,
		`{"type":"response.output_item.done","output_index":0,"item":{"id":"first"}}`,
		`{"type":"response.completed","response":{"output":null}}`,
	} {
		_, _ = r.Write([]byte("data: " + event + "\n\n"))
	}
	if got := string(Read(&r).Reply); !strings.Contains(got, `"output":[{"id":"first"},{"id":"second"}]`) {
		t.Errorf("got %s", got)
	}
}
