package opinion

import (
	"strings"
	"testing"

	"github.com/argate/argate/internal/system/files"
)

func TestCriteria(t *testing.T) {
	for ticket, want := range map[string]string{
		"":                    "",
		"Fix the\nlogin page": "Fix the login page",
		"- [ ] out\n## Acceptance criteria\n1. a\n2. b\n### Edge\n- c\n## Notes\n- out":      "a|b|c",
		"\uFEFF**Acceptance Criteria:**\r\n\r\n* a\r\n  wraps\r\n* b\r\n\r\nNotes:\r\n- out": "a wraps|b",
		"Acceptance criteria\n---\n- a\n  - nested\n- b\n\nNotes\n---\n- out":                "a - nested|b",
		"h2. Acceptance criteria\n* a\nh2. Notes\n* out":                                     "a",
		"## Acceptance criteria\nGiven a\nthen b\n\nIt is fast.": "Given a then b|It is " +
			"fast.",
		"## Acceptance criteria\n<!-- - a template -->\n## Tasks\n- [ ] a":                "a",
		"- out\n- [ ] a\n- [x] b\n- [ ]":                                                  "a|b",
		"The acceptance criteria are vague.\n```\n- out\n```\n1) a\n\nAfterwards.\n* * *": "a",
	} {
		if got := strings.Join(criteriaOf(string(files.Decode([]byte(ticket)))), "|"); got != want {
			t.Errorf("%q: got %q, want %q", ticket, got, want)
		}
	}
}
