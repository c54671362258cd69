package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

var update = flag.Bool("update", false, "rewrite the expected output in transcripts")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"argate": main})
}

func TestScripts(t *testing.T) {
	here, err := os.Getwd()
	must(t, err)
	testscript.Run(t, testscript.Params{
		Dir:           "testdata/script",
		UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("EXAMPLES", filepath.Join(here, "../../examples"))
			env.Setenv("FORMATS", filepath.Join(here, "testdata/formats"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits, "decided": decided},
	})
}

// exits runs "exits CODE command args...", and tells 1 from 2, which "! exec" cannot.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	got := "exit status 0"
	if err := ts.Exec(args[1], args[2:]...); err != nil {
		got = err.Error()
	}
	if got != "exit status "+args[0] {
		ts.Fatalf("%s, want %s", got, args[0])
	}
}

// decided runs "decided VERDICT [ID...]": the report on stdout has that verdict, and exactly those cases are broken.
func decided(ts *testscript.TestScript, _ bool, args []string) {
	var report struct {
		Verdict    string
		Comparison *struct{ Broken []string }
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile("stdout")), &report))
	if report.Comparison == nil {
		ts.Fatalf("nothing was compared")
	}
	got := append([]string{report.Verdict}, slices.Sorted(slices.Values(report.Comparison.Broken))...)
	if !slices.Equal(got, args) {
		ts.Fatalf("decided %v, want %v", got, args)
	}
}

type answer struct {
	exit           int
	stdout, stderr string
}

func (a answer) String() string {
	return fmt.Sprintf("exit %d\nstdout: %.2000s\nstderr: %s", a.exit, a.stdout, a.stderr)
}

// call runs argate in this process, in the current folder.
func call(t testing.TB, args ...string) answer {
	var stdout, stderr bytes.Buffer
	exit := run(t.Context(), append([]string{"argate"}, args...), strings.NewReader(""), &stdout, &stderr)
	return answer{exit, stdout.String(), stderr.String()}
}

// enter moves the test into a new folder that holds files.
func enter(t *testing.T, files map[string]string) {
	t.Chdir(t.TempDir())
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(name), 0o777))
		must(t, os.WriteFile(name, []byte(text), 0o666))
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	must(t, err)
	return string(text)
}

func numbered(name string, i int) string { return name + strconv.Itoa(i+1) }
