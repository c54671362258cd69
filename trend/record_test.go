package trend

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

var noon = time.Date(2026, 5, 1, 12, 0, 0, 0, time.UTC)

// evaluation returns a run that passed its gate.
func evaluation(passRate float64, cases int) *scoring.Evaluation {
	e := &scoring.Evaluation{Verdict: scoring.Pass}
	e.Summary.GatePassed = true
	e.Summary.Unrounded = scoring.Figures{PassRate: passRate, AvgLatencyMS: new(812.125)}
	for i := range cases {
		e.Cases = append(e.Cases, scoring.Outcome{
			ID: fmt.Sprint("case-", i), Trials: 3, Passes: 2, Errors: 1, Tags: []string{"billing"},
			Status: scoring.StatusError, Notes: []string{}, AvgLatencyMS: new(800.5),
			Excerpt: "A refund takes five days.\n  ]\n}",
		})
	}
	return e
}

func record(t testing.TB, dir string, e *scoring.Evaluation, s Stamp) (path string, data []byte) {
	t.Helper()
	path, err := Record(dir, e, s)
	if err == nil {
		data, err = os.ReadFile(path)
	}
	if err != nil {
		t.Fatal(err)
	}
	return path, data
}

func TestRecordWritesTheDocumentedFile(t *testing.T) {
	e := evaluation(2.0/3, 1)
	e.Cases = append(e.Cases, scoring.Outcome{ID: "bare", AvgCostUSD: new(0.002), Excerpt: "half \xf0"})
	stamp := Stamp{Time: noon.In(time.FixedZone("", 9*3600)), Commit: "abc123", Branch: "main"}
	path, data := record(t, filepath.Join(t.TempDir(), "new", "history"), e, stamp)

	id := strings.TrimSuffix(filepath.Base(path), ".json")
	if !regexp.MustCompile(`^20260501T120000Z-[a-z2-7]{10}$`).MatchString(id) {
		t.Errorf("the file is named %s", path)
	}
	want := `{
  "schema_version": 1,
  "run_id": "` + id + `",
  "timestamp": "2026-05-01T12:00:00.000000+00:00",
  "commit": "abc123",
  "branch": "main",
  "suite": {},
  "verdict": "pass",
  "summary": {
    "pass_rate": 0.6666666666666666,
    "avg_latency_ms": 812.125,
    "p95_latency_ms": null,
    "avg_cost_usd": null,
    "gate_passed": true
  },
  "findings": [
  ],
  "memory": {"runs":0},
  "memory_of_cases": [
  ],
  "cases": [
    {"id":"case-0","score":0,"passed":false,"status":"error","notes":[],"tags":["billing"],"trials":3,"passes":2,"errors":1,"avg_latency_ms":800.5,"excerpt":"A refund takes five days.\n  ]\n}","checks_hash":""},
    {"id":"bare","score":0,"passed":false,"status":"","notes":[],"tags":[],"trials":0,"passes":0,"errors":0,"avg_cost_usd":0.002,"excerpt":"half �","checks_hash":""}
  ]
}
`
	if string(data) != want {
		t.Errorf("got\n%s\nwant\n%s", data, want)
	}
	var stored struct {
		Cases []scoring.Outcome `json:"cases"`
	}
	if err := json.Unmarshal(data, &stored); err != nil || !reflect.DeepEqual(stored.Cases[0], e.Cases[0]) {
		t.Errorf("the cases read back as %+v, %v", stored.Cases, err)
	}
}

func TestRecordedRunReadsBack(t *testing.T) {
	tests := []struct {
		name, branch, newline string
		cases                 int
	}{
		{"many cases", "main", "\n", 200},
		{"no cases", "", "\n", 0},
		{"checked out with CRLF", "main", "\r\n", 200},
		{"a branch that resembles the layout", `"cases": [`, "\n", 2},
		{"a branch longer than the head", strings.Repeat("x", 4096), "\n", 2},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			dir, e := t.TempDir(), evaluation(1.0/3, test.cases)
			path, data := record(t, dir, e, Stamp{noon, "abc123", test.branch})
			data = bytes.ReplaceAll(data, []byte("\n"), []byte(test.newline))
			write(t, path, string(data))

			want := &History{Runs: []Run{{
				ID: strings.TrimSuffix(filepath.Base(path), ".json"), Number: 1,
				Timestamp: "2026-05-01T12:00:00.000000+00:00",
				Figures:   e.Summary.Unrounded, GatePassed: true, Commit: "abc123", Branch: test.branch,
				Verdict: scoring.Pass,
				file:    path, namesSuite: true,
			}}, Line: Line{Branch: test.branch}, path: dir}
			got := load(t, dir)
			if cases := len(got.Runs[0].trialsByCase()); cases != test.cases {
				t.Errorf("got %d cases", cases)
			}
			if got.Runs[0].trialsByCase = nil; !reflect.DeepEqual(got, want) {
				t.Errorf("got %+v, want %+v", got, want)
			}
		})
	}
}

func TestParallelRecordsLoseNothing(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "history")
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			if _, err := Record(dir, evaluation(float64(i)/50, 20), Stamp{Time: noon}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	history, rates := load(t, dir), map[float64]bool{}
	for _, run := range history.Runs {
		rates[run.PassRate] = true
	}
	if len(rates) != 50 || len(history.Warnings) != 0 {
		t.Errorf("%d of 50 runs survived, with warnings %q", len(rates), history.Warnings)
	}
}

func TestMergedFoldersInterleave(t *testing.T) {
	dirs := map[string]string{"main": t.TempDir(), "tone": t.TempDir()}
	for minute, branch := range []string{"main", "tone", "tone", "main"} {
		record(t, dirs[branch], evaluation(1, 1),
			Stamp{Time: noon.Add(time.Duration(minute) * time.Minute), Branch: branch})
	}
	if err := os.CopyFS(dirs["main"], os.DirFS(dirs["tone"])); err != nil {
		t.Fatal(err)
	}
	var branches []string
	for _, run := range load(t, dirs["main"]).allRuns() {
		branches = append(branches, run.Branch)
	}
	if got := strings.Join(branches, " "); got != "main tone tone main" {
		t.Errorf("the order is %s", got)
	}
}

func TestLeftoverOfAKillIsIgnored(t *testing.T) {
	dir := t.TempDir()
	path, data := record(t, dir, evaluation(1, 20), Stamp{Time: noon})
	write(t, path+"2894017733", string(data[:len(data)/2]))
	if history := load(t, dir); len(history.Runs) != 1 || len(history.Warnings) != 0 {
		t.Errorf("got %+v", history)
	}
}

func TestEveryCutIsNoticed(t *testing.T) {
	path, data := record(t, t.TempDir(), evaluation(1, 7), Stamp{Time: noon})
	for size := len(data) - len("}\n"); size > 0; size-- {
		if err := os.Truncate(path, int64(size)); err != nil {
			t.Fatal(err)
		}
		if got := load(t, filepath.Dir(path)); len(got.Runs) > 0 || !strings.Contains(got.Warnings[0], "cut off") {
			t.Fatalf("cut to %d of %d bytes: %+v", size, len(data), got)
		}
	}
}

func TestRecordWritesNothingOnError(t *testing.T) {
	dir := t.TempDir()
	if _, err := Record(dir, evaluation(math.NaN(), 1), Stamp{Time: noon}); err == nil {
		t.Error("a pass rate of NaN was recorded")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 0 {
		t.Errorf("it left %v", entries)
	}
}
