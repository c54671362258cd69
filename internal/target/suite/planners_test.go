package suite

import (
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

func TestArgumentsReachTheRunner(t *testing.T) {
	for line, want := range map[string]string{
		"npx vitest run\n": `npx vitest run 'it'\''s'` + "\n",
		"npm test":         `npm test -- 'it'\''s'`,
		"npm run evals -- a.ts | tee log || true": `npm run evals -- a.ts 'it'\''s' | tee log || true`,
		"cd vitest && A=1 npx vitest@3 >log # c":  `cd vitest && A=1 npx vitest@3 'it'\''s' >log # c`,
		"./bin/vitest -t 'a b' x; ./upload":       `./bin/vitest x 'it'\''s'; ./upload`,
		"go test ./... -args -model=x":            `go test ./... 'it'\''s' -args -model=x`,
	} {
		call, err := findCall(line, "vitest")
		if err != nil {
			t.Fatal(err)
		}
		if call.drop("-t"); call.with("it's") != want {
			t.Errorf("got %s, want %s", call.with("it's"), want)
		}
	}
	for _, line := range []string{"vitest 'open", "A=1"} {
		if _, err := findCall(line, "vitest"); err == nil {
			t.Errorf("%s was accepted", line)
		}
	}
}

// A teamSuite is a folder with a team's files, and a client for its runner.
type teamSuite struct {
	*Client
	t   *testing.T
	dir string
}

func newTeamSuite(t *testing.T, kind, command string, contents map[string]string) teamSuite {
	dir := files.RealPath(t.TempDir())
	s, err := spec.Parse(filepath.Join(dir, "argate.yaml"), []byte("target:\n  type: "+kind+"\n  command: "+command))
	if err != nil {
		t.Fatal(err)
	}
	team := teamSuite{New(s, io.Discard), t, dir}
	for name, text := range contents {
		team.write(name, text)
	}
	return team
}

func (s teamSuite) write(name, text string) {
	path := filepath.Join(s.dir, name)
	_ = os.MkdirAll(filepath.Dir(path), 0o700) // The write tells of a failure.
	if err := os.WriteFile(path, []byte(strings.ReplaceAll(text, "$DIR", s.dir)), 0o600); err != nil {
		s.t.Fatal(err)
	}
}

// expect runs some cases, and wants these results, with a ! before each that failed.
func (s teamSuite) expect(cases []string, want ...string) []scoring.Result {
	s.t.Helper()
	found, err := s.Run(s.t.Context(), cases, nil)
	var got []string
	for _, result := range found {
		got = append(got, map[bool]string{true: "!"}[isFailure(result)]+result.ID)
	}
	if err != nil || !slices.Equal(got, want) {
		s.t.Fatalf("got %q, %v; want %q", got, err, want)
	}
	return found
}

func (s teamSuite) expectError(want string) {
	s.t.Helper()
	if _, err := s.Run(s.t.Context(), nil, nil); err == nil || !strings.Contains(err.Error(), want) {
		s.t.Errorf("got the error %v, want %q", err, want)
	}
}

func (s teamSuite) expectInFile(name string, parts ...string) {
	s.t.Helper()
	text, _ := os.ReadFile(filepath.Join(s.dir, name))
	for _, part := range parts {
		if !strings.Contains(string(text), part) {
			s.t.Errorf("%s lacks %s: %s", name, part, text)
		}
	}
}

func TestGoRerunsSubtestsAndRefusesAPackageThatDied(t *testing.T) {
	const head = "package m\nimport (\"os\"; \"testing\")\nvar _ = os.Exit\n"
	s := newTeamSuite(t, "go", "go test -vet=off -failfast -run Test ./...", map[string]string{
		"go.mod": "module m\n",
		"m_test.go": head + `func TestA(t *testing.T) {
			for _, name := range []string{"a [1] 'q'|(", "x/y", "x", "x", "bad", "badder"} {
				t.Run(name, func(t *testing.T) { if name == "bad" { t.Error("wrong answer") } })
			}
		}
		func TestAB(t *testing.T) {}
		func TestSkipped(t *testing.T) { t.Skip() }`,
	})
	found := s.expect(nil, "m::TestA/a_[1]_'q'|(", "m::TestA/x/y", "m::TestA/x", "m::TestA/x#01", "!m::TestA/bad",
		"m::TestA/badder", "m::TestAB")
	if reason := found[4].Reasons[0]; !strings.HasSuffix(reason, ": wrong answer") {
		t.Errorf("the reason is %q", reason)
	}
	s.expect([]string{found[0].ID, found[3].ID, found[4].ID}, found[0].ID, found[3].ID, "!"+found[4].ID)
	for body, cause := range map[string]string{
		`panic("boom")`: "boom", "os.Exit(1)": "could not run all", "nil()": "cannot call",
	} {
		s.write("m_test.go", head+"func TestA(t *testing.T) {}\nfunc TestB(t *testing.T) {"+body+"}")
		s.expectError(cause)
	}
}

// standIn notes its arguments, and copies report.json to where they say.
const standIn = `printf '%s\n' "$@" > arguments
for word; do
	case $word in
	--outputFile.json=*) cp report.json "${word#*=}" ;;
	*results.json) cp report.json "$word" ;;
	file://*) word=${word#file://}; cp "${word%/*}/rerun.json" . ;;
	esac
done`

func TestVitestSelectsByFileAndNameAndRefusesAnUnfinishedFile(t *testing.T) {
	report := func(status string) string {
		return `{"testResults": [{"name": "$DIR/a.test.ts", "status": "failed", "assertionResults": [
			{"ancestorTitles": ["bot (x)"], "title": "a.*", "status": "failed", "failureMessages": ["no\n    at a.ts"]},
			{"title": "same", "status": "skipped"}, {"title": "same", "status": "` + status + `"}]}]}`
	}
	s := newTeamSuite(t, "vitest", "sh vitest -t bot",
		map[string]string{"vitest": standIn, "report.json": report("passed")})
	ids := []string{"a.test.ts::bot (x) > a.*", "a.test.ts::same #2"}
	if found := s.expect(ids, "!"+ids[0], ids[1]); found[0].Reasons[0] != "no" {
		t.Errorf("the reasons are %q", found[0].Reasons)
	}
	s.expectInFile("arguments", s.dir+"/a.test.ts\n", `--testNamePattern=^ ?(?:bot \(x\) (?:> )?a\.\*|same|same #2)$`)
	s.write("report.json", report("pending"))
	s.expectError("could not run all of a.test.ts")
}

func TestPromptfooRerunKeepsTheIdsOfTheFirstRound(t *testing.T) {
	report := func(columns ...string) string {
		for i, column := range columns {
			columns[i] = `{"testCase": {"description": "d"}, "success": true, "testIdx": 0, "provider": {"id": "echo"},
				"promptIdx": ` + column + `, "prompt": {"label": "{{q}} ` + column + `"}}`
		}
		return `{"evalId": "e", "results": {"results": [` + strings.Join(columns, ",") + `]},
			"metadata": {"promptfooVersion": "0.126.0"}}`
	}
	s := newTeamSuite(t, "promptfoo", "sh promptfoo eval",
		map[string]string{"promptfoo": standIn, "report.json": report("0", "1")})
	const second = "d [echo, variant 2]"
	s.expect(nil, "d [echo]", second)
	s.expectInFile("arguments", "--no-cache")
	s.write("report.json", report("1"))
	s.expect([]string{second}, second)
	s.expectInFile("rerun.json", `"cells":[{"description":"d","provider":"echo","prompt":"{{q}} 1"}]`)
}

func TestPromptfooIdsAreTheSameInEveryCheckout(t *testing.T) {
	contents := map[string]string{"promptfoo": standIn, "report.json": `{"evalId": "e", "results": {"results": [
		{"testCase": {"vars": {"doc": "file://$DIR/doc.txt"}}, "success": true, "promptIdx": 0}]}}`}
	first, err := newTeamSuite(t, "promptfoo", "sh promptfoo", contents).Run(t.Context(), nil, nil)
	if err != nil {
		t.Fatal(err)
	}
	newTeamSuite(t, "promptfoo", "sh promptfoo", contents).expect(nil, first[0].ID)
}

func TestPromptfooExtensionKeepsOnlyTheWantedCells(t *testing.T) {
	if _, err := exec.LookPath("node"); err != nil {
		t.Skip("node is not installed")
	}
	dir := t.TempDir()
	rerun := promptfooRerun{Cells: []promptfooCell{
		{Vars: []byte(`{"q": "b", "doc": "loaded"}`), Provider: "p", Prompt: "two"},
	}}
	if err := rerun.write(filepath.Join(dir, "argate-rerun.cjs")); err != nil {
		t.Fatal(err)
	}
	node := exec.CommandContext(t.Context(), "node", "-p", `JSON.stringify(
		require("./argate-rerun.cjs").select("beforeAll", {suite: {
		extensions: [], providers: [{id: () => "p"}], prompts: [{label: "one"}, {label: "two"}],
		defaultTest: {vars: {doc: "file://doc.txt"}},
		tests: [{vars: {q: "c"}}, {vars: {q: ["a", "b"]}}, {description: "other", vars: {q: "b"}}],
	}}).suite.tests)`)
	node.Dir = dir
	got, err := node.CombinedOutput()
	if want := `[{"vars":{"q":"b"},"providers":["p"],"prompts":["two"]}]` + "\n"; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}
