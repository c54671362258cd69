package remote

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/internal/system/files"
)

func TestALostHistoryIsNoFirstRun(t *testing.T) {
	m := newTeam(t)
	const other = "billing/" + folder
	keeper := m.job()
	m.push(keeper, "a")
	m.wantRuns(m.open(m.clone(), other)) // A second suite has its own first run.
	m.push(m.open(m.clone(), other), "b")

	m.git(m.origin, "branch", "-D", branch)
	s := m.job()
	_, err := s.Pull(t.Context())
	m.wantError(err, "not a first run", "git push origin --delete "+s.markerRefs()[0])
	if !files.IsMissing(s.Folder) {
		t.Error("the pull left a folder, which passes for a first run")
	}

	m.push(keeper)
	m.wantRuns(m.job(), "a")
	s = m.open(m.clone(), other)
	_, err = s.Pull(t.Context())
	m.wantError(err, other, "not a first run")
	m.git(s.root, "push", "origin", "--delete", s.markerRefs()[0])
	m.wantRuns(s)
}

func TestARefusedFirstPushLeavesAFirstRun(t *testing.T) {
	m := newTeam(t)
	m.git(m.origin, "config", "receive.hideRefs", "refs/heads/"+branch)
	s := m.job()
	m.record(s, "a")
	_, err := s.Push(t.Context())
	m.wantError(err, "refused")
	m.wantRuns(m.job())
}

func TestALostHistoryShowsWhereRefsAreRefused(t *testing.T) {
	m := newTeam(t)
	for i, refused := range []string{"refs/argate", "refs/notes"} {
		m.git(m.origin, "config", "--add", "receive.hideRefs", refused)
		if change := m.push(m.job(), "a"); len(change.Warnings) > 0 {
			t.Errorf("without %s, got %q", refused, change.Warnings)
		}
		m.git(m.origin, "branch", "-D", branch)
		s := m.job()
		_, err := s.Pull(t.Context())
		m.wantError(err, "not a first run", "--delete "+s.markerRefs()[i+1])
		m.git(s.root, "push", "origin", "--delete", s.markerRefs()[i+1])
		m.wantRuns(s)
	}
}

func TestAMissingMarkerIsAWarningAndIsMadeUpFor(t *testing.T) {
	m := newTeam(t)
	for _, refs := range []string{"refs/argate", "refs/notes", "refs/tags"} {
		m.git(m.origin, "config", "--add", "receive.hideRefs", refs)
	}
	s := m.job()
	if change := m.push(s, "a"); change.Added != 1 || len(change.Warnings) != 1 {
		t.Errorf("got %+v", change)
	}
	m.git(m.origin, "config", "--unset-all", "receive.hideRefs")
	m.push(s)
	m.git(m.origin, "rev-parse", "--verify", s.markerRefs()[0])
}

func TestVercelIsToldNotToBuildTheBranch(t *testing.T) {
	m := newTeam(t)
	dir := m.clone()
	m.must(files.Write(filepath.Join(dir, "sites/shop/next.config.js"), nil))
	m.commit(dir, "main")
	s := m.job()
	m.push(s, "a")
	for _, path := range []string{"vercel.json", "sites/shop/vercel.json"} {
		if text := m.git(m.origin, "show", branch+":"+path); !strings.Contains(text, `"deploymentEnabled": false`) {
			t.Errorf("%s holds %s", path, text)
		}
	}
	if tip, err := s.fetch(t.Context()); err != nil || len(tip.elsewhere) > 0 {
		t.Errorf("the files pass for runs: %+v, %v", tip, err)
	}
}
