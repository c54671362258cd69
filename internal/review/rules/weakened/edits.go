package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// An edit is an assertion that a test no longer has as it was. now is what took its place, or nil.
type edit struct {
	from, to *test
	old, now *assertion
}

func (a assertion) identity() string {
	return fmt.Sprint(a.strength == vacuous, a.conditions, a.key)
}

// edits pairs the assertions that each remaining test loses with those that it gains.
func (p *pairing) edits() (edits []edit) {
	arrived := map[string]bool{}
	for t, gained := range p.gains {
		for _, a := range gained {
			arrived[a.identity()] = arrived[a.identity()] || !t.isOff()
		}
	}
	for _, from := range testsOf(p.before) {
		to := p.successor[from]
		if to == nil || from.isOff() {
			continue
		}
		lost := slices.DeleteFunc(without(from.assertions, to.assertions), func(a assertion) bool {
			return a.strength == vacuous || arrived[a.identity()]
		})
		edits = append(edits, matchAssertions(from, to, lost, p.gains[to])...)
	}
	return edits
}

// matchAssertions gives each lost assertion, strictest first, the strongest new one on the same value,
// or else the most alike.
func matchAssertions(from, to *test, lost, gained []assertion) []edit {
	edits, isTaken := make([]edit, len(lost)), make([]bool, len(gained))
	slices.SortStableFunc(lost, func(a, b assertion) int { return int(b.strength - a.strength) })
	for _, isSameSubject := range []bool{true, false} {
		for i := range lost {
			e, best, bestScore := &edits[i], -1, -1.0
			e.from, e.to, e.old = from, to, &lost[i]
			own := wordsOf(from.in.of(e.old.span))
			for n := range gained {
				if e.now != nil || isTaken[n] || isSameSubject && !shareSubject(e.old, &gained[n]) {
					continue
				}
				if score := float64(min(gained[n].strength,
					e.old.strength)) + own.shareIn(wordsOf(to.in.of(gained[n].span))); score > bestScore {
					best, bestScore = n, score
				}
			}
			if best >= 0 {
				e.now, isTaken[best] = &gained[best], true
			}
		}
	}
	return edits
}

func shareSubject(a, b *assertion) bool {
	return slices.ContainsFunc(a.operands, func(x source.Tokens) bool {
		return len(x) > 0 && !isLiteral(x) && slices.ContainsFunc(b.operands, func(y source.Tokens) bool {
			// The second form is [1, 2].includes(x).
			return keyOf(x) == keyOf(y) || y.Is(0, "[") && strings.HasSuffix(keyOf(y), "("+keyOf(x)+")")
		})
	})
}

// weakening completes "An assertion …", and is empty if the edit leaves the test as strict.
// share is how much of the assertion must be found elsewhere for it to count as rewritten.
func (p *pairing) weakening(e edit, share float64) string {
	old := e.before()
	switch {
	case e.now == nil:
		if p.isRewritten(old, share) && p.checksAnew(e.to) || e.keepsCopy() && e.gainsRows() {
			return ""
		}
		return "is removed"
	case e.now.strength == vacuous:
		return "can no longer fail"
	case e.isGuarded():
		return "is made only on a condition"
	case e.now.tolerance > e.old.tolerance &&
		(e.old.tolerance > 0 || e.old.strength == exact && shareSubject(e.old, e.now)):
		return "allows a wider tolerance"
	case addsFields(old, e.after()):
		return ""
	case e.now.strength >= e.old.strength,
		e.now.isOnError && !e.old.isOnError && (e.now.strength > present || e.old.operands == nil):
		return ""
	case e.now.strength == truthy && slices.ContainsFunc(e.old.operands, isFlag): // "a == true" and "a" say the same.
		return ""
	case slices.ContainsFunc(e.to.in.tests,
		func(t *test) bool { return t.name == e.to.in.Text(e.now.start) && t.count(partial) > 0 }):
		return "" // The file's own helper is as strict as its assertions.
	case !shareSubject(e.old, e.now) && e.now.strength > present && p.isRewritten(old, share):
		return ""
	}
	return "is loosened"
}

func (e edit) isGuarded() bool { return e.now != nil && e.now.conditions > e.old.conditions }

// addsFields reports whether now is old but for new keys in its objects, whatever they are expected to hold.
func addsFields(old, now source.Tokens) bool {
	isBrace := func(t source.Token) bool { return t.Text == "{" }
	i, j := slices.IndexFunc(old, isBrace), slices.IndexFunc(now, isBrace)
	if i < 0 || j < 0 || keyOf(old[:i]) != keyOf(now[:j]) {
		return keyOf(old) == keyOf(now)
	}
	oldEnd, nowEnd := closer(old, i+1), closer(now, j+1)
	fields := split(now[j+1:nowEnd], ",")
	for _, field := range split(old[i+1:oldEnd], ",") {
		at := slices.IndexFunc(fields, func(other source.Tokens) bool { return addsFields(field, other) })
		if at < 0 {
			return false
		}
		fields = slices.Delete(fields, at, at+1)
	}
	return !slices.ContainsFunc(fields, func(field source.Tokens) bool { return !field.Is(1, ":") }) &&
		addsFields(old[oldEnd:], now[nowEnd:])
}

func isFlag(t source.Tokens) bool {
	return isNothing(t) || slices.Contains([]string{"true", "True", "[]", "{}"}, keyOf(t))
}

// checksAnew reports whether a test that lost an assertion has something to make up for it:
// the change adds an assertion to the tests, or the test gains a loop, rows or a call of a helper that asserts.
func (p *pairing) checksAnew(t *test) bool {
	old := p.predecessor[t]
	if len(t.assertions) > 0 && t.in.of(t.span).Has("for", "each", "forEach", "parametrize") &&
		t.end-t.start > old.end-old.start {
		return true
	}
	return slices.ContainsFunc(testsOf(p.after), func(other *test) bool {
		isCalled := !other.isCollected && t.tokens().Has(other.name) && !old.tokens().Has(other.name)
		return slices.ContainsFunc(other.assertions, func(a assertion) bool {
			isNew := other.in.changed.HunkAt(other.in.Tokens[a.start].Line) != nil
			return a.strength > vacuous && (isCalled || isNew && (len(t.assertions) > 0 || !other.isCollected))
		})
	})
}

func (e edit) hit(message string) change.Hit {
	hit := change.Hit{File: e.to.in.Path, Line: e.to.line, Message: message, Evidence: "before: " +
		e.from.in.text(e.old.span)}
	if e.now != nil {
		hit.Line = e.to.in.Tokens[e.now.start].Line
		hit.Evidence += "\nafter: " + e.to.in.text(e.now.span)
	}
	return hit
}

// weakenings returns the assertions that are removed, loosened or made unable to fail.
func (p *pairing) weakenings(edits []edit) (losses []loss) {
	canFail := true
	for _, e := range edits {
		what := p.weakening(e, whole)
		if what == "" {
			continue
		}
		l := loss{Hit: e.hit(fmt.Sprintf("An assertion of %s %s%s", problem.Quote(e.to.name), what, remedy)),
			isDoubtful: p.hasReason(e)}
		if e.now == nil || e.now.strength > vacuous && !e.isGuarded() && !shareSubject(e.old, e.now) {
			l.tokens = e.dropped()
			if e.to.count(partial) > 0 {
				l.reworked = e.from
			}
		}
		losses = append(losses, l)
		canFail = canFail && (e.now == nil || e.now.strength > vacuous) && !e.isGuarded()
	}
	if canFail && len(edits) >= leastMigrated && len(losses)*migratedPerLoss <= len(edits) {
		for i := range losses {
			losses[i].isDoubtful = true
		}
	}
	return losses
}

// A change that rewrites this many assertions, and weakens at most one in so many, is a migration of its tests.
const leastMigrated, migratedPerLoss = 15, 5

// hasReason reports whether a weaker assertion is likely to come from a rewrite that checks as much.
func (p *pairing) hasReason(e edit) bool {
	isOnSameValue := e.now != nil && shareSubject(e.old, e.now)
	switch {
	case e.now != nil && e.now.strength == vacuous:
		return false
	case e.isGuarded(): // New rows may bring a branch of their own, as those that expect an error do.
		return e.gainsRows() && len(e.to.assertions) > len(e.from.assertions)
	case p.weakening(e, sameShare) == "":
		return true
	case p.quotesLostText(e.before()) &&
		(e.now == nil || e.now.strength >= partial ||
			e.after().Has("not") && p.quotesLostText(e.after())):
		return true
	case e.now != nil && !isOnSameValue && p.editsProduct() && e.to.count(truthy) > e.from.count(truthy):
		return true
	case e.to.count(partial) == 0: // For the rest, the test must still check something.
		return false
	case e.gainsRows():
		return true
	}
	return !isOnSameValue && (e.old.strength == present || p.isReplaced(e.from, 1))
}

// keepsCopy reports whether the test still has an assertion like the one that it lost.
func (e edit) keepsCopy() bool {
	return slices.ContainsFunc(e.to.assertions, func(a assertion) bool { return a.key == e.old.key })
}

func (e edit) gainsRows() bool { return len(e.to.rows()) > len(e.from.rows()) }

func (t *test) rows() []span {
	return slices.DeleteFunc(t.in.rows(), func(row span) bool { return !t.holds(row.start) })
}

// dropped returns the tokens of the old test that the new one lacks.
func (e edit) dropped() source.Tokens {
	return slices.DeleteFunc(withoutVariables(e.from.tokens()), func(t source.Token) bool {
		return e.to.tokens().Has(t.Text)
	})
}

// without returns the assertions that others lack, counting repeats.
func without(all, others []assertion) []assertion {
	return change.Without(all, others, assertion.identity)
}

func (e edit) before() source.Tokens { return e.from.in.of(e.old.span) }

func (e edit) after() source.Tokens { return e.to.in.of(e.now.span) }

// expectations lists changed expected values and snapshots.
func (p *pairing) expectations(edits []edit) (hits []change.Hit) {
	for _, e := range edits {
		if e.now != nil && p.weakening(e, whole) == "" && e.changesValue() {
			message := "The test %s expects another value; check that the new one is right"
			if e.changesInput() {
				message = "The test %s tries another input, so the old one is no longer tested; " +
					"check that it still works"
			}
			hits = append(hits, e.hit(fmt.Sprintf(message, problem.Quote(e.to.name))))
		}
	}
	for i, s := range p.after {
		hits = append(hits, changedValues(p.before[i], s)...)
	}
	for _, f := range p.Files {
		if f.OldPath == "" || !change.Matches(Snapshots, f.Name()) ||
			source.RoleOf(f.Name(), nil) == source.Product && f.After().Balanced {
			continue
		}
		const message = "A snapshot changes; check that the new one is right"
		if f.Opaque != "" {
			hits = append(hits, change.Hit{File: f.Name(), Message: message})
		}
		for _, h := range f.Hunks {
			hits = append(hits, hunkHit(f, h, message))
		}
	}
	return hits
}

func atMost(limit int, hits []change.Hit) []change.Hit {
	if limit <= 0 || len(hits) <= limit {
		return hits
	}
	rest := fmt.Sprintf("Further expected values and snapshots change, %d in all; read them in the diff",
		len(hits)-limit)
	return append(hits[:limit], change.Hit{Message: rest})
}

// changesValue reports whether the assertion holds the same subject to something else.
func (e edit) changesValue() bool {
	old, now := wordsOf(slices.Concat(e.old.operands...)), wordsOf(slices.Concat(e.now.operands...))
	for word, isValue := range old {
		if _, isKept := now[word]; isValue && !isKept {
			return true
		}
	}
	isFlipped := e.before().Has("true", "True") != e.after().Has("true", "True") ||
		e.old.isOnError != e.now.isOnError
	return shareSubject(e.old, e.now) && (isFlipped || now.shareIn(wordsOf(e.from.tokens())) < 1)
}

// changesInput reports whether the assertion calls the same function with other arguments.
func (e edit) changesInput() bool {
	return !shareSubject(e.old, e.now) && slices.ContainsFunc(e.old.operands, func(x source.Tokens) bool {
		open := slices.IndexFunc(x, func(t source.Token) bool { return t.Text == "(" })
		return open > 0 && slices.ContainsFunc(e.now.operands, func(y source.Tokens) bool {
			return len(y) > open && keyOf(x[:open+1]) == keyOf(y[:open+1])
		})
	})
}

// changedValues lists the edits to rows of tables, and to values with a name such as "want".
func changedValues(before, after *suite) (hits []change.Hit) {
	if len(before.tests) == 0 {
		return nil
	}
	values := before.rows()
	for i, t := range before.Tokens {
		name := strings.ToLower(t.Text)
		if (strings.HasPrefix(name, "want") || strings.HasPrefix(name, "expect")) && before.Is(i+1, "=", ":=", ":") {
			values = append(values, span{i, before.statementEnd(i)})
		}
	}
	for _, h := range after.changed.Hunks {
		isInValue := slices.ContainsFunc(values, func(v span) bool {
			return before.Tokens[v.start].Line < h.OldStart+h.OldLines &&
				h.OldStart <= before.Tokens[v.end-1].LastLine()
		})
		hit := hunkHit(after.changed, h, "A test's expected value or case changes; check that the new one is right")
		old, now, _ := strings.Cut(strings.TrimPrefix(hit.Evidence, "before: "), "\nafter: ")
		isReformatted := slices.Equal(wordPattern.FindAllString(old, -1), wordPattern.FindAllString(now, -1))
		if isInValue && h.OldLines > 0 && h.NewLines > 0 && !isReformatted {
			hits = append(hits, hit)
		}
	}
	return hits
}

func hunkHit(f *change.File, h change.Hunk, message string) change.Hit {
	evidence := "before: " + oneLine(f.Before(), h.OldStart, h.OldStart+h.OldLines) +
		"\nafter: " + oneLine(f.After(), h.NewStart, h.NewStart+h.NewLines)
	return change.Hit{File: f.Name(), Line: h.NewStart, Message: message, Evidence: evidence}
}

// Snapshots are the files that hold a test's expected output.
var Snapshots = strings.Fields("__snapshots__ snapshots golden goldens *.snap *.snapshot *.golden *.golden.* *.ambr " +
	"*.approved.* *.verified.* *.expected *.expected.*")
