package forge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

var gitLab = platform{
	name:            "GitLab",
	apiVariable:     "CI_API_V4_URL",
	accept:          "application/json",
	tokenHeader:     "Private-Token",
	editMethod:      http.MethodPut,
	order:           "&order_by=created_at&sort=asc",
	editsQuery:      "query($id: NoteID!) { note(id: $id) { lastEditedBy { id } } }",
	hasQuickActions: true,
	ifForbidden:     "give GITLAB_TOKEN the scope api and the role Reporter",
	ifRefused:       "check CI_API_V4_URL, and that GITLAB_TOKEN belongs to the merge request's project",
}

func gitLabMergeRequest(getenv func(string) string) (*PullRequest, error) {
	api, err := url.Parse(getenv("CI_API_V4_URL"))
	if err != nil || api.Host == "" {
		return nil, errors.New("CI_API_V4_URL is not a URL; set it to one such as https://gitlab.com/api/v4")
	}
	number, err := strconv.ParseUint(getenv("CI_MERGE_REQUEST_IID"), 10, 64)
	if err != nil {
		return nil, errors.New("CI_MERGE_REQUEST_IID does not name a merge request; " +
			"comment only in merge request pipelines")
	}
	// A fork's pipeline runs in another project than the one that has the merge request.
	project, err := strconv.ParseUint(cmp.Or(getenv("CI_MERGE_REQUEST_PROJECT_ID"), getenv("CI_PROJECT_ID")), 10, 64)
	if err != nil {
		return nil, errors.New("CI_MERGE_REQUEST_PROJECT_ID does not name a project; set it to the project's number")
	}
	token := strings.TrimSpace(getenv("GITLAB_TOKEN"))
	if token == "" {
		return nil, errors.New("there is no token, and CI_JOB_TOKEN cannot write notes; " +
			"put an access token with the scope api in the variable GITLAB_TOKEN, masked but not protected")
	}
	self := fmt.Sprintf("projects/%d/merge_requests/%d", project, number)
	return &PullRequest{
		api: client{gitLab, api, token}, comments: self + "/notes", edits: self + "/notes", self: self,
		accessOf: func(u user) string { return fmt.Sprintf("projects/%d/members/all/%d", project, u.ID) },
	}, nil
}

// UpstreamOfFork returns the git URL of the project that has the merge request, if the job
// runs in a fork of it, and else "". The URL holds the job's token.
func UpstreamOfFork(getenv func(string) string) string {
	project := getenv("CI_MERGE_REQUEST_PROJECT_URL")
	if project == "" || getenv("CI_MERGE_REQUEST_PROJECT_ID") == getenv("CI_PROJECT_ID") {
		return ""
	}
	address, err := url.Parse(project + ".git")
	if token := getenv("CI_JOB_TOKEN"); err == nil && token != "" && address.Host != "" {
		address.User = url.UserPassword("gitlab-ci-token", token)
		return address.String()
	}
	return project + ".git"
}

var leadingSlash = lazyregexp.New(`(?m)^(\s*)/`)

// disarmQuickActions puts a zero-width space before a slash that starts a line.
// A report quotes a model's answers, and GitLab would obey "/close" in one.
func disarmQuickActions(text string) string {
	return leadingSlash.ReplaceAllString(text, "${1}\u200b/")
}
