package worddiff

import (
	"math/rand/v2"
	"slices"
	"strconv"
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

// rewritten returns a text of words from a vocabulary, and a copy in which some are others.
func rewritten(words, changed, vocabulary int, word func(int) string) (before, after []string) {
	random := rand.New(rand.NewPCG(3, 4))
	for range words {
		before = append(before, word(random.IntN(vocabulary)))
	}
	after = slices.Clone(before)
	for _, at := range random.Perm(words)[:changed] {
		for after[at] == before[at] {
			after[at] = word(random.IntN(vocabulary))
		}
	}
	return before, after
}

func latin(n int) string { return "w" + strconv.Itoa(n) + " " }

func markedWords(before, after []string) (count int) {
	text := strings.Join(after, "")
	for _, e := range Edits(strings.Join(before, ""), text) {
		count += len(split(text[e.New.Start:e.New.End]).words)
	}
	return count
}

func TestEditsMarkAboutAsManyWordsAsChanged(t *testing.T) {
	han, thai := func(n int) string { return string(rune('一' + n)) }, func(n int) string {
		return string(rune('ก' + n))
	}
	for _, c := range []struct {
		words, changed, vocabulary int
		word                       func(int) string
	}{
		{600, 101, 300, latin}, {1000, 200, 5000, latin}, {1000, 200, 20, latin}, {12_000, 6000, 900, latin},
		{20_000, 4000, 500, han}, {3000, 300, 40, thai}, {20_000, 100, 2, latin},
	} {
		got := markedWords(rewritten(c.words, c.changed, c.vocabulary, c.word))
		if got > c.changed || got < c.changed*9/10 {
			t.Errorf("%d of %d words such as %q changed, and %d are marked", c.changed, c.words, c.word(0), got)
		}
	}
}

func TestEditsFollowLongPassages(t *testing.T) {
	text, _ := rewritten(12_000, 0, 900, latin)
	if got := markedWords(text, slices.Concat(text[:5500], text[6500:], text[5500:6500])); got != 1000 {
		t.Errorf("1000 words moved, and %d are marked", got)
	}
	if got := markedWords(slices.Concat(text[:100], text[5100:]), text); got != 5000 {
		t.Errorf("5000 words came, and %d are marked", got)
	}
}

// BenchmarkLargestAnswers has 64 KiB a side, every byte a word, and no order in common.
func BenchmarkLargestAnswers(b *testing.B) {
	const signs = "!#$%&()*+,-./:;<=>?@[]^_{|}~"
	before, after := rewritten(64<<10, 64<<10, len(signs), func(n int) string { return signs[n : n+1] })
	for b.Loop() {
		Edits(strings.Join(before, ""), strings.Join(after, ""))
	}
}

func TestListsFindsTheShortestDiff(t *testing.T) {
	for words := 10; words < 500; words += 7 {
		before, _ := rewritten(words, 0, 17, latin)
		after, changed, got := slices.Clone(before), 0, 0
		for at := 0; at < words; at += 9 {
			after[at] = "new"
			changed++
		}
		for _, e := range Lists(before, after) {
			got += e.New.End - e.New.Start
		}
		if got != changed {
			t.Errorf("%d of %d entries changed, and the diff has %d", changed, words, got)
		}
	}
}
