package git

import (
	"os"
	"strconv"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var queueRef = lazyregexp.New(`^refs/heads/gh-readonly-queue/(.+)/pr-(\d+)-[^/]+$`)

// A MergeGroup is a pull request in GitHub's merge queue, on top of those ahead of it.
type MergeGroup struct {
	PullRequest int
	// Target is the branch that the queue merges into.
	Target string
	// Base is the commit that the pull request was put on, or "" if the event does not say.
	Base string
}

// CurrentMergeGroup returns the zero value unless a job is running for a merge queue.
func CurrentMergeGroup(getenv func(string) string) MergeGroup {
	match := queueRef.Compiled().FindStringSubmatch(getenv("GITHUB_REF"))
	if match == nil {
		return MergeGroup{}
	}
	group := MergeGroup{Target: match[1]}
	group.PullRequest, _ = strconv.Atoi(match[2])
	var event struct {
		Group struct {
			Base string `json:"base_sha"`
		} `json:"merge_group"`
	}
	payload, err := os.ReadFile(getenv("GITHUB_EVENT_PATH"))
	if err == nil && json.Unmarshal(payload, &event, jsontext.AllowInvalidUTF8(true)) == nil &&
		IsCommitID(event.Group.Base) {
		group.Base = event.Group.Base
	}
	return group
}
