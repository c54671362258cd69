package report

import (
	"cmp"
	"encoding/xml"
	"io"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

func TestMarkdownFitsAndStaysWellFormed(t *testing.T) {
	for name, e := range map[string]*scoring.Evaluation{
		"many cases": largeEvaluation(2*longestList, 0, ""),
		"many tags":  largeEvaluation(2*longestList, 2*longestList, ""),
		"huge ids":   largeEvaluation(20, 20, strings.Repeat("|`界", longestText)),
	} {
		for _, limit := range []int{0, 20, 100, 1000, 10_000, 1 << 20} {
			markdown := rendered(t, e, Markdown, Options{MaxBytes: limit})
			page := markdownToHTML(t, markdown)
			if len(markdown) > cmp.Or(limit, 65_536) || !strings.HasPrefix(page, "<h2>❌ FAIL") {
				t.Errorf("%s within %d: got %d bytes, starting %.40q", name, limit, len(markdown), page)
			}
			if strings.Count(page, "<details>") != strings.Count(page, "</details>") || strings.Contains(page, "<p>|") {
				t.Errorf("%s within %d: a fold or a table is broken", name, limit)
			}
			if limit == 0 && !strings.Contains(page, "Missing expected phrase") {
				t.Errorf("%s: a comment shows no failing case", name)
			}
		}
	}
	if FromEvaluation(passingEvaluation()).Write(io.Discard, Markdown, Options{MaxBytes: 5}) == nil {
		t.Error("no error when not even the verdict fits")
	}
}

// parseJUnit also checks that names are unique and that the total is right.
func parseJUnit(t *testing.T, text string) []testCase {
	t.Helper()
	var file struct {
		Tests int        `xml:"tests,attr"`
		Cases []testCase `xml:"testsuite>testcase"`
	}
	if err := xml.Unmarshal([]byte(text), &file); err != nil {
		t.Fatal(err)
	}
	names := map[string]bool{}
	for _, c := range file.Cases {
		names[c.Name] = true
	}
	if len(names) != len(file.Cases) || file.Tests != len(file.Cases) {
		t.Fatalf("%d test cases have %d names and a total of %d", len(file.Cases), len(names), file.Tests)
	}
	return file.Cases
}

// GitLab takes 30 MB, which must hold 100,000 failures. This is a hundredth of both.
func TestJUnitFitsGitLab(t *testing.T) {
	const cases, gitLabLimit = 1000, 300_000
	written := func(e *scoring.Evaluation) string {
		var out strings.Builder
		if err := writeJUnitWithin(&out, FromEvaluation(e).document(), junitBytes/100); err != nil {
			t.Fatal(err)
		}
		return out.String()
	}
	out := written(largeEvaluation(cases, 0, "-0b1f6c3e-58d2-4a7e-9c41-7d2e-00"))
	if failures := strings.Count(out, "<failure "); len(out) >= gitLabLimit || failures != cases {
		t.Errorf("got %d failures in %d bytes", failures, len(out))
	}
	out = written(largeEvaluation(300, 0, strings.Repeat("&", longestName)))
	if len(out) >= gitLabLimit || !strings.Contains(out, "do not fit in this file") {
		t.Errorf("with long ids: got %d bytes, ending %q", len(out), out[len(out)-300:])
	}
}

func TestJUnitNamesNeverCollide(t *testing.T) {
	e := &scoring.Evaluation{Verdict: scoring.Pass}
	long := strings.Repeat("x", longestName)
	for _, id := range []string{"a b (2)", "a b", "a\nb", "a\tb", "a b (3)", "\uffff", "\ufffd", long + "1", long +
		"2"} {
		e.Cases = append(e.Cases, scoring.Outcome{ID: id, Passed: true, Status: scoring.StatusPassed})
	}
	if cases := parseJUnit(t, rendered(t, e, JUnit, Options{})); len(cases) != len(e.Cases) {
		t.Errorf("got %d test cases, want %d", len(cases), len(e.Cases))
	}
}
