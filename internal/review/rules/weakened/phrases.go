package weakened

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A phrase has up to longestPhrase words, and at least shortestPhrase letters.
const longestPhrase, shortestPhrase = 3, 4

var (
	phraseWord = lazyregexp.New(`[\pL\pN]+`)
	// shipped matches the files, other than code, that hold a product's labels, routes and options.
	shipped = []string{
		"*.{html,htm,vue,svelte,astro,j2,jinja,jinja2,tmpl,gohtml,erb,ejs,hbs,cshtml,razor,po,properties}",
		"locales", "locale", "i18n", "messages", "templates"}
)

// wording returns a file's words outside its comments and tests, in lower case and each between spaces.
func wording(f *source.File) string {
	var text strings.Builder
	for n, line := range f.Lines {
		if f.RoleAt(n+1) == source.Product && (f.Language != source.Other || change.Matches(shipped, f.Path)) {
			text.WriteString(strings.Replace(line.Raw, line.Comment, "", 1) + "\n")
		}
	}
	return spaced(phraseWord.FindAllString(text.String(), -1))
}

func spaced(words []string) string { return " " + strings.ToLower(strings.Join(words, "  ")) + " " }

// findWordings returns the wording of each changed file, before and after.
func (p *pairing) findWordings() (all [][2]string) {
	for _, f := range p.Files {
		all = append(all, [2]string{wording(f.Before()), wording(f.After())})
	}
	return all
}

// quotesLostText reports whether a string or pattern looks for words, such as a label, a route, an option or
// a message, that the change takes out of one of the product's files and does not put in another.
func (p *pairing) quotesLostText(tokens source.Tokens) bool {
	return slices.ContainsFunc(tokens, func(t source.Token) bool {
		words := literalWords(t)
		for i := range max(1, len(words)-longestPhrase+1) {
			phrase := words[i:min(len(words), i+longestPhrase)]
			if len(strings.Join(phrase, "")) >= shortestPhrase && p.loses(spaced(phrase)) {
				return true
			}
		}
		return false
	})
}

func (p *pairing) loses(phrase string) bool {
	lost, leavesFile := 0, false
	for _, w := range p.wordings() {
		before, after := strings.Count(w[0], phrase), strings.Count(w[1], phrase)
		lost, leavesFile = lost+before-after, leavesFile || before > 0 && after == 0
	}
	return lost > 0 && leavesFile
}

var escape = lazyregexp.New(`\\.`)

// literalWords returns the words of a string or a pattern, and none of any other token.
func literalWords(t source.Token) []string {
	var text string
	switch t.Kind {
	case source.String:
		text = unquoted(t.Text)
	case source.Regex:
		text = t.Text[:max(0, strings.LastIndexByte(t.Text, '/'))]
	}
	return phraseWord.FindAllString(escape.ReplaceAllString(text, " "), -1)
}
