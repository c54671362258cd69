package forge

import (
	"context"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"
)

const testToken = "made-up-token"

type env = map[string]string

func pullRequestIn(changes env) (*PullRequest, error) {
	vars := env{"GITHUB_API_URL": "http://api.invalid", "GITHUB_REPOSITORY": "o/r", "GITHUB_REF": "refs/pull/7/merge",
		"GITHUB_TOKEN": testToken}
	maps.Copy(vars, changes)
	return CurrentPullRequest(func(name string) string { return vars[name] })
}

// served returns a pull request whose API is handler, below a path as on GitHub Enterprise Server.
func served(t *testing.T, handler http.Handler) *PullRequest {
	server := httptest.NewServer(http.StripPrefix("/api/v3", handler))
	t.Cleanup(server.Close)
	p, err := pullRequestIn(env{"GITHUB_API_URL": server.URL + "/api/v3/"})
	must(t, err)
	return p
}

// elsewhere returns the address of a server that must get no request.
func elsewhere(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another host got %s", r.URL)
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fileOf(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "file")
	must(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func saying(text string) Page { return func(int) (string, error) { return text, nil } }

func filling(maxBytes int) (string, error) { return strings.Repeat("x", maxBytes), nil }

// A thread is the comments of pull request 7, as the holder of a token sees them.
type thread struct {
	self     user
	comments []comment
}

func (th *thread) add(author user, body string) {
	th.comments = append(th.comments, comment{ID: int64(len(th.comments) + 1), Body: body, User: author})
}

func (th *thread) handler(t *testing.T) http.Handler {
	next := `<` + elsewhere(t) + `>; rel="next"`
	bodyOf := func(r *http.Request) string {
		var sent comment
		if err := json.UnmarshalRead(r.Body, &sent); err != nil ||
			r.Header.Get("Authorization") != "Bearer "+testToken {
			t.Errorf("bad request: %v, %v", err, r.Header)
		}
		return sent.Body
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /repos/o/r/issues/7/comments", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		if page*100 < len(th.comments) {
			w.Header().Set("Link", next)
		}
		_ = json.MarshalWrite(w, th.comments[(page-1)*100:min(page*100, len(th.comments))])
	})
	mux.HandleFunc("POST /repos/o/r/issues/7/comments", func(_ http.ResponseWriter, r *http.Request) {
		th.add(th.self, bodyOf(r))
	})
	mux.HandleFunc("PATCH /repos/o/r/issues/comments/{id}", func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		th.comments[id-1].Body = bodyOf(r)
	})
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) {
		if th.self.Type == "Bot" {
			w.WriteHeader(http.StatusForbidden)
		}
		_ = json.MarshalWrite(w, th.self)
	})
	return mux
}

func TestEachKeyKeepsOneComment(t *testing.T) {
	for _, self := range []user{{Login: "github-actions[bot]", Type: "Bot"}, {Login: "token-owner", Type: "User"}} {
		th := &thread{self: self}
		p := served(t, th.handler(t))
		must(t, p.Comment(t.Context(), "a", saying("deleted")))
		pasted := th.comments[0].Body
		th.comments = nil
		th.add(user{Login: "reviewer", Type: "User"}, pasted)
		for range 249 {
			th.add(self, "> "+pasted)
		}
		others := slices.Clone(th.comments)

		must(t, p.Comment(t.Context(), "a", saying("old")))
		must(t, p.Comment(t.Context(), "b -->", filling))
		must(t, p.Comment(t.Context(), "a", saying("new")))
		if len(th.comments) != 252 || !slices.Equal(th.comments[:250], others) {
			t.Fatalf("%s: want two new comments and the others untouched, got %d in all", self.Type, len(th.comments))
		}
		if a, b := th.comments[250].Body, th.comments[251].Body; a != strings.Replace(pasted, "deleted", "new", 1) ||
			len(b) != 65_536 {
			t.Errorf("%s: got %q and a comment of %d bytes", self.Type, a, len(b))
		}
	}
}

func TestFailuresSayWhatToDo(t *testing.T) {
	answer := func(status int, body string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { http.Error(w, body, status) }
	}
	movedOnPost := func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			http.Redirect(w, r, "/api/v3/moved", http.StatusMovedPermanently)
		}
		fmt.Fprint(w, "[]")
	}
	for want, handler := range map[string]http.Handler{
		"pull-requests: write":     answer(403, `{"message": "Resource not accessible by integration"}`),
		`limit"; run the job`:      answer(403, `{"message": "rate limit"}`),
		`"Bad [redacted]"; check`:  answer(401, `{"message": "Bad `+testToken+`"}`),
		"404; check GITHUB_API":    answer(404, ""),
		"502; run the job":         answer(502, "<html>"),
		"cannot read":              answer(200, "<html>"),
		"redirect to another host": http.RedirectHandler(elsewhere(t)+"/"+testToken, http.StatusTemporaryRedirect),
		"answered 307":             http.RedirectHandler("/api/v3/loop", http.StatusTemporaryRedirect),
		"answered 301":             http.HandlerFunc(movedOnPost),
	} {
		err := served(t, handler).Comment(t.Context(), "a", saying("text"))
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), testToken) {
			t.Errorf("got %v, want %q and no token", err, want)
		}
	}
}

func TestSilentServerTimesOut(t *testing.T) {
	p := served(t, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if err := p.Comment(ctx, "a", saying("text")); err == nil || !strings.Contains(err.Error(), "in time") {
		t.Errorf("got %v", err)
	}
}

func TestCurrentPullRequest(t *testing.T) {
	event := func(payload string) env {
		return env{"GITHUB_EVENT_PATH": fileOf(t, payload), "GITHUB_REF": "refs/heads/main"}
	}
	for _, test := range []struct {
		changes env
		want    string
	}{
		{env{"GITHUB_EVENT_PATH": fileOf(t, "{")}, "repos/o/r/issues/7/comments"},
		{env{"GITHUB_TOKEN": "", "GH_TOKEN": "other\n"}, "/7/comments with other."},
		{event(`{"pull_request": {"number": 8, "title": "\ud83d"}}`), "/8/"},
		{event(`{"issue": {"number": 9, "pull_request": {"url": ""}}}`), "/9/"},
		{event(`{"issue": {"number": 9}}`), "only on pull_request events"},
		{env{"GITHUB_API_URL": ""}, "GITHUB_API_URL is not set"},
		{env{"GITHUB_API_URL": "api.invalid"}, "not a URL"},
		{env{"GITHUB_REPOSITORY": "r"}, "OWNER/NAME"},
		{env{"GITHUB_TOKEN": " "}, "no token"},
	} {
		p, err := pullRequestIn(test.changes)
		got := fmt.Sprint(err)
		if err == nil {
			got = p.comments + " with " + p.api.token + "."
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%v: got %q, want %q", test.changes, got, test.want)
		}
	}
}

func TestSummaryTakesOnlyWhatIsLeft(t *testing.T) {
	for used, fits := range map[int]bool{0: true, 1000: true, summaryBytes - 2: false, summaryBytes + 1: false} {
		before := strings.Repeat("a", used)
		path := fileOf(t, before)
		err := AppendSummary(path, filling)
		after, _ := os.ReadFile(path)
		want := used
		if fits {
			want = summaryBytes
		}
		if (err == nil) != fits || len(after) != want || !strings.HasPrefix(string(after), before) {
			t.Errorf("after %d bytes: got %d bytes and %v, want %d", used, len(after), err, want)
		}
	}
}
