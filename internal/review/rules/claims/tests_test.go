package claims

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPassingClaim(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"All tests pass.", "Escapes ``` in help. All tests pass.", "- [x] Tests pass locally",
			"All 42 tests are passing", "The test suite is green", "Tests: ✅",
			"`go test ./...` passes", "`make test` passes", "Ran pytest: 12 passed", "Tests and lint pass",
			"No test failures",
			"No API changes, and existing tests still pass", "It passes the full test suite",
			"Fixed the crash when empty, all tests pass",
			"- [x] New and existing unit tests pass locally with my changes", "Verified that all tests pass",
			"Ran the full suite to confirm that all tests pass", "- [x] Verify all existing tests pass",
			"- [X] Make sure the tests pass",
			"## How to test\n- [x] Ensure `pytest` passes", "- [x] Run the tests and confirm they pass",
			"I re-ran the suite to make sure everything passes",
			"✅ Confirm tests pass", "The suite was run to check that all tests pass",
			"Ran the test suite with no failures", "Tests run without errors",
		},
		false: {
			"Tests should pass", "Tests do not pass", "Not all tests pass", "- [ ] Tests pass",
			"Merge once lint and tests pass",
			`It said "all tests pass"`, "> All tests pass", "```\ntests pass\n```", "Do the tests pass?",
			"Make sure the\ntests pass",
			"The test passes a context to Run", "10 tests passed, 2 failed", "I couldn't confirm that tests pass",
			"Make tests pass",
			"- [ ] Verify all tests pass", "- Verify all tests pass", "Run the suite to confirm that all tests pass",
			"Ran out of time to confirm that tests pass",
			"Ran lint, but could not verify that tests pass", "Ran lint, and still have to verify that tests pass",
			"Ran it here, please confirm tests pass",
			"Add a test that passes on Windows", "- [x] Confirm whether tests pass",
		},
	} {
		for _, text := range texts {
			if got := passingClaim(text) != ""; got != want {
				t.Errorf("%q: got %v", text, got)
			}
		}
	}
}

func TestRunsTests(t *testing.T) {
	for want, lines := range map[bool][]string{
		true: {
			"CI=1 go test ./...", "python3 -m unittest", "uv run --with x pytest -q", ".venv/bin/pytest", "tox -e py",
			"npm t",
			"pnpm run test:unit", "npx vitest run", "node --test", "cargo test", "make lint check",
			"timeout 60 go test", "./run_tests.sh",
			"bash scripts/test.sh", "./verify --all -v", "python -m pytest tests/test_a.py",
		},
		false: {
			"echo go test", "grep pytest a", "go test --help", "pytest --collect-only", "git commit -m 'go test'",
			"test -f a",
			"uv pip install pytest", "npm i jest", "go vet test", "cat test_a.py", "tox -e lint", "npx eslint test",
			"cargo check",
		},
	} {
		for _, line := range lines {
			if got := runsTests(mainCommand(line+" | tee log"), mainCommand("cd x && ./verify --all")); got != want {
				t.Errorf("%q: got %v", line, got)
			}
		}
	}
}

func tool(name, field, value, output string, isError bool) string {
	return fmt.Sprintf(`{"type":"assistant","cwd":"/agent","message":{"content":[{"type":"tool_use","id":"1","name":%q,"input":{%q:%q}}]}}
{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":"1","content":%q,"is_error":%v}]}}
`, name, field, value, output, isError)
}

func TestTests(t *testing.T) {
	ok := func(line, output string) string { return tool("Bash", "command", line, output, false) }
	bad := func(line, output string) string { return tool("Bash", "command", line, output, true) }
	edit := func(name string) string { return tool("Edit", "file_path", name, "", false) }
	const claim, said = "All tests pass", `{"type":"assistant","message":{"content":"Tests pass."}}` + "\n"
	green := ok("pytest", "")
	long := filepath.Join(t.TempDir(), "output.txt")
	if err := os.WriteFile(long, []byte("ok  a\nFAIL b\n"+strings.Repeat("ok  c\n", 20000)), 0o600); err != nil {
		t.Fatal(err)
	}
	const preview = "<persisted-output>\nOutput too large (120KB). Full output saved to: " +
		"%s\n\nPreview (first 2KB):\nok  a"
	inBackground := ok("go test | cat", "Command running in background with ID: b") +
		fmt.Sprintf(`{"type":"user","message":{"content":%q}}`,
			"<task-notification><task-id>b</task-id><output-file>"+long+"</output-file><status>completed</status>")
	for name, c := range map[string]struct{ body, session, want string }{
		"true": {claim, bad("pytest", "") + edit("a.py") + green, ""},
		"refused": {claim, bad("pytest", "") + bad("pytest && gh pr create", "PreToolUse:Bash hook error: no"),
			"last run failed"},
		"saved aside":     {claim, ok("go test | cat", fmt.Sprintf(preview, long)), "last run failed"},
		"saved and lost":  {claim, ok("go test | cat", fmt.Sprintf(preview, long+"x")), "not checked"},
		"background pipe": {claim, inBackground, "last run failed"},
		"PowerShell": {claim,
			tool("PowerShell", "command", `cd a; & .\.venv\Scripts\python.exe -m pytest`, "", false), ""},
		"no run": {claim, ok("echo pytest", ""), "no test run"},
		"failed": {claim, green + bad("pytest", ""),
			"last run failed; fix them and run them again, or say that they fail"},
		"unfinished":       {claim, ok("pytest", "Command running in background with ID: b"), "never finished"},
		"piped failure":    {claim, ok("go test | tail", "ok  a\nFAIL b"), "last run failed"},
		"masked failure":   {claim, ok("pytest || true", "1 failed, 2 passed"), "last run failed"},
		"piped success":    {claim, ok("cargo test | tail", "3 passed; 0 failed"), ""},
		"no summary":       {claim, ok("pytest | wc", "3"), "not checked"},
		"later step fails": {claim, bad("pytest && git push", "2 passed\nrejected"), ""},
		"edited":           {claim, green + edit("/agent/config.json"), `"config.json" was edited`},
		"edited in line":   {claim, ok("pytest && sed -i s/a/b/ a.py", ""), `"a.py" was edited`},
		"harmless edits": {claim, ok("pytest > out.txt", "") + edit("README.md") + edit("/tmp/a.py") +
			tool("Edit", "file_path", "a.py", "", true), ""},
		"only one rerun":   {claim, bad("go test ./...", "") + ok("go test -run TestA", ""), "last full run failed"},
		"only one claimed": {"The new test passes", bad("pytest", "") + ok("pytest a.py::b", ""), ""},
		"message":          {"", bad("pytest", "") + said, "last run failed"},
		"true when said":   {"", green + said + edit("a.py"), ""},
		"no claim":         {"", bad("pytest", ""), ""},
		"no transcript":    {claim, "", "no transcript"},
	} {
		d := described(c.body)
		if c.session != "" {
			d.Transcript = filepath.Join(t.TempDir(), "session.jsonl")
			if err := os.WriteFile(d.Transcript, []byte(c.session), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		outcome := inspect(t, Tests, d)
		got := strings.Join(outcome.Warnings, "")
		for _, hit := range outcome.Hits {
			got += hit.Message
		}
		if !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestMissingTranscriptMattersOnlyToAClaim(t *testing.T) {
	for body, matters := range map[string]bool{"Adds paging.": false, "All tests pass.": true} {
		d := described(body)
		d.Transcript = filepath.Join(t.TempDir(), "absent.jsonl")
		if _, err := Tests(t.Context(), d, 0); (err != nil) != matters {
			t.Errorf("%s: got %v", body, err)
		}
	}
}
