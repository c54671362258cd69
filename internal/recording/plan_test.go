package recording

import (
	"os"
	"testing"
	"time"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func TestWhichTrialsMayReuse(t *testing.T) {
	const day = 24 * time.Hour
	s := &spec.Spec{Target: &spec.Endpoint{Replay: &spec.Replay{MaxAge: 7 * day}}}
	s.Global.AllowedRegression = 0.5
	tolerated := Options{Standings: map[string]history.Standing{"a": {IsBroken: true}, "b": {}}}
	settled := Options{IsRecorded: true, Standings: map[string]history.Standing{"a": {IsSettled: true}}}
	broken := Options{Standings: map[string]history.Standing{"a": {IsBroken: true}}}
	for name, c := range map[string]struct {
		options                Options
		age                    time.Duration
		critical, failed, want bool
	}{
		"a pull request":              {age: day, want: true},
		"one after a quiet week":      {age: 27 * day, want: true},
		"one after a quiet month":     {age: 29 * day},
		"a date in the future":        {age: -day},
		"--fresh":                     {options: Options{Fresh: true}},
		"a merge":                     {options: settled, age: 6 * day, want: true},
		"a merge past max_age":        {options: settled, age: 8 * day},
		"a merge with a short record": {options: Options{IsRecorded: true}},
		"an open break":               {options: broken, failed: true},
		"one within the limit":        {options: tolerated, failed: true, want: true},
		"one that passed since":       {options: broken, want: true},
		"a pull request's critical":   {critical: true, failed: true},
		"a merge after a failure":     {options: settled, failed: true, want: true},
		"a critical case that passed": {options: settled, critical: true, want: true},
		"a critical case that failed": {options: settled, critical: true, failed: true},
	} {
		stored, err := trial{
			ID: "a", Number: 1, LiveAt: time.Now().Add(-c.age), Outcome: scoring.Recorded{Passed: !c.failed},
			Exchanges: []replay.Exchange{{Digest: "d"}},
		}.encode()
		if err != nil {
			t.Fatal(err)
		}
		c.options.Recordings = []history.Recording{stored, {Key: "2 a", Value: []byte(`{"id": 7}`)}}
		p, err := NewPlan(s, c.options)
		if err != nil {
			t.Fatal(err)
		}
		if len(p.Warnings()) != 1 {
			t.Errorf("%s: a damaged recording gave the warnings %q", name, p.Warnings())
		}
		asked := &spec.Case{ID: "a", Critical: c.critical}
		if first, second := p.CanReuse(asked, 1, ""), p.CanReuse(asked, 2, ""); first != c.want || second {
			t.Errorf("%s: got %v, want %v; and %v for a damaged recording", name, first, c.want, second)
		}
	}
}

// answer passes the first trial of the case "a", and returns what the run would record.
func answer(t *testing.T, p *Plan) []history.Recording {
	t.Helper()
	result := scoring.Result{ID: "a", Trial: new(1), Round: 1, Response: new("yes")}
	p.Begin(&spec.Case{ID: "a"}, 1, "request", First).End(&result)
	p.Judged(&result, &scoring.Recorded{Passed: true})
	recordings, err := p.Recordings()
	if err != nil || len(recordings) != 1 {
		t.Fatalf("got %d recordings, and the error %v", len(recordings), err)
	}
	return recordings
}

// planWithPrompt plans a run of a target whose whole answers depend on one file.
func planWithPrompt(t *testing.T, prompt string, o Options) *Plan {
	t.Helper()
	t.Chdir(t.TempDir())
	if err := os.WriteFile("prompt.txt", []byte(prompt), 0o600); err != nil {
		t.Fatal(err)
	}
	s, err := spec.Parse("s.yaml", []byte("target: {command: cat, replay: {depends_on: [prompt.txt]}}"))
	if err != nil {
		t.Fatal(err)
	}
	p, err := NewPlan(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

func TestAWholeAnswerIsReusedOnlyWithTheSameFiles(t *testing.T) {
	recordings := answer(t, planWithPrompt(t, "Be kind.", Options{IsRecorded: true}))
	for prompt, want := range map[string]bool{"Be kind.": true, "Be rude.": false} {
		p := planWithPrompt(t, prompt, Options{Recordings: recordings})
		if got := p.CanReuse(&spec.Case{ID: "a"}, 1, "request"); got != want {
			t.Errorf("%s: got %v, want %v", prompt, got, want)
		}
	}
}

func TestARerunLeavesTheRecordedOutcome(t *testing.T) {
	p := planWithPrompt(t, "Be kind.", Options{IsRecorded: true})
	answer(t, p)
	p.Judged(&scoring.Result{ID: "a", Trial: new(1), Round: 2}, &scoring.Recorded{Passed: false})
	if recordings, err := p.Recordings(); err != nil || !decode(recordings[0]).Outcome.Passed {
		t.Errorf("the rerun's failure was recorded, or the error %v", err)
	}
}

// planOf plans a run over recordings of the case "a", which failed, and "b". Each took 100.5 ms.
func planOf(t *testing.T, limits string) (*Plan, *spec.Case) {
	t.Helper()
	s, err := spec.Parse("s.yaml", []byte(limits+"\ntarget: {command: x, replay: true}\n"+
		"cases: [{id: a, input: x, tags: t}, {id: b, input: y}]"))
	if err != nil {
		t.Fatal(err)
	}
	o := Options{}
	for _, id := range []string{"a", "b"} {
		stored, err := trial{
			ID: id, Number: 1, LiveAt: time.Now(), Outcome: scoring.Recorded{Passed: id == "b"},
			LatencyMS: new(100.5), Exchanges: []replay.Exchange{{Digest: "d"}},
		}.encode()
		if err != nil {
			t.Fatal(err)
		}
		o.Recordings = append(o.Recordings, stored)
	}
	p, err := NewPlan(s, o)
	if err != nil {
		t.Fatal(err)
	}
	return p, &s.Cases[0]
}

func TestAFailureThatBreaksAMinimumIsAskedAfresh(t *testing.T) {
	for limits, want := range map[string]bool{
		"global: {minimum_pass_rate: 0.5}":                                  true,
		"global: {minimum_pass_rate: 0.6}":                                  false,
		"global: {minimum_pass_rate: 0}\ntags: {t: {minimum_pass_rate: 1}}": false,
	} {
		if p, failed := planOf(t, limits); p.CanReuse(failed, 1, "") != want {
			t.Errorf("%s: reused is not %v", limits, want)
		}
	}
}

func TestTheRestOfAFreshRunIsFresh(t *testing.T) {
	for _, wasFresh := range []bool{false, true} {
		p, _ := planOf(t, "")
		if p.Resume([]scoring.Result{{}, {Reuse: &scoring.Reuse{Fresh: wasFresh}}}); p.MayReuse() == wasFresh {
			t.Errorf("fresh %v: may reuse %v", wasFresh, p.MayReuse())
		}
	}
}

func TestAResumedRowKeepsTheRecordingThatItMade(t *testing.T) {
	for latency, want := range map[float64]bool{100.5: true, 100.25: false} {
		p, _ := planOf(t, "")
		p.Judged(&scoring.Result{ID: "b", Trial: new(1), Round: 1, LatencyMS: &latency}, &scoring.Recorded{})
		if got := p.judged[keyOf("b", 1)] != nil; got != want {
			t.Errorf("%v ms: kept %v", latency, got)
		}
	}
}

func TestAReplayShowsAnAppThatIsFarSlower(t *testing.T) {
	for now, want := range map[float64]float64{50: 100, 1100: 100, 2100: 2100} {
		if got := *replayedTime(new(100.0), &now); got != want {
			t.Errorf("%v ms: got %v, want %v", now, got, want)
		}
	}
}
