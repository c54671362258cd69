package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
)

const madeUpToken = "made-up-token"

// A commentAPI stands in for both platforms' APIs.
type commentAPI struct {
	mu       sync.Mutex
	comments []apiComment
	isDown   bool
}

type apiComment struct {
	ID      int    `json:"id"`
	Body    string `json:"body"`
	User    vars   `json:"user,omitempty"`
	Author  vars   `json:"author,omitempty"`
	request string
}

func (a *commentAPI) on(request string) (found []apiComment) {
	for _, comment := range a.comments {
		if comment.request == request {
			found = append(found, comment)
		}
	}
	return found
}

func (a *commentAPI) serve(t *testing.T, platform string) string {
	list, edit := "/repos/o/r/issues/{request}/comments", "PATCH /repos/o/r/issues/comments/{id}"
	header, token := "Authorization", "Bearer "+madeUpToken
	ours := apiComment{User: vars{"type": "Bot"}}
	if platform == "gitlab" {
		list, edit = "/projects/5/merge_requests/{request}/notes", "PUT /projects/5/merge_requests/{request}/notes/{id}"
		header, token = "Private-Token", madeUpToken
		ours = apiComment{Author: vars{"username": "bot"}}
	}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /user", func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(ours.Author)
	})
	mux.HandleFunc("GET "+list, func(w http.ResponseWriter, r *http.Request) {
		_ = json.NewEncoder(w).Encode(a.on(r.PathValue("request")))
	})
	mux.HandleFunc("POST "+list, func(_ http.ResponseWriter, r *http.Request) {
		comment := ours
		comment.ID, comment.request = len(a.comments)+1, r.PathValue("request")
		_ = json.NewDecoder(r.Body).Decode(&comment)
		a.comments = append(a.comments, comment)
	})
	mux.HandleFunc(edit, func(_ http.ResponseWriter, r *http.Request) {
		id, _ := strconv.Atoi(r.PathValue("id"))
		_ = json.NewDecoder(r.Body).Decode(&a.comments[id-1])
	})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		a.mu.Lock()
		defer a.mu.Unlock()
		switch {
		case a.isDown:
			w.WriteHeader(http.StatusBadGateway)
		case r.Header.Get(header) != token:
			w.WriteHeader(http.StatusUnauthorized)
		default:
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(server.Close)
	return server.URL
}

// A team has a bare repository, one developer's clone of it, and a platform.
type team struct {
	t                              *testing.T
	platform, origin, desk, apiURL string
	api                            commentAPI
	caches                         vars
}

func newTeam(t *testing.T, platform string) *team {
	needBash(t)
	m := &team{t: t, platform: platform, origin: t.TempDir(), desk: t.TempDir(), caches: vars{}}
	m.apiURL = m.api.serve(t, platform)
	m.do(`git init -q --bare -b main "$ORIGIN"; git init -q -b main; git remote add origin "$ORIGIN"`)
	return m
}

// do runs a script in the developer's clone, and returns what it printed.
func (m *team) do(script string) string {
	m.t.Helper()
	job := ciJob{t: m.t, dir: m.desk}
	job.shell("", script, vars{
		"ORIGIN": m.origin, "GIT_AUTHOR_NAME": "Dev", "GIT_AUTHOR_EMAIL": "dev@example.com",
		"GIT_COMMITTER_NAME": "Dev", "GIT_COMMITTER_EMAIL": "dev@example.com",
	})
	if job.exit != 0 {
		m.t.Fatalf("%s:\n%s", script, job.log)
	}
	return job.log
}

func (m *team) write(name, text string) {
	path := filepath.Join(m.desk, name)
	must(m.t, os.MkdirAll(filepath.Dir(path), 0o777))
	must(m.t, os.WriteFile(path, []byte(text), 0o777))
}

// push commits what script changes to a branch, which starts from main if it is new.
func (m *team) push(branch, script string) {
	m.t.Helper()
	m.do(fmt.Sprintf("git switch -q %[1]s || git switch -qc %[1]s main || true\n%s\ngit add -A; "+
		"git commit -qm Change --allow-empty; git push -q origin %[1]s", branch, script))
}

func (m *team) merge(branch string) {
	m.do("git switch -q main; git merge -q --no-edit " + branch + "; git push -q origin main")
}

// checkout starts a job on a shallow clone with a detached head, as the platforms do.
func (m *team) checkout(branch string) *ciJob {
	job := &ciJob{t: m.t, dir: m.t.TempDir(), caches: m.caches}
	m.do(fmt.Sprintf(`git clone -q --depth 1 -b %s "file://$ORIGIN" %[2]q; git -C %[2]q switch -q --detach`, branch,
		job.dir))
	return job
}

// expect plays a workflow for pull request N, on the branch prN, or for main if N is 0.
func (m *team) expect(what, workflow string, request, exit int) {
	m.t.Helper()
	branch := "main"
	if request != 0 {
		branch = fmt.Sprint("pr", request)
	}
	const stored = `git -C "$ORIGIN" for-each-ref refs/heads/argate-history`
	before := m.do(stored)
	job := m.checkout(branch)
	m.play(job, workflow, request)
	if job.exit != exit || strings.Contains(job.log, madeUpToken) {
		m.t.Fatalf("%s: exit %d, want %d and no token:\n%s", what, job.exit, exit, job.log)
	}
	if pushed := m.do(stored) != before; pushed != (request == 0) {
		m.t.Fatalf("%s: pushed is %t:\n%s", what, pushed, job.log)
	}
}

func (m *team) play(job *ciJob, workflow string, request int) {
	if m.platform == "github" {
		job.playGitHub(workflow, request, m.apiURL)
	} else {
		job.playGitLab(workflow, request, m.apiURL)
	}
}

// expectComments takes, for each comment on a pull request, the words that it holds.
func (m *team) expectComments(request int, want ...string) {
	m.t.Helper()
	m.api.mu.Lock()
	defer m.api.mu.Unlock()
	got := m.api.on(strconv.Itoa(request))
	if len(got) != len(want) {
		m.t.Fatalf("want %d comments, got %v", len(want), got)
	}
	for i, comment := range got {
		for _, word := range strings.Fields(want[i]) {
			if !strings.Contains(comment.Body, word) {
				m.t.Errorf("want %q in:\n%s", word, comment.Body)
			}
		}
	}
}

func (m *team) setAPIDown(isDown bool) {
	m.api.mu.Lock()
	defer m.api.mu.Unlock()
	m.api.isDown = isDown
}

// addBot adds a suite with a target, which gets the cases listed in the file "broken" wrong.
// It has no minimum, so only a history can tell that it got worse.
func (m *team) addBot() {
	spec := "target: {command: sh bot.sh, retries: 0}\nglobal: {minimum_pass_rate: 0}\ncases:\n"
	for i := range 12 {
		spec += fmt.Sprintf("- {id: c%d, input: c%[1]d, expected_all: [yes]}\n", i)
	}
	m.write("argate.yaml", spec)
	m.write("bot.sh", `test ! -e down || exit 1; if grep -qsw "$(cat)" broken; then echo no; else echo yes; fi`)
}

func TestATeamsWeek(t *testing.T) {
	for _, platform := range []string{"github", "gitlab"} {
		t.Run(platform, func(t *testing.T) {
			t.Parallel()
			playWeek(newTeam(t, platform))
		})
	}
}

func playWeek(m *team) {
	const bot, billing = "argate", "argate-services-billing"
	m.push("main", "")
	m.push("pr1", "")
	m.addBot()
	m.push("pr1", "argate init --ci "+m.platform)
	m.expect("the pull request that adds the gate", bot, 1, exitShip)
	m.merge("pr1")
	m.expect("a first run", bot, 0, exitShip)

	m.push("pr2", "echo Hello > README")
	m.expect("a harmless change", bot, 2, exitShip)
	m.expectComments(2, "PASS")
	m.merge("pr2")
	m.expect("a harmless merge", bot, 0, exitShip)

	m.push("pr3", "echo c0 c1 c2 > broken")
	m.expect("a break", bot, 3, exitBlocked)
	m.expectComments(3, "FAIL c0")
	m.expectBlockedElsewhere(bot, 3)
	m.push("pr3", "argate accept --reason Intended c0 c1 c2")
	m.expect("an accepted change", bot, 3, exitShip)
	m.expectComments(3, "Intended")
	m.merge("pr3")
	m.expect("main takes the new level", bot, 0, exitShip)

	m.push("main", "touch down")
	m.expect("an outage of the target on main", bot, 0, exitBlocked)
	m.push("pr4", "")
	m.expect("an outage of the target", bot, 4, exitBlocked)
	m.expectComments(4, "HOLD")
	m.push("main", "rm down")
	m.push("pr5", "")
	m.setAPIDown(true)
	m.expect("an outage of the API", bot, 5, exitShip)
	m.setAPIDown(false)
	job := m.checkout("pr5")
	job.shell("", "git remote set-url origin gone", nil)
	if m.play(job, bot, 5); job.exit != exitUndecided {
		m.t.Fatalf("an outage of git must not pass for a first run:\n%s", job.log)
	}
	m.expectComments(5)

	m.do("git switch -q main")
	spec, results := yesSuite(12, "yes")
	m.write("services/billing/argate.yaml", spec)
	m.write("services/billing/answers", results)
	m.write("services/billing/record-responses", "#!/bin/sh\ncat answers")
	m.push("main", "cd services/billing; argate init --ci "+m.platform)
	m.expect("a second suite's first run", billing, 0, exitShip)
	m.push("pr6", "echo c3 c4 c5 >> broken")
	m.expect("a break after the outage", bot, 6, exitBlocked)
	m.expect("the suite that did not break", billing, 6, exitShip)
	m.expectComments(6, "FAIL c3", "PASS services/billing")
	m.push("pr6", `git checkout -q main broken; sed -i.old 1s/yes/no/ services/billing/answers`)
	m.expect("the fix", bot, 6, exitShip)
	m.expect("a break of the second suite", billing, 6, exitBlocked)
	m.expectComments(6, "PASS", "FAIL services/billing")
	m.merge("pr6")
	m.expect("a break that was merged anyway", billing, 0, exitBlocked)
	m.expect("a retry, which must not make it the baseline", billing, 0, exitBlocked)

	m.do("git push -q origin --delete argate-history")
	for _, request := range []int{0, 6} {
		job := m.checkout("main")
		if m.play(job, billing, request); job.exit != exitUndecided || !strings.Contains(job.log, "not a first run") {
			m.t.Fatalf("a lost history must not pass for a first run:\n%s", job.log)
		}
	}
}

// expectBlockedElsewhere plays a pull request in GitHub's merge queue, or in a fork on GitLab.
func (m *team) expectBlockedElsewhere(workflow string, request int) {
	job := m.checkout(fmt.Sprint("pr", request))
	job.event = "merge_group"
	if m.platform == "gitlab" {
		job.upstream = filepath.Join(m.t.TempDir(), "upstream")
		must(m.t, os.Symlink(m.origin, job.upstream+".git"))
		job.shell("", "git init -q --bare .git/fork; git remote set-url origin .git/fork", nil)
	}
	if m.play(job, workflow, request); job.exit != exitBlocked {
		m.t.Fatalf("a break in a queue or a fork: exit %d:\n%s", job.exit, job.log)
	}
}
