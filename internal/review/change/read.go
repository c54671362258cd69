package change

import (
	"cmp"
	"context"
	"os"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/internal/system/files"
)

// Read returns the change that the options name. It sees the working tree once:
// what is written there later is no part of the Change or of what its methods return.
func Read(ctx context.Context, options Options) (*Change, error) {
	g, err := open(ctx, options.Dir)
	if err != nil {
		return nil, err
	}
	c := &Change{Root: g.dir, git: g}
	if c.Head, err = g.head(ctx, options.Head); err != nil {
		return nil, err
	}
	if c.Base, err = g.mergeBase(ctx, options.Base, c.Head); err != nil {
		return nil, err
	}
	if c.Branch, err = g.branch(ctx, cmp.Or(options.Head, "HEAD")); err != nil {
		return nil, err
	}
	if options.Head == "" {
		err = c.readWorkTree(ctx, options.Ignore)
	} else {
		err = c.readFiles(ctx, g, c.Head)
	}
	if err != nil {
		return nil, err
	}
	return c, nil
}

func (c *Change) readWorkTree(ctx context.Context, ignore []string) error {
	scratch, err := files.TempDir("tree")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	g, tree, err := c.git.snapshot(ctx, scratch, ignore)
	if err != nil {
		return err
	}
	var group errgroup.Group
	group.Go(func() error { return c.readFiles(ctx, g, tree) })
	group.Go(func() (err error) {
		c.uncommitted, err = g.additions(ctx, "", c.Head, tree)
		return err
	})
	return group.Wait()
}

// readFiles compares the base with a commit or a tree.
func (c *Change) readFiles(ctx context.Context, g repository, head string) error {
	edits, err := g.edits(ctx, "", c.Base, head)
	if err != nil {
		return err
	}
	slices.SortStableFunc(edits, func(a, b edit) int {
		return cmp.Compare(cmp.Or(a.new.path, a.old[0].path), cmp.Or(b.new.path, b.old[0].path))
	})
	blobs, err := g.blobs(ctx, edits, largestText)
	if err != nil {
		return err
	}
	for _, e := range edits {
		c.Files = append(c.Files, fileOf(e.old[0], e.new, blobs))
	}
	c.Fingerprint = fingerprint(edits)
	return compare(ctx, c.Files)
}

// fileOf judges a file by its latest version, so that text which replaces
// something opaque is read, as if it were new.
func fileOf(before, after version, blobs map[string]blob) *FileDiff {
	f := &FileDiff{Path: after.path, OldPath: before.path}
	switch latest := cmp.Or(after, before); {
	case latest.mode == modeLink:
		f.Opaque = "symbolic link"
	case latest.mode == modeSubmodule:
		f.Opaque = "submodule"
	case blobs[latest.id].opaque != "":
		f.Opaque = blobs[latest.id].opaque
	default:
		f.Old, f.New = blobs[before.id].text, blobs[after.id].text
	}
	return f
}
