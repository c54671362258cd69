package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/worddiff"
	"github.com/argate/argate/scoring"
)

func renderedPage(t *testing.T, doc document) string {
	t.Helper()
	var out strings.Builder
	if err := newReport(nil, func() document { return doc }).Write(&out, HTML, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func phraseAt(start, end int, kind phraseKind) mark {
	return mark{Range: worddiff.Range{Start: start, End: end}, phrase: kind}
}

func marking(marks ...mark) func() []mark { return func() []mark { return marks } }

// comparisonDocument has a chart and a case that broke. Its texts end in padding.
func comparisonDocument(padding string) document {
	broken := item{name: "n-7" + padding, status: scoring.StatusFailed, tags: []string{"prime" + padding},
		quotes: []quote{
			{label: "Before", text: "Yes" + padding, paired: true, marks: marking(phraseAt(0, 3, expectedPhrase))},
			{label: "Now", text: "No" + padding, paired: true, marks: marking(phraseAt(0, 2, forbiddenPhrase))},
		}}
	return document{
		gate: "evaluate", verdict: scoring.Fail, headline: "1 case broke" + padding,
		findings: []scoring.Finding{{Rule: "tags." + padding, Verdict: scoring.Fail}},
		leads:    []group{{title: "Broken cases", size: 1, item: func(int) item { return broken }}},
		charts: []web.Chart{{Title: "Pass rate", Format: figure.Percent.Format, StepsAt: []int{1}, Points: []web.Point{
			{Label: "a" + padding, Value: new(0.9), Band: &web.Band{Low: 0.8, Fitted: 0.9, High: 1}},
			{Label: "b" + padding, Value: new(0.5), Band: &web.Band{Low: 0.4, Fitted: 0.5, High: 0.6}},
		}}},
	}
}

func TestHTMLPutsLeadsAndChartsBeforeRules(t *testing.T) {
	rest := renderedPage(t, comparisonDocument(""))
	for _, part := range []string{"<h2>Broken cases", `aria-label="Pass rate, measured in 2 of 2 runs`, `class="step"`,
		"95% interval", "<h2>Rules"} {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing or out of order", part)
		}
	}
}

func TestHTMLCountsWhatItLeavesOut(t *testing.T) {
	page := renderedPage(t, document{groups: []group{{title: "Cases", size: mostEntries + 7, item: func(int) item {
		return item{}
	}}}})
	if got := strings.Count(page, `<details class="entry"`); got != mostEntries ||
		!strings.Contains(page, "and 7 more in the JSON report") {
		t.Errorf("got %d entries, or no count of the rest", got)
	}
}

func TestSentenceSpans(t *testing.T) {
	for sentence, want := range map[string][]htmlSpan{
		`Missing "say \"hi\"" twice`: {{Text: "Missing "}, {IsQuoted: true, Text: `say "hi"`}, {Text: " twice"}},
		`Found " "`:                  {{Text: "Found "}, {IsQuoted: true, Text: `" "`}, {Text: ""}},
		`A 5" disk`:                  {{Text: `A 5" disk`}},
	} {
		if got := sentenceSpans(sentence); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", sentence, got, want)
		}
	}
}

func TestQuoteSpans(t *testing.T) {
	for name, c := range map[string]struct {
		quote quote
		want  []htmlSpan
	}{
		"line breaks stay": {quote{text: "a\r\n::b"}, []htmlSpan{{Text: "a\n\\::b"}}},
		"both kinds": {
			quote{text: "yes or no", marks: marking(phraseAt(0, 3, expectedPhrase), phraseAt(7, 9, forbiddenPhrase))},
			[]htmlSpan{{Text: ""}, {Phrase: expectedPhrase, Text: "yes"}, {Text: " or "},
				{Phrase: forbiddenPhrase, Text: "no"}, {Text: ""}},
		},
	} {
		if got := quoteSpans(c.quote); !slices.Equal(got, c.want) {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
