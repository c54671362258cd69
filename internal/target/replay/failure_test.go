package replay

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func TestFinalFailure(t *testing.T) {
	// Each call takes a second. Status 0 is one that the app gave up.
	call := func(second int64, status int, model, system, user string) Call {
		body := fmt.Sprintf(`{"model":%q,"messages":[{"role":"system","content":%q},{"role":"user","content":%q}]}`,
			model, system, user)
		e := entry{request: request{Chat, body, []byte(body)}, status: status, isAbandoned: status == 0}
		e.reply.Start, e.ended = time.Unix(second, 0), time.Unix(second+1, 0)
		if status == http.StatusOK {
			e.reply.Body = []byte(chatReply)
		}
		return e.read()
	}
	limited, answered := call(0, 429, "m", "Answer.", "q"), call(2, 200, "m", "Answer.", "q")
	background := call(4, 0, "m", "Give a title.", "a")
	background.waited = time.Millisecond
	for name, tt := range map[string]struct {
		calls   []Call
		isFinal bool
	}{
		"no retry":              {[]Call{limited}, true},
		"a retry":               {[]Call{limited, limited, answered}, false},
		"a fallback":            {[]Call{limited, call(2, 200, "m2", "Answer.", "q")}, false},
		"after a router":        {[]Call{call(0, 429, "small", "Route.", "q"), answered}, true},
		"a refused router":      {[]Call{call(0, 404, "small", "Route.", "q"), answered}, true},
		"shorter instructions":  {[]Call{call(0, 400, "m", "Answer. Documents.", "q"), answered}, false},
		"a failed fallback":     {[]Call{limited, call(2, 500, "m2", "Answer.", "q")}, true},
		"the next step":         {[]Call{limited, call(2, 200, "m", "Check it.", "q")}, true},
		"another question":      {[]Call{limited, call(2, 200, "m2", "Answer.", "other")}, true},
		"one of two at once":    {[]Call{limited, call(0, 200, "m", "Answer.", "q")}, true},
		"the last step":         {[]Call{answered, call(4, 503, "m", "Answer.", "q")}, true},
		"a shorter request":     {[]Call{call(0, 400, "m", "Answer.", "q and more"), answered}, false},
		"a step that's refused": {[]Call{call(0, 400, "m", "Plan.", "other"), answered}, true},
		"a timeout":             {[]Call{answered, call(4, 0, "m", "Check it.", "a")}, true},
		"a timeout, retried":    {[]Call{call(0, 0, "m", "Answer.", "q"), answered}, false},
		"in the background":     {[]Call{answered, background}, false},
	} {
		if got := FinalFailure(tt.calls); (got != "") != tt.isFinal {
			t.Errorf("%s: got %q", name, got)
		}
	}
}
