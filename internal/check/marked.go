package check

import (
	"strings"
	"unicode"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// mark opens LaTeX's box, or is GSM8K's "#### 18". The number there ends its
	// line, at most with a unit, so that a heading such as "#### 1. Add" is none.
	mark = lazyregexp.New(`\\(?:boxed|fbox) ?\{|(?m:(?:^|[^#])####[ \t]*([-−*$€£\\]*\.?\d(?:[\d.,/']*\d)?[*%$]*(?: ` +
		`\pL+)?\.?)[ \t\r]*$)`)
	// nextQuestion is where a model runs on into a problem of its own making.
	nextQuestion = lazyregexp.New(`(?m)^(?:Question|Problem|Q):`)

	// notTheValue is what a box may hold beside its value: the left side of an equation, and words.
	notTheValue = lazyregexp.New(`(?s)^.*(?:[=≈]|\\approx)|\\(?:text|mathrm|mbox)\w*\{[^{}\d]*\}`)
	// symbolic finds a function, a constant, a variable, a bound, or a fraction of more than digits.
	symbolic = lazyregexp.New(`\\(?:sqrt|pi|log|ln|sin|cos|tan|pm|frac|[lg]eq?)(?:\PL|$)|[√π±<>≤≥]|\d!|` +
		`\d(?:[abcinpqrxyz](?:$|[^\pL\d])|\^\{?\pL)|\b\pL ?[-+] ?\d|\d ?[-+] ?\pL\b`)
	// unitPower is the exponent of a unit, as in m^2, which is no second number.
	unitPower = lazyregexp.New(`(\D)\^\{?-?\d\}?`)
	// spacedOperator finds the spaces of "- 5" and "3 / 4", which mean nothing in LaTeX.
	spacedOperator = lazyregexp.New(`((?:^|=) *[-−])(?:\\? )+| *(/) *`)
	heading        = lazyregexp.New(`(?m)^#{1,6} +\pL`)
)

// markedAnswer returns the last answer that a reply marks as one, before any next question.
func markedAnswer(text string) (answer string, isMarked bool) {
	if !strings.Contains(text, "box") && !strings.Contains(text, "####") {
		return "", false
	}
	// Where a reply has headings, or opens with it, "#### 2024 totals" is one too.
	hasHeadings := strings.HasPrefix(strings.TrimSpace(text), "#") || heading.MatchString(text)
	for {
		at := mark.FindStringSubmatchIndex(text)
		if at == nil || isMarked && nextQuestion.MatchString(text[:at[0]]) {
			return answer, isMarked
		}
		var marked string
		if at[2] >= 0 {
			if marked, text = text[at[2]:at[3]], text[at[1]:]; hasHeadings && mayBeHeading(marked, text) {
				continue
			}
		} else {
			marked, text = untilClosingBrace(text[at[1]:])
			marked = spacedOperator.ReplaceAllString(marked, "$1$2")
		}
		if strings.TrimSpace(marked) != "" {
			answer, isMarked = marked, true
		}
	}
}

// mayBeHeading reports whether a mark has a word after its number, and text under it.
func mayBeHeading(marked, after string) bool {
	blank := len(after) - len(strings.TrimLeftFunc(after, unicode.IsSpace))
	after = after[:min(len(after), blank+len("Question:"))] // To search on would take quadratic time.
	if next := nextQuestion.FindStringIndex(after); next != nil {
		after = after[:next[0]]
	}
	return strings.Contains(marked, " ") && !strings.HasSuffix(marked, ".") && strings.TrimSpace(after) != ""
}

// isExpression reports whether a marked answer, such as 2\sqrt{3}, is more than the last number in it.
func isExpression(marked string) bool {
	value := unitPower.ReplaceAllString(respell(notTheValue.ReplaceAllString(marked, "")), "$1")
	return symbolic.MatchString(value) || len(numeral.FindAllStringIndex(value, 2)) > 1 ||
		strings.Contains(marked, " or ")
}

// untilClosingBrace returns nothing for a box that was cut off.
func untilClosingBrace(text string) (inside, rest string) {
	depth := 1
	for i := range len(text) {
		switch text[i] {
		case '{':
			depth++
		case '}':
			depth--
		}
		if depth == 0 {
			return text[:i], text[i+1:]
		}
	}
	return "", ""
}
