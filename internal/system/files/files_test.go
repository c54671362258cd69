//go:build unix

package files

import (
	"os"
	"slices"
	"strings"
	"testing"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestWriteGoesThroughLinksAndLeavesFilesReadable(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("a/b/real", []byte("old")))
	must(t, os.Symlink("a/b/real", "link"))
	must(t, Write("link", []byte("new")))
	text, err := os.ReadFile("a/b/real")
	must(t, err)
	info, err := os.Stat("a/b/real")
	must(t, err)
	if string(text) != "new" || info.Mode().Perm() != 0o644 {
		t.Errorf("got %q with mode %v", text, info.Mode())
	}
}

func TestReadText(t *testing.T) {
	t.Chdir(t.TempDir())
	for content, want := range map[string]string{
		"\xff\xfeo\x00k\x00":    "ok",
		"a\ncaf\xe9 x":          "f:2: this is not UTF-8",
		strings.Repeat("x", 21): "f: the file is over the limit",
	} {
		must(t, Write("f", []byte(content)))
		got, err := ReadText("f", 20)
		if err != nil {
			got = []byte(err.Error())
		}
		if !strings.HasPrefix(string(got), want) {
			t.Errorf("%q: got %q, want %q", content, got, want)
		}
	}
}

func TestGlobTakesRealNamesAsTheyAre(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"run [1]/a[2].csv", "run [1]/a2.csv"} {
		must(t, Write(name, nil))
	}
	for pattern, want := range map[string][]string{
		"a[2].csv": {"run [1]/a[2].csv"},
		"*.csv":    {"run [1]/a2.csv", "run [1]/a[2].csv"},
	} {
		if got, err := Glob("run [1]", pattern); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v", pattern, got, err)
		}
	}
}
