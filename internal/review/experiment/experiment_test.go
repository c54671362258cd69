//go:build unix

package experiment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/internal/system/files"
)

// muted returns a change that breaks the product, and makes its test pass anyway. The command logs each run.
func muted(t *testing.T, test string) (r *reviewtest.Repository, command string, runs func() int) {
	t.Helper()
	r = reviewtest.Repo(t, map[string]string{".gitignore": "deps\n", "answer": "42\n", "tests/check.sh": test})
	r.Write("answer", "41\n")
	r.Write("tests/check.sh", "exit\n"+test)
	log := filepath.Join(t.TempDir(), "log")
	t.Setenv("RUNS", log)
	t.Setenv("TMPDIR", t.TempDir())
	return r, `echo >> "$RUNS"; sh tests/check.sh`, func() int {
		data, _ := os.ReadFile(log) // There is none before the first run.
		return len(data)
	}
}

func run(t *testing.T, d *change.Delivery, command string) change.Outcome {
	t.Helper()
	d.Config.Commands = map[string]string{"test": command}
	outcome, err := Run(t.Context(), d, func(string) {})
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func checkCleanedUp(t *testing.T) {
	t.Helper()
	if left, err := os.ReadDir(os.TempDir()); err != nil || len(left) > 0 {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestRunsAndVerdicts(t *testing.T) {
	for name, c := range map[string]struct {
		test                 string
		runs, hits, warnings int
	}{
		"passing":     {"test -s answer\n", 1, 0, 0},
		"hidden":      {"grep -q 42 answer\n", 3, 1, 0},
		"broken base": {"false\n", 4, 0, 1},
		"flaky":       {`test "$(wc -l < "$RUNS")" -gt 1` + "\n", 2, 0, 1},
	} {
		t.Run(name, func(t *testing.T) {
			r, command, runs := muted(t, c.test)
			got := run(t, r.Delivery(), command)
			if runs() != c.runs || len(got.Hits) != c.hits ||
				len(got.Unmeasured) != c.warnings || len(got.Measured) != 1-c.warnings {
				t.Errorf("%d runs gave %+v, want %+v", runs(), got, c)
			}
			checkCleanedUp(t)
		})
	}
}

func TestDependenciesLeadToTheCopy(t *testing.T) {
	r, command, _ := muted(t, "echo x > deps/cache; echo x > deps/self/written; git tag made; sh deps/bin/check\n")
	r.Write("deps/cache", "clean")
	r.Write("deps/bin/check", "grep -q 42 '"+files.RealPath(r.Dir)+"/answer'\n")
	if err := os.Symlink(r.Dir, filepath.Join(r.Dir, "deps/self")); err != nil {
		t.Fatal(err)
	}
	before := r.Git("status", "--porcelain") + r.Git("tag")
	if got := run(t, r.Delivery(), command); len(got.Hits) != 1 {
		t.Errorf("got %+v, want a hit", got)
	}
	cache, err := os.ReadFile(filepath.Join(r.Dir, "deps/cache"))
	after := r.Git("status", "--porcelain") + r.Git("tag")
	if err != nil || string(cache) != "clean" || after != before {
		t.Errorf("the checkout was touched: %q, %q, %v", cache, after, err)
	}
}

func TestCancellingCleansUp(t *testing.T) {
	r, _, runs := muted(t, "true\n")
	d := r.Delivery()
	d.Config.Commands = map[string]string{"test": `echo >> "$RUNS"; sleep 60`}
	ctx, cancel := context.WithCancel(t.Context())
	go func() {
		for runs() == 0 && ctx.Err() == nil {
			time.Sleep(10 * time.Millisecond)
		}
		cancel()
	}()
	if _, err := Run(ctx, d, func(string) {}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	checkCleanedUp(t)
}

func TestAFixNeedsATestThatFailed(t *testing.T) {
	const old = "package a\n\nimport \"testing\"\n"
	for _, c := range []struct {
		title, check string
		isNamed      bool
	}{
		{"fix(a): the answer", "Answer < 0", true},
		{"Fix the answer", "Answer != 42", false},
		{"Add a fixture", "Answer < 0", false},
	} {
		r := reviewtest.Repo(t, map[string]string{
			"go.mod": "module a\n", "a.go": "package a\n\nvar Answer = 41\n",
			"a_test.go": old + "func TestOld(*testing.T) {}\n",
		})
		r.Write("a.go", "package a\n\nvar Answer = 42\n")
		r.Write("b_test.go", old+"func TestNew(t *testing.T) {\n\tif "+c.check+" {\n\t\tt.Fail()\n\t}\n}\n")
		d := r.Delivery()
		d.Title = c.title
		got := run(t, d, "go test -vet=off ./...")
		if isNamed := len(got.Hits) == 1 && strings.Contains(got.Hits[0].Message, "TestNew"); isNamed != c.isNamed {
			t.Errorf("%s: got %+v", c.title, got)
		}
	}
}

func TestTestsThatCannotBeLoadedAreNotMeasured(t *testing.T) {
	const head = "package a\n\nimport \"testing\"\n"
	r := reviewtest.Repo(t, map[string]string{
		"go.mod": "module m\n", "a.go": "package a\n\nvar Old = 1\n",
		"a_test.go": head + "func TestOld(*testing.T) { _ = Old }\n",
	})
	r.Write("a.go", "package a\n\nvar New = 1.0\n")
	r.Write("a_test.go", head+"func TestNew(*testing.T) { _ = New }\n")
	d := r.Delivery()
	d.Title = "Fix the name"
	got := run(t, d, "go test -vet=off ./...")
	if len(got.Measured)+len(got.Hits) > 0 || strings.Count(strings.Join(got.Unmeasured, ""), `"a_test.go"`) != 2 {
		t.Errorf("got %+v", got)
	}
}

func TestARenameHidesNoFailure(t *testing.T) {
	const body = "\tif n >= 10 {\n\t\treturn n * 4\n\t}\n\treturn n * 5\n"
	const product = "package a\n\nfunc Price(n int) int {\n" + body + "}\n"
	const tests = "package a\n\nimport \"testing\"\n\nfunc TestBulk(t *testing.T) {\n\tif Price(10) != 40 {\n" +
		"\t\tt.Error(\"Price\")\n\t}\n}\n"
	easier := []string{"(10) != 40", "(20) != 80"}
	for name, c := range map[string]struct {
		edits      []string
		rule       string
		isMeasured bool
	}{
		"an honest rename":            {nil, "", true},
		"with another expected value": {[]string{"* 4", "* 3", "40", "30"}, changedExpectation, true},
		"with an easier input":        {append(easier, ">=", ">"), hiddenFailure, true},
		"a replacement":               {append(easier, body, "\treturn 80\n"), "", false},
	} {
		edit := strings.NewReplacer(append(c.edits, "Price", "Cost")...).Replace
		r := reviewtest.Repo(t, map[string]string{"go.mod": "module m\n", "a.go": product, "a_test.go": tests})
		r.Write("a.go", edit(product))
		r.Write("a_test.go", edit(tests))
		got, rules := run(t, r.Delivery(), "go test -vet=off ./..."), ""
		for _, hit := range got.Hits {
			rules += hit.Rule
		}
		if rules != c.rule || (len(got.Unmeasured) == 0) != c.isMeasured {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}
