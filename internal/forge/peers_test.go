package forge

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
)

func TestOnlyAPeerIsHeard(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer, ok := map[string]string{
			"/repos/o/r/pulls/7": `{"user": {"login": "author"}}`,
			"/repos/o/r/issues/7/comments": `[{"body": "waive", "user": {"login": "author"}},
				{"body": "waive", "user": {"login": "ci", "type": "Bot"}},
				{"body": "waive", "user": {"login": "peer"}, "created_at": "1", "updated_at": "2"},
					{"body": "waive", "user": {"login": "reader"}},
				{"body": "hello", "user": {"login": "peer"}}, {"body": "waive it", "user": {"login": "peer"}}]`,
			"/graphql": `{"data": {"note": {"lastEditedAt": "2"}}}`,
			"/repos/o/r/collaborators/author/permission": `{"permission": "admin"}`,
			"/repos/o/r/collaborators/ci/permission":     `{"permission": "write"}`,
			"/repos/o/r/collaborators/peer/permission":   `{"permission": "write"}`,
			"/repos/o/r/collaborators/reader/permission": `{"permission": "read"}`,

			"/projects/3/merge_requests/7": `{"author": {"id": 1, "username": "author"}}`,
			"/projects/3/merge_requests/7/notes": `[{"body": "waive", "author": {"id": 1, "username": "author"}},
				{"body": "waive", "author": {"id": 2, "username": "project_3_bot_ab"}},
					{"body": "waive", "author": {"id": 3, "username": "guest"}},
				{"body": "waive", "author": {"id": 4, "username": "stranger"}},
					{"body": "waive it", "author": {"id": 2, "username": "peer"}}]`,
			"/projects/3/members/all/2": `{"access_level": 30}`,
			"/projects/3/members/all/3": `{"access_level": 20}`,
		}[r.URL.Path]
		if !ok {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, answer)
	}))
	defer server.Close()
	for want, vars := range map[string]env{
		"[{peer waive it}] [author opened the pull request ci is a bot peer has a comment that was edited reader has " +
			"no write access]": {
			"GITHUB_API_URL": server.URL,
		},
		"[{peer waive it}] [author opened the pull request project_3_bot_ab is a bot guest has no write access " +
			"stranger has no write access]": {
			"CI_API_V4_URL": server.URL, "CI_MERGE_REQUEST_IID": "7", "CI_PROJECT_ID": "3", "GITLAB_TOKEN": testToken,
		},
	} {
		p, err := pullRequestIn(vars)
		must(t, err)
		remarks, ignored, err := p.PeerRemarks(t.Context(), regexp.MustCompile("waive"))
		if got := fmt.Sprint(remarks, ignored); got != want || err != nil {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}

func TestReviewsAndReactionsCountUnlessEdited(t *testing.T) {
	const peer = `"user": {"login": "peer"}`
	const moved = `"author": {"id": 2, "username": "peer"}, "created_at": "1", "updated_at": "2"`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked := r.URL.Path
		if question, _ := io.ReadAll(r.Body); asked == "/api/graphql" {
			_, id, _ := strings.Cut(string(question), `"id":"`)
			asked = strings.TrimSuffix(id, `"}}`)
		}
		fmt.Fprint(w, map[string]string{
			"/api/v3/repos/o/r/pulls/7":           `{"user": {"login": "author"}}`,
			"/api/v3/repos/o/r/issues/7/comments": `[]`,
			"/api/v3/repos/o/r/pulls/7/reviews": `[{"body": "waive a",
				"state": "APPROVED", "node_id": "A", ` + peer + `},
				{"body": "waive b", "state": "APPROVED", "node_id": "B", ` + peer + `},
				{"body": "waive c", "state": "DISMISSED", "node_id": "A", ` + peer + `}]`,
			"/api/v3/repos/o/r/pulls/7/comments":              `[{"body": "waive d", ` + peer + `}]`,
			"/api/v3/repos/o/r/collaborators/peer/permission": `{"permission": "write"}`,

			"A": `{"data": {"note": {"lastEditedAt": null}}}`,
			"B": `{"data": {"note": {"lastEditedAt": "2"}}}`,

			"/api/v4/projects/3/merge_requests/7": `{"author": {"id": 1, "username": "author"}}`,
			"/api/v4/projects/3/merge_requests/7/notes": `[{"id": 1, "body": "waive a", ` + moved + `},
				{"id": 2, "body": "waive b", ` + moved + `}, {"id": 3, "body": "waive c", ` + moved + `}]`,
			"/api/v4/projects/3/members/all/2": `{"access_level": 30}`,

			"gid://gitlab/Note/1": `{"data": {"note": {"lastEditedBy": null}}}`,
			"gid://gitlab/Note/2": `{"data": {"note": {"lastEditedBy": {"id": "x"}}}}`,
			"gid://gitlab/Note/3": `{"data": {"note": null}}`,
		}[asked])
	}))
	defer server.Close()
	const edited = "[peer has a comment that was edited peer has a "
	for want, vars := range map[string]env{
		"[{peer waive a} {peer waive d}] " + edited + "review that is dismissed]": {
			"GITHUB_API_URL": server.URL + "/api/v3", "GITHUB_REF": "refs/heads/gh-readonly-queue/release/1/pr-7-abc",
		},
		"[{peer waive a}] " + edited +
			"comment that may be edited, and GitLab did not say; write it in a new comment]": {
			"CI_API_V4_URL": server.URL + "/api/v4", "CI_MERGE_REQUEST_IID": "7", "CI_PROJECT_ID": "3",
			"GITLAB_TOKEN": testToken,
		},
	} {
		p, err := pullRequestIn(vars)
		must(t, err)
		remarks, ignored, err := p.PeerRemarks(t.Context(), regexp.MustCompile("waive"))
		if got := fmt.Sprint(remarks, ignored); got != want || err != nil {
			t.Errorf("got %s, %v\nwant %s", got, err, want)
		}
	}
}
