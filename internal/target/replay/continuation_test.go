package replay

import (
	"fmt"
	"net/http"
	"testing"
)

func TestAnAgentsNextStepIsNoChange(t *testing.T) {
	call := func(body, reply string, isReused bool) Call {
		c := Call{IsReused: isReused, request: request{api: Chat, digest: body, body: []byte(body)}}
		c.Digest, c.Body = body, reply
		return c
	}
	const first, next = `{"messages":["q"],"model":"m"}`, `{"messages":["q","b"],"model":"m"}`
	recorded := []Exchange{call(first, "a", false).Exchange}
	for name, tt := range map[string]struct {
		calls []Call
		want  int
	}{
		"after another reply":    {[]Call{call(first, "b", false), call(next, "c", false)}, -1},
		"after the same reply":   {[]Call{call(first, "a", false), call(next, "c", false)}, 1},
		"after a replayed reply": {[]Call{call(first, "a", true), call(next, "c", false)}, 1},
		"with another model": {[]Call{call(first, "b", false),
			call(`{"messages":["q","b"],"model":"n"}`, "", false)}, 1},
		"with another prompt": {[]Call{call(first, "b", false),
			call(`{"messages":["p","b"],"model":"m"}`, "", false)}, 1},
	} {
		if got := firstChange(tt.calls, recorded); got != tt.want {
			t.Errorf("%s: got %d, want %d", name, got, tt.want)
		}
	}
}

func TestAReplyThatIsPastedIntoTheNextPromptIsNoChange(t *testing.T) {
	var words string
	var r *rig
	r = newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = fmt.Fprintf(w, `{"id":"r%d","choices":[{"message":{"content":%q}}]}`, r.served.Load(), words)
	})
	trial := func(reply, next string) *Tape {
		words = reply
		tape, _ := r.trial(nil, chatPath, `{"system":"Plan."}`, chatPath, fmt.Sprintf(`{"system":%q}`, next))
		return tape
	}
	recorded := trial("a", "Do a").Exchanges()
	if got := trial("b", "Do b").Compare(recorded); !got.Same {
		t.Errorf("another reply was taken for an edit: %v", got)
	}
	if got := trial("a", "Skip a").Compare(recorded); len(got.Changes) != 1 {
		t.Errorf("a reply's new id hid an edit: %v", got)
	}
}
