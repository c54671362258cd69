package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
)

// datedBy adds a note on when the breaks of some cases began: the item's own, or all that it is the example of.
// The note follows the first reason, so that it stays when the others are left out.
func (it item) datedBy(cases ...*scoring.Outcome) item {
	const shownStarts = 3
	var starts []string
	counts := map[string]int{}
	for _, c := range cases {
		if since := c.BrokenSince(); since != nil && since.FirstFailed != (scoring.Sighting{}) {
			start := wording.Since(*since)
			if counts[start]++; counts[start] == 1 {
				starts = append(starts, start)
			}
		}
	}
	if len(starts) == 0 {
		return it
	}
	note := "Broken " + starts[0]
	if counts[starts[0]] < len(cases) {
		slices.SortStableFunc(starts, func(a, b string) int { return cmp.Compare(counts[b], counts[a]) })
		note = strings.Join(each(starts[:min(len(starts), shownStarts)], func(start string) string {
			return fmt.Sprintf("%d broken %s", counts[start], start)
		}), "; ")
		if len(starts) > shownStarts {
			note += "; the rest at other times"
		}
	}
	it.notes = slices.Insert(slices.Clone(it.notes), min(1, len(it.notes)), note)
	return it
}
