package change_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

type tree = map[string]string

const poem = "one\ntwo\nthree\nfour\nfive\nsix\n"

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %#v\nwant %#v", got, want)
	}
}

func outline(c *change.Change) string {
	var files []string
	for _, f := range c.Files {
		files = append(files, fmt.Sprintf("%s>%s %s%v", f.OldPath, f.Path, f.Opaque, f.Hunks))
	}
	return strings.Join(files, "; ")
}

func TestFiles(t *testing.T) {
	const odd = "a \"é\"\n*.txt"
	for name, test := range map[string]struct {
		before, after tree
		want          string
	}{
		"nothing":      {tree{"a": poem}, tree{"a": poem}, ""},
		"new and gone": {tree{"b": poem}, tree{"a": "x"}, ">a [{0 0 1 1}]; b> [{1 6 0 0}]"},
		"moved":        {tree{"a": poem}, tree{"d/b": poem + "7\n"}, "a>d/b [{6 0 7 1}]"},
		"odd name":     {tree{odd: "x\n"}, tree{odd: "y\n"}, odd + ">" + odd + " [{1 1 1 1}]"},
		"like a patch": {tree{"a": "x\n"}, tree{"a": "x\n@@ -1 +1 @@\ndiff --git old/9 new/9\n"}, "a>a [{1 0 2 2}]"},
		"CRLF":         {tree{"a": "x\ny\n"}, tree{"a": "x\r\nz\r\n"}, "a>a [{2 1 2 1}]"},
		"UTF-16":       {tree{"a": "x\n"}, tree{"a": "\xff\xfex\x00\n\x00y\x00\n\x00"}, "a>a [{1 0 2 1}]"},
		"binary":       {nil, tree{"a": "\x00\x01\x02"}, ">a binary[]"},
		"stray NUL":    {nil, tree{"a": strings.Repeat(poem, 9) + "\x00"}, ">a [{0 0 1 55}]"},
		"was binary":   {tree{"a": "\x00\x01"}, tree{"a": "x\n"}, "a>a [{0 0 1 1}]"},
		"too large":    {nil, tree{"a": strings.Repeat("x", 4<<20+1), "b": "x"}, ">a too large[]; >b [{0 0 1 1}]"},
		"ignored":      {tree{".gitignore": "a"}, tree{".gitignore": "a", "a": "x", "d/.argate/b": "x"}, ""},
		"attributes": {tree{"a": "x\n"}, tree{"a": "y\n", ".gitattributes": "* binary"},
			">.gitattributes [{0 0 1 1}]; a>a [{1 1 1 1}]"},
	} {
		t.Run(name, func(t *testing.T) {
			equal(t, outline(reviewtest.Delivery(t, test.before, test.after).Change), test.want)
		})
	}
}

func TestLinksAndSubmodulesAreNotFollowed(t *testing.T) {
	r := reviewtest.Repo(t, tree{"a": poem})
	equal(t, os.Symlink("a", filepath.Join(r.Dir, "link")), nil)
	r.Git("clone", "--quiet", ".", "sub")
	r.Git("add", "sub")
	equal(t, outline(r.Delivery().Change), ">link symbolic link[]; >sub submodule[]")
}

func TestSettingsHideNothing(t *testing.T) {
	config := filepath.Join(t.TempDir(), "config")
	equal(t, os.WriteFile(config, []byte("[color]\nui=always\n[core]\nautocrlf=true\nsafecrlf=true\nsplitIndex=true\n"+
		"[diff]\nexternal=false\nmnemonicPrefix=true\nrelative=true\nrenames=false\ninterHunkContext=9\n[grep]\nlineNumber=true\n"), 0o600), nil)
	t.Setenv("GIT_CONFIG_GLOBAL", config)
	t.Setenv("GIT_DIFF_OPTS", "-u5")
	r := reviewtest.Repo(t, tree{"a": poem, "b": "x\n", "d/kept": "word\n", "sparse": "z\n"})
	r.Git("update-index", "--assume-unchanged", "a")
	r.Git("update-index", "--skip-worktree", "b", "sparse")
	r.Remove("sparse")
	r.Write("a", "0\n"+poem+"7\n")
	r.Write("b", "y\n")
	r.Write("out.json", "{}")
	r.Write("out.json.lock", "")
	before := contents(r.Dir)
	c := must(change.Read(t.Context(), change.Options{
		Dir: filepath.Join(r.Dir, "d"), Base: "main",
		Ignore: []string{filepath.Join(r.Dir, "out.json"), filepath.Join(r.Dir, "b")},
	}))
	equal(t, outline(c), "a>a [{0 0 1 1} {6 0 8 1}]; b>b [{1 1 1 1}]")
	equal(t, must(c.Grep(t.Context(), []string{"word"})), map[string][]string{"word": {"d/kept"}})
	equal(t, contents(r.Dir), before)
}

func contents(dir string) tree {
	all := tree{}
	return must(all, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			all[path] = string(must(os.ReadFile(path)))
		}
		return err
	}))
}

func TestFingerprintSurvivesACommitButNoEdit(t *testing.T) {
	r := reviewtest.Repo(t, tree{"a": poem})
	r.Remove("a")
	r.Write("b", poem+"7\n")
	want := r.Delivery().Fingerprint
	head := r.Commit("Move")
	r.Write("b", poem+"8\n")
	equal(t, must(change.Read(t.Context(), change.Options{Dir: r.Dir, Base: "main", Head: head})).Fingerprint, want)
	equal(t, r.Delivery().Fingerprint == want, false)
}

func TestReadingTheTrees(t *testing.T) {
	c := reviewtest.Delivery(t,
		tree{"d/kept": "Run(Stop) Runner\nRun\n", "edited": "Run\n", "gone": "Stop it\n", "empty": ""},
		tree{"d/kept": "Run(Stop) Runner\nRun\n", "edited": "Stop\n", "a": "Running\n", "empty": ""}).Change
	equal(t, must(c.Paths(t.Context())), []string{"a", "d/kept", "edited", "empty"})
	equal(t, must(c.Grep(t.Context(), []string{"Run", "Stop", "Go"})),
		map[string][]string{"Run": {"d/kept"}, "Stop": {"d/kept", "edited"}})
	for path, want := range map[string][]byte{
		"edited": []byte("Run\n"), "gone": []byte("Stop it\n"), "empty": {},
		"d": nil, "e*": nil, "../x": nil, "": nil,
	} {
		equal(t, must(c.ReadBase(t.Context(), path)), want)
	}
}

func TestAdditions(t *testing.T) {
	r := reviewtest.Repo(t, tree{"a": poem})
	r.Write("a", "top\n"+poem)
	first := r.Commit("First")
	r.Git("switch", "--quiet", "main")
	r.Write("a", poem+"theirs\n")
	r.Commit("Theirs")
	r.Git("switch", "--quiet", "work")
	r.Git("merge", "--no-commit", "main")
	r.Write("a", "top\n"+poem+"theirs\nmerged\n")
	merge := r.Commit("Merge")
	r.Write("b", "x\ny")
	equal(t, must(r.Delivery().Additions(t.Context())), []change.Addition{
		{Commit: first, Path: "a", Line: 1, Text: "top\n"},
		{Commit: merge, Path: "a", Line: 9, Text: "merged\n"},
		{Path: "b", Line: 1, Text: "x\ny"},
	})
}

func TestFolderBecomesAFile(t *testing.T) {
	r := reviewtest.Repo(t, tree{"a/b": poem})
	r.Remove("a/b")
	r.Remove("a")
	r.Write("a", "x")
	equal(t, outline(r.Delivery().Change), ">a [{0 0 1 1}]; a/b> [{1 6 0 0}]")
}

func TestBranch(t *testing.T) {
	r := reviewtest.Repo(t, nil)
	for head, want := range map[string]string{"": "work", "main": "main", r.Commit("More"): ""} {
		equal(t, must(change.Read(t.Context(), change.Options{Dir: r.Dir, Base: "main", Head: head})).Branch, want)
	}
	r.Git("switch", "--detach")
	equal(t, r.Delivery().Branch, "")
}

func TestDefaultBase(t *testing.T) {
	t.Setenv("GITHUB_BASE_REF", "")
	t.Setenv("GITHUB_REF", "")
	t.Setenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "")
	r := reviewtest.Repo(t, nil)
	main, release := r.Git("rev-parse", "main"), r.Commit("Release")
	r.Git("update-ref", "refs/remotes/origin/release", release)
	equal(t, must(change.Read(t.Context(), change.Options{Dir: r.Dir})).Base, main)
	t.Setenv("GITHUB_BASE_REF", "release")
	equal(t, must(change.Read(t.Context(), change.Options{Dir: r.Dir})).Base, release)
}

func TestErrors(t *testing.T) {
	r := reviewtest.Repo(t, nil)
	r.Commit("More")
	empty, shallow := t.TempDir(), t.TempDir()
	r.Git("init", "--quiet", empty)
	r.Git("clone", "--quiet", "--depth=1", "--no-single-branch", "file://"+r.Dir, shallow)
	fails := func(options change.Options, want string) {
		t.Helper()
		if _, err := change.Read(t.Context(), options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	fails(change.Options{Dir: t.TempDir()}, "not in a git repository")
	fails(change.Options{Dir: empty}, "no commits")
	fails(change.Options{Dir: r.Dir, Base: "nope"}, `the base "nope" is not a commit`)
	fails(change.Options{Dir: r.Dir, Head: "--all"}, `the head "--all" is not a commit`)
	fails(change.Options{Dir: shallow, Base: "origin/main"}, "fetch-depth: 0")
	t.Setenv("PATH", "")
	fails(change.Options{Dir: r.Dir}, "git is not on the PATH")
}

func BenchmarkReadTenFiles(b *testing.B) {
	before := tree{}
	for i := range 200 {
		before[fmt.Sprint(i)] = fmt.Sprint(i, strings.Repeat(poem, 50))
	}
	r := reviewtest.Repo(b, before)
	for i := range 10 {
		r.Write(fmt.Sprint(i), before[fmt.Sprint(i)]+"more\n")
	}
	for b.Loop() {
		r.Delivery()
	}
}
