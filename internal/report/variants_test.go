package report

import (
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/evaluate/variants"
	"github.com/argate/argate/scoring"
)

func TestVariantsKeepTextAsText(t *testing.T) {
	for texts := range slices.Chunk(append(awkwardTexts(), "<b>[a](b)"), 4) {
		text := strings.Join(texts, "")
		runs := make([]variants.Run, 2)
		for v := range runs {
			o := scoring.Outcome{ID: text, Tags: []string{text}, Input: text, Excerpt: text, Trials: 1, Passes: v,
				AvgCostUSD: new(0.1)}
			runs[v] = variants.Run{Name: strings.Repeat(text, v+1),
				Evaluation: &scoring.Evaluation{Cases: []scoring.Outcome{o}}}
		}
		c, err := variants.Compare(runs)
		if err != nil {
			t.Fatal(err)
		}
		for _, f := range Formats() {
			var written strings.Builder
			if err := FromVariants(c).Write(&written, f, Options{}); err != nil {
				t.Fatal(err)
			}
			out := written.String()
			if actsOnALog(out, f) {
				t.Fatalf("%s of %q is unsafe:\n%s", f, text, out)
			}
			if f == Markdown {
				out = markdownToHTML(t, out)
			}
			if (f == Markdown || f == HTML) && (strings.Contains(out, "<b>") || strings.Contains(out, "<a ")) {
				t.Fatalf("%s of %q has its markup:\n%s", f, text, out)
			}
		}
	}
}
