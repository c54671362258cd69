package wording

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// Since says when a break began, in words that follow "broken".
func Since(s scoring.Since) string {
	passed, failed := s.LastPassed, s.FirstFailed
	switch {
	case s.SameRequests:
		return "since " + dateOf(failed) + ", on unchanged requests, so no commit is to blame"
	case failed.Uncommitted:
		return inUncommittedChanges(s)
	case s.Commit != "" && failed.RunID == "":
		return "since this run, at " + commitOf(failed)
	case s.Commit != "":
		return "since " + commitOf(failed)
	case passed == scoring.Origin{}:
		return "since " + cmp.Or(commitOf(failed), dateOf(failed)) + " or earlier"
	}
	text := "since " + dateOf(failed)
	switch {
	case passed.Commit == "" || failed.Commit == "":
	case passed.Commit == failed.Commit && passed.Uncommitted:
		text += ", after passing with uncommitted changes"
	case passed.Commit == failed.Commit:
		text += ", after passing at the same " + commitOf(failed)
	default:
		text = "between " + commitOf(passed) + " and " + commitOf(failed)
	}
	if s.Uncertain {
		return "probably " + text
	}
	return text
}

// inUncommittedChanges clears the commit under the changes only if the case passed at it.
func inUncommittedChanges(s scoring.Since) string {
	text := "in uncommitted changes"
	if s.FirstFailed.RunID != "" {
		text += " on " + dateOf(s.FirstFailed)
	}
	switch passed := s.LastPassed; {
	case passed.Commit == "":
		text += ", or earlier"
	case passed.Commit != s.FirstFailed.Commit:
		text += ", or since it passed at " + commitOf(passed)
	}
	if s.Uncertain {
		return "probably " + text
	}
	return text
}

// Starts says when the breaks among some cases began, commonest first. It is empty if there are none.
func Starts(breaks []scoring.Since, cases int) string {
	const shown = 3
	var starts []string
	counts := map[string]int{}
	for _, since := range breaks {
		start := Since(since)
		if counts[start]++; counts[start] == 1 {
			starts = append(starts, start)
		}
	}
	if len(starts) == 1 && len(breaks) == cases {
		return "Broken " + starts[0]
	}
	slices.SortStableFunc(starts, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
	for i, start := range starts {
		starts[i] = fmt.Sprintf("%d broken %s", counts[start], start)
	}
	if len(starts) > shown {
		starts = append(starts[:shown], "the rest at other times")
	}
	return strings.Join(starts, "; ")
}

// OnBranch is empty for no branch.
func OnBranch(branch string) string {
	if branch == "" {
		return ""
	}
	return " on " + problem.Quote(branch)
}

func commitOf(run scoring.Origin) string {
	if run.Commit == "" {
		return ""
	}
	return "commit " + problem.Quote(ShortHash(run.Commit))
}

func dateOf(run scoring.Origin) string {
	switch {
	case run.RunID == "":
		return "this run"
	case run.Time.IsZero():
		return "the run " + problem.Quote(run.RunID)
	}
	return Minute(run.Time)
}

// ShortHash abbreviates a commit as git does.
func ShortHash(commit string) string { return fmt.Sprintf("%.7s", commit) }

// Minute dates a run.
func Minute(t time.Time) string { return t.UTC().Format("2006-01-02 15:04 UTC") }
