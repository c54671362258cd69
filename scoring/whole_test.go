package scoring

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

// scoreAlone scores results by their own verdicts.
func scoreAlone(t *testing.T, results ...Result) []Outcome {
	t.Helper()
	scorer := NewScorer(spec.Default(), Options{})
	for _, r := range results {
		scorer.Add(r)
	}
	run, err := scorer.Score()
	if err != nil {
		t.Fatal(err)
	}
	return run.Cases
}

func wholeOfResult(t *testing.T, r Result) *Whole {
	t.Helper()
	r.ID, r.Passed = "a", new(true)
	return scoreAlone(t, r)[0].Whole
}

func TestWholeIsKeptWhenExcerptsLoseSomething(t *testing.T) {
	for name, c := range map[string]struct {
		result Result
		want   *Whole
	}{
		"one short line": {Result{Response: new("Yes.\n"), Input: "Is it?"}, nil},
		"no response":    {Result{}, nil},
		"a failed call":  {Result{Response: new(""), Error: "timeout"}, nil},
		"empty":          {Result{Response: new("")}, &Whole{Response: new("")}},
		"two lines":      {Result{Response: new("a\nb"), Input: "c\nd"}, &Whole{Input: "c\nd", Response: new("a\nb")}},
		"a secret in a call": {
			Result{ToolCalls: []ToolCall{{Name: "f", Arguments: []byte(`{"password": "hunter22"}`)}}},
			&Whole{Transcript: []Utterance{{Role: "call", Tool: "f", Text: `{"password": "[redacted]"}`}}},
		},
	} {
		if got := wholeOfResult(t, c.result); !reflect.DeepEqual(got, c.want) {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestLongTranscriptKeepsBothEnds(t *testing.T) {
	var r Result
	for i := range 1000 {
		r.Messages = append(r.Messages, Message{Role: "tool", Tool: strconv.Itoa(i), Content: strings.Repeat("x", 960)})
	}
	got := wholeOfResult(t, r).Transcript
	if len(got) != 257 || got[0].Tool != "0" || got[256].Tool != "999" ||
		got[128] != (Utterance{Role: "omitted", Text: "744 messages and calls"}) {
		t.Errorf("got %d utterances, with %.40v in the middle", len(got), got[len(got)/2])
	}
}

func TestLargeRunKeepsItsFewFailuresWhole(t *testing.T) {
	short := "two\nlines"
	for _, c := range []struct {
		cases, kept int
		answer      string
	}{
		{cases: 600, answer: strings.Repeat("word\n", 12_000), kept: 2},
		{cases: mostCasesKeptWhole, answer: short, kept: mostCasesKeptWhole},
		{cases: mostCasesKeptWhole + 1, answer: short, kept: 1},
	} {
		var results []Result
		for i := range c.cases {
			results = append(results, Result{ID: strconv.Itoa(i), Response: &c.answer, Passed: new(i > 0)})
		}
		results[1].Response = &short
		for range 2 {
			for i, outcome := range scoreAlone(t, results...) {
				if isKept := outcome.Whole != nil; isKept != (i < c.kept) {
					t.Fatalf("of %d cases, %s is kept whole: %v", c.cases, outcome.ID, isKept)
				}
			}
			slices.Reverse(results)
		}
	}
}
