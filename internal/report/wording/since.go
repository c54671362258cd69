package wording

import (
	"cmp"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// Since says when a break began, in words that follow "broken".
func Since(s scoring.Since) string {
	passed, failed := s.LastPassed, s.FirstFailed
	switch {
	case s.SameRequests:
		return "since " + dateOf(failed) + ", on unchanged requests, so no commit is to blame"
	case s.Commit != "" && failed.RunID == "": // The working tree may hold more than the commit.
		return "since this run, at " + commitOf(failed)
	case s.Commit != "":
		return "since " + commitOf(failed)
	case passed == scoring.Sighting{}:
		return "since " + cmp.Or(commitOf(failed), dateOf(failed)) + " or earlier"
	}
	text := "since " + dateOf(failed)
	switch {
	case passed.Commit == "" || failed.Commit == "":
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

func commitOf(run scoring.Sighting) string {
	const shortHash = 7
	if run.Commit == "" {
		return ""
	}
	return "commit " + problem.Quote(run.Commit[:min(len(run.Commit), shortHash)])
}

func dateOf(run scoring.Sighting) string {
	switch {
	case run.RunID == "":
		return "this run"
	case run.Time.IsZero():
		return "the run " + problem.Quote(run.RunID)
	}
	return run.Time.UTC().Format("2006-01-02 15:04 UTC")
}
