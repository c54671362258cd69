package recording

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A trial is one of a case's first round, as it is recorded. Histories store these keys: add, but never rename.
type trial struct {
	ID     string `json:"id"`
	Number int    `json:"trial"`
	// LiveAt is when its oldest reply came from the model.
	LiveAt       time.Time        `json:"live_at"`
	Outcome      scoring.Recorded `json:"outcome"`
	LatencyMS    *float64         `json:"latency_ms,omitzero"`
	FirstTokenMS *float64         `json:"first_token_ms,omitzero"`
	Verdicts     judge.Replies    `json:"verdicts,omitempty"`

	// A trial has Exchanges, or else a whole Answer, which is a row of results.
	Exchanges []replay.Exchange `json:"exchanges,omitempty"`
	Answer    jsontext.Value    `json:"answer,omitzero"`
	// Given is the digest of the request, the target and the files that the Answer came from.
	Given string `json:"given,omitzero"`
	// Round is set for a test runner's trials. See [Round].
	Round roundID `json:"round,omitzero"`
}

// A roundID tells one start of a test runner from every other.
type roundID struct {
	RunBeganNS int64 `json:"run_began_ns"`
	Number     int   `json:"number"`
}

// A trialText is the part of a trial that no replay needs, and that asking for replay does not share.
type trialText struct {
	Requests []jsontext.Value `json:"requests,omitempty"`
	Verdicts judge.Replies    `json:"verdicts,omitempty"`
}

// isOf reports whether a result replayed the trial, or is the call that it recorded, as its exact time shows.
func (t *trial) isOf(r *scoring.Result) bool {
	if r.IsReplay() {
		return t.LiveAt.Equal(r.Reuse.Recorded.LiveAt)
	}
	return t.Round == roundID{} && t.LatencyMS != nil && r.LatencyMS != nil && *t.LatencyMS == *r.LatencyMS &&
		*r.LatencyMS != math.Trunc(*r.LatencyMS)
}

func keyOf(id string, number int) string { return fmt.Sprintf("%d %s", number, spec.Key(id)) }

func (t trial) encode() (history.Recording, error) {
	text := trialText{Verdicts: t.Verdicts}
	t.Verdicts, t.Exchanges = t.Verdicts.WithoutReasons(), slices.Clone(t.Exchanges)
	for i := range t.Exchanges {
		text.Requests, t.Exchanges[i].Request = append(text.Requests, t.Exchanges[i].Request), nil
	}
	value, valueErr := json.Marshal(t, rows.Lenient, json.Deterministic(true))
	shown, textErr := json.Marshal(text, rows.Lenient, json.Deterministic(true))
	return history.Recording{Key: keyOf(t.ID, t.Number), Value: value, Text: shown}, errors.Join(valueErr, textErr)
}

// decode returns nil for a recording that is damaged.
func decode(stored history.Recording) *trial {
	var t trial
	if json.Unmarshal(stored.Value, &t, rows.Lenient) != nil || keyOf(t.ID, t.Number) != stored.Key {
		return nil
	}
	var text trialText
	if json.Unmarshal(stored.Text, &text, rows.Lenient) != nil {
		return &t
	}
	for i, request := range text.Requests[:min(len(text.Requests), len(t.Exchanges))] {
		if request.Kind() == '{' {
			t.Exchanges[i].Request = request
		}
	}
	if len(text.Verdicts) > 0 {
		t.Verdicts = text.Verdicts
	}
	return &t
}
