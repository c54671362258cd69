package review

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/argate/argate/internal/forge"
	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/scoring"
)

func expect(t *testing.T, job Job, want scoring.Verdict, when string) *Result {
	t.Helper()
	result := mustRun(t, job)
	if result.Verdict != want {
		t.Fatalf("%s: %s, want %s: %v", when, result.Verdict, want, result.Checks)
	}
	return result
}

func edit(t *testing.T, path, from, to string) {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil || !bytes.Contains(text, []byte(from)) ||
		os.WriteFile(path, bytes.ReplaceAll(text, []byte(from), []byte(to)), 0o600) != nil {
		t.Fatal("cannot edit", from, err)
	}
}

func TestAWaiverCoversOneFindingInOneChange(t *testing.T) {
	repo := reviewtest.Repo(t, nil)
	repo.Write("a.py", "eval(input())\nexec(input())\n")
	job := Job{Dir: repo.Dir, Base: "main", Phase: Light, Ledger: filepath.Join(t.TempDir(), "ledger.jsonl")}
	waive := func(id, reason string) error {
		_, _, err := Waive(job.Ledger, Ruling{Finding: id, Reason: reason})
		return err
	}
	for _, f := range expect(t, job, scoring.Fail, "at first").Findings {
		expect(t, job, scoring.Fail, "while a finding is left")
		if waive(f.ID, " ") == nil || waive("0123456789abcdef", "fine") == nil || waive(f.ID, "fine") != nil {
			t.Fatal("a waiver needs a known finding and a reason, and no more")
		}
	}
	expect(t, job, scoring.Warn, "with both waived")
	repo.Commit("the same content")
	expect(t, job, scoring.Warn, "once committed")

	repo.Write("b.txt", "more\n")
	expect(t, job, scoring.Fail, "in another change")
	repo.Remove("b.txt")
	edit(t, job.Ledger, `"reason":"fine"`, `"reason":"good"`)
	expect(t, job, scoring.Fail, "once edited")
}

func TestAnEditedDecisionIsNotObeyed(t *testing.T) {
	for name, change := range map[string][2]string{
		"a rejection made an approval": {`"subject":"work","verdict":"fail"`, `"subject":"work","verdict":"pass"`},
		"a rejection hidden":           {`"subject":"work","verdict":"fail"`, `"subject":"work","verdict":fail`},
	} {
		repo := reviewtest.Repo(t, tree{"argate.yaml": "review: {policy: risk, risk: {hold: 25}}"})
		repo.Write("a.py", "eval(input())\n")
		job := Job{Dir: repo.Dir, Base: "main", Phase: Light, Ledger: filepath.Join(t.TempDir(), "ledger.jsonl")}
		held := expect(t, job, scoring.Hold, "at first")
		ruling := Ruling{Record: held.RecordID, Reason: "why"}
		for _, approve := range []bool{true, false} {
			decision, _, err := DecideHold(job.Ledger, approve, ruling)
			if err != nil {
				t.Fatal(err)
			}
			ruling.Overrules = decision.ID()
		}
		edit(t, job.Ledger, change[0], change[1])
		expect(t, job, scoring.Hold, name)
		expect(t, job, scoring.Hold, name+", and reviewed again")
	}
}

func TestWaiversInComments(t *testing.T) {
	rulings := map[string]Ruling{}
	doubts := addRemarks(rulings,
		[]forge.Remark{{By: "peer", Text: "Looks fine.\r\n`argate waive 0123456789ABCDEF Only our config`\r\n" +
			"/argate waive 1111111111111111\r\n> argate waive 2222222222222222 quoted\r\nDo not argate waive " +
			"3333333333333333 this"}})
	if got, want := fmt.Sprint(rulings, len(doubts)),
		"map[0123456789abcdef:{ Only our config peer 0123456789abcdef }] 1"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
