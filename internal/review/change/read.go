package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/files"
	checkout "github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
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
	blobs, err := g.blobs(ctx, versionsOf(edits), largestText)
	if err != nil {
		return err
	}
	for _, e := range edits {
		c.Files = append(c.Files, fileOf(e.old[0], e.new, blobs))
	}
	for _, f := range c.Files {
		if f.OldPath == "" && f.Opaque == "" && source.RoleOf(f.Path, f.New) == source.Generated {
			f.origin = originOf(f, c.Files)
		}
	}
	c.Fingerprint = fingerprint(edits)
	return compare(ctx, c.Files)
}

// fileOf judges a file by its latest version, so that text which replaces
// something opaque is read, as if it were new.
func fileOf(before, after version, blobs map[string]blob) *File {
	f := &File{Path: after.path, OldPath: before.path}
	switch latest := cmp.Or(after, before); {
	case latest.mode == modeLink:
		f.Opaque = "symbolic link"
	case latest.mode == checkout.SubmoduleMode:
		f.Opaque = "submodule"
	case blobs[latest.id].opaque != "":
		f.Opaque = blobs[latest.id].opaque
	default:
		f.Old, f.New = blobs[before.id].text, blobs[after.id].text
	}
	return f
}

const fetchHistory = "run `git fetch --unshallow`, or set `fetch-depth: 0` on actions/checkout"

// open finds the root of the repository that holds dir.
func open(ctx context.Context, dir string) (repository, error) {
	dir = cmp.Or(dir, ".")
	if !files.IsFolder(dir) {
		return repository{}, fmt.Errorf("%s is not a folder; run the review inside a git repository",
			problem.Quote(dir))
	}
	root, err := repository{dir: dir}.ask(ctx, "rev-parse", "--show-toplevel")
	if err != nil && strings.Contains(err.Error(), "not a git repository") {
		err = fmt.Errorf("%s is not in a git repository; run the review inside one", problem.Quote(files.Identity(dir)))
	}
	return repository{dir: root}, err
}

// commit returns the commit that a ref names, or "".
func (g repository) commit(ctx context.Context, ref string) (string, error) {
	if strings.HasPrefix(ref, "-") || strings.HasPrefix(ref, "^") {
		return "", nil
	}
	return g.ask(ctx, "rev-parse", "--verify", "--quiet", ref+"^{commit}")
}

func (g repository) head(ctx context.Context, ref string) (string, error) {
	commit, err := g.commit(ctx, cmp.Or(ref, "HEAD"))
	switch {
	case err != nil || commit != "":
		return commit, err
	case ref == "":
		return "", errors.New("the branch has no commits; commit once, so that there is a base to compare with")
	}
	return "", fmt.Errorf("the head %s is not a commit in this repository; check the name, or fetch it",
		problem.Quote(ref))
}

// branch returns the branch that a ref names, or "".
func (g repository) branch(ctx context.Context, ref string) (string, error) {
	name, err := g.ask(ctx, "rev-parse", "--verify", "--quiet", "--symbolic-full-name", ref)
	if branch, ok := strings.CutPrefix(name, "refs/heads/"); ok {
		return branch, err
	}
	return "", err
}

// baseCandidates lists the refs that may be the base, best first. When CI names
// the target branch, no other will do.
func baseCandidates(named string) []string {
	if named != "" {
		return []string{named}
	}
	// The pull requests ahead in a merge queue have their own reviews, and their own waivers.
	if base := checkout.CurrentMergeGroup(os.Getenv).Base; base != "" {
		return []string{base}
	}
	if target := checkout.Target(os.Getenv); target != "" {
		return []string{"refs/remotes/origin/" + target, "refs/heads/" + target}
	}
	return []string{
		"refs/remotes/origin/HEAD", "refs/remotes/origin/main", "refs/remotes/origin/master",
		"refs/heads/main", "refs/heads/master",
	}
}

// mergeBase returns the commit at which head left the base.
func (g repository) mergeBase(ctx context.Context, named, head string) (string, error) {
	candidates := baseCandidates(named)
	for _, ref := range candidates {
		tip, err := g.commit(ctx, ref)
		if err != nil {
			return "", err
		}
		if tip == "" {
			continue
		}
		if base, err := g.ask(ctx, "merge-base", tip, head); err != nil || base != "" {
			return base, err
		}
		return "", g.noBase(ctx, problem.Quote(ref)+" shares no history with the change", "name another with --base")
	}
	if named != "" {
		return "", g.noBase(ctx, "the base "+problem.Quote(named)+" is not a commit in this repository",
			"check the name, or fetch it")
	}
	return "", g.noBase(ctx, "there is no base branch at "+problem.QuoteSome(candidates),
		"fetch it, or name one with --base")
}

// noBase words the lack of a base, whose usual cause is a shallow clone.
func (g repository) noBase(ctx context.Context, cause, fix string) error {
	if shallow, _ := g.ask(ctx, "rev-parse", "--is-shallow-repository"); shallow == "true" {
		return fmt.Errorf("%s, and the clone is shallow; %s", cause, fetchHistory)
	}
	return fmt.Errorf("%s; %s", cause, fix)
}
