package check

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
)

func readRegex(r *Reader, v yamldoc.Value, _ entry) Check {
	pattern := r.pattern(v)
	return Check{Test: func(reply *Reply) string {
		if _, at := find(pattern, reply.Text); at != nil {
			return ""
		}
		return fmt.Sprintf("expected a match of %s, got %q", problem.Quote(pattern.String()),
			nearMiss(pattern, reply.Text))
	}}
}

// nearMiss returns the part of a text where the longest start of the pattern matches.
func nearMiss(pattern *regexp.Regexp, text string) string {
	const shortText, mostParts, shortestMiss = 200, 12, 3
	if len(text) <= shortText {
		return safetext.Mask(text) // Its line breaks may be the reason.
	}
	parsed, err := syntax.Parse(pattern.String(), syntax.Perl)
	if err != nil || parsed.Op != syntax.OpConcat {
		return safetext.Head(text)
	}
	for parts := min(len(parsed.Sub)-1, mostParts); parts > 0; parts-- {
		parsed.Sub = parsed.Sub[:parts]
		if start, err := regexp.Compile(parsed.String()); err == nil {
			if at := start.FindStringIndex(text); at != nil && at[1]-at[0] >= shortestMiss {
				return safetext.Around(text, at[0], at[1])
			}
		}
	}
	return safetext.Head(text)
}

func readNotRegex(r *Reader, v yamldoc.Value, _ entry) Check {
	pattern := r.pattern(v)
	if pattern != nil {
		refuseUnmatchable(v, pattern.String())
	}
	return Check{Test: func(reply *Reply) string {
		text, at := find(pattern, reply.Text)
		if at == nil {
			return ""
		}
		if text != reply.Text { // A secret is known by how it was written.
			if text, at = find(pattern, safetext.Mask(reply.Text)); at == nil {
				return "expected no match of " + problem.Quote(pattern.String()) + ", got one in a secret"
			}
		}
		// The match alone could be a part of a secret, too short to be masked.
		return fmt.Sprintf("expected no match of %s, got one in %q", problem.Quote(pattern.String()),
			safetext.Around(text, at[0], at[1]))
	}}
}

// refuseUnmatchable refuses a prohibition that misses what it means to find, as no failure would show that.
func refuseUnmatchable(v yamldoc.Value, source string) {
	switch {
	case slashed.MatchString(source):
		v.Fail("%s cannot be %s: its slashes would be looked for too; leave them out and write /a/i as (?i)a, "+
			"or write a real slash as [/]", v.Name(), problem.Quote(source))
	case strings.Contains(source, `\b`) && boundaryBeyondASCII.MatchString(source):
		v.Fail(`%s cannot be %s: \b knows only the letters A to Z; write (^|\PL) before a word and (\PL|$) after it`,
			v.Name(), problem.Quote(source))
	}
}

// withoutEscapes writes out the \u escapes of valid JSON, and turns those of white space into a
// space. A quote stays escaped, so that the text of a string cannot pass for structure.
func withoutEscapes(text string) string {
	text = spaceEscapes.Replace(text)
	if !strings.Contains(text, `\u`) {
		return text
	}
	return unicodeEscapes.ReplaceAllStringFunc(text, func(escapes string) string {
		quoted := rows.Quote(rows.Text(jsontext.Value(`"` + escapes + `"`)))
		return string(quoted[1 : len(quoted)-1])
	})
}

var (
	spaceEscapes   = strings.NewReplacer(`\\`, `\\`, `\n`, " ", `\r`, " ", `\t`, " ")
	unicodeEscapes = lazyregexp.New(`\\\\|(?:\\u[[:xdigit:]]{4})+`)
)

// find searches text as it is, then without the line endings that defeat "$" and, in JSON, the
// escapes that hide a letter or join two words. It returns the text that matched, and the range of the match or nil.
func find(pattern *regexp.Regexp, text string) (string, []int) {
	if at := pattern.FindStringIndex(text); at != nil {
		return text, at
	}
	plain := strings.TrimRight(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	if strings.Contains(plain, `\`) && jsontext.Value(plain).IsValid(rows.Lenient) {
		plain = withoutEscapes(plain)
	}
	if len(plain) == len(text) {
		return text, nil
	}
	return plain, pattern.FindStringIndex(plain)
}

func (r *Reader) pattern(v yamldoc.Value) *regexp.Regexp {
	source := v.Text()
	if line := strings.TrimRight(source, "\n"); line != "" {
		source = line // A YAML block ends in a newline that nobody means to match.
	}
	pattern, err := r.patterns.get(source, compilePattern)
	if err != nil && v.IsScalar() {
		v.Fail("%s cannot be %s: %v", v.Name(), problem.Quote(source), err)
	}
	return pattern
}

var (
	lookAround    = lazyregexp.New(`^\(\?<?[=!]`)
	backReference = lazyregexp.New(`^\\[1-9k]`)
	// slashed is a pattern as JavaScript writes it: with the usual flags, or with symbols that a path lacks.
	slashed = lazyregexp.New(`^/(?:[^/\\]|\\.)+/(?:[gm]|[gmsu]?i[gmsu]?|gm|gi[msu]+)$|` +
		`^/(?:[^/\\]|\\.)*(?:[|^$[*+?{]|\\.)(?:[^/\\]|\\.)*/[gimsu]*$`)
	// boundaryBeyondASCII finds \b where a word starts or ends with such a letter, also in a group or a class.
	boundaryBeyondASCII = lazyregexp.New(`(?:^|[(|) ])\\b(?:\((?:\?\w*:)?(?:[^()]*\|)?)?\[?[^\PL[:ascii:]]|` +
		`[^\PL[:ascii:]]\]?[+*?]?(?:(?:\|[^()]*)?\))?\\b(?:$|[|) ])`)
)

func compilePattern(source string) (*regexp.Regexp, error) {
	pattern, err := regexp.Compile(source)
	var mistake *syntax.Error
	switch {
	case source == "":
		return nil, errors.New("an empty pattern matches every reply; fill it in, or remove the key")
	case strings.Contains(source, "\b"):
		return nil, errors.New(`in double quotes YAML reads \b as a backspace; put the pattern in 'single quotes'`)
	case !errors.As(err, &mistake):
		return pattern, err
	case lookAround.MatchString(mistake.Expr):
		return nil, errors.New("look-around is not supported by Go's patterns; " +
			"write several regex and not_regex checks")
	case backReference.MatchString(mistake.Expr):
		return nil, errors.New("back-references are not supported by Go's patterns; spell out the alternatives, " +
			"or use a command")
	}
	return nil, fmt.Errorf("%s at %s; use Go's syntax, with a backslash before a literal symbol", mistake.Code,
		problem.Quote(mistake.Expr))
}

// IsProhibition reports whether the check only says what an answer must not hold.
func (c *Check) IsProhibition() bool { return c.Kind == "not_regex" && c.Reads == Text }
