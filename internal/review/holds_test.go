package review

import (
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/scoring"
)

func TestAHoldStaysOpenUntilItIsDecidedOrOvertaken(t *testing.T) {
	// Each word is a record, newest first: its verdict, change, policy, phase, and a letter for each finding.
	for records, want := range map[string]string{
		"hold:b:risk:full:x hold:a:risk:full:x":                         "b",
		"approve:a:risk::x hold:b:risk:full:x hold:a:risk:full:x":       "b",
		"approve:b:risk::x hold:b:risk:full:x hold:a:risk:full:x":       "",
		"pass:a:weighted:full: hold:a:risk:full:x":                      "a",
		"pass:b:risk:light: hold:a:risk:full:x":                         "",
		"pass:a:risk:light: hold:a:risk:full:x":                         "a",
		"pass:a:risk:full: hold:a:risk:full:x":                          "",
		"hold:a:risk:full:xy approve:a:risk::x hold:a:risk:full:x":      "a",
		"approve:a:risk::x hold:a:risk:full:xy hold:a:risk:full:x":      "a",
		"reject:a:risk::x hold:a:risk:full:xy hold:a:risk:full:x":       "",
		"approve:a:risk::xy hold:a:risk:full:xy approve:a:risk:light:x": "",
		"reject:a:risk::x hold:a:weakest:full:x hold:a:risk:full:x":     "",
		"approve:a:risk::x hold:a:weakest:full:x hold:a:risk:full:x":    "a",
	} {
		var newestFirst []ledger.Record
		for word := range strings.FieldsSeq(records) {
			parts := strings.Split(word, ":")
			r := ledger.Record{Hash: "h", Previous: "h", Gate: Gate, Verdict: scoring.Verdict(parts[0]),
				EvidenceHash: parts[1], SpecHash: parts[2], Detail: []byte(`{"phase": "` + parts[3] + `"}`)}
			if verdict, ok := map[string]scoring.Verdict{"approve": scoring.Pass,
				"reject": scoring.Fail}[parts[0]]; ok {
				r.Gate, r.Verdict = DecisionGate, verdict
			}
			for _, rule := range parts[4] {
				r.Findings = append(r.Findings, scoring.Finding{Rule: string(rule)})
			}
			newestFirst = append(newestFirst, r)
		}
		got := ""
		for _, hold := range OpenHolds(newestFirst) {
			got += hold.EvidenceHash
		}
		if got != want {
			t.Errorf("%s: open holds %q, want %q", records, got, want)
		}
	}
}

func TestARejectionStandsUnderAnyRulesUntilItIsOverruled(t *testing.T) {
	// Each word is a decision, newest first: its id, its rules, and the id that it overrules.
	// Ids that start with y approve. The review is a hold under the rules a.
	for decisions, want := range map[string]string{
		"n1:b:":                 "n1",
		"y1:b:":                 "",
		"n1:b: y1:a:":           "n1",
		"y1:a: n1:b:":           "n1",
		"y1:a: n1:a:":           "y1",
		"y1:a:n1 n1:b:":         "y1",
		"y1:b:n1 n1:a:":         "",
		"y2:b:n1 n1:b: y1:a:":   "",
		"y1:a:n2 n2:b: n1:c:":   "n1",
		"y2:a: y1:b:n1 n1:b:":   "y2",
		"n2:b:y1 y1:a:n1 n1:b:": "n2",
	} {
		var newestFirst []ledger.Record
		for word := range strings.FieldsSeq(decisions) {
			parts := strings.Split(word, ":")
			r := ledger.Record{Hash: parts[0], Gate: DecisionGate, Verdict: scoring.Fail, SpecHash: parts[1]}
			if r.Detail = []byte(`{"overrules": "` + parts[2] + `"}`); word[0] == 'y' {
				r.Verdict = scoring.Pass
			}
			newestFirst = append(newestFirst, r)
		}
		got, ok := DecisionOn(ledger.Record{Gate: Gate, Verdict: scoring.Hold, SpecHash: "a"},
			slices.Values(newestFirst))
		if got.ID() != want || ok != (want != "") {
			t.Errorf("%s: got %q and %t, want %q", decisions, got.ID(), ok, want)
		}
	}
}
