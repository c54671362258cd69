package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

// The tests' ids hold what a shell, a pattern or XML could take for more than text.
const pytestSuite = `import os, pytest
@pytest.mark.parametrize("case", range(20), ids=lambda n: f"{n} it's \"a\" [b]::c & é")
def test_answer(case):
    with open("ran", "a") as log:
        log.write(f"{case} ")
    if case == 9 and "STOP" in os.environ:
        exec(os.environ["STOP"])
    assert str(case) not in os.environ.get("BAD", "").split()
class TestGroup:
    def test_method(self):
        assert "method" not in os.environ.get("BAD", "")
def test_bot():
    assert "bot" not in os.environ.get("BAD", "")
`

func enterPytestSuite(t *testing.T, command string) {
	if _, err := exec.LookPath("pytest"); err != nil && os.Getenv("ARGATE_REQUIRE_TOOLS") == "" {
		t.Skip("pytest is not on PATH")
	}
	enter(t, map[string]string{
		"argate.yaml": fmt.Sprintf("target: {type: pytest, command: %q}", command), "test_bot.py": pytestSuite,
	})
}

func TestPytestRerunsOnlyTheTestsInDoubt(t *testing.T) {
	for _, command := range []string{
		"pytest -q test_bot.py",
		"PYTHONPATH=. pytest -x --lf --junitxml=out/own.xml --junit-prefix=p -o junit_suite_name=evals",
		"pytest -k test_answer && pytest -k 'not test_answer'",
	} {
		t.Run(command, func(t *testing.T) {
			enterPytestSuite(t, command)
			if got := call(t, "test", "--baseline", "h", "--record-history", "h"); got.exit != 0 {
				t.Fatal(got)
			}
			must(t, os.Remove("ran"))
			t.Setenv("BAD", "3 17 method bot")
			got := call(t, "test", "--baseline", "h", "--max-reruns", "4")
			var report struct {
				Comparison struct{ Broken []string }
				Calls      struct{ Reruns, Failed int }
			}
			must(t, json.Unmarshal([]byte(got.stdout), &report))
			if got.exit != 1 || len(report.Comparison.Broken) != 4 || report.Calls.Failed > 0 {
				t.Fatal(got)
			}
			again := slices.Compact(slices.Sorted(slices.Values(strings.Fields(readFile(t, "ran"))[20:])))
			if !slices.Equal(again, []string{"17", "3"}) {
				t.Errorf("reran %v", again)
			}
			if strings.Contains(command, "own.xml") && !strings.Contains(readFile(t, "out/own.xml"), `tests="22"`) {
				t.Error("the command's own report is not that of the whole suite")
			}
		})
	}
}

func TestAPytestThatStopsEarlyHasNoVerdict(t *testing.T) {
	for _, test := range []struct{ command, stop, want string }{
		{"pytest", "os._exit(0)", "stopped before it had run every test"},
		{"pytest", "pytest.exit('enough', 0)", "stopped before it had run every test"},
		{"pytest || true", "raise KeyboardInterrupt", "stopped before it had run every test"},
		{"pytest -k nothing", "", "exited with code 5"},
		{"true", "", "started no pytest"},
	} {
		t.Run(test.command+test.stop, func(t *testing.T) {
			enterPytestSuite(t, test.command)
			t.Setenv("STOP", test.stop)
			if got := call(t, "test"); got.exit != 2 || !strings.Contains(got.stderr, test.want) {
				t.Error(got)
			}
		})
	}
}

func TestAPytestThatFailsWithNoFailedTestDoesNotPass(t *testing.T) {
	enterPytestSuite(t, "pytest")
	must(t, os.WriteFile("conftest.py", []byte("def pytest_sessionfinish(session): session.exitstatus = 1"), 0o666))
	if got := call(t, "test"); got.exit != 2 || !strings.Contains(got.stderr, "code 1 though no case failed") {
		t.Error(got)
	}
}
