package review

import (
	"iter"
	"slices"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/scoring"
)

// A holdKey is one change under one set of rules.
type holdKey struct{ change, rules string }

func holdKeyOf(r ledger.Record) holdKey { return holdKey{r.EvidenceHash, r.SpecHash} }

// DecisionOn returns the decision that the gate would follow for a review, if there is one among
// records that are [ledger.Intact]. A rejection is of the change, whatever the rules, and stands
// until it is overruled. An approval is only of one hold, under the rules that raised it.
func DecisionOn(reviewed ledger.Record, newestFirst iter.Seq[ledger.Record]) (ledger.Record, bool) {
	if reviewed.Gate != Gate || reviewed.Verdict == scoring.Fail {
		return ledger.Record{}, false
	}
	var later []ledger.Record
	for r := range newestFirst {
		if !decidesHold(r) || r.EvidenceHash != reviewed.EvidenceHash {
			continue
		}
		isOverruled := slices.ContainsFunc(later, func(next ledger.Record) bool { return overrules(next, r) })
		if !r.Verdict.Ships() && !isOverruled {
			return r, true
		}
		later = append(later, r)
	}
	for _, r := range later {
		if !r.Verdict.Ships() {
			break // It withdrew every approval before it.
		}
		if r.SpecHash == reviewed.SpecHash {
			return r, reviewed.Verdict == scoring.Hold && covers(r, reviewed)
		}
	}
	return ledger.Record{}, false
}

// overrules reports whether a decision takes the place of an earlier one on the same change.
func overrules(next, earlier ledger.Record) bool {
	ruling, _ := RulingOf(next)
	return ruling.Overrules == earlier.ID() || next.SpecHash == earlier.SpecHash
}

// covers is false when the review finds more than the person was shown, as when
// commands run only now, or a secret is in the history of the same content.
func covers(approval, held ledger.Record) bool {
	return !slices.ContainsFunc(held.Findings, func(f scoring.Finding) bool {
		return !slices.ContainsFunc(approval.Findings, func(shown scoring.Finding) bool {
			return shown.Rule == f.Rule && shown.Place == f.Place
		})
	})
}

func decidesHold(r ledger.Record) bool { return r.Gate == DecisionGate && r.Verdict != scoring.Warn }

// OpenHolds returns the holds that wait for a person: those that no decision
// settles, and no later review has overtaken.
func OpenHolds(newestFirst []ledger.Record) (holds []ledger.Record) {
	reviews := map[line][]ledger.Record{}
	decisions := slices.DeleteFunc(slices.Collect(ledger.Intact(slices.Values(newestFirst))),
		func(r ledger.Record) bool { return !decidesHold(r) })
	for _, r := range newestFirst {
		if r.Gate != Gate {
			continue
		}
		later := reviews[lineOf(r)]
		if r.Verdict == scoring.Hold &&
			!slices.ContainsFunc(later, func(next ledger.Record) bool { return Overtakes(next, r) }) {
			if _, isDecided := DecisionOn(r, slices.Values(decisions)); !isDecided {
				holds = append(holds, r)
			}
		}
		reviews[lineOf(r)] = append(later, r)
	}
	return holds
}

// A line is the reviews of one branch under one set of rules.
type line struct{ subject, rules string }

func lineOf(r ledger.Record) line { return line{r.Subject, r.SpecHash} }

// OvertakenBy returns the latest review that has taken a hold's place, if any has.
func OvertakenBy(held ledger.Record, newestFirst iter.Seq[ledger.Record]) (ledger.Record, bool) {
	for r := range newestFirst {
		if r.Hash == held.Hash {
			break
		}
		if r.Gate == Gate && lineOf(r) == lineOf(held) && Overtakes(r, held) {
			return r, true
		}
	}
	return ledger.Record{}, false
}

// Overtakes is false for a light review after a full one of the same change,
// since it says nothing of the commands.
func Overtakes(next, earlier ledger.Record) bool {
	return holdKeyOf(next) != holdKeyOf(earlier) || !isLight(next) || isLight(earlier)
}

func isLight(r ledger.Record) bool {
	detail, _ := DetailOf(r)
	return detail.Phase == Light
}
