package forge

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// summaryBytes is the most that a step's summary may hold. GitHub shows none
// of a larger one.
const summaryBytes = 1 << 20

var gitHub = platform{
	name:        "GitHub",
	apiVariable: "GITHUB_API_URL",
	accept:      "application/vnd.github+json",
	tokenHeader: "Authorization",
	tokenPrefix: "Bearer ",
	editMethod:  http.MethodPatch,
	editsQuery:  "query($id: ID!) { note: node(id: $id) { ... on Comment { lastEditedAt } } }",
	ifForbidden: "give the job the permission pull-requests: write, or, for a fork or Dependabot, " +
		"whose token is read-only, use the job summary of --github",
	ifRefused: "check GITHUB_API_URL and GITHUB_REPOSITORY, and that the token may write to this pull request",
}

// AppendSummary adds page to the step summary at path, within the room that
// earlier commands of the step have left.
func AppendSummary(path string, page Page) error {
	const leastUseful = 100
	if path == "" {
		return errors.New("GITHUB_STEP_SUMMARY is not set; in a container, pass it in and mount its file")
	}
	room, gap := summaryBytes, ""
	if info, err := os.Stat(path); err == nil && info.Size() > 0 {
		gap = "\n\n"
		room -= int(info.Size()) + len(gap)
	}
	if room < leastUseful {
		return errors.New("this step has used up its 1 MiB; run argate in a step of its own")
	}
	text, err := page(room)
	if err != nil {
		return err
	}
	return files.Append(path, []byte(gap+text))
}

var (
	repositoryName = lazyregexp.New(`^[\w-]+/[\w.-]+$`)
	pullRequestRef = lazyregexp.New(`^refs/pull/(\d+)/`)
)

func gitHubPullRequest(getenv func(string) string) (*PullRequest, error) {
	address := getenv("GITHUB_API_URL")
	if address == "" {
		return nil, errors.New("GITHUB_API_URL is not set; run in GitHub Actions or GitLab CI, " +
			"or post the file of --markdown yourself")
	}
	api, err := url.Parse(address)
	if err != nil || api.Host == "" {
		return nil, errors.New("GITHUB_API_URL is not a URL; set it to one such as https://api.github.com")
	}
	repository := getenv("GITHUB_REPOSITORY")
	if !repositoryName.MatchString(repository) {
		return nil, errors.New("GITHUB_REPOSITORY does not name a repository; set it to OWNER/NAME")
	}
	number := cmp.Or(numberInEvent(getenv("GITHUB_EVENT_PATH")), numberInRef(getenv("GITHUB_REF")),
		git.CurrentMergeGroup(getenv).PullRequest)
	if number == 0 {
		return nil, errors.New("neither GITHUB_EVENT_PATH nor GITHUB_REF names a pull request; " +
			"comment only on pull_request events")
	}
	token := cmp.Or(strings.TrimSpace(getenv("GITHUB_TOKEN")), strings.TrimSpace(getenv("GH_TOKEN")))
	if token == "" {
		return nil, errors.New("there is no token; add GITHUB_TOKEN: ${{ github.token }} to the step's env")
	}
	issues := "repos/" + repository + "/issues"
	self := fmt.Sprintf("repos/%s/pulls/%d", repository, number)
	return &PullRequest{
		api:      client{gitHub, api, token},
		comments: fmt.Sprintf("%s/%d/comments", issues, number),
		edits:    issues + "/comments",
		self:     self,
		reviews:  []string{self + "/reviews", self + "/comments"},
		accessOf: func(u user) string {
			return "repos/" + repository + "/collaborators/" + url.PathEscape(u.Login) + "/permission"
		},
	}, nil
}

// WhyNoSecrets explains that GitHub keeps the repository's secrets from this job. It is "" for a job that gets them.
func WhyNoSecrets(getenv func(string) string) string {
	if getenv("GITHUB_ACTOR") == "dependabot[bot]" {
		return "Dependabot's jobs do not get the secrets of Actions. " +
			"Add the keys under Settings > Secrets and variables > Dependabot."
	}
	type side struct {
		Repo struct {
			Name string `json:"full_name"`
		} `json:"repo"`
	}
	var event struct {
		PullRequest struct {
			Head side `json:"head"`
			Base side `json:"base"`
		} `json:"pull_request"`
	}
	if !readEvent(getenv("GITHUB_EVENT_PATH"), &event) || event.PullRequest.Head == event.PullRequest.Base {
		return ""
	}
	return "A pull request from a fork gets no secrets. " +
		"A maintainer who has read the change can push it to a branch of this repository, where the gate has its keys."
}

func readEvent(path string, event any) bool {
	payload, err := os.ReadFile(path)
	return err == nil && json.Unmarshal(payload, event, lenient) == nil
}

// numberInEvent returns 0 unless the payload at path is about a pull request.
func numberInEvent(path string) int {
	var event struct {
		PullRequest struct {
			Number int `json:"number"`
		} `json:"pull_request"`
		// An issue_comment event calls a pull request an issue.
		Issue struct {
			Number      int       `json:"number"`
			PullRequest *struct{} `json:"pull_request"`
		} `json:"issue"`
	}
	if !readEvent(path, &event) {
		return 0
	}
	if event.Issue.PullRequest != nil {
		return event.Issue.Number
	}
	return event.PullRequest.Number
}

func numberInRef(ref string) int {
	match := pullRequestRef.FindStringSubmatch(ref)
	if match == nil {
		return 0
	}
	number, _ := strconv.Atoi(match[1])
	return number
}
