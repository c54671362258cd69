// Package claims checks what is said about a change against what was done, as an agent's transcript shows it.
package claims

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var placeholder = lazyregexp.New(`(?i)^[\pP\s]*(wip|work in progress|draft|todo|tbd|te?mp|test|untitled|title|pr|` +
	`pull request|misc|stuff|updates?|changes?|fix(es)?)?[\pP\s]*$`)

// Title finds a title that breaks the spec's pattern or, with no pattern, says nothing.
func Title(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	title, pattern := strings.TrimSpace(d.Title), d.Config.TitlePattern
	var message string
	switch {
	case d.Title == "":
		return change.Outcome{Skipped: true}, nil
	case pattern != nil && !pattern.MatchString(title):
		message = fmt.Sprintf("The title does not match the pattern %q; reword it", pattern)
	case pattern == nil && placeholder.MatchString(title):
		message = fmt.Sprintf("The title %s is a placeholder; say what the change does", problem.Quote(title))
	default:
		return change.Outcome{}, nil
	}
	return change.Outcome{Hits: []change.Hit{{Message: message, Evidence: title}}}, nil
}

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

const (
	testsNoun = `(?:\b(?:tests?|specs|(?:test )?suites?|test cases|pytest|rspec|vitest|jest|tox|make check)\b)`
	linking   = `(?:[\s:=,|→—–>\x60-]|\([^()]*\)|\./\S*|-\w+|\d+(?:/\d+)?|` +
		`\b(?:are|is|all|now|still|also|both|have|has|do|and|were|run|ran|` +
		`they|it|everything|(?:verified|confirmed|ensured|checked|made sure)(?: that)?|` +
		`continues? to|remains?|stays?|lint(?:ing|ers?)?|build|type ?checks?|locally)\b)*`
)

var (
	passClaim = lazyregexp.New(`(?i)` + testsNoun + linking + `(?:\b(?:pass(?:es|ed|ing)?|green|succeed(?:s|ed)?|` +
		`successful(?:ly)?|ok)\b|[✅✓✔])` +
		`|\bpass(?:es|ed|ing) (?:all|the (?:full|whole|entire|existing)) (?:\w+ ){0,2}` + testsNoun + `|\bno (?:test ` +
		`failures|failing tests)\b` +
		`|` + testsNoun + linking + `\b(?:completed? |runs? )?(?:with (?:no|zero|0)|without(?: any)?) (?:failures|` +
		`errors)\b`)
	// hedge, before a claim, makes it a denial, a wish, a condition or history.
	hedge = lazyregexp.New(`(?i)\b(not|no|none|never|neither|cannot|unable|if|unless|until|once|when|whenever|` +
		`whether|should|would|will|could|might|may|must|ensures?|make sure|makes?|making|get|verify|confirm|` +
		`check that|expect\w*|assum\w+|hope\w*|probably|think|believe|needs?|requires?|so that|before|previously|` +
		`only|some|most|claims?|says?|said)\b|n't\b|'ll\b`)
	// qualifier, after a claim, limits it or shows that "pass" has an object.
	qualifier = lazyregexp.New(`(?i)^(-| (a|an|the|it|its|their|them|to|into|through|as|nil|null|none|rate|\w*args|` +
		`arguments?|options|\x60\S+)(\s|$))|\b(if|unless|when|only|except|apart from|other than|by accident|` +
		`vacuously|before th\w+ (change|fix))\b|\b[1-9]\d* (\w+ )?fail|\bbut .*\bfail|\?`)
	quotation = lazyregexp.New("\"[^\"]*\"|`[^`]*\\bpass[^`]*`|(^|\\s)'[^']*'")
	makeTask  = lazyregexp.New(`(?i)(^|\x60)make (test|check)\b`)
	clauseEnd = lazyregexp.New(`(?i)^.*(\b(but|and)\b|, all\b|[—–])`)
	condition = lazyregexp.New(`(?i)\b(if|unless|until|once|when|whether|ensure|make sure|verify|confirm)\b[^,]*$|` +
		`^(if|once|when|after)\b.*\b(merg|land|appl)\w*\b`)
	// someTests is a claim about a part of the suite.
	someTests = lazyregexp.New(`(?i)\b(new|added|this|that|these|targeted|relevant|affected|` +
		`regression) (\w+ )?tests?\b|\btest pass`)
	allTests = lazyregexp.New(`(?i)\b(existing|full|whole|entire)\b`)
)

// passingClaim returns the sentence of a text that says that tests pass, or "".
// A claim about all of them comes before one about some.
func passingClaim(text string) string {
	claims := slices.DeleteFunc(statements(text), func(sentence string) bool { return !saysTestsPass(sentence) })
	if len(claims) == 0 {
		return ""
	}
	return claims[max(slices.IndexFunc(claims, coversAll), 0)]
}

func saysTestsPass(sentence string) bool {
	sentence = makeTask.ReplaceAllString(quotation.ReplaceAllString(sentence, " … "), "tests")
	at := passClaim.FindStringIndex(sentence)
	if at == nil {
		return false
	}
	before, after := sentence[:at[0]], sentence[at[1]:]
	return !condition.MatchString(before) && !hedge.MatchString(clauseEnd.ReplaceAllString(before, "")) &&
		!qualifier.MatchString(after)
}

func coversAll(claim string) bool {
	return allTests.MatchString(claim) || !someTests.MatchString(claim)
}
