package files

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestTempDirIsAbsoluteOrSaysWhatToCheck(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv("TMPDIR", "relative")
	if _, err := TempDir("test"); err == nil || !strings.Contains(err.Error(), "check TMPDIR") {
		t.Errorf("a missing folder gave %v", err)
	}
	if err := os.Mkdir("relative", 0o700); err != nil {
		t.Fatal(err)
	}
	if dir, err := TempDir("test"); err != nil || !filepath.IsAbs(dir) {
		t.Errorf("got %q, %v", dir, err)
	}
}
