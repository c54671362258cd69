package change

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// Without returns the items that others lack, counting repeats of a key.
func Without[T any, K comparable](items, others []T, keyOf func(T) K) (rest []T) {
	spare := map[K]int{}
	for _, other := range others {
		spare[keyOf(other)]++
	}
	for _, item := range items {
		key := keyOf(item)
		if spare[key]--; spare[key] < 0 {
			rest = append(rest, item)
		}
	}
	return rest
}

type place struct {
	path string
	line int
}

// An editedLine has its text without spacing.
type editedLine struct {
	place
	text string
}

func (l editedLine) key() string { return l.text }

func editedLines(f *source.File, start, count int) (lines []editedLine) {
	for n := start; n < start+count; n++ {
		lines = append(lines, editedLine{place{f.Path, n}, strings.Join(strings.Fields(f.Line(n).Raw), "")})
	}
	return lines
}

// Wrote reports whether the change adds a line, and does not merely move or reindent it. Each
// removed line excuses one added line with the same text: first in its own file, then in any.
func (c *Change) Wrote(path string, line int) bool {
	return c.written.get(func() map[place]bool {
		var arrived, left []editedLine
		for _, f := range c.Files {
			var added, removed []editedLine
			for _, h := range f.Hunks {
				added = append(added, editedLines(f.After(), h.NewStart, h.NewLines)...)
				removed = append(removed, editedLines(f.Before(), h.OldStart, h.OldLines)...)
			}
			arrived = append(arrived, Without(added, removed, editedLine.key)...)
			left = append(left, Without(removed, added, editedLine.key)...)
		}
		written := map[place]bool{}
		for _, l := range Without(arrived, left, editedLine.key) {
			written[l.place] = true
		}
		return written
	})[place{path, line}]
}

// originOf returns the deleted file, if any, most of whose lines a new one holds.
// Git sees no rename in a file that grows much.
func originOf(now *File, all []*File) *File {
	const shortest = 4 // Shorter lines are in any file.
	for _, f := range all {
		if f.Path != "" || source.LanguageOf(f.OldPath) != source.LanguageOf(now.Path) ||
			source.RoleOf(f.OldPath, nil) == source.Generated {
			continue
		}
		lines := slices.DeleteFunc(strings.Split(string(f.Old), "\n"), func(line string) bool {
			return len(strings.TrimSpace(line)) < shortest
		})
		if 2*len(Without(lines, strings.Split(string(now.New), "\n"), strings.TrimSpace)) < len(lines) {
			return f
		}
	}
	return nil
}
