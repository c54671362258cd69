package spec

import (
	"strings"
	"time"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// A Quarantine keeps a case from gating anything for a while.
type Quarantine struct {
	// Until is the first day, in UTC and written as 2026-05-01, on which the case counts again.
	Until  string `json:"until"`
	Reason string `json:"reason"`
}

// IsActive reports whether there is a quarantine, and it has not ended.
func (q *Quarantine) IsActive(now time.Time) bool {
	return q != nil && now.UTC().Format(time.DateOnly) < q.Until
}

var quarantineSection = yamldoc.Section[Quarantine]{Where: "under quarantine", Closed: true,
	Keys: []yamldoc.Key[Quarantine]{
		{Name: "until", Set: func(q *Quarantine, v yamldoc.Value) { q.Until = day(v) }},
		{Name: "reason", Set: func(q *Quarantine, v yamldoc.Value) { q.Reason = strings.TrimSpace(v.Text()) }},
	}}

// dayLayouts leave out 01/02/2026, which is two different days.
var dayLayouts = []string{
	"2006-1-2", "2006/1/2", "2006.1.2", "20060102", time.RFC3339, "2006-01-02T15:04:05", time.DateTime,
	"Jan 2, 2006", "January 2, 2006", "Jan 2 2006", "January 2 2006", "2 Jan 2006", "2 January 2006",
}

func day(v yamldoc.Value) string {
	text := strings.TrimSpace(v.Text())
	for _, layout := range dayLayouts {
		if at, err := time.Parse(layout, text); err == nil {
			return at.Format(time.DateOnly)
		}
	}
	v.Fail("until is %s, which is not one certain day; write it like 2026-05-01", problem.Quote(text))
	return text
}

func quarantine(v yamldoc.Value) *Quarantine {
	q := &Quarantine{}
	quarantineSection.Decode(v, q)
	if q.Until == "" || q.Reason == "" {
		v.Fail("a quarantine has an end and a reason; write it like {until: 2026-05-01, reason: " +
			"The index is being rebuilt}")
	}
	return q
}
