package claims

import (
	"slices"

	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	testsNoun = `(?:\b(?:tests?|specs|(?:test )?suites?|test cases|pytest|rspec|vitest|jest|tox|make check)\b)`
	linking   = `(?:[\s:=,|→—–>\x60-]|\([^()]*\)|\./\S*|-\w+|\d+(?:/\d+)?|\b(?:are|is|all|now|still|also|both|have|` +
		`has|do|and|were|run|ran|` +
		`they|it|everything|(?:verified|confirmed|ensured|checked|made sure)(?: that)?|continues? to|remains?|stays?|` +
		`lint(?:ing|ers?)?|build|type ?checks?|locally)\b)*`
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
		`whether|should|would|will|could|might|may|must|` +
		`ensures?|make sure|makes?|making|get|verify|confirm|check that|expect\w*|assum\w+|hope\w*|probably|think|` +
		`believe|needs?|requires?|so that|` +
		`before|previously|only|some|most|claims?|says?|said)\b|n't\b|'ll\b`)
	// qualifier, after a claim, limits it or shows that "pass" has an object.
	qualifier = lazyregexp.New(`(?i)^(-| (a|an|the|it|its|their|them|to|into|through|as|nil|null|none|rate|\w*args|` +
		`arguments?|options|\x60\S+)(\s|$))|` +
		`\b(if|unless|when|only|except|apart from|other than|by accident|vacuously|before th\w+ (change|fix))\b|` +
		`\b[1-9]\d* (\w+ )?fail|\bbut .*\bfail|\?`)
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
