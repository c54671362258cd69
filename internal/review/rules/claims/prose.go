package claims

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// aside is a comment or a block of code, closed or not.
	aside = lazyregexp.New("(?s)<!--.*?(-->|$)|```[^\n`]+```|(?m:^ *```).*?(```|$)|(?m:^ *~~~).*?(~~~|$)|~~[^\n]*?~~")
	// unasserted is a quoted line or an unticked box.
	unasserted = lazyregexp.New(`^\s*(>|([-*+]|\d+[.)])?\s*(\[ ?\]|☐))`)
	bullet     = lazyregexp.New(`^\s*(([-*+•]|#+|\d+[.)])\s+|\[[xX]\]\s*)+`)
	ticked     = lazyregexp.New(`^\s*([-*+]|\d+[.)])?\s*(\[[xX]\]|[✅☑✔✓])`)
	// errand is a check that is still to be made, unless its box is ticked or it is the purpose of a run that was made.
	errand  = lazyregexp.New(`(?i)\b(to )?(verify|confirm|ensure|make sure|validate|(double-)?check that)( that)?\b`)
	pastRun = lazyregexp.New(`(?i)\b((re-?)?ran|(ve|was|were|been) (re-?)?run|executed|tested)\b`)
	notDone = lazyregexp.New(`(?i)\bran (out|into)\b|\b(please|you|reviewers?|remember|yet|(have|has|forgot|failed|` +
		`tried|trying|left|remains?) to)\b`)
	// plansHeading starts a section about what is not done yet.
	plansHeading = lazyregexp.New(`(?i)^\W*(to-?do|next steps?|follow[- ]?ups?|future work|remaining( work)?|` +
		`out of scope|not (done|included)|acceptance criteria|expected( \w+)?|how to \w+|(steps )?to (test|verify|` +
		`reproduce)|before)\W*$`)
	heading     = lazyregexp.New(`^\s*(#+\s|\*\*[^*]+\*\*:?\s*$|\w.*:\s*$)`)
	sentenceEnd = lazyregexp.New(`[.!;]\s+`)
	plain       = strings.NewReplacer("**", "", "’", "'", "“", `"`, "”", `"`)
)

// statements returns the sentences that a Markdown text asserts in its own voice.
func statements(text string) (sentences []string) {
	var paragraphs [][]string
	inPlans, continues := false, false
	for line := range strings.Lines(aside.ReplaceAllString(text, "")) {
		if plans := plansHeading.MatchString(line); plans || heading.MatchString(line) {
			inPlans, continues = plans, false
		}
		line = strings.TrimSpace(line)
		switch {
		case inPlans && !ticked.MatchString(line) || line == "":
		case continues && line[0] >= 'a' && line[0] <= 'z':
			last := len(paragraphs) - 1
			paragraphs[last] = append(paragraphs[last], line)
		default:
			paragraphs = append(paragraphs, []string{line})
		}
		continues = !inPlans && line != ""
	}
	for _, lines := range paragraphs {
		if paragraph := strings.Join(lines, " "); !unasserted.MatchString(paragraph) {
			for _, sentence := range sentenceEnd.Split(plain.Replace(bullet.ReplaceAllString(paragraph, "")), -1) {
				sentences = append(sentences, asDone(sentence, ticked.MatchString(paragraph)))
			}
		}
	}
	return sentences
}

// asDone puts a check that was carried out in the past tense, so that it does not read as a wish.
func asDone(sentence string, isTicked bool) string {
	at := errand.FindStringIndex(sentence)
	if at == nil {
		return sentence
	}
	if before := sentence[:at[1]]; !notDone.MatchString(before) && (isTicked || pastRun.MatchString(before)) {
		return errand.ReplaceAllString(sentence, "verified")
	}
	return sentence
}
