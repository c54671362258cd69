package forge

import (
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

func mergeRequestIn(changes env) (*PullRequest, error) {
	vars := env{
		"GITLAB_CI": "true", "CI_API_V4_URL": "http://api.invalid", "GITLAB_TOKEN": testToken,
		"CI_MERGE_REQUEST_PROJECT_ID": "5", "CI_PROJECT_ID": "6", "CI_MERGE_REQUEST_IID": "7",
	}
	maps.Copy(vars, changes)
	return CurrentPullRequest(func(name string) string { return vars[name] })
}

func servedByGitLab(t *testing.T, handler http.Handler) *PullRequest {
	server := httptest.NewServer(http.StripPrefix("/api/v4", handler))
	t.Cleanup(server.Close)
	p, err := mergeRequestIn(env{"CI_API_V4_URL": server.URL + "/api/v4"})
	must(t, err)
	return p
}

// notesAPI serves the notes of merge request 7 to the user "bot".
func notesAPI(t *testing.T, notes *[]comment) http.Handler {
	const path = "/projects/5/merge_requests/7/notes"
	self := user{Username: "bot"}
	next := `<` + elsewhere(t) + `>; rel="next"`
	bodyOf := func(r *http.Request) string {
		var sent comment
		if err := json.UnmarshalRead(r.Body, &sent); err != nil || r.Header.Get("Private-Token") != testToken {
			t.Errorf("bad request: %v, %v", err, r.Header)
		}
		return sent.Body
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+path, func(w http.ResponseWriter, r *http.Request) {
		if r.FormValue("sort") != "asc" {
			t.Error("a new note would shift the pages")
		}
		page, _ := strconv.Atoi(r.FormValue("page"))
		if page*100 < len(*notes) {
			w.Header().Set("Link", next)
		}
		_ = json.MarshalWrite(w, (*notes)[(page-1)*100:min(page*100, len(*notes))])
	})
	mux.HandleFunc("POST "+path, func(_ http.ResponseWriter, r *http.Request) {
		*notes = append(*notes, comment{ID: int64(len(*notes) + 1), Body: bodyOf(r), Author: self})
	})
	mux.HandleFunc("PUT "+path+"/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		(*notes)[id-1].Body = bodyOf(r)
	})
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) { _ = json.MarshalWrite(w, self) })
	return mux
}

func TestEachKeyKeepsOneNote(t *testing.T) {
	var notes []comment
	p := servedByGitLab(t, notesAPI(t, &notes))
	must(t, p.Comment(t.Context(), "a", saying("pasted")))
	notes[0].Author.Username = "reviewer"
	for range 149 {
		notes = append(notes, comment{ID: int64(len(notes) + 1), Body: "added 1 commit"})
	}
	others := slices.Clone(notes)

	must(t, p.Comment(t.Context(), "a", saying("old")))
	must(t, p.Comment(t.Context(), "b", saying("other")))
	must(t, p.Comment(t.Context(), "a", saying("new")))
	if len(notes) != 152 || !slices.Equal(notes[:150], others) || !strings.HasSuffix(notes[150].Body, "\nnew") {
		t.Errorf("want two new notes and the others untouched, got %v", notes[149:])
	}
}

func TestANoteHoldsNoQuickAction(t *testing.T) {
	var notes []comment
	must(t, servedByGitLab(t, notesAPI(t, &notes)).Comment(t.Context(), "a", saying("/merge\na/b\n\r/close")))
	if want := "\n\u200b/merge\na/b\n\r\u200b/close"; !strings.HasSuffix(notes[0].Body, want) {
		t.Errorf("got %q, want %q", notes[0].Body, want)
	}
}

func TestGitLabFailuresSayWhatToDo(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	for want, handler := range map[string]http.Handler{
		"GitLab answered 403; give GITLAB_TOKEN": answer(403, `{"error": "insufficient_scope"}`),
		`"Bad [redacted]"; check`:                answer(401, `{"message": "Bad `+testToken+`"}`),
		"400; check CI_API_V4_URL":               answer(400, `{"message": {"note": ["is too long"]}}`),
		"redirect to another host":               http.RedirectHandler(elsewhere(t), http.StatusTemporaryRedirect),
	} {
		err := servedByGitLab(t, handler).Comment(t.Context(), "a", saying("text"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testToken) {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
}

func TestCurrentMergeRequest(t *testing.T) {
	for want, changes := range map[string]env{
		"projects/5/merge_requests/7/notes": {},
		"projects/6/merge_requests/7/notes": {"CI_MERGE_REQUEST_PROJECT_ID": ""},
		"does not name a project":           {"CI_MERGE_REQUEST_PROJECT_ID": "../5"},
		"only in merge request pipelines":   {"CI_MERGE_REQUEST_IID": ""},
		"CI_API_V4_URL is not a URL":        {"CI_API_V4_URL": ""},
		"CI_JOB_TOKEN cannot write notes": {"GITLAB_TOKEN": " ", "CI_JOB_TOKEN": "job",
			"GITHUB_TOKEN": "another host's"},
	} {
		p, err := mergeRequestIn(changes)
		got := fmt.Sprint(err)
		if err == nil {
			got = p.comments
		}
		if !strings.Contains(got, want) {
			t.Errorf("%v: got %q, want %q", changes, got, want)
		}
	}
}
