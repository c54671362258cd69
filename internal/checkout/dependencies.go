package checkout

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/spec"
)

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
	var text []byte
	err := visitDependencies(s, outputs, func(name, digest string) {
		text = fmt.Appendf(text, "%q %s\n", name, digest)
	})
	if text == nil {
		return "", err
	}
	return fmt.Sprintf("%.16x", sha256.Sum256(text)), err
}

func visitDependencies(s *spec.Spec, outputs []string, visit func(name, digest string)) error {
	paths, err := s.Dependencies()
	isOutput := within(outputs)
	for _, path := range paths {
		if isOutput(files.RealPath(path)) {
			continue
		}
		content, err := digestFile(path)
		if err != nil {
			return files.Problem(path, 0, err)
		}
		if name, err := filepath.Rel(s.Target.Dir, path); err == nil {
			path = name
		}
		visit(filepath.ToSlash(path), hex.EncodeToString(content))
	}
	return err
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
