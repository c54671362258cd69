package suite

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A provider refuses the prompt "down", and echoes any other.
type provider struct{}

func (provider) RoundTrip(r *http.Request) (*http.Response, error) {
	status := http.StatusOK
	if r.URL.Query().Has("down") {
		status = http.StatusTooManyRequests
	}
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: r.Body}, nil
}

// play makes a call for each prompt, and returns their spans, with the ids "0", "1" and so on.
func play(t *testing.T, tape *replay.Tape, prompts ...string) (spans []span) {
	t.Helper()
	client := http.Client{Transport: &replay.Transport{Next: provider{}}}
	for i, prompt := range prompts {
		request, err := http.NewRequestWithContext(replay.WithTape(t.Context(), tape), http.MethodPost,
			"http://provider.test/responses?"+prompt, strings.NewReader(fmt.Sprintf(`{"input": %q}`, prompt)))
		if err != nil {
			t.Fatal(err)
		}
		response, err := client.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if err := response.Write(&strings.Builder{}); err != nil {
			t.Fatal(err)
		}
		if err := response.Body.Close(); err != nil {
			t.Fatal(err)
		}
		began := tape.EndTurn()[0].Began().UnixNano()
		spans = append(spans, span{ID: fmt.Sprint(i), Start: began, End: began})
		time.Sleep(time.Millisecond) // A coarse clock must move on.
	}
	return spans
}

func standing(r scoring.Result) string {
	switch {
	case r.Error != "":
		return "error"
	case r.IsReplay():
		return "replay"
	case r.Reuse.MayRepeat:
		return "unsure"
	}
	return "live"
}

// Of three cases, the first passes. The last makes no call.
func TestACaseIsAReplayOnlyWhenThatIsSure(t *testing.T) {
	recording := replay.NewTape(nil)
	play(t, recording, "a", "b")
	for _, c := range []struct {
		second   string
		hasSpans bool
		want     string
	}{
		{"b", false, "replay replay replay"},
		{"new", false, "unsure unsure unsure"},
		{"new", true, "replay live unsure"},
		{"down", false, "unsure error error"},
		{"down", true, "replay error error"},
	} {
		tape := replay.NewTape(recording.Exchanges())
		spans := play(t, tape, "a", c.second)
		if !c.hasSpans {
			spans = nil
		}
		found := []scoring.Result{{ID: "0", Passed: new(true)}, {ID: "1", Passed: new(false)},
			{ID: "2", Passed: new(false)}}
		New(spec.Default(), nil).account(found, tape.Calls(), spans)
		got, calls := []string{}, 0
		for _, result := range found {
			got, calls = append(got, standing(result)), calls+result.Reuse.Calls
		}
		if strings.Join(got, " ") != c.want || calls != 2 {
			t.Errorf("%+v: got %v and %d calls", c, got, calls)
		}
	}
}
