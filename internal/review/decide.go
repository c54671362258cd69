package review

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"os/user"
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
