package hook

import (
	"context"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/scoring"
)

func TestGuardBlocksOnAPanicOrDelay(t *testing.T) {
	err := guard(t.Context(), time.Hour, func(context.Context) error { panic("oops") })
	if err == nil || !strings.Contains(err.Error(), "oops") {
		t.Errorf("a panic gave %v", err)
	}
	err = guard(t.Context(), time.Millisecond, func(ctx context.Context) error { <-ctx.Done(); return nil })
	if err == nil || !strings.Contains(err.Error(), "did not finish") {
		t.Errorf("a delay gave %v", err)
	}
}

func TestMessageIsShortAndSafe(t *testing.T) {
	result := &review.Result{Verdict: scoring.Hold, RecordID: "abc"}
	for range 500 {
		result.Findings = append(result.Findings, scoring.Finding{
			Rule: "stub", Verdict: scoring.Hold, Place: scoring.Place{File: "a.go", Line: 3}, Message: "\x1b\n" +
				strings.Repeat("é", 900),
		})
	}
	got := fit(explain(result, "it waits", 1))
	if len(got) >= 10000 || !utf8.ValidString(got) || strings.Contains(got, "\x1b") || strings.Contains(got, "ledger") {
		t.Errorf("%d bytes: %.200q", len(got), got)
	}
	for _, want := range []string{"Restore", "ask your user", "review abc", "- stub a.go:3: ", "more; argate review"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %.300q", want, got)
		}
	}
}

func TestJobFollowsTheFlags(t *testing.T) {
	repo := reviewtest.Repo(t, map[string]string{"a.txt": "a\n"})
	repo.Git("update-ref", "refs/remotes/origin/main", "main")
	repo.Git("switch", "-c", "add-paging")
	repo.Git("commit", "--allow-empty", "-m", "One", "-m", "Why")
	repo.Git("commit", "--allow-empty", "-m", "Two")
	for flags, want := range map[string]string{
		"-B main --fill":               "origin/main||add paging|- One\n- Two",
		"-B main --fill-first":         "origin/main||One|Why",
		"-B main --fill-verbose -t T":  "origin/main||T|- One\nWhy\n\n- Two",
		"-H main -t T -b B":            "|origin/main|T|B",
		"-B old -H add-paging -tT -bB": "old||T|B",
	} {
		requests, err := readLine("gh pr create "+flags, repo.Dir)
		if err != nil {
			t.Fatal(err)
		}
		job, err := Options{Phase: review.Light}.job(t.Context(), requests[0])
		if got := strings.TrimSpace(strings.Join([]string{job.Base, job.Head, job.Title, job.Body}, "|")); err != nil ||
			got != want {
			t.Errorf("%s: got %q, %v; want %q", flags, got, err, want)
		}
	}
}

func TestStyleNotesShareOneLine(t *testing.T) {
	note := scoring.Finding{Rule: "magic-number", Severity: scoring.Low, Verdict: scoring.Warn, Message: "Name it"}
	todo := scoring.Finding{Rule: "todo", Severity: scoring.Low, Verdict: scoring.Warn, Message: "Do it"}
	result := &review.Result{Verdict: scoring.Fail, Findings: []scoring.Finding{note, todo, note}}
	const want = "- todo: Do it\n- 2 style notes, listed by --format json: magic-number (2)"
	for _, got := range []string{explain(result, "it waits", 1), strings.Join(warningsOf(result), "\n")} {
		if !strings.HasSuffix(got, want) || strings.Contains(got, "Name it") {
			t.Errorf("got %q", got)
		}
	}
}
