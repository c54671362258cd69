package gate_test

import (
	"fmt"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/gate"
)

func storedMemory(text string) (*gate.Memory, error) {
	var m gate.Memory
	if err := json.Unmarshal([]byte(text), &m); err != nil {
		return nil, err
	}
	return &m, m.Validate()
}

func TestADamagedMemoryIsRefused(t *testing.T) {
	const level, mean = `{"cases": [{"tracks": [{"level": %q}]}]}`, `{"cases": [{"means": [{%s}]}]}`
	for text, isSound := range map[string]bool{
		`{"cases": [null]}`: false, `{"series": [null]}`: false,
		fmt.Sprintf(level, "1 0 2/3"): true, fmt.Sprintf(level, "x"): false, fmt.Sprintf(level, "1/x"): false,
		fmt.Sprintf(level, "0/0"): false, fmt.Sprintf(level, "3/2"): false,
		fmt.Sprintf(mean, `"name": "scores.s", "value": -1, "runs": 1`): true,
		fmt.Sprintf(mean, `"name": "cost_usd", "value": -1, "runs": 1`): false,
		fmt.Sprintf(mean, `"name": "cost_usd", "value": 1, "runs": 0`):  false,
	} {
		if _, err := storedMemory(text); (err == nil) != isSound {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestWhatARecordShows(t *testing.T) {
	const steady = `{"level": "1 1 1 1"}`
	for tracks, want := range map[string]string{
		steady:                                   "0 flips, open false, wants evidence false",
		``:                                       "0 flips, open false, wants evidence true",
		`{"level": "1 1 1"}`:                     "0 flips, open false, wants evidence true",
		`{"level": "1 0 1 1"}`:                   "2 flips, open false, wants evidence false",
		`{"level": "0 0 1 1"}`:                   "0 flips, open false, wants evidence false",
		`{"level": "1 1/2 1 1"}`:                 "1 flips, open false, wants evidence false",
		`{"level": "1 0 1 1", "break": "0"}`:     "0 flips, open true, wants evidence true",
		steady + `, {"break": "0", "absent": 1}`: "0 flips, open false, wants evidence false",
	} {
		m, err := storedMemory(`{"cases": [{"tracks": [` + tracks + `]}]}`)
		if err != nil {
			t.Fatal(err)
		}
		c := m.Cases[0]
		got := fmt.Sprint(c.Flips(), " flips, open ", c.HasOpenBreak(), ", wants evidence ", m.NeedsEvidence(c))
		if m.InBreak = true; got != want || !m.NeedsEvidence(c) {
			t.Errorf("%s: got %s, want %s", tracks, got, want)
		}
	}
}
