package yamldoc

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// readCases lists each case's line and text, then the line of the key after them and any mistake.
func readCases(text, longList string) (read []string, wasCut bool) {
	d := &Decoder{LongList: longList}
	root, _ := d.Parse("f.yaml", []byte(text))
	for item := range root.Get("cases").All() {
		_, line := item.Get("text").Place()
		read = append(read, fmt.Sprint(line, item.Get("text").Text()))
	}
	if err := d.Err(); err != nil {
		return []string{err.Error()}, len(d.longLists) > 0
	}
	_, line := root.Get("after").Place()
	return append(read, fmt.Sprint(line)), len(d.longLists) > 0
}

func TestALongListReadsAsIfItWereParsedWhole(t *testing.T) {
	plain := strings.Repeat("  - text: R&D & more of the same\n", 3000)
	for name, c := range map[string]struct {
		list  string
		isCut bool
	}{
		"plain":        {plain, true},
		"not indented": {strings.ReplaceAll(plain, "  - ", "- "), true},
		"comments and blocks": {
			strings.Repeat("# a note\n\n  -\n    text: |\n      - one\n\n      - two\n", 3000), true,
		},
		"a quoted text that looks like items": {plain + "  - text: \"a\n" + plain + "    \"\n" + plain, true},
		"a mistake far down":                  {plain + "  - text: [\n" + plain, true},
		"too deep far down": {
			plain + "  - text: " + strings.Repeat("[", maxDepth-1) + strings.Repeat("]", maxDepth-1) + "\n", true,
		},
		"an anchor": {"  - text: &a shared\n" + plain + "  - text: *a\n", false},
	} {
		text := "name: x\ncases: # all\n\n" + c.list + "after: 1\n"
		want, _ := readCases(text, "")
		if got, wasCut := readCases(text, "cases"); !slices.Equal(got, want) || wasCut != c.isCut {
			t.Errorf("%s: cut is %v, and it read %d lines ending in %q, want %d ending in %q",
				name, wasCut, len(got), got[len(got)-1], len(want), want[len(want)-1])
		}
	}
}
