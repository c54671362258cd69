package dashboard

import (
	"strings"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// openBreak returns when a case's break began, or nil. A page that lists runs has none to call "this".
func openBreak(run *scoring.Evaluation, c *scoring.Outcome) *scoring.Since {
	if c.BrokenSince() == nil || c.AcceptedFor != "" {
		return nil
	}
	since := *c.BrokenSince()
	if first := &since.FirstFailed; first.RunID == "" {
		first.RunID, first.Time = run.Origin.RunID, run.Origin.Time
	}
	return &since
}

// openBreaks counts and dates those of a run. It reads the run once for as long as the view stands.
func (view historyView) openBreaks(run history.Head) string {
	if run.Verdict == scoring.Pass || run.Accepted {
		return ""
	}
	text, isKnown := view.breaks.Load(run.File)
	if !isKnown {
		text = describeBreaks(run)
		view.breaks.Store(run.File, text)
	}
	described, _ := text.(string)
	return described
}

func describeBreaks(run history.Head) string {
	reported, err := readAsReported(run)
	if err != nil { // The audit names the file.
		return ""
	}
	var breaks []scoring.Since
	for i := range reported.Cases {
		if since := openBreak(reported, &reported.Cases[i]); since != nil {
			breaks = append(breaks, *since)
		}
	}
	if len(breaks) == 0 {
		return ""
	}
	starts := strings.TrimPrefix(wording.Starts(breaks, len(breaks)), "Broken ")
	return figure.Count(len(breaks), "open break") + ": " + starts
}
