package results

import (
	"fmt"
	"testing"

	"github.com/argate/argate/spec"
)

func TestTokensAreReadAndSurviveTheFile(t *testing.T) {
	for usage, want := range map[string]spec.Tokens{
		`{"prompt_tokens":15,"completion_tokens":18,"total_tokens":1175}`: {Input: 15, Output: 1160},
		`{"prompt_tokens":15,"completion_tokens":18,"total_tokens":0}`:    {Input: 15, Output: 18},
		`{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":{"cached_tokens":4,` +
			`"cache_write_tokens":2}}`: {
			Input: 9, Output: 1, CacheRead: 4, CacheWrite: 2,
		},
		`{"input_tokens":3,"output_tokens":1,"cache_read_input_tokens":4,"cache_creation_input_tokens":2}`: {
			Input: 9, Output: 1, CacheRead: 4, CacheWrite: 2,
		},
		`{"input_tokens":9,"output_tokens":1,"input_tokens_details":{"cached_tokens":4}}`: {Input: 9, Output: 1,
			CacheRead: 4},
		`{"prompt_tokens":9,"completion_tokens":1,"prompt_tokens_details":null,"prompt_cache_hit_tokens":4}`: {
			Input: 9, Output: 1, CacheRead: 4,
		},
	} {
		first, _ := Row([]byte(`{"id":"a","response":"x","usage":` + usage + `}`))
		line, _ := Line(&first)
		again, err := Row(line)
		if got, _ := again.Tokens(); err != nil || got != want {
			t.Errorf("%s: got %+v, %v", usage, got, err)
		}
	}
}

func TestOnlyListedStopReasonsAreWhole(t *testing.T) {
	for stop, isWhole := range map[string]bool{
		"stop": true, "STOP": true, "end_turn": true, "eos": true, "": true,
		"abort": false, "repetition": false, "sensitive": false, "network_error": false, "refusal": false,
		"length": false,
	} {
		for _, shape := range []string{
			`{"choices":[{"message":{"role":"assistant","content":"x"},"finish_reason":%q}]}`,
			`{"role":"assistant","content":[{"type":"text","text":"x"}],"stop_reason":%q}`,
			`{"object":"response","output":[{"type":"output_text","text":"x"}],"status":%q}`,
		} {
			body := fmt.Sprintf(shape, stop)
			live, _ := Completion([]byte(body))
			recorded, _ := Row([]byte(`{"response":` + body + `,"error":""}`))
			if (live.Error == "") != isWhole || recorded.Error != live.Error {
				t.Errorf("%s: live %q, recorded %q", body, live.Error, recorded.Error)
			}
		}
	}
	if got := BrokeOff([]byte(`{"status":"open","output":[],"stop_reason":"traffic",` +
		`"choices":[{"text":"A"}]}`)); got != "" {
		t.Errorf("ordinary data gives %q", got)
	}
}
