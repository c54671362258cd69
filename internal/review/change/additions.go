package change

import (
	"bytes"
	"context"
	"math"
	"slices"
)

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
		blobs, err := g.blobs(ctx, batch, math.MaxInt)
		if err != nil {
			return nil, err
		}
		var pairs []*FileDiff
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
func addedToAll(commit string, pairs []*FileDiff) []Addition {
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
		if slices.ContainsFunc(pairs, func(pair *FileDiff) bool { return pair.HunkAt(line) == nil }) {
			finishRun()
			run.Line, start = line+1, end+len(text)
		}
		line, end = line+1, end+len(text)
	}
	finishRun()
	return runs
}
