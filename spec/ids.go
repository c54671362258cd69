package spec

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/unicode/norm"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// makeID names a case by what it asks: its own input, turns and prompt, and those of its own
// vars that are sent. One that asks nothing is named by all its vars, and one with none gets "".
//
// Histories hold these ids, so the way they are made must not change.
func makeID(d *draft, keys yamldoc.Value, own Vars, sent []use) string {
	var parts []string
	add := func(name string, v yamldoc.Value) {
		switch {
		case v.IsNull():
		case v.IsScalar():
			parts = append(parts, name+"="+strings.TrimSpace(v.Text()))
		default:
			parts = append(parts, name+"="+string(v.JSON()))
		}
	}
	add("input", keys.Get("input"))
	add("prompt", keys.Get("prompt"))
	sent = slices.Concat(sent, slices.DeleteFunc(slices.Clone(d.uses), func(u use) bool { return u.key != "input" }))
	for i, turn := range d.turns.Items() {
		if turn.IsMapping() {
			turn = turn.Get("input")
		}
		if sent = append(sent, usesIn(turn)...); !keys.Get("turns").IsNull() {
			add(fmt.Sprint("turn ", i), turn)
		}
	}
	asksNothing := len(parts) == 0 && !slices.ContainsFunc(own, func(v template.Var) bool { return isNamedBy(v, sent) })
	for _, v := range own {
		if !v.IsBlank && (asksNothing || isNamedBy(v, sent)) {
			parts = append(parts, "var "+problem.Squash(v.Name)+"="+canonical(v.Value))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "case-" + digest(parts)
}

// canonical is a value's text, however the file spaces it.
func canonical(v template.Value) string {
	if value := jsontext.Value(v.Text); v.IsJSON && value.Compact(rows.Lenient) == nil {
		return string(value)
	}
	return strings.TrimSpace(v.Text)
}

// digest is the same for parts in any order.
func digest(parts []string) string {
	hash := sha256.New()
	for _, part := range slices.Sorted(slices.Values(parts)) {
		hash.Write(fmt.Appendf(nil, "%q", norm.NFC.String(part)))
	}
	return fmt.Sprintf("%x", hash.Sum(nil)[:6])
}

// tellTwinsApart adds to the ids of cases that ask the same a digest of what they expect.
// Those that are alike in that too are numbered, and their order cannot matter.
func (l *loader) tellTwinsApart() {
	for id, twins := range l.unnamed {
		if _, isTaken := l.indexOfID[id]; len(twins) == 1 && !isTaken {
			continue
		}
		copies := map[string]int{}
		for _, at := range twins {
			c := &l.Cases[at]
			c.ID += "-" + digest(slices.Concat(c.Tags, []string{c.ChecksHash(), fmt.Sprint(c.Critical)}))[:6]
			if copies[c.ID]++; copies[c.ID] > 1 {
				c.ID += fmt.Sprint("-", copies[c.ID])
			}
			c.rename(c.ID)
		}
	}
}
