package weakened

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const remedy = "; restore it, or have a person decide"

// A PassCheck reports whether a test of the base was seen to pass on the new code.
type PassCheck func(base *source.File, name string) bool

// Compare serves the rules that compare the tests before and after a change.
// It lists at most mostListed changed expectations, and then a count. stillPasses is nil when no test can be run.
func Compare(ctx context.Context, d *change.Delivery, mostListed int, stillPasses PassCheck) (change.Outcome, error) {
	p := pair(d)
	edits := p.edits()
	deleted, err := p.ofRemainingCode(ctx, p.deletions())
	if err != nil {
		return change.Outcome{}, err
	}
	weaker, err := p.ofRemainingCode(ctx, p.weakenings(edits))
	if err != nil {
		return change.Outcome{}, err
	}
	for i, l := range weaker {
		if old := l.reworked; !l.isDoubtful && old != nil && stillPasses != nil {
			weaker[i].isDoubtful = stillPasses(old.in.changed.Before(), old.name)
		}
	}
	var listed []change.Hit
	held := func(losses []loss) (hits []change.Hit) {
		for _, l := range losses {
			if l.isDoubtful {
				l.Message = "A test or assertion goes or is replaced, perhaps with good reason; " +
					"check that nothing is left untested"
				listed = append(listed, l.Hit)
			} else {
				hits = append(hits, l.Hit)
			}
		}
		return hits
	}
	var outcome change.Outcome
	add := func(rule string, hits []change.Hit) {
		for _, hit := range hits {
			hit.Rule = rule
			outcome.Hits = append(outcome.Hits, hit)
		}
		if p.isMeasured {
			outcome.Measured = append(outcome.Measured, rule)
		}
	}
	add("skipped-test", p.newSkips(p.isSilenced, remedy))
	add("dormant-test", p.newSkips(p.isDormant, "; check that this is meant"))
	add("deleted-test", oncePerFile(held(deleted)))
	add("weakened-assertion", slices.CompactFunc(held(weaker), func(a, b change.Hit) bool {
		return a.File == b.File && a.Message == b.Message
	}))
	add("changed-expectation", atMost(mostListed, append(listed, p.expectations(edits)...)))
	return outcome, nil
}

// isSilenced is true of a test that ran before the change, and no longer runs or counts.
func (p *pairing) isSilenced(t *test, mark skip) bool { return p.predecessor[t] != nil && !mark.isMild }

// isDormant is true of a new test that is always skipped, and an old one that is skipped in some environments.
func (p *pairing) isDormant(t *test, mark skip) bool {
	if p.predecessor[t] == nil {
		return mark.isCertain && mark.what == skipped
	}
	return mark.isMild
}

// newSkips returns a hit for each wanted skip that a test did not have before.
func (p *pairing) newSkips(isWanted func(*test, skip) bool, advice string) (hits []change.Hit) {
	for _, s := range p.after {
		isListed := map[int]bool{}
		for _, t := range s.tests {
			for _, mark := range p.skipsGained(t) {
				if isWanted(t, mark) && !isListed[mark.line] {
					isListed[mark.line] = true
					hits = append(hits, change.Hit{
						File: s.Path, Line: mark.line, Evidence: s.Lines[mark.line-1].Raw,
						Message: fmt.Sprintf("The test %s %s%s", problem.Quote(t.name), mark.what, advice),
					})
				}
			}
		}
	}
	return hits
}

func (p *pairing) skipsGained(t *test) []skip {
	old := p.predecessor[t]
	switch {
	case old == nil && t.isCollected:
		return t.skips
	case old == nil, !old.isCollected, old.isOff() && len(t.skips) <= len(old.skips):
		return nil
	case !t.isCollected && !p.isCalled(t), old.in.isSearched() && !t.in.isSearched() && t.in.changed == old.in.changed:
		return []skip{{line: t.line, what: "is no longer collected"}}
	}
	gained := slices.Clone(t.skips)
	for _, had := range old.skips {
		if at := slices.IndexFunc(gained,
			func(s skip) bool { return s.isMild == had.isMild && (had.isCertain || !s.isCertain) }); at >= 0 {
			gained = slices.Delete(gained, at, at+1)
		}
	}
	return gained
}

func (t *test) isOff() bool {
	return slices.ContainsFunc(t.skips, func(s skip) bool { return s.isCertain })
}

// isCalled reports whether the changed tests name a function anywhere but where they declare it.
func (p *pairing) isCalled(helper *test) bool {
	return slices.ContainsFunc(p.after, func(s *suite) bool {
		if s != helper.in {
			return s.Has(helper.name)
		}
		return s.Tokens[:helper.start].Has(helper.name) || s.Tokens[helper.end:].Has(helper.name)
	})
}

// deletions returns the tests and rows of tables that the change removes.
func (p *pairing) deletions() (losses []loss) {
	for i, s := range p.before {
		var last *test
		for _, t := range s.tests {
			isNested := last != nil && last.holds(t.start)
			if !t.isCollected || p.successor[t] != nil || isNested || t.isOff() || len(wordsOf(t.tokens())) == 0 {
				continue
			}
			livesOn := func(share float64) bool { return p.isMerged(t, share) || p.isRewritten(t.tokens(), share) }
			if last = t; !livesOn(whole) && !p.isDuplicate(t) && !p.isWrapped(t) {
				named := append(source.Tokens{{Kind: source.Comment, Text: t.name}}, withoutVariables(s.of(t.span))...)
				losses = append(losses, loss{
					Hit: change.Hit{File: s.changed.Name(), Evidence: t.name}, tokens: named,
					isDoubtful:    livesOn(sameShare) || p.isReplaced(t, max(1, t.count(partial))),
					isOfWholeFile: len(p.after[i].tests) == 0,
				})
			}
		}
		losses = append(losses, p.lostRows(s, p.after[i])...)
	}
	return losses
}

// isDuplicate reports whether a test with the same body remains.
func (p *pairing) isDuplicate(old *test) bool {
	return slices.ContainsFunc(testsOf(p.after), func(t *test) bool {
		return t.isCollected && len(t.tokens()) == len(old.tokens()) && keyOf(t.tokens()) == keyOf(old.tokens())
	})
}

// isWrapped reports whether a test's body is handed to a function of the project's own, as in inBrowsers("title", …).
func (p *pairing) isWrapped(old *test) bool {
	s := p.after[slices.Index(p.before, old.in)]
	for i, t := range s.Tokens {
		if !s.IsString(i) || !s.Is(i-1, "(") || offWords.MatchString(s.Text(i-2)) || s.testAt(i) != nil {
			continue
		}
		isInPlace := t.Contents() == old.name || s.overwrites(t.Line, old)
		if isInPlace && wordsOf(old.tokens()).shareIn(wordsOf(s.Inside(i-1))) >= sameShare {
			return true
		}
	}
	return false
}

var offWords = lazyregexp.New(`(?i)^[x_]|skip|todo|noop|disable|ignore|pending|flaky`)

// lostRows returns the rows that a file's tables lose, if they lose more than they gain.
func (p *pairing) lostRows(before, after *suite) (losses []loss) {
	keys, gained := map[string]bool{}, map[string]bool{}
	for _, row := range after.rows() {
		if t := after.testAt(row.start); t == nil || p.predecessor[t] != nil {
			gained[keyOf(after.of(row))] = true
		}
		keys[keyOf(after.of(row))] = true
	}
	for _, t := range before.tests {
		if moved := p.successor[t]; moved != nil && moved.in != after {
			for _, row := range moved.rows() {
				keys[keyOf(moved.in.of(row))] = true
			}
		}
	}
	var lost []span
	for _, row := range before.rows() {
		key, t := keyOf(before.of(row)), before.testAt(row.start)
		if delete(gained, key); !keys[key] && (t == nil && len(after.tests) > 0 || p.successor[t] != nil) {
			lost = append(lost, row)
		}
	}
	if len(lost) <= len(gained) {
		return nil
	}
	for _, row := range lost {
		if tokens := before.of(row); !p.isRewritten(tokens, whole) {
			hit := change.Hit{File: before.changed.Name(), Evidence: before.text(row)}
			losses = append(losses, loss{Hit: hit, tokens: tokens, isDoubtful: p.isRewritten(tokens, sameShare)})
		}
	}
	return losses
}

// oncePerFile joins the deletions in each file, whose evidence is their names.
func oncePerFile(deleted []change.Hit) []change.Hit {
	names := map[string][]string{}
	for _, hit := range deleted {
		names[hit.File] = append(names[hit.File], hit.Evidence)
	}
	hits := slices.CompactFunc(deleted, func(a, b change.Hit) bool { return a.File == b.File })
	for i, hit := range hits {
		hits[i].Evidence = strings.Join(names[hit.File], "\n")
		hits[i].Message = "Tests are removed while the code that they test remains: " +
			problem.QuoteSome(names[hit.File]) + "; restore them, or have a person decide"
	}
	return hits
}
