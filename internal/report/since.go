package report

import (
	"slices"

	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
)

// startsOf says when the breaks of some cases began, or is empty. A break that is new in this run is this
// change's and needs no commit, which on a pull request would be a merge that nobody made.
func startsOf(cases ...*scoring.Outcome) string {
	var breaks []scoring.Since
	for _, c := range cases {
		if s := c.BrokenSince(); s != nil && (s.FirstFailed.RunID != "" || s.FirstFailed.Uncommitted) {
			breaks = append(breaks, *s)
		}
	}
	return wording.Starts(breaks, len(cases))
}

// datedBy adds a note on when a case's break began. It follows the first reason, so that it stays when the
// others are left out.
func (it item) datedBy(c *scoring.Outcome) item {
	if it.start = startsOf(c); it.start != "" {
		it.notes = slices.Insert(slices.Clone(it.notes), min(1, len(it.notes)), it.start)
	}
	return it
}
