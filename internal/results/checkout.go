package results

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/spec"
)

// WithCheckout adds all else that a spec's Target may read, as it is now: the files under depends_on, and those
// that git tracks. It leaves out the spec's own, which the other parts cover, and the run's outputs.
func (f Fingerprints) WithCheckout(ctx context.Context, s *spec.Spec, outputs []string) (Fingerprints, error) {
	if t := s.Target; t.IsModel() && !slices.ContainsFunc(t.Tools, func(t spec.Tool) bool { return t.Command != "" }) {
		return f, nil
	}
	declared, err := DigestDependencies(s, outputs)
	text, dir := []byte(declared), files.RealPath(filepath.Dir(s.File))
	isOwn := within(slices.Concat(outputs, s.Files(), []string{spec.AcceptancesOf(s.File)}))
	blobs := git.Blobs(ctx, dir)
	for _, name := range slices.Sorted(maps.Keys(blobs)) {
		if !isOwn(filepath.Join(dir, name)) {
			text = fmt.Appendf(text, "%q %s", name, blobs[name])
		}
	}
	if len(text) > 0 {
		f.checkout = hash(text, partDigits)
	}
	return f, err
}

// within returns a test of whether a real path is one of some files, or lies in one of some folders.
func within(places []string) func(path string) bool {
	isPlace := map[string]bool{}
	for _, place := range places {
		if place != "" {
			isPlace[files.RealPath(place)] = true
		}
	}
	return func(path string) bool {
		for ; !isPlace[path]; path = filepath.Dir(path) {
			if path == filepath.Dir(path) {
				return false
			}
		}
		return true
	}
}

// DigestDependencies covers the names and contents of the files under depends_on, less a run's
// outputs. It is the same wherever they are checked out.
func DigestDependencies(s *spec.Spec, outputs []string) (string, error) {
	paths, err := s.Dependencies()
	if err != nil || len(paths) == 0 {
		return "", err
	}
	all, isOutput := sha256.New(), within(outputs)
	for _, path := range paths {
		if isOutput(files.RealPath(path)) {
			continue
		}
		content, err := digestFile(path)
		if err != nil {
			return "", files.Problem(path, 0, err)
		}
		if name, err := filepath.Rel(s.Target.Dir, path); err == nil {
			path = name
		}
		_, _ = fmt.Fprintf(all, "%q %x\n", filepath.ToSlash(path), content) // A hash takes all.
	}
	return hex.EncodeToString(all.Sum(nil)[:16]), nil
}

// digestFile gives nothing for what has no content of its own, such as a pipe or a broken link.
func digestFile(path string) ([]byte, error) {
	if info, _ := os.Stat(path); info == nil || !info.Mode().IsRegular() {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := sha256.New()
	_, err = io.Copy(content, file)
	return content.Sum(nil), err
}
