package recording

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/spec"
)

// digestDependencies covers the names and contents of the files under depends_on,
// and is the same wherever they are checked out.
func digestDependencies(s *spec.Spec, outputs []string) (string, error) {
	paths, err := s.Dependencies()
	if err != nil || len(paths) == 0 {
		return "", err
	}
	var written []string
	for _, output := range outputs {
		if output != "" {
			written = append(written, files.Identity(output)+string(filepath.Separator))
		}
	}
	all := sha256.New()
	for _, path := range paths {
		place := files.Identity(path) + string(filepath.Separator)
		if slices.ContainsFunc(written, func(output string) bool { return strings.HasPrefix(place, output) }) {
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
