package hazard

import (
	"cmp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// Larger patterns are not judged.
const (
	maxPattern   = 1000
	maxPositions = 200
	maxPairSteps = 200_000
)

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
	var a automaton
	whole := a.add(tree)
	if len(a.classes) > maxPositions {
		return false
	}
	for p := range a.classes {
		if !slices.Contains(whole.accepting, p) && a.loopsTwoWays(p) {
			return true
		}
	}
	return false
}

// An automaton has a position for each character or class in a pattern.
type automaton struct {
	// classes are ranges of runes, as pairs.
	classes [][]rune
	// follow lists the steps from each position, once for each way to take them.
	follow [][]int
	steps  int
}

// A fragment is the positions where part of a pattern can start and end.
// It is done at those in accepting, with no anchor left to fail.
type fragment struct {
	first, last, accepting []int
	canBeEmpty, cannotFail bool
}

func (a *automaton) add(re *syntax.Regexp) fragment {
	whole := fragment{canBeEmpty: true, cannotFail: true}
	if len(a.classes) > maxPositions {
		return whole
	}
	switch re.Op {
	case syntax.OpLiteral:
		for _, r := range re.Rune {
			whole = a.concat(whole, a.position(r, r))
		}
	case syntax.OpCharClass:
		return a.position(re.Rune...)
	case syntax.OpAnyChar:
		return a.position(0, unicode.MaxRune)
	case syntax.OpAnyCharNotNL:
		return a.position(0, '\n'-1, '\n'+1, unicode.MaxRune)
	case syntax.OpConcat, syntax.OpCapture, syntax.OpEmptyMatch:
		for _, sub := range re.Sub {
			whole = a.concat(whole, a.add(sub))
		}
	case syntax.OpAlternate:
		whole = fragment{}
		for _, sub := range re.Sub {
			f := a.add(sub)
			whole = fragment{
				append(whole.first, f.first...), append(whole.last, f.last...), append(whole.accepting, f.accepting...),
				whole.canBeEmpty || f.canBeEmpty, whole.cannotFail || f.cannotFail,
			}
		}
	case syntax.OpStar:
		return a.repeat(re.Sub[0], 0, -1)
	case syntax.OpPlus:
		return a.repeat(re.Sub[0], 1, -1)
	case syntax.OpQuest:
		return a.repeat(re.Sub[0], 0, 1)
	case syntax.OpRepeat:
		return a.repeat(re.Sub[0], re.Min, re.Max)
	case syntax.OpWordBoundary:
		return a.position() // no path is followed through it, as most would not hold
	default:
		whole.cannotFail = false
	}
	return whole
}

func (a *automaton) position(class ...rune) fragment {
	p := len(a.classes)
	a.classes, a.follow = append(a.classes, class), append(a.follow, nil)
	return fragment{first: []int{p}, last: []int{p}, accepting: []int{p}}
}

// repeat adds least to most copies of re. There is no limit if most is -1.
func (a *automaton) repeat(re *syntax.Regexp, least, most int) fragment {
	whole := fragment{canBeEmpty: true, cannotFail: true}
	copies := max(least, 1)
	if most > least {
		copies = least + 1 // one optional copy stands for them all
	}
	for n := range copies {
		f := a.add(re)
		if most < 0 && n == copies-1 {
			a.link(f, f)
		}
		if n >= least {
			f.canBeEmpty, f.cannotFail = true, true
		}
		whole = a.concat(whole, f)
	}
	return whole
}

func (a *automaton) link(from, to fragment) {
	for _, p := range from.last {
		a.follow[p] = append(a.follow[p], to.first...)
	}
}

func (a *automaton) concat(x, y fragment) fragment {
	a.link(x, y)
	whole := fragment{x.first, y.last, y.accepting, x.canBeEmpty && y.canBeEmpty, x.cannotFail && y.cannotFail}
	if x.canBeEmpty {
		whole.first = slices.Concat(x.first, y.first)
	}
	if y.canBeEmpty {
		whole.last = slices.Concat(x.last, y.last)
	}
	if y.cannotFail {
		whole.accepting = slices.Concat(x.accepting, y.accepting)
	}
	return whole
}

// A pair is where two readings of the same text stand.
type pair struct {
	p, q      int
	hasParted bool
}

// loopsTwoWays reports whether two different paths lead from start back to it on the same text.
func (a *automaton) loopsTwoWays(start int) bool {
	seen := map[pair]bool{}
	for queue := []pair{{start, start, false}}; len(queue) > 0; queue = queue[1:] {
		now := queue[0]
		for m, p := range a.follow[now.p] {
			a.steps += len(a.follow[now.q])
			if a.steps > maxPairSteps {
				return false
			}
			for n, q := range a.follow[now.q] {
				next := pair{p, q, now.hasParted || m != n}
				if !seen[next] && overlap(a.classes[p], a.classes[q]) {
					seen[next] = true
					queue = append(queue, next)
				}
			}
		}
	}
	return seen[pair{start, start, true}]
}

// overlap reports whether two sorted lists of ranges share a rune.
func overlap(x, y []rune) bool {
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[1] < y[0]:
			x = x[2:]
		case y[1] < x[0]:
			y = y[2:]
		default:
			return true
		}
	}
	return false
}
