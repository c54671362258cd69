package change

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	fileHeader = lazyregexp.New(`^diff --git old/(\d+) `)
	hunkHeader = lazyregexp.New(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)
)

// compare sets the hunks of files. git is given numbered copies of the decoded
// texts, so that no attribute, encoding or odd name can affect the result.
func compare(ctx context.Context, changed []*FileDiff) error {
	scratch, err := files.TempDir("diff")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	copied := false
	for i, f := range changed {
		switch {
		case bytes.Equal(f.Old, f.New):
		case len(f.Old) == 0:
			f.Hunks = []Hunk{{NewStart: 1, NewLines: countLines(f.New)}}
		case len(f.New) == 0:
			f.Hunks = []Hunk{{OldStart: 1, OldLines: countLines(f.Old)}}
		default:
			copied = true
			if err := cmp.Or(writeCopy(scratch, "old", i, f.Old), writeCopy(scratch, "new", i, f.New)); err != nil {
				return err
			}
		}
	}
	if !copied {
		return nil
	}
	patch, err := repository{dir: scratch}.run(ctx, "", "diff", "--no-index", "--text", "--unified=0",
		"--inter-hunk-context=0",
		"--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--no-renames", "--no-relative",
		"--diff-algorithm=myers", "--indent-heuristic", "-O"+os.DevNull, "old", "new")
	if patch == "" || exceptNo(err) != nil {
		return err
	}
	readHunks(patch, changed)
	return nil
}

func writeCopy(scratch, side string, number int, text []byte) error {
	dir := filepath.Join(scratch, side)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(dir, strconv.Itoa(number)), text, 0o600)
}

// readHunks needs only the headers: each line of content starts with a sign.
func readHunks(patch string, changed []*FileDiff) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1")) // git leaves out a count of 1.
		return n
	}
	var f *FileDiff
	for line := range strings.Lines(patch) {
		if line[0] == '+' || line[0] == '-' {
			continue
		}
		if m := fileHeader.FindStringSubmatch(line); m != nil {
			f = changed[number(m[1])]
		} else if m := hunkHeader.FindStringSubmatch(line); m != nil {
			f.Hunks = append(f.Hunks, Hunk{number(m[1]), number(m[2]), number(m[3]), number(m[4])})
		}
	}
}

// countLines counts the lines of a text that is not empty.
func countLines(text []byte) int {
	return bytes.Count(text[:len(text)-1], []byte("\n")) + 1
}
