package judge

import (
	"encoding/hex"
	"maps"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Replies are the judge's, by the cache's key in hexadecimal.
type Replies map[string]jsontext.Value

// WithoutReasons returns the replies with no text that may quote an answer.
func (r Replies) WithoutReasons() Replies {
	bare := Replies{}
	for key, reply := range r {
		var members map[string]jsontext.Value
		if json.Unmarshal(reply, &members) != nil {
			continue
		}
		if members["reason"] != nil {
			members["reason"] = jsontext.Value(`"the verdict was recorded without its reason"`)
		}
		bare[key], _ = json.Marshal(members, json.Deterministic(true)) // What was just decoded encodes.
	}
	return bare
}

// Verdicts go with the recording of one trial, so that a machine with
// no cache need not ask the judge about a replay. Nil has and keeps none.
type Verdicts struct {
	recorded Replies
	mu       sync.Mutex
	given    Replies
}

// NewVerdicts starts from those that were recorded, which may be nil.
func NewVerdicts(recorded Replies) *Verdicts { return &Verdicts{recorded: recorded, given: Replies{}} }

// Given returns those that the trial got in this run.
func (v *Verdicts) Given() Replies {
	v.mu.Lock()
	defer v.mu.Unlock()
	return maps.Clone(v.given)
}

func (v *Verdicts) recall(question digest) string {
	if v == nil {
		return ""
	}
	return string(v.recorded[hex.EncodeToString(question[:])])
}

func (v *Verdicts) note(question digest, reply []byte) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.given[hex.EncodeToString(question[:])] = reply
}
