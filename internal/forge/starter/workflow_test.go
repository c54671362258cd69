package starter

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestOnlyAReleaseIsPinned(t *testing.T) {
	for version, want := range map[string]string{
		"v1.2.3": "v1.2.3", "v1.2.3-rc.1": "v1.2.3-rc.1",
		"(devel)": "main", "v0.0.0-20260101000000-abcdef123456": "main", "v1.2.3+dirty": "main",
	} {
		dir := t.TempDir()
		if err := new(Changes).AddWorkflow(t.Context(), dir, "github", version); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(filepath.Join(dir, ".github/workflows/argate.yml"))
		if !strings.Contains(string(text), "/argate@"+want+" ") {
			t.Errorf("%s: want the ref %s in:\n%s", version, want, text)
		}
	}
}
