package worddiff

import (
	"slices"
	"unicode/utf8"

	"github.com/sergi/go-diff/diffmatchpatch"
)

// mostExact is how many entries, of both lists together, get the shortest diff, whose time is
// quadratic. Longer lists are split first. A time limit would make a report depend on the machine.
const mostExact = 2000

// Lists returns the differences between two lists in order, as ranges of their indexes.
func Lists(before, after []string) (edits []Edit) {
	from, to := sharedEntries(before, after)
	var next place
	for _, same := range append(matches(nil, from, to), place{len(before), len(after)}) {
		if same != next {
			edits = append(edits, Edit{Range{next.from, same.from}, Range{next.to, same.to}})
		}
		next = place{same.from + 1, same.to + 1}
	}
	return edits
}

// A place is an index into each of two lists.
type place struct{ from, to int }

// A sequence is some entries of a list, each as a rune for the library, and the index that each has in the list.
type sequence struct {
	codes   []rune
	indexes []int
}

func (s sequence) slice(start, end int) sequence {
	return sequence{s.codes[start:end], s.indexes[start:end]}
}

// sharedEntries leaves out what only one list has, since that cannot match.
func sharedEntries(before, after []string) (from, to sequence) {
	const firstCode = 0xE000 // Past the surrogates, which a string cannot hold.
	isBefore, codes := map[string]bool{}, map[string]rune{}
	for _, entry := range before {
		isBefore[entry] = true
	}
	next := rune(firstCode)
	for _, entry := range after {
		if isBefore[entry] && codes[entry] == 0 && next <= utf8.MaxRune {
			codes[entry] = next
			next++
		}
	}
	encode := func(list []string) (s sequence) {
		for i, entry := range list {
			if code, isShared := codes[entry]; isShared {
				s.codes, s.indexes = append(s.codes, code), append(s.indexes, i)
			}
		}
		return s
	}
	return encode(before), encode(after)
}

// matches appends the places of the entries that stay.
func matches(found []place, from, to sequence) []place {
	n, m := len(from.codes), len(to.codes)
	if n+m > mostExact && min(n, m) > 0 {
		at := splitPlace(from.codes, to.codes)
		found = matches(found, from.slice(0, at.from), to.slice(0, at.to))
		return matches(found, from.slice(at.from, n), to.slice(at.to, m))
	}
	var at place
	for _, d := range new(diffmatchpatch.DiffMatchPatch).DiffMainRunes(from.codes, to.codes, false) {
		for range d.Text {
			if d.Type == diffmatchpatch.DiffEqual {
				found = append(found, place{from.indexes[at.from], to.indexes[at.to]})
			}
			if d.Type != diffmatchpatch.DiffInsert {
				at.from++
			}
			if d.Type != diffmatchpatch.DiffDelete {
				at.to++
			}
		}
	}
	return found
}

// splitPlace returns where two long sequences most likely line up: in a run that each has just once, as in a
// patience diff. Without one, it is the end of what they start with, the start of what they end with, or the middle.
func splitPlace(from, to []rune) place {
	for _, length := range []int{4, 32} {
		if anchors := uniqueRuns(from, to, length); len(anchors) > 0 {
			at := leastMoved(anchors)
			return place{at.from + 1, at.to + 1}
		}
	}
	const telling = 32
	n, m := len(from), len(to)
	head, tail := 0, 0
	for head < min(n, m) && from[head] == to[head] {
		head++
	}
	for tail < min(n, m) && from[n-1-tail] == to[m-1-tail] {
		tail++
	}
	switch half := min(n, m) / 2; {
	case min(head, half) > telling:
		return place{min(head, half), min(head, half)}
	case min(tail, half) > telling:
		return place{n - min(tail, half), m - min(tail, half)}
	}
	return place{n / 2, m / 2}
}

// uniqueRuns returns, in the order of from, the starts of the runs that each sequence has just once.
func uniqueRuns(from, to []rune, length int) (anchors []place) {
	const repeated = -1
	startsOf := func(codes []rune) map[string]int {
		starts := make(map[string]int, len(codes))
		for i := range len(codes) - length + 1 {
			run := string(codes[i : i+length])
			if _, isKnown := starts[run]; isKnown {
				i = repeated
			}
			starts[run] = i
		}
		return starts
	}
	inTo := startsOf(to)
	for run, i := range startsOf(from) {
		if j, isShared := inTo[run]; isShared && i != repeated && j != repeated {
			anchors = append(anchors, place{i, j})
		}
	}
	slices.SortFunc(anchors, func(a, b place) int { return a.from - b.from })
	return anchors
}

// leastMoved picks, from the middle half of the anchors, the one whose rank differs least between
// the sides. One in a passage that was moved would cut the sides at places that do not belong together.
func leastMoved(anchors []place) place {
	inTo := slices.SortedFunc(slices.Values(anchors), func(a, b place) int { return a.to - b.to })
	best, least := len(anchors)/2, len(anchors)
	for i := len(anchors) / 4; i < len(anchors)-len(anchors)/4; i++ {
		rank, _ := slices.BinarySearchFunc(inTo, anchors[i].to, func(a place, to int) int { return a.to - to })
		if moved := max(rank-i, i-rank); moved < least {
			best, least = i, moved
		}
	}
	return anchors[best]
}
