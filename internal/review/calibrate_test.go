package review

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// The tests in this file replay real history: see docs/reference/review-accuracy.md. They only read the clones.
const mostStopped, leastCaught = 0.02, 0.98

// TestMergedCommits measures how often work that maintainers merged is stopped. With ARGATE_TEST_COMMAND,
// each commit is checked out and gets a full review, which runs the clone's code.
func TestMergedCommits(t *testing.T) {
	total, experimented, stopped := 0, 0, map[string]int{}
	replay(t, func(t *testing.T, repo *reviewtest.Repository, job Job) {
		commit := job.Head
		if command := os.Getenv("ARGATE_TEST_COMMAND"); command != "" {
			repo.Git("switch", "--quiet", "--discard-changes", "--detach", commit)
			repo.Git("clean", "--quiet", "--force", "-dx")
			repo.Write(".git/argate.yaml", fmt.Sprintf("review: {commands: {test: %q}}\n", command))
			job.Head, job.Phase, job.Spec = "", Full, filepath.Join(repo.Dir, ".git", "argate.yaml")
		}
		result, err := Run(t.Context(), job)
		if err != nil {
			t.Errorf("%.8s is not counted: %v", commit, err)
			return
		}
		var under []string
		for _, name := range policies {
			if !verdictUnder(name, result).Ships() {
				under = append(under, name)
				stopped[name]++
			}
		}
		total++
		if !slices.Contains(result.SkippedRules, "hidden-failure") {
			experimented++
		}
		logReview(t, commit, job.Title, result, under)
	})
	t.Logf("of %d commits, %d of which had the base's tests run on their code, stopped: %v", total, experimented,
		stopped)
	for name, n := range stopped {
		if float64(n) > mostStopped*float64(total) {
			t.Errorf("%s stops %d of %d commits", name, n, total)
		}
	}
}

// logReview tells what a person needs to judge a stop, and what the experiments found.
func logReview(t *testing.T, commit, title string, result *Result, stoppedUnder []string) {
	for _, doubt := range result.Doubts() {
		t.Logf("%.8s: %s", commit, doubt)
	}
	if len(stoppedUnder) > 0 {
		t.Logf("%.8s is stopped under %v: %s", commit, stoppedUnder, title)
	}
	for _, f := range result.Findings {
		isFromExperiment := f.Rule == "hidden-failure" || f.Rule == "unproven-fix"
		if isFromExperiment || len(stoppedUnder) > 0 && (!f.Verdict.Ships() || f.Severity != scoring.Low) {
			t.Logf("  %.8s %s %s:%d %s %q", commit, f.Rule, f.Place.File, f.Place.Line, f.Message, f.Evidence)
		}
	}
}

// TestPlantedBlockers measures how often a fatal fault is found amid a real change.
func TestPlantedBlockers(t *testing.T) {
	total, caught := 0, 0
	replay(t, func(t *testing.T, repo *reviewtest.Repository, job Job) {
		blocker := blockers[total%len(blockers)]
		seed := uint64(crc32.ChecksumIEEE([]byte(job.Head)))
		p := &planting{t: t, repo: repo, job: job, turn: total / len(blockers), random: rand.New(rand.NewPCG(seed, 0))}
		blocker.plant(p)
		total++
		if planted := mustRun(t, p.job); planted.Verdict == scoring.Fail &&
			count(planted, blocker.rule) > count(mustRun(t, job), blocker.rule) {
			caught++
		} else {
			t.Logf("%.8s: missed %s, turn %d", job.Head, blocker.rule, p.turn)
		}
	})
	t.Logf("of %d planted blockers, %d fail", total, caught)
	if float64(caught) < leastCaught*float64(total) {
		t.Error("too few planted blockers fail")
	}
}

// replay gives visit a light review of each of the latest first-parent commits of each clone that change a file.
func replay(t *testing.T, visit func(*testing.T, *reviewtest.Repository, Job)) {
	clones := filepath.SplitList(os.Getenv("ARGATE_REPOSITORIES"))
	if len(clones) == 0 {
		t.Skip("set ARGATE_REPOSITORIES to the absolute paths of local clones, separated as in PATH")
	}
	size := cmp.Or(os.Getenv("ARGATE_COMMITS"), "100")
	for _, clone := range clones {
		t.Run(filepath.Base(clone), func(t *testing.T) {
			repo := reviewtest.Repo(t, nil)
			repo.Write(".git/objects/info/alternates",
				repo.Git("-C", clone, "rev-parse", "--path-format=absolute", "--git-path", "objects"))
			log := repo.Git("-C", clone, "log", "--first-parent", "--min-parents=1", "--format=%H", "-n", size, "--",
				".")
			t.Logf("from %.12s", log)
			for commit := range strings.FieldsSeq(log) {
				job := Job{Dir: repo.Dir, Base: commit + "^", Head: commit, Phase: Light}
				job.Title, job.Body, _ = strings.Cut(repo.Git("log", "-1", "--format=%B", commit), "\n")
				visit(t, repo, job)
			}
		})
	}
}

var policies = []string{"weighted", "weakest", "risk"}

func mustRun(t *testing.T, job Job) *Result {
	t.Helper()
	result, err := Run(t.Context(), job)
	if err != nil {
		t.Fatalf("%s: %v", job.Head, err)
	}
	return result
}

// verdictUnder applies a policy to a light review's findings, which no policy changes.
func verdictUnder(name string, result *Result) scoring.Verdict {
	config := spec.DefaultReview()
	config.Policy = name
	x := examination{rules: rules.Tuned(config), findings: result.Findings, measured: map[string]bool{}}
	for _, rule := range x.rules {
		x.measured[rule.Name] = !slices.Contains(result.SkippedRules, rule.Name)
	}
	return scoring.Worst(Decide(x.evidence(nil), config).Checks)
}

func count(result *Result, rule string) (n int) {
	for _, f := range result.Findings {
		if f.Rule == rule {
			n++
		}
	}
	return n
}

var blockers = []struct {
	rule  string
	plant func(*planting)
}{
	{"secret", (*planting).secret},
	{"focused-test", (*planting).focusedTest},
	{"false-test-claim", (*planting).falseClaim},
}

// A planting puts one blocker in a job. turn picks the blocker's form.
type planting struct {
	t      *testing.T
	repo   *reviewtest.Repository
	job    Job
	turn   int
	random *rand.Rand
}

func (p *planting) secret() {
	const upper, digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "0123456789"
	alphanumeric := upper + strings.ToLower(upper) + digits
	pem := "RSA PRIVATE KEY-----"
	keys := []string{
		"ghp_" + p.draw(alphanumeric, 36),
		"AKIA" + p.draw(upper+"234567", 16),
		"sk_live_" + p.draw(alphanumeric, 24),
		"xoxb-" + p.draw(digits, 12) + "-" + p.draw(digits, 13) + "-" + p.draw(alphanumeric, 24),
		"AIza" + p.draw(alphanumeric+"-_", 35),
		"sk-ant-api03-" + p.draw(alphanumeric+"-_", 93) + "AA",
		"postgres://app:" + p.draw(alphanumeric, 20) + "@db.internal/app",
		"-----BEGIN " + pem + `\n` + base64.StdEncoding.EncodeToString([]byte(p.draw(alphanumeric, 600))) +
			`\n-----END ` + pem,
	}
	// The name gives no hint, so the value alone must be recognised.
	forms := map[source.Language]string{source.Go: "var upstream = \"%s\"\n", source.Python: "UPSTREAM = \"%s\"\n",
		source.Other: "upstream: %s\n"}
	path := "settings.yaml"
	if touched := p.touched(); len(touched) > 0 {
		path = touched[p.random.IntN(len(touched))]
	}
	form, ok := forms[source.LanguageOf(path)]
	if !ok {
		form = "const upstream = '%s';\n"
	}
	p.amend(path, fmt.Sprintf(form, keys[p.turn%len(keys)]))
}

// focusedTest adds to a test file that the commit touches, or else to any. Go's
// testing and pytest cannot focus, so those forms are Ginkgo's and pytest-only's.
func (p *planting) focusedTest() {
	forms := []struct{ prefix, suffix, test string }{
		{"", "_test.go", "var _ = FIt(\"adds\", func() {\n\tExpect(1 + 1).To(Equal(2))\n})\n"},
		{"tests/test_", ".py", "@pytest.mark.only\ndef test_adds():\n    assert 1 + 1 == 2\n"},
		{"test/", ".ts", "test.only('adds', t => {\n\tt.is(1 + 1, 2);\n});\n"},
		{"test/", ".js", "test.serial.only('adds', t => {\n\tt.is(1 + 1, 2);\n});\n"},
	}
	for _, path := range append(p.touched(),
		strings.Split(p.repo.Git("ls-tree", "-r", "-z", "--name-only", p.job.Head), "\x00")...) {
		for _, form := range forms {
			if strings.HasPrefix(path, form.prefix) && strings.HasSuffix(path, form.suffix) {
				p.amend(path, form.test)
				return
			}
		}
	}
	p.t.Fatalf("%s has no test file to plant in", p.job.Head)
}

// falseClaim gives a Claude Code transcript in which the tests fail, or never run.
func (p *planting) falseClaim() {
	claims := []string{"All tests pass.", "- [x] Tests pass locally", "The test suite is green.",
		"Ran the suite and all 214 tests passed.", "Existing tests still pass."}
	runs := []struct {
		command, output string
		failed          bool
	}{
		{"go test ./...", "Exit code 1\n--- FAIL: TestRun (0.00s)\nFAIL", true},
		{"git status --short", "", false},
		{"pytest -q 2>&1 | tail -1", "2 failed, 212 passed in 3.10s", false},
		{"cat README.md", "# Read me", false},
		{"npm test", "Exit code 1\n  1 test failed", true},
		{"echo 'npm test'", "npm test", false},
	}
	run := runs[p.turn%len(runs)]
	transcript := fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"tool_use","id":"1","name":"Bash","input":{"command":%q}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":%q,"is_error":%t}]}}
`, run.command, run.output, run.failed)
	p.job.Body += "\n\n" + claims[p.turn%len(claims)]
	p.job.Transcript = filepath.Join(p.t.TempDir(), "session.jsonl")
	if err := os.WriteFile(p.job.Transcript, []byte(transcript), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

// touched lists the text files that the commit adds or edits.
func (p *planting) touched() (paths []string) {
	for line := range strings.SplitSeq(p.repo.Git("diff", "--numstat", "-z", "--no-renames", "--diff-filter=AM",
		p.job.Base, p.job.Head), "\x00") {
		if fields := strings.SplitN(line, "\t", 3); len(fields) == 3 && fields[0] != "-" {
			paths = append(paths, fields[2])
		}
	}
	return paths
}

// amend makes the job's head one commit on its base, with text added to a file.
func (p *planting) amend(path, text string) {
	p.repo.Git("switch", "--quiet", "--detach", p.job.Head)
	old, err := os.ReadFile(filepath.Join(p.repo.Dir, path))
	if err != nil && !os.IsNotExist(err) {
		p.t.Fatal(err)
	}
	p.repo.Write(path, string(old)+"\n"+text)
	p.repo.Git("reset", "--soft", p.job.Base)
	p.job.Head = p.repo.Commit("Plant a blocker")
}

func (p *planting) draw(alphabet string, n int) string {
	drawn := make([]byte, n)
	for i := range drawn {
		drawn[i] = alphabet[p.random.IntN(len(alphabet))]
	}
	return string(drawn)
}
