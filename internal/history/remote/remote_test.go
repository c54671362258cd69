package remote

import (
	"fmt"
	"io/fs"
	"maps"
	"net/http"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
)

const (
	branch = "argate-history"
	folder = ".argate/history"
)

// A team has a bare repository with two commits on main, and no git settings of its own.
type team struct {
	testing.TB
	top, origin string
}

func newTeam(t testing.TB) *team {
	m := &team{TB: t, top: t.TempDir()}
	m.origin = filepath.Join(m.top, "origin.git")
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(m.top, "gitconfig"))
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_ASKPASS", "")
	m.git(m.top, "init", "--bare", "-b", "main", m.origin)
	m.git(m.origin, "config", "receive.autogc", "false")
	m.git(m.top, "init", "-b", "main", "first")
	for range 2 {
		m.commit(filepath.Join(m.top, "first"), "main")
	}
	return m
}

func (m *team) must(err error) {
	m.Helper()
	if err != nil {
		m.Fatal(err)
	}
}

func (m *team) git(dir string, args ...string) string {
	m.Helper()
	output, err := exec.Command("git", append([]string{"-C", dir}, args...)...).CombinedOutput()
	if err != nil {
		m.Fatalf("git %v: %s", args, output)
	}
	return string(output)
}

func (m *team) commit(dir, to string) {
	m.git(dir, "add", "--all")
	m.git(dir, "-c", "user.name=a", "-c", "user.email=a@example.com", "commit", "--allow-empty", "-m", "Change")
	m.git(dir, "push", m.origin, "HEAD:refs/heads/"+to)
}

func (m *team) clone(flags ...string) string {
	dir := m.TempDir()
	m.git(dir, slices.Concat([]string{"clone", "--template="}, flags, []string{"file://" + m.origin, "."})...)
	return dir
}

func (m *team) open(dir, path string) *Store {
	m.Chdir(dir)
	s, err := Open(m.Context(), Options{Folder: filepath.Join(dir, path), Remote: "origin", Branch: branch})
	m.must(err)
	m.Cleanup(s.Close)
	return s
}

func (m *team) job() *Store { return m.open(m.clone("--depth=1"), folder) }

func (m *team) pull(s *Store) Change {
	m.Helper()
	change, err := s.Pull(m.Context())
	m.must(err)
	return change
}

func (m *team) push(s *Store, runs ...string) Change {
	m.Helper()
	m.record(s, runs...)
	change, err := s.Push(m.Context())
	m.must(err)
	return change
}

func (m *team) record(s *Store, runs ...string) {
	for _, run := range runs {
		m.must(files.Write(filepath.Join(s.Folder, run+".json"), []byte(`{"pass_rate": 1}`)))
	}
}

func (m *team) wantRuns(s *Store, want ...string) {
	m.Helper()
	m.pull(s)
	listing, err := history.List(s.Folder)
	m.must(err)
	var got []string
	for _, run := range listing.Runs {
		got = append(got, run.ID)
	}
	if !slices.Equal(got, want) {
		m.Errorf("got the runs %q, want %q", got, want)
	}
}

func (m *team) wantError(err error, parts ...string) {
	m.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			m.Errorf("got %v, want an error with %q", err, part)
		}
	}
}

func (m *team) snapshot(dir string) map[string]string {
	all := map[string]string{}
	m.must(filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
		text, _ := os.ReadFile(path) // A folder counts as empty.
		all[path] = string(text)
		return err
	}))
	return all
}

func TestThirtyJobsAtOnceLoseNothing(t *testing.T) {
	m := newTeam(t)
	checkout := m.clone("--depth=1")
	var jobs []*Store
	var want []string
	for i := range 30 {
		s := m.open(checkout, folder)
		s.Folder = t.TempDir()
		want = append(want, fmt.Sprintf("run%02d", i))
		m.record(s, want[i])
		jobs = append(jobs, s)
	}
	var group sync.WaitGroup
	for _, s := range jobs {
		group.Go(func() {
			if _, err := s.Push(t.Context()); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	m.wantRuns(m.job(), want...)
}

func TestTheCheckoutIsUntouched(t *testing.T) {
	m := newTeam(t)
	hooks := t.TempDir()
	for _, name := range []string{"pre-push", "reference-transaction"} {
		m.must(os.WriteFile(filepath.Join(hooks, name),
			[]byte("#!/bin/sh\ncase $GIT_DIR in *argate-git-*) exit 1; esac\n"), 0o777))
	}
	checkouts := []string{m.clone(), m.clone("--depth=1")}
	for key, value := range map[string]string{"core.hooksPath": hooks, "commit.gpgSign": "true", "push.gpgSign": "true",
		"user.useConfigOnly": "true"} {
		m.git(m.top, "config", "--global", key, value)
	}
	for i, dir := range checkouts {
		t.Setenv("GIT_OBJECT_DIRECTORY", filepath.Join(dir, ".git/objects"))
		before := m.snapshot(filepath.Join(dir, ".git"))
		s := m.open(dir, folder)
		m.push(s, fmt.Sprint("run", i))
		m.pull(s)
		if !maps.Equal(before, m.snapshot(filepath.Join(dir, ".git"))) {
			t.Errorf("checkout %d changed", i)
		}
	}
}

func TestEachSuiteHasItsPlace(t *testing.T) {
	m := newTeam(t)
	const odd = "two words/\"é\"/h"
	m.push(m.job(), "root")
	m.push(m.open(m.clone(), odd), "odd")
	dir := m.clone()
	m.must(os.Mkdir(filepath.Join(dir, "two words"), 0o777))
	t.Chdir(filepath.Join(dir, "two words"))
	for path, want := range map[string]string{`"é"/h`: "odd", "../" + folder: "root"} {
		s, err := Open(t.Context(), Options{Folder: path, Remote: m.origin, Branch: branch})
		m.must(err)
		m.wantRuns(s, want)
		s.Close()
	}
}

func TestRemovedRunsStayRemoved(t *testing.T) {
	m := newTeam(t)
	pruner, stale := m.job(), m.job()
	m.push(pruner, "a", "b")
	m.pull(stale)
	_, err := history.Remove(pruner.Folder, history.Removed{"a.json": true})
	m.must(err)
	m.wantRuns(pruner, "b")
	if change := m.push(pruner); change.Removed != 1 {
		t.Errorf("got %+v", change)
	}
	m.push(stale, "c")
	if tree := m.git(m.origin, "ls-tree", "-r", branch); strings.Contains(tree, "a.json") {
		t.Errorf("a stale job brought a run back:\n%s", tree)
	}
	m.record(stale, "unpushed")
	m.wantRuns(stale, "b", "c", "unpushed")
	m.wantRuns(m.job(), "b", "c")
}

func TestAPullShowsAShallowCloneItsAncestors(t *testing.T) {
	m := newTeam(t)
	t.Setenv("GITHUB_SHA", "")
	t.Setenv("CI_COMMIT_SHA", "")
	t.Setenv("GIT_COMMITTER_DATE", "2026-01-01T00:00:00Z") // So that dates tell nothing.
	dir := m.clone()
	s := m.open(dir, folder)
	m.must(files.Write(filepath.Join(dir, ".gitignore"), []byte(folder)))
	head := func(dir string) string { return strings.TrimSpace(m.git(dir, "rev-parse", "HEAD")) }
	for _, run := range []string{"before", "later"} {
		m.commit(dir, "main")
		m.must(files.Write(filepath.Join(s.Folder, run+".json"),
			fmt.Appendf(nil, `{"pass_rate": 1, "branch": "main", "commit": %q}`, head(dir))))
	}
	m.push(s)
	m.git(dir, "reset", "--hard", "HEAD^")
	m.must(files.Write(filepath.Join(dir, "feature"), nil))
	for range 3 {
		m.commit(dir, "side")
	}

	s = m.open(m.clone("--depth=1", "--branch=side"), folder)
	m.pull(s)
	trail, err := history.Follow(s.Folder, history.Lineage{Commit: head(s.root), Branch: "side"}, "a", 10)
	m.must(err)
	if len(trail.Steps) != 1 || trail.Steps[0].RunID != "before" {
		t.Errorf("the branch is compared with %+v", trail.Steps)
	}
}

func TestAPullLeavesTheBranchsPastBehind(t *testing.T) {
	m := newTeam(t)
	s := m.job()
	for _, run := range []string{"a", "b", "c"} {
		m.push(s, run)
	}
	s = m.job()
	m.pull(s)
	if count, err := s.scratch.Output(t.Context(), "rev-list", "--count", fetchedRef); count != "1" {
		t.Errorf("fetched %s commits: %v", count, err)
	}
}

func TestOnlyRunsArePushed(t *testing.T) {
	m := newTeam(t)
	s := m.job()
	m.must(files.Write(filepath.Join(s.Folder, "settings.json"), []byte("{}")))
	if change := m.push(s, "a", ".hidden"); change.Added != 1 || len(change.Warnings) != 2 {
		t.Errorf("got %+v", change)
	}
}

func TestNamesFromTheBranchStayInTheFolder(t *testing.T) {
	m := newTeam(t)
	m.push(m.job(), "a")
	editor := m.clone("--branch", branch)
	for name, text := range map[string]string{history.RemovedFile: "../beside.json\nnotes.md\n", `..\b.json`: "{}",
		"below/c.json": "{}"} {
		m.must(files.Write(filepath.Join(editor, folder, name), []byte(text)))
	}
	m.must(os.Symlink("../beside.json", filepath.Join(editor, folder, "link.json")))
	m.commit(editor, branch)
	s := m.job()
	for _, name := range []string{"../beside.json", "notes.md"} {
		m.must(files.Write(filepath.Join(s.Folder, name), nil))
	}
	if change := m.pull(s); change.Added != 1 || change.Removed != 0 {
		t.Errorf("got %+v", change)
	}
}

// serve puts the origin behind HTTP, with one token that reads and one that also writes.
func (m *team) serve() string {
	program, err := exec.LookPath("git")
	m.must(err)
	backend := &cgi.Handler{Path: program, Args: []string{"http-backend"},
		Env: []string{"GIT_PROJECT_ROOT=" + m.top, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=ci"}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch token := strings.Join(r.Header.Values("Authorization"), ","); {
		case token == "Bearer write", token == "Bearer read" && !strings.Contains(r.RequestURI, "receive-pack"):
			backend.ServeHTTP(w, r)
		case token == "":
			w.WriteHeader(http.StatusUnauthorized)
		default:
			w.WriteHeader(http.StatusForbidden)
		}
	}))
	m.Cleanup(server.Close)
	return server.URL
}

func TestTheCheckoutsCredentialsAreUsed(t *testing.T) {
	m := newTeam(t)
	url, dir := m.serve(), m.clone("--depth=1")
	m.git(dir, "remote", "set-url", "origin", url+"/origin.git")
	s := m.open(dir, folder)
	_, err := s.Pull(t.Context())
	m.wantError(err, "cannot fetch", "terminal prompts disabled")
	if !files.IsMissing(s.Folder) {
		t.Error("a failed pull left a folder, which passes for a first run")
	}

	included, header := filepath.Join(m.top, "credentials"), "http."+url+"/.extraheader"
	m.git(dir, "config", "includeIf.gitdir:"+resolved(dir)+"/.git.path", included)
	m.git(dir, "config", "--file", included, header, "Authorization: Bearer write")
	m.push(m.open(dir, folder), "a")

	m.must(os.Remove(included))
	m.git(dir, "config", "--global", header, "Authorization: Bearer read")
	s = m.open(dir, folder)
	m.record(s, "b")
	m.wantRuns(s, "a", "b")
	_, err = s.Push(t.Context())
	m.wantError(err, "403", "contents: write", "write_repository")
}

func TestCredentialsReachNoMessage(t *testing.T) {
	m := newTeam(t)
	t.Chdir(m.clone())
	url := strings.Replace(m.serve(), "://", "://ci:hunter2@", 1) + "/origin.git?token=hunter2"
	s, err := Open(t.Context(), Options{Folder: folder, Remote: url, Branch: branch})
	m.must(err)
	defer s.Close()
	if _, err := s.Pull(t.Context()); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
