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

func TestASpecThatReplaysGetsAWeeklyFreshRun(t *testing.T) {
	const replaying = "targets: {a: {command: sh a, replay: true}, b: {command: sh b}}\ncases: [{id: c, input: q}]"
	for platform, wants := range map[string][]string{
		"github": {"cron:", "--target=a\n${{ github.event_name == 'schedule' && '--fresh' || '' }}\n",
			"'schedule' || github"},
		"gitlab": {`$CI_PIPELINE_SOURCE == "schedule"`, "ARGATE_WEEKLY: --fresh", "${ARGATE_WEEKLY:-} || status"},
	} {
		dir, changes := t.TempDir(), new(Changes)
		if err := os.WriteFile(filepath.Join(dir, SpecName), []byte(replaying), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := changes.AddWorkflow(t.Context(), dir, platform, "v1.0.0"); err != nil {
			t.Fatal(err)
		}
		text, _ := os.ReadFile(filepath.Join(dir, workflowFolders[platform], "argate.yml"))
		for _, want := range wants {
			if !strings.Contains(strings.ReplaceAll(string(text), "  ", ""), want) {
				t.Errorf("want %q in:\n%s", want, text)
			}
		}
		if len(changes.Notes) != 1 || !strings.Contains(changes.Notes[0], "replies") {
			t.Errorf("%s: the notes are %q", platform, changes.Notes)
		}
	}
}

func TestAProjectsOwnJobsKeepGatingOnGitLab(t *testing.T) {
	for pipeline, want := range map[string]string{
		"unit: {script: make}": "",
		"ship: {only: [main]}": "",
		"ship: {rules: [{if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH}]}": "",
		"unit: {only: [branches, merge_requests]}":                       "",
		"stages: [test]\nunit: {only: [branches]}":                       `give "unit"`,
		"unit: {rules: [{if: $CI_COMMIT_BRANCH}]}":                       `give "unit"`,
		`unit: {rules: [{if: '$CI_PIPELINE_SOURCE == "push"'}]}`:         `give "unit"`,
		"workflow: {rules: [{if: $CI_COMMIT_BRANCH}]}":                   "the gate never runs",
	} {
		dir, changes := t.TempDir(), new(Changes)
		if err := os.WriteFile(filepath.Join(dir, pipelineName), []byte(pipeline), 0o666); err != nil {
			t.Fatal(err)
		}
		if err := changes.AddWorkflow(t.Context(), dir, "gitlab", "v1.0.0"); err != nil {
			t.Fatal(err)
		}
		next := strings.Join(changes.Next, "\n")
		if !strings.Contains(next, want) || strings.Contains(next, "merge_request_event") != (want != "") {
			t.Errorf("%s: want %q in:\n%s", pipeline, want, next)
		}
		text, _ := os.ReadFile(filepath.Join(dir, ".gitlab/argate.yml"))
		keepsBranchPipelines := !strings.Contains(string(text), "when: never")
		if !strings.Contains(string(text), "\nworkflow:\n") || keepsBranchPipelines != strings.HasPrefix(want, "give") {
			t.Errorf("%s: got\n%s", pipeline, text)
		}
	}
}
