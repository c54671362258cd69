package hazard

import (
	"cmp"
	"maps"
	"regexp/syntax"
	"slices"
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
	return change.EachToken(f, func(i int) string {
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
		return c.At(i).Contents()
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
		prefix, body := token.Unquote()
		if !strings.Contains(prefix, "r") {
			body = stringEscapes.Replace(body)
		}
		text.WriteString(body)
	}
	return text.String()
}

// Larger patterns are not judged.
const maxPattern, maxInstructions, maxWork = 1000, 5000, 200_000

var patternPiece = lazyregexp.New(`\\.|\[(?:\\.|[^\]\\])*\]|\(\?:|\|`)

// goSyntax rewrites a pattern for Go's parser. Added groups stop it from folding
// (\w|\d) into one class and (?:a+)+ into a+, which would hide the fault.
func goSyntax(pattern string) string {
	rewrites := map[string]string{`\Z`: `\z`, `(?:`: `(`, `|`: `|()`}
	return patternPiece.ReplaceAllStringFunc(pattern, func(piece string) string {
		return cmp.Or(rewrites[piece], piece)
	})
}

// blowsUp reports whether a backtracking matcher can take exponential time on
// a pattern. That needs a loop which reads the same text along two paths, and
// a way to fail after it. Patterns that Go cannot parse, such as those with
// look-around, atomic groups or possessive repeats, are not judged.
func blowsUp(pattern string) bool {
	if len(pattern) > maxPattern || !strings.Contains(pattern, ")") {
		return false
	}
	tree, err := syntax.Parse(goSyntax(pattern), syntax.Perl)
	if err != nil {
		return false
	}
	program, err := syntax.Compile(tree.Simplify())
	if err != nil || len(program.Inst) > maxInstructions {
		return false
	}
	a := automaton{Prog: program, follow: map[uint32][]uint32{}, isDone: map[uint32]bool{}}
	for p, inst := range a.Inst {
		if len(inst.Rune) > 0 {
			a.explore(uint32(p), inst.Out, nil, false)
		}
	}
	return slices.ContainsFunc(slices.Sorted(maps.Keys(a.follow)), func(p uint32) bool {
		return !a.isDone[p] && a.loopsTwoWays(p)
	})
}

// An automaton has a position for each instruction that reads a character.
type automaton struct {
	*syntax.Prog
	// follow lists the steps from each position, once for each way to take them.
	follow map[uint32][]uint32
	// isDone is set where the pattern has matched, with no anchor left to fail.
	isDone map[uint32]bool
	work   int
}

// explore notes what follows a position by each path that reads nothing, and takes no branch twice.
func (a *automaton) explore(from, at uint32, taken [][2]uint32, isAnchored bool) {
	switch inst := a.Inst[at]; {
	case a.work > maxWork:
	case len(inst.Rune) > 0:
		a.follow[from] = append(a.follow[from], at)
	case inst.Op == syntax.InstMatch:
		a.isDone[from] = a.isDone[from] || !isAnchored
	case inst.Op == syntax.InstAlt:
		for _, next := range []uint32{inst.Out, inst.Arg} {
			if branch := [2]uint32{at, next}; !slices.Contains(taken, branch) {
				a.work++
				a.explore(from, next, append(slices.Clip(taken), branch), isAnchored)
			}
		}
	// No path is followed through a word boundary, as most would not hold.
	case inst.Op == syntax.InstFail, inst.Op == syntax.InstEmptyWidth && inst.Arg == uint32(syntax.EmptyWordBoundary):
	default:
		a.explore(from, inst.Out, taken, isAnchored || inst.Op == syntax.InstEmptyWidth)
	}
}

// loopsTwoWays reports whether two different paths lead from start back to it on the same text.
func (a *automaton) loopsTwoWays(start uint32) bool {
	// A pair is where two readings of the same text stand.
	type pair struct {
		p, q      uint32
		hasParted bool
	}
	seen := map[pair]bool{}
	for queue := []pair{{start, start, false}}; len(queue) > 0 && a.work <= maxWork; queue = queue[1:] {
		now := queue[0]
		for m, p := range a.follow[now.p] {
			a.work += len(a.follow[now.q])
			for n, q := range a.follow[now.q] {
				next := pair{p, q, now.hasParted || m != n}
				if !seen[next] && (startsIn(a.Inst[p], a.Inst[q]) || startsIn(a.Inst[q], a.Inst[p])) {
					seen[next], queue = true, append(queue, next)
				}
			}
		}
	}
	return seen[pair{start, start, true}]
}

// startsIn reports whether one of a class's ranges starts in another class. Two that overlap do, one way round.
func startsIn(class, other syntax.Inst) bool {
	for i := 0; i < len(class.Rune); i += 2 {
		if other.MatchRune(class.Rune[i]) {
			return true
		}
	}
	return false
}
