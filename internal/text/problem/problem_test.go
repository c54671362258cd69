package problem

import (
	"strings"
	"testing"
)

func TestQuoteSomeTellsLongTextsApart(t *testing.T) {
	start := strings.Repeat("word ", 30)
	const want = `"word word word word …word word word word one", "word word word word …word word word word two", ` +
		`"short"`
	if got := QuoteSome([]string{start + "one", start + "two", "short"}); got != want {
		t.Errorf("got %s", got)
	}
}
