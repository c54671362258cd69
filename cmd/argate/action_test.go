package main

import (
	"archive/tar"
	"bytes"
	"cmp"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// useAction runs the action alone on main's files. Pull request 0 is the default branch.
func (m *team) useAction(event string, request int, results string, with vars) *ciJob {
	job := m.checkout("main")
	must(m.t, os.WriteFile(filepath.Join(job.dir, "results.jsonl"), []byte(results), 0o666))
	job.onGitHub(event, request, m.apiURL)
	job.action(with)
	return job
}

func TestTheActionCarriesHistoryAndMovesItIntoGit(t *testing.T) {
	m := newTeam(t, "github")
	spec, good := yesSuite(10, "yes")
	worse := strings.Replace(good, "yes", "no", 1) // Only history can tell: 90% is above the minimum.
	worst := strings.Replace(good, "yes", "no", 2)
	m.write("argate.yaml", spec)
	m.push("main", "")
	for _, run := range []struct {
		name, event, results string
		request              int
		with                 vars
		exit, recorded       int
	}{
		{"request before any history", "pull_request", worse, 7, vars{}, exitShip, 0},
		{"first run on main", "push", good, 0, vars{}, exitShip, 1},
		{"worse request", "pull_request", worse, 7, vars{}, exitBlocked, 1},
		{"a request cannot accept", "pull_request", worse, 7, vars{"accept": "true"}, exitUndecided, 1},
		{"a comment's job does not record", "issue_comment", good, 0, vars{}, exitShip, 1},
		{"merged anyway", "push", worse, 0, vars{}, exitBlocked, 2},
		{"retried", "schedule", worse, 0, vars{}, exitBlocked, 3},
		{"accepted", "workflow_dispatch", worse, 0, vars{"accept": "true"}, exitShip, 4},
		{"request that moves", "pull_request", worst, 7, vars{"history-store": "cache-to-git"}, exitBlocked, 4},
		{"moved", "push", worse, 0, vars{"history-store": "cache-to-git"}, exitShip, 5},
		{"request after that", "pull_request", worst, 7, vars{"history-store": "git"}, exitBlocked, 5},
		{"another branch", "pull_request", worst, 7, vars{"history-store": "git", "history-branch": "other"}, exitShip,
			0},
		{"only install", "push", "", 0, vars{"command": "install"}, exitShip, 0},
		{"unknown command", "push", good, 0, vars{"command": "serve"}, exitUndecided, 0},
		{"unknown store", "push", good, 0, vars{"history-store": "Git"}, exitUndecided, 0},
	} {
		run.with["results"] = "results.jsonl\n"
		run.with["history-store"] = cmp.Or(run.with["history-store"], "cache")
		job := m.useAction(run.event, run.request, run.results, run.with)
		recorded, _ := filepath.Glob(filepath.Join(job.dir, ".argate/history/2*"))
		if job.exit != run.exit || len(recorded) != run.recorded {
			t.Fatalf("%s: exit %d with %d runs, want %d and %d:\n%s", run.name, job.exit, len(recorded), run.exit,
				run.recorded, job.log)
		}
	}
}

func TestTheActionsArgsWinOverItsOwn(t *testing.T) {
	m := newTeam(t, "github")
	spec, results := yesSuite(10, "yes")
	m.write("mine.yaml", spec)
	m.push("main", "")
	job := m.useAction("schedule", 0, results, vars{
		"results": "results.jsonl", "spec": "missing.yaml", "history-store": "cache",
		"args": "--format=json\n--spec\nmine.yaml\n-baseline=mine\n--record-history=mine\n--baseline-window=3",
	})
	recorded, _ := filepath.Glob(filepath.Join(job.dir, "mine/2*"))
	if job.exit != exitShip || len(recorded) != 1 || !strings.Contains(job.log, `"verdict":`) {
		t.Errorf("exit %d, with %d runs recorded:\n%s", job.exit, len(recorded), job.log)
	}
}

func TestTheActionKeepsTheJudgesCacheAndHidesATokenThatCanPush(t *testing.T) {
	m := newTeam(t, "github")
	m.write("argate.yaml", "target: {command: sh bot.sh}\ncases: [{id: a, input: a, expected_all: [yes]}]")
	m.write("bot.sh", `mkdir -p verdicts; echo "token=$GITHUB_TOKEN." >> verdicts/log; echo yes`)
	m.push("main", "")
	for range 2 {
		m.useAction("push", 0, "", vars{"command": "test", "history-store": "git", "judge-cache": "verdicts"})
	}
	if got := readFile(t, filepath.Join(m.caches["verdicts"], "log")); got != "token=.\ntoken=.\n" {
		t.Errorf("got %q", got)
	}
}

func TestTheActionGivesGitItsTokenForOneHostOnly(t *testing.T) {
	needBash(t)
	job := ciJob{t: t, dir: t.TempDir()}
	const asks = `#!/bin/sh
for host in github other; do
  echo "$host=$(git config --get-urlmatch http.extraheader https://$host.invalid/o/r)."
done`
	must(t, os.WriteFile(filepath.Join(job.dir, "argate"), []byte(asks), 0o777))
	job.shell("", `PATH=$PWD:$PATH bash "$ACTION/history.sh" pull`, vars{
		"ACTION": actionFolder, "GITHUB_SERVER_URL": "https://github.invalid", "TOKEN": "t", "HISTORY": "h",
		"BRANCH": "b",
	})
	if job.log != "github=Authorization: Basic eC1hY2Nlc3MtdG9rZW46dA==.\nother=.\n" {
		t.Errorf("got %q", job.log)
	}
}

// archiveOf returns a .tar.gz of one program, and its checksum.
func archiveOf(t *testing.T, name, program string) (archive, checksum string) {
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	writer := tar.NewWriter(zipper)
	must(t, writer.WriteHeader(&tar.Header{Name: name, Mode: 0o755, Size: int64(len(program))}))
	_, err := writer.Write([]byte(program))
	must(t, err)
	must(t, writer.Close())
	must(t, zipper.Close())
	return packed.String(), fmt.Sprintf("%x", sha256.Sum256(packed.Bytes()))
}

// fakeGo has a version, and "builds" a file that names it.
func fakeGo(version string) string {
	return fmt.Sprintf(`#!/bin/sh
if [ "$1" = version ]; then echo go version %[1]s; exit; fi
mkdir -p "$GOMODCACHE"
while [ "$1" != -o ]; do shift; done
echo built by %[1]s > "$2"`, version)
}

func TestTheActionInstalls(t *testing.T) {
	needBash(t)
	const release, name = "/o/argate/releases/download/v1.2.3/", "argate_1.2.3_linux_amd64"
	archive, sum := archiveOf(t, name+"/argate", "released")
	toolchain, toolchainSum := archiveOf(t, "go/bin/go", fakeGo("go1.99"))
	published := vars{
		release + name + ".tar.gz": archive,
		release + "checksums.txt":  "0123  argate_1.2.3_linux_arm64.tar.gz\n" + sum + "  " + name + ".tar.gz\n",
		"/go/archive":              toolchain,
		"/go/checksum":             toolchainSum,
	}
	for what, test := range map[string]struct {
		ref, goVersion string
		changes        vars
		// want is the installed file, or else the error.
		want string
	}{
		"a release":           {"v1.2.3", "go1.24", nil, "released"},
		"a wrong checksum":    {"v1.2.3", "go1.24", vars{release + name + ".tar.gz": archive + "x"}, "does not match"},
		"no checksum for it":  {"v1.2.3", "go1.24", vars{release + "checksums.txt": "\n"}, "does not match"},
		"no checksums at all": {"v1.2.3", "go1.24", vars{release + "checksums.txt": ""}, "built by go1.24"},
		"a tag alone":         {"v1.2.4", "go1.24", nil, "built by go1.24"},
		"a branch":            {"main", "go1.24", nil, "built by go1.24"},
		"an old Go":           {"", "go1.20", nil, "built by go1.99"},
		"a wrong Go":          {"", "none", vars{"/go/checksum": sum}, "does not match"},
		"no Go anywhere":      {"", "none", vars{"/go/archive": ""}, "Cannot download Go"},
	} {
		served := maps.Clone(published)
		maps.Copy(served, test.changes)
		job := ciJob{t: t, dir: t.TempDir()}
		address, temp := serveDownloads(t, served), t.TempDir()
		must(t, os.WriteFile(filepath.Join(job.dir, "go"), []byte(fakeGo(test.goVersion)), 0o777))
		job.shell("", `PATH=$PWD:$PATH bash "$GITHUB_ACTION_PATH/install.sh"`, vars{
			"GITHUB_ACTION_PATH": actionFolder, "GITHUB_SERVER_URL": address, "ARGATE_GO_DOWNLOADS": address + "/go",
			"REPOSITORY": "o/argate", "REF": test.ref, "RUNNER_OS": "Linux", "RUNNER_ARCH": "X64", "RUNNER_TEMP": temp,
			"GITHUB_PATH": filepath.Join(job.dir, "path"), "GITHUB_ENV": filepath.Join(temp, "env"),
		})
		bin := filepath.Join(temp, "argate-bin")
		got, _ := os.ReadFile(filepath.Join(bin, "argate"))
		path, _ := os.ReadFile(filepath.Join(job.dir, "path"))
		isInstalled := job.exit == 0 && strings.TrimSpace(string(got)) == test.want && string(path) == bin+"\n"
		isRefused := job.exit == exitUndecided && strings.Contains(job.log, test.want) && len(got)+len(path) == 0
		if left, _ := os.ReadDir(temp); !isInstalled && !isRefused || len(left) != 1 {
			t.Errorf("%s: exit %d, installed %q, added %q to PATH, left %v:\n%s", what, job.exit, got, path, left,
				job.log)
		}
	}
}

// serveDownloads serves files by path, and any version of Go from /go/archive and /go/checksum.
func serveDownloads(t *testing.T, served vars) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		path := r.URL.Path
		if strings.HasPrefix(path, "/go/go1.") {
			path = vars{".gz": "/go/archive", ".sha256": "/go/checksum"}[filepath.Ext(path)]
		}
		if served[path] == "" {
			w.WriteHeader(http.StatusNotFound)
		}
		fmt.Fprint(w, served[path])
	}))
	t.Cleanup(server.Close)
	return server.URL
}
