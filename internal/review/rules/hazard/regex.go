package hazard

import (
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	verboseSpace  = lazyregexp.New(`(\\.|\[(?:\\.|[^\]\\])*\])|\s+|#.*|\(\?x\)`)
	stringEscapes = strings.NewReplacer(`\\`, `\`)
)

// RegexBlowup finds patterns that take exponential time to reject some text.
// Go's patterns do not backtrack.
func RegexBlowup(f *source.File, _ int) []change.Hit {
	c := code{f}
	return scan(f, func(i int) string {
		if !blowsUp(c.patternAt(i)) {
			return ""
		}
		return "This pattern can take exponential time, as a repeated part matches the same text in several ways; " +
			"leave it only one"
	})
}

// patternAt returns the pattern of the literal or call at i, or "".
func (c code) patternAt(i int) string {
	switch text := c.Text(i); {
	case c.At(i).Kind == source.Regex:
		return text[1:max(1, strings.LastIndex(text, "/"))]
	case c.Language.IsScript() && text == "RegExp" && c.isCall(i):
		return c.argument(i, 0).pattern()
	case c.Language != source.Python || c.owner(i) != "re" || text == "escape" || !c.isCall(i):
		return ""
	}
	pattern := c.argument(i, 0).pattern()
	if args := (expr{c, i + 2, c.At(i + 1).Match}); args.find("VERBOSE", "X") >= 0 ||
		strings.HasPrefix(pattern, "(?x)") {
		pattern = verboseSpace.ReplaceAllString(pattern, "$1")
	}
	if pattern != "" && c.Is(i, "fullmatch") {
		return "(?:" + pattern + ")$"
	}
	return pattern
}

// pattern returns the text of an expression that is only strings, or "".
func (e expr) pattern() string {
	var text strings.Builder
	for _, token := range e.Tokens[e.from:e.to] {
		if token.Text == "+" {
			continue
		}
		if token.Kind != source.String {
			return ""
		}
		prefix, body := unquote(token.Text)
		if !strings.Contains(prefix, "r") {
			body = stringEscapes.Replace(body)
		}
		text.WriteString(body)
	}
	return text.String()
}
