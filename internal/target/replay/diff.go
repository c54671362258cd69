package replay

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/internal/text/worddiff"
	"github.com/argate/argate/scoring"
)

// A report has room for only so much of a difference.
const (
	mostRequestChanges = 4
	mostChangedLines   = 12
	mostChangedBytes   = 2000
	// leadBytes is how much of what both sides start with is kept when a long line is cut.
	leadBytes = 200
)

// diffRequests returns the first few changes between two bodies. It compares JSON
// value by value and line by line, and anything else line by line.
func diffRequests(recorded, now []byte) []scoring.RequestChange {
	before, after := linesOfRequest(recorded), linesOfRequest(now)
	var changes []scoring.RequestChange
	for _, d := range worddiff.Lists(keysOf(before), keysOf(after)) {
		gone, come := before[d.Old.Start:d.Old.End], after[d.New.Start:d.New.End]
		for len(gone)+len(come) > 0 && len(changes) < mostRequestChanges {
			var change scoring.RequestChange
			change, gone, come = nextChange(gone, come)
			changes = append(changes, change)
		}
	}
	return changes
}

// A requestLine is one line of one value. Its field is its path without the places
// in lists, so that a message which only moved is no change.
type requestLine struct{ path, field, text string }

func keysOf(lines []requestLine) []string {
	keys := make([]string, len(lines))
	for i, line := range lines {
		keys[i] = line.field + "\n" + line.text
	}
	return keys
}

func linesOfRequest(body []byte) []requestLine {
	var value any
	in := json.NewDecoder(strings.NewReader(string(body)))
	if in.UseNumber(); in.Decode(&value) != nil {
		value = string(body)
	}
	return appendLines(nil, "", "", value)
}

func appendLines(lines []requestLine, path, field string, value any) []requestLine {
	switch v := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			lines = appendLines(lines, strings.TrimPrefix(path+"."+key, "."), field+"."+key, v[key])
		}
	case []any:
		for i, element := range v {
			lines = appendLines(lines, fmt.Sprintf("%s[%d]", path, i), field, element)
		}
	case nil:
		lines = append(lines, requestLine{path, field, "null"})
	default: // A secret may span lines, so the value is masked whole.
		for text := range strings.SplitSeq(safetext.Mask(fmt.Sprint(v)), "\n") {
			lines = append(lines, requestLine{path, field, text})
		}
	}
	return lines
}

// nextChange takes the lines of one value from the front of either side, or of both if it is the same field.
func nextChange(gone, come []requestLine) (change scoring.RequestChange, restGone, restCome []requestLine) {
	isAdded := len(gone) == 0 || len(come) > 0 && come[0].field < gone[0].field
	isPaired := len(gone) > 0 && len(come) > 0 && gone[0].field == come[0].field
	if !isAdded {
		change.Where = gone[0].path
		change.Recorded, gone = takeValue(gone)
	}
	if isAdded || isPaired {
		change.Where = come[0].path
		change.Now, come = takeValue(come)
	}
	change.Where = cmp.Or(safetext.Head(change.Where), "body")
	change.Recorded, change.Now = aroundDifference(change.Recorded, change.Now)
	return change, gone, come
}

func takeValue(lines []requestLine) (text string, rest []requestLine) {
	var texts []string
	for _, line := range lines {
		if line.path != lines[0].path {
			break
		}
		texts = append(texts, line.text)
	}
	if rest = lines[len(texts):]; len(texts) > mostChangedLines {
		texts = append(texts[:mostChangedLines], "…")
	}
	return strings.Join(texts, "\n"), rest
}

// aroundDifference cuts long texts so that the first place where they differ stays.
func aroundDifference(a, b string) (cutA, cutB string) {
	shared := 0
	for shared < min(len(a), len(b)) && a[shared] == b[shared] {
		shared++
	}
	cut := func(text string) string {
		if max(len(a), len(b)) > mostChangedBytes && shared > leadBytes {
			text = "…" + text[shared-leadBytes:]
		}
		if len(text) > mostChangedBytes {
			text = text[:mostChangedBytes] + "…"
		}
		return strings.ToValidUTF8(text, "")
	}
	return cut(a), cut(b)
}
