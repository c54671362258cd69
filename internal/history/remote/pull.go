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
)

// Pull adds the branch's runs to the folder, and deletes those that were pruned or
// undone. It leaves every other file as it is. If the remote cannot be read, it
// does not create the folder, which would pass for a first run.
func (s *Store) Pull(ctx context.Context) (Change, error) {
	t, err := s.fetch(ctx)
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
	if err := s.download(ctx, t, wanted); err != nil {
		return Change{}, err
	}
	if err := os.MkdirAll(s.Folder, 0o777); err != nil {
		return Change{}, files.WriteProblem(s.Folder, err)
	}
	deleted, err := history.Remove(s.Folder, removed)
	return Change{Added: len(runsAmong(wanted)), Removed: deleted, IsFirstRun: t.commit == ""}, err
}

// download streams the runs from one git process.
func (s *Store) download(ctx context.Context, t *tip, names []string) error {
	var request strings.Builder
	for _, name := range names {
		fmt.Fprintln(&request, t.files[name])
	}
	reader, writer := io.Pipe()
	defer reader.Close()
	go func() {
		writer.CloseWithError(s.scratch.Run(ctx, strings.NewReader(request.String()), writer, "cat-file", "--batch=%(objectsize)"))
	}()
	blobs := bufio.NewReader(reader)
	for _, name := range names {
		data, err := nextBlob(blobs)
		if err != nil {
			return fmt.Errorf("cannot read %s from %s: %w; pull again", name, s, err)
		}
		if err := files.Write(filepath.Join(s.Folder, name), data); err != nil {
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
