package worddiff

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestEdits(t *testing.T) {
	for _, c := range []struct {
		before, after string
		want          []string
	}{
		{"It takes 3 days, at most.", "It takes 30 days, at most.", []string{"3>30"}},
		{"It is not refundable now", "It is refundable now, sadly", []string{"not>", ">, sadly"}},
		{"one two\nthree", "one  two three", nil},
		{"退款需要三天到账", "退款需要十天到账", []string{"三>十"}},
		{"Yes, that is a prime number", "No", nil},
		{"", "anything", nil},
	} {
		var got []string
		for _, e := range Edits(c.before, c.after) {
			got = append(got, c.before[e.Old.Start:e.Old.End]+">"+c.after[e.New.Start:e.New.End])
		}
		if !slices.Equal(got, c.want) {
			t.Errorf("%q to %q: got %q, want %q", c.before, c.after, got, c.want)
		}
	}
}

func TestEditsTurnOneTextIntoTheOther(t *testing.T) {
	random, parts := rand.New(rand.NewPCG(1, 2)), []string{"a", "bé", "界", ".", " ", "\n", "\xff"}
	text := func() (text string) {
		for range random.IntN(300) {
			text += parts[random.IntN(len(parts))]
		}
		return text
	}
	withoutSpace := func(text string) string { return strings.Join(strings.Fields(text), "") }
	for range 200 {
		before, after := text(), text()
		edits, edited, done := Edits(before, after), "", 0
		for _, e := range edits {
			edited += before[done:e.Old.Start] + after[e.New.Start:e.New.End]
			done = e.Old.End
		}
		edited += before[done:]
		if edits != nil && withoutSpace(edited) != withoutSpace(after) {
			t.Fatalf("%q to %q: the edits give %q", before, after, edited)
		}
	}
}
