// Package reviewtest makes real git repositories for the tests of review rules.
package reviewtest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/spec"
)

// A Repository lasts as long as its test.
type Repository struct {
	Dir string
	t   testing.TB
}

// Repo returns a repository with files committed on main, and the branch "work" checked out.
func Repo(t testing.TB, files map[string]string) *Repository {
	t.Helper()
	r := &Repository{Dir: t.TempDir(), t: t}
	r.Git("init", "--quiet", "--template=", "--initial-branch=main")
	for path, text := range files {
		r.Write(path, text)
	}
	r.Commit("Start")
	r.Git("switch", "--quiet", "--create", "work")
	return r
}

// Delivery returns the change from before, on main, to after, the whole working tree.
func Delivery(t testing.TB, before, after map[string]string) *change.Delivery {
	t.Helper()
	r := Repo(t, before)
	for path := range before {
		if _, kept := after[path]; !kept {
			r.Remove(path)
		}
	}
	for path, text := range after {
		r.Write(path, text)
	}
	return r.Delivery()
}

// Delivery returns the change from main to the working tree, with the default config.
func (r *Repository) Delivery() *change.Delivery {
	r.t.Helper()
	c, err := change.Read(r.t.Context(), change.Options{Dir: r.Dir, Base: "main"})
	r.check(err)
	return &change.Delivery{Change: c, Config: spec.DefaultReview()}
}

// Write saves a file in the working tree.
func (r *Repository) Write(path, text string) {
	r.t.Helper()
	path = filepath.Join(r.Dir, path)
	r.check(os.MkdirAll(filepath.Dir(path), 0o750))
	r.check(os.WriteFile(path, []byte(text), 0o600))
}

// Remove deletes a file from the working tree.
func (r *Repository) Remove(path string) {
	r.t.Helper()
	r.check(os.Remove(filepath.Join(r.Dir, path)))
}

// Commit commits the whole working tree, and returns the commit.
func (r *Repository) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "--all")
	r.Git("commit", "--quiet", "--allow-empty", "--message", message)
	return r.Git("rev-parse", "HEAD")
}

// Git runs git with none of the user's config, and returns what it prints, trimmed.
func (r *Repository) Git(args ...string) string {
	r.t.Helper()
	env := append(slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "GIT_") }),
		"GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com")
	output, err := git.Runner{Dir: r.Dir, Env: env}.Output(r.t.Context(), nil, args...)
	r.check(err)
	return strings.TrimSpace(output)
}

func (r *Repository) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
