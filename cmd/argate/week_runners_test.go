package main

// Stand-ins for the runners of GitHub Actions and GitLab CI. They play the shipped
// files' own steps, except for installing argate, which is on PATH already.

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"
)

type vars = map[string]string

// actionFolder is resolved before any test changes the working folder.
var actionFolder, _ = filepath.Abs("../../.github/actions/argate")

// A ciJob is one job in a fresh checkout.
type ciJob struct {
	t   *testing.T
	dir string
	env vars
	// event replaces GitHub's push or pull_request.
	event string
	// upstream is the project's URL, for a job in a fork on GitLab.
	upstream string
	// context holds the values of GitHub's expressions, such as github.event_name.
	context vars
	// caches maps a cached path to its newest copy, and outlives the job.
	caches vars
	// exit is that of the first step that failed.
	exit int
	log  string
}

func needBash(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs bash")
	}
}

func (j *ciJob) shell(dir, script string, env vars) {
	command := exec.CommandContext(j.t.Context(), "bash", "-eo", "pipefail", "-c", script)
	command.Dir = filepath.Join(j.dir, dir)
	command.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + j.t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
	for _, set := range []vars{j.env, env} {
		for name, value := range set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	output, _ := command.CombinedOutput()
	j.log += string(output)
	j.exit = cmp.Or(j.exit, command.ProcessState.ExitCode())
}

func (j *ciJob) restore(key, path string) {
	if saved := j.caches[key]; saved != "" {
		must(j.t, os.RemoveAll(filepath.Join(j.dir, path)))
		must(j.t, os.CopyFS(filepath.Join(j.dir, path), os.DirFS(saved)))
	}
}

func (j *ciJob) save(key, path string) {
	if _, err := os.Stat(filepath.Join(j.dir, path)); err == nil {
		j.caches[key] = j.t.TempDir()
		must(j.t, os.CopyFS(j.caches[key], os.DirFS(filepath.Join(j.dir, path))))
	}
}

type gitHubStep struct {
	ID, If, Uses, Run string
	Dir               string `yaml:"working-directory"`
	With, Env         vars
}

var expression = regexp.MustCompile(`\$\{\{ (.*?) \}\}`)

func (j *ciJob) expand(values vars) vars {
	expanded := vars{}
	for name, value := range values {
		expanded[name] = expression.ReplaceAllStringFunc(value, func(found string) string {
			return j.context[strings.Trim(found, "${ }")]
		})
	}
	return expanded
}

// allows reads the conditions that the shipped files use: comparisons joined by && and ||.
func (j *ciJob) allows(condition string) bool {
	if first, rest, isEither := strings.Cut(condition, " || "); isEither {
		return j.allows(first) || j.allows(rest)
	}
	value := func(word string) string {
		if strings.HasPrefix(word, "'") {
			return strings.Trim(word, "'")
		}
		return j.context[word]
	}
	for term := range strings.SplitSeq(strings.Trim(condition, "${ }"), " && ") {
		if words := strings.Fields(term); len(words) == 3 &&
			(value(words[0]) == value(words[2])) != (words[1] == "==") {
			return false
		}
	}
	return j.exit == 0 || strings.Contains(condition, "!cancelled()")
}

func (j *ciJob) steps(steps []gitHubStep) {
	for _, step := range steps {
		with := j.expand(step.With)
		switch {
		case !j.allows(step.If), step.ID == "install", strings.HasPrefix(step.Uses, "actions/checkout@"):
		case strings.HasPrefix(step.Uses, "actions/cache/restore@"):
			j.restore(with["path"], with["path"])
		case strings.HasPrefix(step.Uses, "actions/cache/save@"):
			j.save(with["path"], with["path"])
		case strings.Contains(step.Uses, "/.github/actions/argate@"):
			j.action(with)
		case step.Uses != "" || strings.Contains(step.Run, "${{"):
			j.t.Fatalf("an unknown action, or an expression in a script: %+v", step)
		default:
			j.runStep(step)
		}
	}
}

func (j *ciJob) runStep(step gitHubStep) {
	env := j.expand(step.Env)
	env["GITHUB_ACTION_PATH"] = actionFolder
	env["GITHUB_OUTPUT"] = filepath.Join(j.t.TempDir(), "outputs")
	j.shell(step.Dir, step.Run, env)
	outputs, _ := os.ReadFile(env["GITHUB_OUTPUT"])
	for _, line := range strings.Fields(string(outputs)) {
		name, value, _ := strings.Cut(line, "=")
		j.context["steps."+step.ID+".outputs."+name] = value
	}
}

func (j *ciJob) action(with vars) {
	var action struct {
		Inputs map[string]struct{ Default string }
		Runs   struct{ Steps []gitHubStep }
	}
	must(j.t, yaml.Unmarshal([]byte(readFile(j.t, filepath.Join(actionFolder, "action.yml"))), &action))
	inputs := vars{}
	for name, input := range action.Inputs {
		inputs[name] = input.Default
	}
	maps.Copy(inputs, with)
	if len(inputs) != len(action.Inputs) {
		j.t.Fatalf("the action lacks one of the inputs %v", with)
	}
	for name, value := range j.expand(inputs) {
		j.context["inputs."+name] = value
	}
	j.steps(action.Runs.Steps)
}

// onGitHub sets the job up for an event. Pull request 0 is the default branch.
func (j *ciJob) onGitHub(event string, request int, api string) {
	ref := "refs/heads/main"
	if event == "merge_group" {
		ref = fmt.Sprintf("refs/heads/gh-readonly-queue/main/pr-%d-abc", request)
	} else if request != 0 {
		ref = fmt.Sprintf("refs/pull/%d/merge", request)
	}
	j.context = vars{
		"github.event_name": event, "github.ref_name": strings.TrimPrefix(ref, "refs/heads/"),
		"github.event.repository.default_branch": "main", "github.token": madeUpToken,
	}
	j.env = vars{
		"GITHUB_ACTIONS": "true", "GITHUB_EVENT_NAME": event, "GITHUB_REF": ref, "GITHUB_REPOSITORY": "o/r",
		"GITHUB_API_URL": api, "GITHUB_SERVER_URL": api, "GITHUB_WORKSPACE": j.dir,
		"GITHUB_STEP_SUMMARY": filepath.Join(j.t.TempDir(), "summary.md"),
	}
}

func (j *ciJob) playGitHub(name string, request int, api string) {
	var workflow struct {
		On   map[string]any
		Jobs map[string]struct {
			If          string
			Permissions vars
			Steps       []gitHubStep
		}
	}
	must(j.t, yaml.Unmarshal([]byte(readFile(j.t, filepath.Join(j.dir, ".github/workflows", name+".yml"))), &workflow))
	event := cmp.Or(j.event, map[bool]string{true: "push", false: "pull_request"}[request == 0])
	if _, runs := workflow.On[event]; !runs {
		j.t.Fatalf("the workflow does not run on %s", event)
	}
	j.onGitHub(event, request, api)
	for _, job := range workflow.Jobs {
		if !j.allows(job.If) {
			continue
		}
		if (job.Permissions["contents"] == "write") != (request == 0) ||
			(job.Permissions["pull-requests"] == "write") != (request != 0) {
			j.t.Errorf("only the default branch may push, and only a pull request may comment: %v", job.Permissions)
		}
		j.steps(job.Steps)
		return
	}
	j.t.Fatal("no job runs")
}

type gitLabJob struct {
	Extends   string
	Variables vars
	Rules     []struct{ If string }
	Script    []string
}

func (j *ciJob) playGitLab(name string, request int, api string) {
	var jobs map[string]gitLabJob
	must(j.t, yaml.Unmarshal([]byte(readFile(j.t, filepath.Join(j.dir, ".gitlab", name+".yml"))), &jobs))
	j.env = vars{
		"GITLAB_CI": "true", "CI_API_V4_URL": api, "GITLAB_TOKEN": madeUpToken, "CI_PROJECT_DIR": j.dir,
		"CI_DEFAULT_BRANCH": "main", "CI_PIPELINE_SOURCE": "push", "CI_COMMIT_BRANCH": "main",
	}
	if request != 0 {
		maps.Copy(j.env, vars{
			"CI_PIPELINE_SOURCE": "merge_request_event", "CI_COMMIT_BRANCH": "",
			"CI_PROJECT_ID": "5", "CI_MERGE_REQUEST_PROJECT_ID": "5", "CI_MERGE_REQUEST_IID": fmt.Sprint(request),
		})
	}
	if j.upstream != "" {
		j.env["CI_PROJECT_ID"], j.env["CI_MERGE_REQUEST_PROJECT_URL"] = "6", j.upstream
	}
	for _, job := range jobs {
		if job.Script == nil { // The workflow's rules, or a template.
			continue
		}
		for _, rule := range job.Rules {
			left, right, _ := strings.Cut(os.Expand(rule.If, func(name string) string { return j.env[name] }), " == ")
			if left == strings.Trim(right, `"`) {
				j.shell("", strings.Join(job.Script, "\n"), jobs[job.Extends].Variables)
				return
			}
		}
	}
	j.t.Fatal("no job runs")
}
