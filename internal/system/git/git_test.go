package git

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func expect(t *testing.T, env map[string]string, wantCommit, wantBranch string) {
	t.Helper()
	commit, branch := Checkout("").Current(func(name string) string { return env[name] })
	if commit != wantCommit || branch != wantBranch {
		t.Errorf("Current() = %q, %q; want %q, %q", commit, branch, wantCommit, wantBranch)
	}
}

func TestCurrentInCI(t *testing.T) {
	tests := []struct {
		name   string
		env    map[string]string
		branch string
	}{
		{"GitHub push", map[string]string{"GITHUB_SHA": "abc", "GITHUB_REF": "refs/heads/fix/tone"}, "fix/tone"},
		{"GitHub pull request", map[string]string{"GITHUB_SHA": "abc", "GITHUB_REF": "refs/pull/7/merge",
			"GITHUB_HEAD_REF": "tone"}, "tone"},
		{"GitHub tag", map[string]string{"GITHUB_SHA": "abc", "GITHUB_REF": "refs/tags/v1"}, ""},
		{"GitLab push", map[string]string{"CI_COMMIT_SHA": "abc", "CI_COMMIT_BRANCH": "main"}, "main"},
		{"GitLab merge request",
			map[string]string{"CI_COMMIT_SHA": "abc", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME": "tone"}, "tone"},
		{"GitLab tag", map[string]string{"CI_COMMIT_SHA": "abc", "CI_COMMIT_TAG": "v1"}, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) { expect(t, test.env, "abc", test.branch) })
	}
}

func TestCurrentAsksGit(t *testing.T) {
	if _, err := exec.LookPath("git"); err != nil {
		t.Skip("git is not installed")
	}
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(dir))
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"} {
		t.Setenv(name, "") // Restores the variable that a git hook may have set.
		_ = os.Unsetenv(name)
	}
	run := func(args ...string) {
		t.Helper()
		if output, err := exec.Command("git", args...).CombinedOutput(); err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, output)
		}
	}

	expect(t, nil, "", "")
	run("init", "--initial-branch=trunk")
	expect(t, nil, "", "trunk")
	run("-c", "user.name=test", "-c", "user.email=test@example.com", "commit", "--allow-empty", "--message=first")
	ref, err := os.ReadFile(".git/refs/heads/trunk")
	if err != nil {
		t.Fatal(err)
	}
	commit := string(ref[:len(ref)-1])
	expect(t, nil, commit, "trunk")
	run("checkout", "--detach")
	expect(t, nil, commit, "")
	t.Setenv("PATH", "")
	expect(t, nil, "", "")
}
