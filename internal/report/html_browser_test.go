package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/chromedp/chromedp/kb"

	"github.com/argate/argate/internal/report/browsertest"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

var visible = browsertest.Visible

func TestHTMLInABrowser(t *testing.T) {
	tab := browsertest.Start(t)
	tab.Run(t, "filters by keyboard", filtersByKeyboard)
	tab.Run(t, "pages long lists", pagesLongLists)
	tab.Run(t, "keeps text as text and requests nothing", keepsTextAsText)
	tab.Run(t, "fits the screen", fitsTheScreen)
	tab.Run(t, "shows whole answers", showsWholeAnswers)
	tab.Run(t, "finds findings by file", findsFindingsByFile)
}

func showsWholeAnswers(t *testing.T, tab *browsertest.Tab) {
	e := &scoring.Evaluation{Verdict: scoring.Fail}
	for id, answer := range browsertest.Answers {
		e.Cases = append(e.Cases, scoring.Outcome{
			ID: id, Status: scoring.StatusFailed, Trials: 1, Excerpt: safetext.Head(answer),
			Whole: &scoring.Whole{Response: &answer},
		})
	}
	tab.Show(rendered(t, e, HTML, Options{}))
	tab.ExpectAnswers()
}

func findsFindingsByFile(t *testing.T, tab *browsertest.Tab) {
	outline := Outline{Verdict: scoring.Warn}
	for i := range 150 {
		outline.Details = append(outline.Details, scoring.Finding{Rule: "rule", Verdict: scoring.Warn,
			Place: scoring.Place{File: fmt.Sprintf("src/f%d.py", i), Line: 7}})
	}
	tab.Show(renderedPage(t, FromOutline(nil, outline).document()))
	tab.Expect(visible(".entry:not([open]) .place")+"[0]", "src/f2.py:7")
	tab.Press("/f149.py")
	tab.Expect(visible(".place"), "src/f149.py:7")
}

func filtersByKeyboard(t *testing.T, tab *browsertest.Tab) {
	tab.Show(rendered(t, regressedEvaluation(), HTML, Options{}))
	everything := tab.Eval(visible(".name, h2"))
	const group, status, tag = "\t", "\t\t", "\t\t\t"
	for _, c := range []struct{ keys, names, found string }{
		{"n-23", "n-23", "Failing cases: 1"},
		{"TIMEOUT", "n-2", "Cases with no answer: 1"},
		{"largest 37", "n-37", "Failing cases: 1"},
		{"n-9", "n-9", "Passing cases: 1"},
		{"a/b", "", "Nothing matches."},
		{group + "p", "n-4,n-6,n-8,n-9", "Passing cases: 4"},
		{status + "m", "n-3", "Cases with no answer: 1"},
		{"8" + tag + "c", "n-8", "Passing cases: 1"},
	} {
		tab.Eval("document.activeElement.blur()")
		tab.Press("/" + c.keys)
		tab.Expect(visible(".name"), c.names)
		tab.Expect(visible("#found"), c.found)
		tab.Expect(visible("table")+".length", "0")
		tab.Press(kb.Escape)
		tab.Expect(visible(".name, h2"), everything)
	}
}

func pagesLongLists(t *testing.T, tab *browsertest.Tab) {
	tab.Show(rendered(t, largeEvaluation(200, 40, ""), HTML, Options{}))
	tab.Expect(visible(".name")+".length", "5")
	tab.Expect(visible(".more"), "Show 100 more of 195,Show 25 more,Show 25 more")

	tab.Eval(`document.querySelectorAll(".more")[1].focus()`)
	tab.Press(kb.Enter)
	tab.Expect(visible("[aria-label=Rules] tbody tr")+".length", "40")

	tab.Eval(`document.querySelector(".group .more").focus()`)
	tab.Press(kb.Enter)
	tab.Expect(visible(".name")+".length", "105")
	tab.Press(kb.Enter)
	tab.Expect(visible("[open] > :focus .name"), "case-5")
	tab.Expect("getComputedStyle(document.activeElement).outlineStyle", "solid")

	tab.Press("/case-199")
	tab.Expect(visible(".name"), "case-199")
}

func keepsTextAsText(t *testing.T, tab *browsertest.Tab) {
	const elements = `[...document.querySelectorAll("*")].map(e => e.tagName + e.getAttributeNames())`
	pages := []string{tab.Show(rendered(t, evaluationSaying("a"), HTML, Options{}))}
	want := tab.Eval(elements)
	for _, text := range []string{hostileText, `"><script>document.title=1</script>`,
		`' onfocus='x' <link rel=stylesheet href=x><!--`} {
		pages = append(pages, tab.Show(rendered(t, evaluationSaying(text), HTML, Options{})))
		tab.Expect(elements, want)
		tab.Expect(visible(".name"), safetext.Line(text))
		tab.Press("/\t\t\t" + kb.ArrowDown)
		tab.Expect(visible("#found"), "Failing cases: 1")
	}
	if got := tab.Requests(); !slices.Equal(got, pages) {
		t.Errorf("requested %q, want only %q", got, pages)
	}
}

func fitsTheScreen(t *testing.T, tab *browsertest.Tab) {
	const tops = `new Set([...document.querySelectorAll(".paired")].map(e => e.offsetTop)).size`
	tab.Show(renderedPage(t, comparisonDocument(strings.Repeat("w", 400))))
	tab.Expect(visible("mark.expected"), "Yes")
	tab.Expect(visible("mark.forbidden"), "No")
	backgrounds := map[string]bool{}
	for _, c := range []struct {
		width        int64
		scheme, rows string
	}{{1400, "light", "1"}, {400, "dark", "2"}} {
		tab.Emulate(c.width, c.scheme)
		tab.Expect(tops, c.rows)
		tab.Expect("document.documentElement.scrollWidth <= innerWidth", "true")
		backgrounds[tab.Eval("getComputedStyle(document.body).backgroundColor")] = true
	}
	if len(backgrounds) != 2 {
		t.Errorf("light and dark share a background: %v", backgrounds)
	}
}

func BenchmarkHTMLInBrowser(b *testing.B) {
	const layOut = "document.body.offsetHeight"
	page := rendered(b, largeEvaluation(10_000, 20, ""), HTML, Options{})
	search := func(tab *browsertest.Tab, text string) {
		tab.Eval(fmt.Sprintf(`(search.value = %q, search.dispatchEvent(new Event("input", {bubbles: true})), %s)`, text,
			layOut))
	}
	b.Run("load", func(b *testing.B) {
		tab := browsertest.Start(b)
		for b.Loop() {
			tab.Show(page)
			tab.Eval(layOut)
		}
		b.ReportMetric(float64(len(page))/1e6, "MB")
	})
	b.Run("first search", func(b *testing.B) {
		tab := browsertest.Start(b)
		for b.Loop() {
			b.StopTimer()
			tab.Show(page)
			b.StartTimer()
			search(tab, "case-9")
		}
	})
	b.Run("later search", func(b *testing.B) {
		tab := browsertest.Start(b)
		tab.Show(page)
		search(tab, "case")
		for i := 0; b.Loop(); i++ {
			search(tab, fmt.Sprint("case-", i%10))
		}
	})
}
