package report

import (
	"html"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/olekukonko/tablewriter/pkg/twwidth"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"

	"github.com/argate/argate/internal/text/safetext"
)

// awkwardTexts returns seeded mixes of what is special to some format. Each piece starts two of them.
func awkwardTexts() []string {
	pieces := append(strings.Split("`|\\\"*_~[]()<>&#@$:!-+=. \n\r\t\x00a1日", ""),
		"```", "    ", "::", "##[", "##vso[", "\x1b[31m", "\u202e", "\uffff", "\xff", "]]>", "</details>", "<b>",
		"&lt;", "---", "1. ",
		"www.example.com", "http://example.com", "a@example.com", "[a](b)", "@octocat", "#12", "GH-12", ":tada:", "$x$",
		strings.Repeat("w", 30))
	random := rand.New(rand.NewPCG(1, 2))
	texts := make([]string, 2*len(pieces))
	for i := range texts {
		texts[i] = pieces[i/2]
		for range random.IntN(10) {
			texts[i] += pieces[random.IntN(len(pieces))]
		}
	}
	return texts
}

func markdownToHTML(t *testing.T, markdown string) string {
	t.Helper()
	var out strings.Builder
	gfm := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	if err := gfm.Convert([]byte(markdown), &out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

var logCommand = regexp.MustCompile(`(?m)^\s*::|##\[|##vso\[`)

// actsOnALog allows tabs only in a page, which keeps an answer's indentation.
func actsOnALog(out string, f Format) bool {
	isControl := func(r rune) bool { return unicode.IsControl(r) && r != '\n' && (r != '\t' || f != HTML) }
	return logCommand.MatchString(out) || strings.ContainsFunc(out, isControl) || !utf8.ValidString(out)
}

func TestNoFormatActsOnALog(t *testing.T) {
	for i, text := range awkwardTexts() {
		width := narrowest + i%60
		for _, f := range Formats() {
			if f == Annotations {
				continue // These are log commands, and have a test of their own.
			}
			out := rendered(t, evaluationSaying(text), f, Options{Width: width})
			if actsOnALog(out, f) {
				t.Fatalf("%s of %q is unsafe:\n%s", f, text, out)
			}
			if f == Table && slices.ContainsFunc(strings.Split(out, "\n"),
				func(line string) bool { return twwidth.Width(line) > width }) {
				t.Fatalf("the table of %q is wider than %d:\n%s", text, width, out)
			}
		}
	}
}

func TestTextStaysTextInMarkdown(t *testing.T) {
	var (
		codeSpan = regexp.MustCompile(`<code>[^<]*</code>`)
		element  = regexp.MustCompile(`<[^>]*>`)
		// GitHub acts on these after it has rendered the Markdown.
		githubOnly = regexp.MustCompile(`@|#|GH-\d|\$x|:tada:`)
	)
	want := element.FindAllString(codeSpan.ReplaceAllString(markdownToHTML(t,
		rendered(t, evaluationSaying("a"), Markdown, Options{})), ""), -1)
	for _, text := range awkwardTexts() {
		markdown := rendered(t, evaluationSaying(text), Markdown, Options{})
		page := markdownToHTML(t, markdown)
		outsideCode := codeSpan.ReplaceAllString(page, "")
		if !slices.Equal(element.FindAllString(outsideCode, -1), want) || githubOnly.MatchString(outsideCode) {
			t.Fatalf("%q acts as markup:\n%s\n%s", text, markdown, page)
		}
		// The tag stands in a table, and the excerpt in a list.
		for _, shown := range []string{"t" + text, "e" + text} {
			if !strings.Contains(html.UnescapeString(page), "<code>"+safetext.Line(shown)+"</code>") {
				t.Fatalf("%q is not shown as it is:\n%s\n%s", shown, markdown, page)
			}
		}
	}
}

func TestProse(t *testing.T) {
	for sentence, want := range map[string]string{
		"Missing " + strconv.Quote(`say "hi"`): "Missing `say \"hi\"`",
		`Found "a""b" and ""`:                  "Found `a` `b` and `\"\"`",
		"Cost $0.02 is above $0.01":            `Cost \$0.02 is above \$0.01`,
		"Raise min_score at 12:30":             "Raise `min_score` at 12:30",
		"-9.5 points":                          "-9.5 points",
		"1. first":                             `1\. first`,
	} {
		if got := prose(sentence); got != want {
			t.Errorf("prose(%q) = %q, want %q", sentence, got, want)
		}
	}
}

func TestTextStaysTextInJUnit(t *testing.T) {
	for _, text := range awkwardTexts() {
		if cases := parseJUnit(t, rendered(t, evaluationSaying(text), JUnit, Options{})); len(cases) != 3 {
			t.Fatalf("%q gave %d test cases, want 3", text, len(cases))
		}
	}
}
