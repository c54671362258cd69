package review

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/user"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// DecideHold records a person's ruling on the held review that ruling.Record
// names. [DecisionOn] says which reviews follow it.
//
// A hold is decided once. To repeat the decision records nothing, and returns
// the first. The opposite one is refused, unless ruling.Overrules names the first.
func DecideHold(path string, approve bool, ruling Ruling) (ledger.Record, []string, error) {
	held, err := ledger.Find(path, ruling.Record)
	switch {
	case err != nil:
		return held, nil, err
	case held.Gate != Gate || held.Verdict != scoring.Hold:
		return held, nil, fmt.Errorf("record %s is a %s %s, and only a review's hold is for a person to decide; "+
			"find one with argate ledger list", held.ID(), held.Gate, held.Verdict)
	case held.IsEdited:
		return held, nil, problem.At(path, 0, "record %s does not match its hash, so it may not show what was held; "+
			"review the change again, and see argate ledger verify", held.ID())
	case strings.TrimSpace(ruling.Reason) == "":
		return held, nil, fmt.Errorf("a decision on record %s needs a reason; say why, "+
			"for whoever reads the ledger later", held.ID())
	}
	verdict := scoring.Fail
	if approve {
		verdict = scoring.Pass
	}
	var standing ledger.Record
	var remarks []string
	written, warnings, err := ledger.Update(path, func(newestFirst iter.Seq[ledger.Record]) (ledger.Record, error) {
		var isDecided bool
		if standing, isDecided = DecisionOn(held, ledger.Intact(newestFirst)); !isDecided {
			ruling.Overrules = ""
		} else if standing.Verdict == verdict {
			return standing, errRepeated
		} else if ruling.Overrules != standing.ID() {
			return standing, fmt.Errorf("%s; to reverse that, run argate ledger %s %s with --overrule %s",
				alreadyDecided(held, standing), verbs[verdict], held.ID(), standing.ID())
		}
		if later, ok := OvertakenBy(held, newestFirst); ok && holdKeyOf(later) != holdKeyOf(held) {
			remarks = []string{"record " + later.ID() +
				" reviews a later change of this branch, which the decision does not cover"}
		}
		return rulingRecord(held, verdict, ruling)
	})
	if errors.Is(err, errRepeated) {
		return standing, []string{alreadyDecided(held, standing) + "; nothing more was recorded"}, nil
	}
	return written, append(warnings, remarks...), err
}

var (
	errRepeated = errors.New("the decision is already recorded")
	verbs       = map[scoring.Verdict]string{scoring.Pass: "approve", scoring.Fail: "reject"}
)

func alreadyDecided(held, decision ledger.Record) string {
	ruling, _ := RulingOf(decision)
	subject := "record " + held.ID()
	if decision.SpecHash != held.SpecHash {
		subject = "the change of " + subject + ", held under other rules in record " + ruling.Record + ","
	}
	return fmt.Sprintf("%s was already %s: %s", subject, DescribeDecision(decision), problem.Quote(ruling.Reason))
}

// DescribeDecision says what a decision's record did, and who made it: `rejected by "ann"`.
func DescribeDecision(decision ledger.Record) string {
	ruling, _ := RulingOf(decision)
	switch {
	case ruling.Finding != "":
		return "waived" + ruling.attribution()
	case decision.Verdict.Ships():
		return "approved" + ruling.attribution()
	}
	return "rejected" + ruling.attribution()
}

func rulingRecord(reviewed ledger.Record, verdict scoring.Verdict, ruling Ruling) (ledger.Record, error) {
	ruling.Record = reviewed.ID()
	detail, err := json.Marshal(ruling, jsontext.AllowInvalidUTF8(true))
	return ledger.Record{
		Time: time.Now(), Gate: DecisionGate, Subject: reviewed.Subject, Verdict: verdict, Commit: reviewed.Commit,
		Branch:   reviewed.Branch,
		SpecHash: reviewed.SpecHash, EvidenceHash: reviewed.EvidenceHash, Findings: reviewed.Findings, Detail: detail,
	}, err
}

// CurrentUser returns the name of the person deciding: the environment's, or else the account's.
func CurrentUser() string {
	if name := cmp.Or(os.Getenv("GITHUB_ACTOR"), os.Getenv("USER"), os.Getenv("USERNAME")); name != "" {
		return name
	}
	if account, err := user.Current(); err == nil {
		return account.Username
	}
	return ""
}

// DetailOf returns the detail of a review's record, and false for any other record.
func DetailOf(r ledger.Record) (Detail, bool) {
	var detail Detail
	ok := r.Gate == Gate && json.Unmarshal(r.Detail, &detail) == nil
	return detail, ok
}

// RulingOf returns the ruling in a decision's record, and false for any other record.
func RulingOf(r ledger.Record) (Ruling, bool) {
	var ruling Ruling
	ok := r.Gate == DecisionGate && json.Unmarshal(r.Detail, &ruling) == nil
	return ruling, ok
}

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
