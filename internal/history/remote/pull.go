package remote

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
)

// Pull adds the branch's runs to the folder, and deletes those that were pruned or
// undone. It leaves every other file as it is. If the remote cannot be read, or has
// lost the history, it does not create the folder, which would pass for a first run.
func (s *Store) Pull(ctx context.Context) (change Change, _ error) {
	err := history.Fill(s.Folder, func() (err error) {
		change, err = s.pull(ctx)
		return err
	})
	return change, err
}

func (s *Store) pull(ctx context.Context) (Change, error) {
	t, err := s.fetchUnlessLost(ctx)
	if err != nil {
		return Change{}, err
	}
	removed, err := history.ReadRemoved(s.Folder)
	if err != nil {
		return Change{}, err
	}
	maps.Copy(removed, t.removed)
	var wanted []string
	// Newest first: if the pull is cut short, what is there is not a stale baseline.
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(t.files))) {
		if _, err := os.Lstat(filepath.Join(s.Folder, name)); err != nil && !removed.Has(name) {
			wanted = append(wanted, name)
		}
	}
	save := func(name string, data []byte) error { return files.Write(filepath.Join(s.Folder, name), data) }
	if err := s.download(ctx, t.files, wanted, save); err != nil {
		return Change{}, err
	}
	if err := os.MkdirAll(s.Folder, 0o777); err != nil {
		return Change{}, files.WriteProblem(s.Folder, err)
	}
	deleted, err := history.Remove(s.Folder, removed)
	if err != nil {
		return Change{}, err
	}
	if err := s.copyElsewhere(ctx, t); err != nil {
		return Change{}, err
	}
	change := Change{Added: len(runsAmong(wanted)), Removed: deleted, IsFirstRun: t.commit == ""}
	return change, s.fetchAncestry(ctx)
}

// fetchAncestry gives the folder what a shallow checkout lacks to tell which runs it descends from.
func (s *Store) fetchAncestry(ctx context.Context) error {
	l := history.Lineage{Trunks: git.Trunks(os.Getenv)}
	if l.Commit, l.Branch = l.Checkout.Current(os.Getenv); !l.IsTooShallow(s.Folder) {
		return nil
	}
	log, err := s.scratch.FetchLog(ctx, l.Commit)
	if err != nil { // The remote may not hold the code, or this commit. Then the commits' dates decide.
		return ctx.Err()
	}
	return files.Write(filepath.Join(s.Folder, history.LogFile), []byte(log))
}

// copyElsewhere fills [history.ElsewhereFolder] from the places whose folder has left the checkout.
// While the suite may have moved here, it takes the runs of any other that name their spec too.
func (s *Store) copyElsewhere(ctx context.Context, t *tip) error {
	folder := filepath.Join(s.Folder, history.ElsewhereFolder)
	if err := os.RemoveAll(folder); err != nil {
		return files.WriteProblem(folder, err)
	}
	isOrphan := func(path string) bool {
		home := strings.TrimSuffix(filepath.Dir(filepath.Dir(path)), ".argate") // A checkout lacks what git ignores.
		return files.IsMissing(filepath.Join(s.root, home))
	}
	paths := slices.Sorted(maps.Keys(t.elsewhere))
	slices.Reverse(paths)
	if len(paths) > 0 && !history.MayHaveRunsElsewhere(s.Folder, s.Spec) {
		paths = slices.DeleteFunc(paths, func(path string) bool { return !isOrphan(path) })
	}
	return s.download(ctx, t.elsewhere, paths, func(path string, data []byte) error {
		if !isOrphan(path) && !history.NamesSpec(data) {
			return nil
		}
		return files.Write(filepath.Join(folder, filepath.Base(path)), data)
	})
}

type saver func(name string, data []byte) error

// download streams the named blobs from one git process.
func (s *Store) download(ctx context.Context, ids map[string]string, names []string, save saver) error {
	if len(names) == 0 {
		return nil
	}
	var request strings.Builder
	for _, name := range names {
		fmt.Fprintln(&request, ids[name])
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		writer.CloseWithError(s.scratch.Run(ctx, strings.NewReader(request.String()), writer, "cat-file",
			"--batch=%(objectsize)"))
	}()
	blobs := bufio.NewReader(reader)
	for _, name := range names {
		data, err := nextBlob(blobs)
		if err != nil {
			return fmt.Errorf("cannot read %s from %s: %w; pull again", name, s, err)
		}
		if err := save(name, data); err != nil {
			return err
		}
	}
	_, err := io.Copy(io.Discard, blobs)
	return err
}

// nextBlob reads a line with a size, that many bytes, and a newline.
func nextBlob(blobs *bufio.Reader) ([]byte, error) {
	var size int
	if _, err := fmt.Fscanln(blobs, &size); err != nil {
		return nil, err
	}
	data := make([]byte, size+1)
	_, err := io.ReadFull(blobs, data)
	return data[:size], err
}
