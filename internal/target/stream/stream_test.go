package stream

import (
	"testing"
	"time"
)

func TestTheFirstTokenIsTheFirstOutput(t *testing.T) {
	r := &Recording{}
	for second, part := range []string{
		": waiting\n\n",
		`data: {"choices":[{"delta":{"role":"assistant","content":""}}]}` + "\n\n",
		`data: {"choices":[{"delta":{"con`,
		`tent":"a"}}]}` + "\n\n",
		`data: {"choices":[{"delta":{"content":"b"}}]}` + "\n\ndata: [DONE]\n\n",
	} {
		r.Body = append(r.Body, part...)
		r.arrivals = append(r.arrivals, arrival{len(r.Body), time.Duration(second) * time.Second})
	}
	if s := Read(r); s.HasFailed || *s.FirstToken != 3*time.Second {
		t.Errorf("got %s, with its first token at %v", s.Reply, *s.FirstToken)
	}
}
