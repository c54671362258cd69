package check

import (
	"fmt"
	"strings"

	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

func readEquals(_ *Reader, v yamldoc.Value, in entry) Check {
	exact, hasExact := in.values["exact"]
	if !v.IsScalar() {
		if hasExact {
			exact.Fail("exact is for text, and JSON is always compared exactly; remove it")
		}
		want, compare := readJSON(v), comparison{allowsText: in.hasCells}
		return Check{Test: onJSON(func(got any) string { return compare.first(want, got, "").String() })}
	}

	want, same, how := strings.TrimSpace(v.Text()), samePhrase, ""
	if hasExact && exact.Bool() {
		same, how = func(a, b string) bool { return a == b }, "exactly "
	}
	return Check{Test: func(r *Reply) string {
		got := strings.TrimSpace(r.Text)
		if same(want, got) {
			return ""
		}
		return fmt.Sprintf("expected %s%s, got %s", how, problem.Quote(want), problem.Quote(got))
	}}
}

// samePhrase reports whether want matches the whole of got. A mark at both ends
// of each anchors the search.
func samePhrase(want, got string) bool {
	const mark = "\x00"
	anchored := func(text string) string { return mark + " " + text + " " + mark }
	return want == got || !strings.Contains(got, mark) && phrase.Prepare(anchored(got)).Contains(anchored(want), false)
}
