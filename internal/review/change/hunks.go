package change

import (
	"bytes"
	"cmp"
	"context"
	"math"
	"os"
	"path/filepath"
	"slices"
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
func compare(ctx context.Context, changed []*File) error {
	scratch, err := files.TempDir("diff")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()

	old, now := filepath.Join(scratch, "old"), filepath.Join(scratch, "new")
	err, isCopied := cmp.Or(os.Mkdir(old, 0o700), os.Mkdir(now, 0o700)), false
	for i, f := range changed {
		switch name := strconv.Itoa(i); {
		case err != nil || bytes.Equal(f.Old, f.New):
		case len(f.Old) == 0:
			f.Hunks = []Hunk{{NewStart: 1, NewLines: files.LineAt(f.New, len(f.New)-1)}}
		case len(f.New) == 0:
			f.Hunks = []Hunk{{OldStart: 1, OldLines: files.LineAt(f.Old, len(f.Old)-1)}}
		default:
			isCopied, err = true, cmp.Or(os.WriteFile(filepath.Join(old, name), f.Old, 0o600),
				os.WriteFile(filepath.Join(now, name), f.New, 0o600))
		}
	}
	if err != nil || !isCopied {
		return err
	}
	patch, err := repository{dir: scratch}.run(ctx, "", "diff", "--no-index", "--text", "--unified=0",
		"--inter-hunk-context=0", "--no-color", "--no-ext-diff", "--no-textconv", "--no-prefix", "--no-renames",
		"--no-relative", "--diff-algorithm=myers", "--indent-heuristic", "-O"+os.DevNull, "old", "new")
	if patch == "" || exceptNo(err) != nil {
		return err
	}
	readHunks(patch, changed)
	return nil
}

// readHunks needs only the headers: each line of content starts with a sign.
func readHunks(patch string, changed []*File) {
	number := func(digits string) int {
		n, _ := strconv.Atoi(cmp.Or(digits, "1")) // git leaves out a count of 1.
		return n
	}
	var f *File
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

// editsAtOnce bounds the versions of files that a long history keeps in memory.
const editsAtOnce = 128

// Additions returns the lines that each of the branch's commits added, oldest
// first, and then those not yet committed. It covers text of any size. A merge
// adds only the lines that none of its parents has.
func (c *Change) Additions(ctx context.Context) ([]Addition, error) {
	commits, err := c.git.run(ctx, "", "rev-list", "--reverse", "--topo-order", c.Base+".."+c.Head, "--")
	if err != nil {
		return nil, err
	}
	committed, err := c.git.additions(ctx, commits, "--stdin", "--root", "-c")
	return append(committed, c.uncommitted...), err
}

// additions returns the lines added by the edits that diff-tree lists.
func (g repository) additions(ctx context.Context, input string, args ...string) ([]Addition, error) {
	edits, err := g.edits(ctx, input, args...)
	if err != nil {
		return nil, err
	}
	edits = slices.DeleteFunc(edits, func(e edit) bool { return !e.new.isFile() || e.new.id == e.old[0].id })
	var additions []Addition
	for batch := range slices.Chunk(edits, editsAtOnce) {
		blobs, err := g.blobs(ctx, versionsOf(batch), math.MaxInt)
		if err != nil {
			return nil, err
		}
		var pairs []*File
		for _, e := range batch {
			for _, old := range e.old {
				pairs = append(pairs, fileOf(old, e.new, blobs))
			}
		}
		if err := compare(ctx, pairs); err != nil {
			return nil, err
		}
		for _, e := range batch {
			additions = append(additions, addedToAll(e.commit, pairs[:len(e.old)])...)
			pairs = pairs[len(e.old):]
		}
	}
	return additions, nil
}

// addedToAll returns the runs of lines that are new in each comparison of one file.
func addedToAll(commit string, pairs []*File) []Addition {
	var runs []Addition
	f := pairs[0]
	line, start, end := 1, 0, 0
	run := Addition{Commit: commit, Path: f.Path, Line: line}
	finishRun := func() {
		if start < end {
			run.Text = string(f.New[start:end])
			runs = append(runs, run)
		}
	}
	for text := range bytes.Lines(f.New) {
		if slices.ContainsFunc(pairs, func(pair *File) bool { return pair.HunkAt(line) == nil }) {
			finishRun()
			run.Line, start = line+1, end+len(text)
		}
		line, end = line+1, end+len(text)
	}
	finishRun()
	return runs
}
