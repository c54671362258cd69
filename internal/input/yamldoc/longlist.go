package yamldoc

import (
	"bytes"
	"iter"
	"regexp"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/system/parallel"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// partBytes is how much of a long list is parsed at a time. Its nodes weigh some forty times as much.
const partBytes = 32 << 10

// A longList is the tail of a block list, still as text. The library builds a whole document on
// one core, so the tail is parsed a part at a time, on every core, as its items are asked for.
type longList struct {
	// wholeText is the file, to which an error in a part is traced.
	wholeText []byte
	parts     []part
	items     int
}

// A part is a run of whole items.
type part struct {
	text        []byte
	linesBefore int
}

// cutLongList takes all but the first items out of the block list under a top-level key. It
// leaves empty lines in their place, and returns a nil list if there is nothing to gain.
func cutLongList(text []byte, key string) (rest []byte, list *longList) {
	if key == "" || len(text) < 2*partBytes || mayLink(text) {
		return text, nil
	}
	opening := regexp.MustCompile(`(?m)^` + key + `: *(?:#.*)?\n(?: *(?:#.*)?\n)*( *)-[ \n]`).FindSubmatchIndex(text)
	if opening == nil {
		return text, nil
	}
	end, indent := opening[2], opening[3]-opening[2]
	starts, items := []int{end}, 0
	for line := range bytes.Lines(text[end:]) {
		content := bytes.TrimLeft(line, " ")
		depth := len(line) - len(content)
		if depth == indent && (bytes.HasPrefix(content, []byte("- ")) || bytes.HasPrefix(content, []byte("-\n"))) {
			if items++; end-starts[len(starts)-1] >= partBytes {
				starts = append(starts, end)
			}
		} else if depth <= indent && len(bytes.TrimSpace(content)) > 0 && content[0] != '#' {
			break
		}
		end += len(line)
	}
	if len(starts) == 1 {
		return text, nil
	}
	list = &longList{wholeText: text, items: items}
	kept := text[:starts[1]]
	lines, cutLines := bytes.Count(kept, newline), 0
	for i, start := range starts[1:] {
		p := part{text[start:append(starts, end)[i+2]], lines + cutLines}
		list.parts, cutLines = append(list.parts, p), cutLines+bytes.Count(p.text, newline)
	}
	return bytes.Join([][]byte{kept, bytes.Repeat(newline, cutLines), text[end:]}, nil), list
}

var newline = []byte("\n")

// mayLink reports whether the text may hold an anchor or a directive, by which one part would need another.
func mayLink(text []byte) bool {
	for rest := text; ; {
		before, after, isFound := bytes.Cut(rest, []byte("&"))
		if !isFound {
			return bytes.Contains(text, []byte("%TAG"))
		}
		if anchorOpening.Match(before[max(len(before)-3, 0):]) && !bytes.HasPrefix(after, []byte(" ")) {
			return true
		}
		rest = after
	}
}

var anchorOpening = lazyregexp.New(`(^|[\s\[{,:])$`)

// All yields the same values as [Value.Items], and is the only way to read all of a [Decoder.LongList].
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for _, item := range v.Items() {
			if !yield(item) {
				return
			}
		}
		if list := v.longList(); list != nil {
			list.yieldItems(v, yield)
		}
	}
}

// LenOfAll returns how many values [Value.All] yields.
func (v Value) LenOfAll() int {
	if list := v.longList(); list != nil {
		return list.items
	}
	return v.Len()
}

func (v Value) longList() *longList {
	if v.decoder == nil {
		return nil
	}
	return v.decoder.longLists[v.node]
}

func (l *longList) yieldItems(v Value, yield func(Value) bool) {
	given := v.Len()
	for items, err := range parallel.Map(l.parts, func(p part) ([]*yaml.Node, error) { return p.parse(v.file) }) {
		if err != nil { // Only the whole file can tell a mistake from a quoted text that was cut in two.
			whole, _ := v.decoder.parseWhole(v.file, l.wholeText)
			if list := whole.Get(v.name); list.IsList() {
				items = list.node.Content[given:]
			}
		}
		for _, item := range items {
			if given++; !yield(v.child(item)) {
				return
			}
		}
		if err != nil {
			return
		}
	}
}

func (p part) parse(file string) (items []*yaml.Node, err error) {
	list, err := parseWithin(file, p.text, 1)
	if err != nil {
		return nil, err
	}
	moveDown(list, p.linesBefore)
	return list.Content, nil
}

func moveDown(node *yaml.Node, lines int) {
	node.Line += lines
	for _, child := range node.Content {
		moveDown(child, lines)
	}
}
