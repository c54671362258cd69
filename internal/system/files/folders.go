package files

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// TempDir makes a temporary folder, which the caller removes. Its path is absolute
// even if TMPDIR is not, so that a program which runs elsewhere can find it.
func TempDir(purpose string) (string, error) {
	dir, err := filepath.Abs(os.TempDir())
	if err == nil {
		dir, err = os.MkdirTemp(dir, "argate-"+purpose+"-")
	}
	if err != nil {
		return "", fmt.Errorf("cannot make a temporary folder: %w; check TMPDIR", err)
	}
	return dir, nil
}

// IsToolFolder reports whether a folder is hidden or holds installed packages, and so has none of a project's code.
func IsToolFolder(dir string) bool {
	name := filepath.Base(dir)
	return strings.HasPrefix(name, ".") || name == "node_modules" || !IsMissing(filepath.Join(dir, "pyvenv.cfg"))
}
