// Package weakened finds the ways in which a change weakens its checks (checks.go) or its tests. A suite
// (suite.go) models a file's tests with their skips and assertions, a comparison
// pairs the tests before and after the change, and the rules (rules.go) read the pairs.
package weakened

import (
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A pairing matches the tests before a change with those after it, across its files.
type pairing struct {
	*change.Delivery
	before, after []*suite
	// successor has each old test that is still there, and predecessor the reverse.
	successor, predecessor map[*test]*test
	// gains has the assertions that each test did not have before.
	gains map[*test][]assertion
	// added has the words on the lines that the change adds to tests that run, and kept all the words of those files.
	added, kept words
	// wordings has the wording of each changed file, before and after.
	wordings   func() [][2]string
	isMeasured bool
}

// sameShare is how much of a test must be found again for a guess that it lives on. A
// guess leaves a loss listed: only when the whole of it is found is there none.
const sameShare, whole = 0.6, 1.0

func pair(d *change.Delivery) *pairing {
	p := &pairing{Delivery: d, successor: map[*test]*test{}, predecessor: map[*test]*test{}, added: words{},
		kept: words{}}
	p.wordings = sync.OnceValue(func() (all [][2]string) {
		for _, f := range d.Files {
			all = append(all, [2]string{wording(f.Before()), wording(f.After())})
		}
		return all
	})
	for _, f := range d.Files {
		// What cannot be read is not known to be gone.
		isUnread := f.Path != "" && f.After().Language != source.Other && !f.After().Balanced
		if f.Opaque != "" || isUnread {
			continue
		}
		p.isMeasured = p.isMeasured || f.After().Balanced || f.Before().Balanced
		p.before, p.after = append(p.before, suiteOf(f.Before(), f)), append(p.after, suiteOf(f.After(), f))
	}
	p.matchBy(func(t *test) string { return t.in.changed.Name() + "\n" + t.name + "\n" + keyOf(t.tokens()) })
	p.matchBy(func(t *test) string { return t.in.changed.Name() + "\n" + t.name + "\n" + t.group })
	p.matchBy(func(t *test) string {
		if p.hasUnpairedNamesake(t) { // The name does not say which it is, so its words must.
			return t.in.changed.Name() + "\n" + t.name + "\n" + t.group
		}
		return t.in.changed.Name() + "\n" + t.name
	})
	p.matchBy(func(t *test) string { return keyOf(t.tokens()) })
	p.matchSimilar()
	p.gains = map[*test][]assertion{}
	for _, s := range p.after {
		p.kept.add(s.Tokens)
		for i, t := range s.Tokens {
			if s.changed.HunkAt(t.Line) == nil {
				continue
			}
			if in := s.testAt(i); in == nil || !in.isOff() {
				p.added.add(s.Tokens[i : i+1])
			}
		}
		for _, t := range s.tests {
			if p.gains[t] = t.assertions; p.predecessor[t] != nil {
				p.gains[t] = without(t.assertions, p.predecessor[t].assertions)
			}
		}
	}
	return p
}

func (t *test) tokens() source.Tokens { return t.in.of(t.body) }

func testsOf(suites []*suite) (tests []*test) {
	for _, s := range suites {
		tests = append(tests, s.tests...)
	}
	return tests
}

func (p *pairing) hasUnpairedNamesake(t *test) bool {
	return t.isCollected && slices.ContainsFunc(t.in.tests, func(other *test) bool {
		return other != t && other.name == t.name && p.successor[other] == nil && p.predecessor[other] == nil
	})
}

func (p *pairing) matchBy(key func(*test) string) {
	waiting := map[string][]*test{}
	for _, t := range testsOf(p.after) {
		if p.predecessor[t] == nil {
			waiting[key(t)] = append(waiting[key(t)], t)
		}
	}
	for _, old := range testsOf(p.before) {
		if p.successor[old] != nil {
			continue
		}
		if k := key(old); len(waiting[k]) > 0 {
			p.successor[old], p.predecessor[waiting[k][0]], waiting[k] = waiting[k][0], old, waiting[k][1:]
		}
	}
}

// matchSimilar pairs each test that is left with the new one that has its name, or else most of its words.
func (p *pairing) matchSimilar() {
	fresh := slices.DeleteFunc(testsOf(p.after), func(t *test) bool { return p.predecessor[t] != nil })
	vocabularies := make([]words, len(fresh))
	for i, t := range fresh {
		vocabularies[i] = wordsOf(t.tokens())
	}
	for _, old := range testsOf(p.before) {
		if p.successor[old] != nil || !old.isCollected {
			continue
		}
		own, best, bestShare := wordsOf(old.tokens()), -1, sameShare
		for i, t := range fresh {
			share := (own.shareIn(vocabularies[i]) + min(own.shareIn(vocabularies[i]),
				vocabularies[i].shareIn(own))) / 2
			if t.name == old.name {
				share += sameShare
			}
			if p.predecessor[t] == nil && share >= bestShare {
				best, bestShare = i, share
			}
		}
		if best >= 0 {
			p.successor[old], p.predecessor[fresh[best]] = fresh[best], old
		}
	}
}

// words is a set of the names and values in some code, less those of the language and of assertions.
// Values map to true.
type words map[string]bool

var (
	wordPattern = lazyregexp.New(`[\pL\pN_]+`)
	commonWords = spelled(map[bool]string{true: "self this t T testing err nil None null if for in is not func " +
		"function def async await const let var val return new with as do end got want to toBe toEqual eq Equal " +
		"Errorf Fatalf Fatal Error pytest true false True False"})
)

func wordsOf(t source.Tokens) words { return words{}.add(t) }

func (w words) add(tokens source.Tokens) words {
	for _, t := range tokens {
		switch _, isKnown := w[t.Text]; {
		case isKnown:
		// A message's format is not a value.
		case t.Kind == source.String && strings.Contains(t.Text, "%"), t.Kind == source.Punct:
		case t.Kind != source.Name:
			w[keyOf(source.Tokens{t})] = true
		case !commonWords[t.Text] && !assertionStart.MatchString(t.Text):
			w[t.Text] = false
		}
	}
	return w
}

func (w words) shareIn(other words) float64 {
	found := 0
	for word := range w {
		if _, ok := other[word]; ok {
			found++
		}
	}
	return float64(found) / float64(max(1, len(w)))
}

// isRewritten reports whether the lines that the change adds to tests take up a share of this code, as a
// table's row or a helper does.
func (p *pairing) isRewritten(t source.Tokens, share float64) bool {
	all := wordsOf(t)
	values := maps.Clone(all)
	maps.DeleteFunc(values, func(_ string, isValue bool) bool { return !isValue })
	if len(values) == 0 {
		return all.shareIn(p.added) >= share
	}
	return values.shareIn(p.added) >= share && all.shareIn(p.kept) >= sameShare
}

// isMerged reports whether tests that run took in a test's assertions, so that they
// now hold every one, and a share of its words.
func (p *pairing) isMerged(old *test, share float64) bool {
	var own, found []assertion
	for _, t := range old.in.tests {
		if old.holds(t.start) && p.successor[t] == nil {
			own = append(own, t.assertions...)
		}
	}
	vocabulary := words{}
	for t, gained := range p.gains {
		if len(gained) > 0 && t.isCollected && len(t.skips) <= len(old.skips) && !t.isOff() &&
			len(without(own, gained)) < len(own) {
			found = append(found, t.assertions...)
			vocabulary.add(t.tokens())
		}
	}
	return len(without(own, found)) == 0 && wordsOf(withoutVariables(old.tokens())).shareIn(vocabulary) >= share
}
