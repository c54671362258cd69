package starter

import (
	"bytes"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const pipelineName = ".gitlab-ci.yml"

var (
	// forBranches matches a condition that holds in a feature branch's pipeline, and not in a merge request's.
	forBranches = lazyregexp.New(
		`(?m)\b(branches|pushes)\b|== *\W+push\b|\$CI_COMMIT_BRANCH *(['"}]|$|!=|&&|\|\||=~)`)
	forMergeRequests = lazyregexp.New(`(?i)merge_request`)
)

// adviseOnPipeline says which of a project's own conditions keep a job from gating
// merge requests, and returns those jobs. It does not follow includes.
func (c *Changes) adviseOnPipeline(path string) (branchJobs []string) {
	const rule = `the rule - if: $CI_PIPELINE_SOURCE == "merge_request_event"`
	var entries map[string]yaml.Node
	if text, err := os.ReadFile(path); err != nil || yaml.Unmarshal(text, &entries) != nil {
		return nil // GitLab reports a file that it cannot read.
	}
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		switch conditions := conditionsOf(entries[name]); {
		case conditions == "", forMergeRequests.MatchString(conditions):
		case name == "workflow":
			c.Next = append(c.Next, fmt.Sprintf(
				"unless the workflow rules in %s allow merge request pipelines, the gate never runs; give them %s",
				path, rule))
		case forBranches.MatchString(conditions):
			branchJobs = append(branchJobs, name)
		}
	}
	if branchJobs != nil {
		c.Next = append(c.Next, fmt.Sprintf(
			"in %s, give %s %s, or merge_requests under only; only that pipeline gates a merge",
			path, problem.QuoteSome(branchJobs), rule))
	}
	return branchJobs
}

// conditionsOf returns a job's rules or its only as YAML, or "" if it has neither.
func conditionsOf(job yaml.Node) string {
	var conditions struct {
		Rules any `yaml:"rules,omitempty"`
		Only  any `yaml:"only,omitempty"`
	}
	if job.Decode(&conditions) != nil || conditions.Rules == nil && conditions.Only == nil {
		return ""
	}
	text, _ := yaml.Marshal(conditions) // It has just been read from YAML.
	return string(text)
}

// includeInPipeline makes GitLab read a suite's file, since it starts only from .gitlab-ci.yml.
func (c *Changes) includeInPipeline(root, name string) error {
	const everySuite = ".gitlab/argate*.yml"
	pipeline := filepath.Join(root, pipelineName)
	if err := c.create(pipeline, []byte("include:\n  - local: "+everySuite+"\n")); err != nil {
		return err
	}
	text, err := os.ReadFile(pipeline)
	if err != nil {
		return files.Problem(pipeline, 0, err)
	}
	if !bytes.Contains(text, []byte(everySuite)) && !bytes.Contains(text, []byte(".gitlab/"+name)) {
		c.Next = append(c.Next, fmt.Sprintf(`add "- local: %s" first under "include:" in %s`, everySuite, pipeline))
	}
	c.Next = append(c.Next,
		"in Settings > CI/CD > Job token permissions, allow Git push requests to the repository",
		"in Settings > CI/CD > Variables, set GITLAB_TOKEN to an access token with the scope api, "+
			"masked but not protected")
	return nil
}
