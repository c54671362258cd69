package weakened

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// snapshots are the files that hold a test's expected output.
var snapshots = strings.Fields("__snapshots__ snapshots golden *.snap *.golden *.golden.* *.ambr *.approved.* " +
	"*.verified.* *.expected *.expected.*")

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
		if f.OldPath == "" || !change.Matches(snapshots, f.Name()) ||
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
	isFlipped := e.from.has(e.old, "true", "True") != e.to.has(e.now, "true", "True") ||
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

func (t *test) has(a *assertion, texts ...string) bool { return mentions(t.in.of(a.span), texts...) }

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
	text := func(f *source.File, start, count int) string {
		var words []string
		for at := start; at < start+count && at <= len(f.Lines); at++ {
			words = append(words, strings.Fields(f.Lines[at-1].Raw)...)
		}
		return strings.Join(words, " ")
	}
	return change.Hit{
		File: f.Name(), Line: h.NewStart, Message: message,
		Evidence: "before: " + text(f.Before(), h.OldStart, h.OldLines) + "\nafter: " +
			text(f.After(), h.NewStart, h.NewLines),
	}
}
