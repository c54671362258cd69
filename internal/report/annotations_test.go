package report

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/argate/argate/scoring"
)

func annotationsOf(t *testing.T, doc document) string {
	t.Helper()
	var out strings.Builder
	if err := newReport(nil, func() document { return doc }).Write(&out, Annotations, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestAnnotationsFollowTheVerdict(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "")
	groupOf := func(title string, folded bool, items ...item) group {
		return group{title: title, folded: folded, size: len(items), item: func(i int) item { return items[i] }}
	}
	at := func(line int) scoring.Place { return scoring.Place{File: "a,b.yaml", Line: line} }
	broken := item{name: "x", place: at(3), notes: []string{"50% off"},
		quotes: []quote{{label: "Response", text: "no"}}}
	doc := document{
		leads: []group{groupOf("Broken", false, broken),
			groupOf("Fixed", false, item{name: "f", status: scoring.StatusPassed})},
		groups: []group{groupOf("Failing", false, item{name: "y"}, broken), groupOf("Folded", true, item{name: "z"})},
		findings: []scoring.Finding{
			{Rule: "met", Verdict: scoring.Pass, Place: at(1)},
			{Rule: "placeless", Verdict: scoring.Warn},
			{Rule: "drift", Verdict: scoring.Warn, Message: "Look", Place: at(0)},
		},
	}
	for verdict, level := range map[scoring.Verdict]string{scoring.Fail: "error", scoring.Hold: "error",
		scoring.Warn: "warning", scoring.Pass: "warning"} {
		doc.verdict = verdict
		want := "::" + level + " file=a%2Cb.yaml,line=3,title=Broken%3A x::Broken: x%0A50%25 off%0AResponse: no\n" +
			"::" + level + " title=Failing%3A y::Failing: y\n" +
			"::warning file=a%2Cb.yaml,title=drift::drift%0ALook\n"
		if got := annotationsOf(t, doc); got != want {
			t.Errorf("%s: got\n%swant\n%s", verdict, got, want)
		}
	}
}

func TestAnnotationsStayWithinLimits(t *testing.T) {
	e := regressedEvaluation()
	for i := range e.Cases {
		e.Cases[i].Notes = strings.Fields(strings.Repeat(strings.Repeat("😀", 600)+" ", 20))
	}
	out := rendered(t, e, Annotations, Options{})
	if strings.Count(out, "::error ") != 10 || !strings.Contains(out, "title=global.minimum_pass_rate::") {
		t.Errorf("want 10 errors, the failed rule among them:\n%.2000s", out)
	}
	for line := range strings.Lines(out) {
		if units := len(utf16.Encode([]rune(line))); units > 4096+200 { // with room for the properties
			t.Errorf("an annotation has %d UTF-16 units", units)
		}
	}
}

func TestTextStaysTextInAnnotations(t *testing.T) {
	const escaped = `%(?:25|0A|3A|2C)`
	property, message := `(?:[^%:,\pC]|\x{ffff}|`+escaped+`)*`, `(?:[^%\p{Cc}]|`+escaped+`)*`
	twoCommands := regexp.MustCompile(`^(?:::error (?:file=` + property + `,line=1,` +
		`)?title=` + property + `::` + message + `\n){2}$`)
	for _, text := range append(awkwardTexts(), hostileText, "%0A::error::%") {
		out := rendered(t, evaluationSaying(text), Annotations, Options{})
		if !twoCommands.MatchString(out) || strings.Contains(out, "##[") || strings.Contains(out, "%0A::") {
			t.Fatalf("%q escapes its annotation:\n%s", text, out)
		}
	}
}

func TestInCheckout(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	t.Chdir(root)
	t.Setenv("GITHUB_WORKSPACE", filepath.Dir(root))
	inside := filepath.Base(root) + "/spec.yaml"
	for file, want := range map[string]string{"./spec.yaml": inside, filepath.Join(root, "spec.yaml"): inside,
		"../../spec.yaml": "", "": ""} {
		if got := inCheckout(scoring.Place{File: file}).File; got != want {
			t.Errorf("inCheckout(%q) = %q, want %q", file, got, want)
		}
	}
}
