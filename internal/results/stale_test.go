package results

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A checkout is a spec and the environment in which it is evaluated.
type checkout struct {
	spec.Spec
	filter spec.Filter
	port   string
}

func newCheckout() *checkout {
	c := &checkout{port: "45613"}
	c.Target = &spec.Endpoint{Type: spec.HTTPEndpoint, URL: "http://127.0.0.1:${PORT}/chat"}
	c.Cases = []spec.Case{{ID: "a", Input: spec.Input{Text: "one"}}}
	return c
}

func (c *checkout) getenv(string) string { return c.port }

func (c *checkout) check(t *testing.T, text string) string {
	stale := NewStaleCheck(&c.Spec, c.filter, c.getenv)
	for result, err := range Read([]string{"-"}, strings.NewReader(text), nil) {
		if err != nil {
			t.Fatal(err)
		}
		if isAdmitted := stale.Admit(&result); isAdmitted != (stale.Err() == nil) {
			t.Errorf("admitted is %v beside the error %v", isAdmitted, stale.Err())
		}
	}
	return fmt.Sprint(stale.Err())
}

func TestStaleCheck(t *testing.T) {
	const (
		// The first release wrote this for newCheckout.
		shortRow = `{"id":"a","trial":1,"error":"HTTP 501","fingerprint":"ce52d44fa08c2f69"}`
		fresh    = "<nil>"
		either   = "another input or target than"
	)
	recorded := newCheckout()
	row, err := Line(&scoring.Result{ID: "a", Fingerprint: NewFingerprints(recorded.Target,
		recorded.getenv).Of(spec.Request{Input: recorded.Cases[0].Input})})
	if err != nil {
		t.Fatal(err)
	}
	newInput := func(c *checkout) { c.Cases[0].Input.Text = "two" }
	newTarget := func(c *checkout) { c.Target.Method = "PUT" }
	noVariable := func(c *checkout) { c.port = "" }
	noTarget := func(c *checkout) { c.Target = nil }
	noInput := func(c *checkout) { c.Cases[0].Input.Text = "" }
	type changes []func(*checkout)
	for name, test := range map[string]struct {
		changes         changes
		want, wantShort string
	}{
		"same":        {nil, fresh, fresh},
		"new retries": {changes{func(c *checkout) { c.Target.Retries = 9 }}, fresh, fresh},
		"new input": {changes{newInput}, `stdin:2: the result of "a" was recorded for another input than`,
			either},
		"new turn": {changes{func(c *checkout) {
			c.Cases[0].Turns = []spec.Case{c.Cases[0],
				c.Cases[0]}
		}}, "another input than", either},
		"new tool": {changes{func(c *checkout) { c.Target.Tools = []spec.Tool{{Name: "t"}} }},
			"for another target than", either},
		"new target":              {changes{newTarget}, "for another target than", either},
		"both new":                {changes{newInput, newTarget}, "another input and another target", either},
		"new variable":            {changes{func(c *checkout) { c.port = "1" }}, "another URL", either},
		"no variable":             {changes{noVariable}, fresh, fresh},
		"no variable, new input":  {changes{noVariable, newInput}, "another input than", fresh},
		"no variable, new target": {changes{noVariable, newTarget}, "another target than", fresh},
		"no target":               {changes{noTarget}, fresh, fresh},
		"no target, new input":    {changes{noTarget, newInput}, "another input than", fresh},
		"no input":                {changes{noInput}, fresh, fresh},
		"no input, new target":    {changes{noInput, newTarget}, "another target than", fresh},
		"not listed":              {changes{newTarget, func(c *checkout) { c.Cases[0].ID = "b" }}, fresh, fresh},
		"filtered out": {changes{newTarget, func(c *checkout) { c.filter.Tags = []string{"other"} }}, fresh,
			fresh},
	} {
		c := newCheckout()
		for _, change := range test.changes {
			change(c)
		}
		if got := c.check(t, "\n"+string(row)); !strings.Contains(got, test.want) {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
		if got := c.check(t, shortRow); !strings.Contains(got, test.wantShort) {
			t.Errorf("%s, short form: got %s, want %s", name, got, test.wantShort)
		}
	}
}

func TestAUsersOwnFingerprintIsIgnored(t *testing.T) {
	for _, row := range []string{
		`{"id":"a","trial":1,"latency_ms":1,"fingerprint":"fp_44709d6fcb"}`,
		`{"id":"a","trial":1,"latency_ms":1,"fingerprint":"argate:mine"}`,
		`{"id":"a","trial":1,"latency_ms":1,"fingerprint":{"os":"linux"},"fingerprint":7}`,
		`{"id":"a","trial":1,"latency_ms":1,"host":"ci","fingerprint":"0123456789abcdef"}`,
		`{"id":"a","latency_ms":1,"fingerprint":"0123456789abcdef"}`,
		`{"id":"a","trial":1,"response":"ok","fingerprint":"0123456789abcdef"}`,
		"id,trial,latency_ms,fingerprint\na,1,1,0123456789abcdef\n",
	} {
		if got := newCheckout().check(t, row); got != "<nil>" {
			t.Errorf("%s: %s", row, got)
		}
	}
}

func TestStaleCheckNamesTheEarliestRow(t *testing.T) {
	c := newCheckout()
	stale := NewStaleCheck(&c.Spec, c.filter, c.getenv)
	for _, line := range []int{7, 3, 12} {
		stale.Admit(&scoring.Result{ID: "a", Fingerprint: "0123456789abcdef", File: "r.jsonl", Line: line})
	}
	if got := fmt.Sprint(stale.Err()); !strings.HasPrefix(got, "r.jsonl:3: ") ||
		!strings.HasSuffix(got, "3 results are stale in all") {
		t.Error(got)
	}
}
