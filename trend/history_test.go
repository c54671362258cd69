package trend

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t testing.TB, dir string) *History {
	t.Helper()
	history, err := Load(dir)
	if err != nil {
		t.Fatal(err)
	}
	return history
}

var readableFiles = []struct {
	name, file, text string
	want             Run
}{
	{
		"the Python tool's", "a.json",
		`{"run_id": "r1", "timestamp": "2026-05-01", "summary": {"pass_rate": 0.5, "avg_latency_ms": null, ` +
			`"avg_cost_usd": 0, "gate_passed": true}}`,
		Run{ID: "r1", Timestamp: "2026-05-01", Figures: scoring.Figures{PassRate: 0.5, AvgCostUSD: new(0.0)},
			GatePassed: true, Verdict: scoring.Pass},
	},
	{"a flat summary", "a.b.json", `{"pass_rate": 0.5, "summary": null}`,
		Run{ID: "a.b", Figures: scoring.Figures{PassRate: 0.5}}},
	{"a pass rate of 0", "a.json", `{"summary": {"pass_rate": 0}, "pass_rate": 1}`, Run{ID: "a"}},
	{
		"quoted values and a numeric id", "a.json",
		`{"run_id": 17, "pass_rate": "1", "p95_latency_ms": " 9.5", "gate_passed": "false"}`,
		Run{ID: "17", Figures: scoring.Figures{PassRate: 1, P95LatencyMS: new(9.5)}},
	},
	{"a byte order mark and capitals", "A.JSON", "\uFEFF{\"pass_rate\": 0}\r\n", Run{ID: "A"}},
	{"UTF-16", "a.json", "\xff\xfe" + strings.Join(strings.Split(`{"pass_rate": 0}`, ""), "\x00") + "\x00",
		Run{ID: "a"}},
	{"another tool's verdict", "a.json", `{"pass_rate": 0, "verdict": {"go": true}}`, Run{ID: "a"}},
	{
		"an evaluate report", "report.json",
		"{\"schema_version\": 1, \"verdict\": \"fail\", \"summary\": {\"pass_rate\": 0}, \"cases\": [{\"excerpt\": " +
			"\"\\ud83d\"}\n  ]\n}",
		Run{ID: "report", Verdict: scoring.Fail},
	},
	{
		"keys after the cases", "a.json",
		"{\"summary\": {\"pass_rate\": 0}, \"cases\": [], \"run_id\": \"late\", \"notes\": [\n  ]\n}",
		Run{ID: "late"},
	},
}

func TestLoadReadsOtherToolsFiles(t *testing.T) {
	for _, test := range readableFiles {
		t.Run(test.name, func(t *testing.T) {
			dir := t.TempDir()
			test.want.file, test.want.Number = filepath.Join(dir, test.file), 1
			test.want.Verdict = cmp.Or(test.want.Verdict, scoring.Fail)
			write(t, test.want.file, test.text)
			got := load(t, dir)
			if got.Runs[0].trialsByCase = nil; !reflect.DeepEqual(got, &History{Runs: []Run{test.want}, path: dir}) {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}

var damagedFiles = []struct{ text, cause string }{
	{" \n", "the file is empty"},
	{"{\n\"summ", "bad.json:2: the file is cut off"},
	{"{\n<<<<<<< HEAD\n\"pass_rate\": 1\n=======\n\"pass_rate\": 0\n>>>>>>> tone\n}",
		"bad.json:2: the file has git conflict markers"},
	{"<<<<<<< HEAD\n{}", "bad.json:1: the file has git conflict markers"},
	{`{"pass_rate": 1} {"pass_rate": 1}`, "not valid JSON"},
	{`{"pass_rate": 1, "pass_rate": 0}`, "duplicate"},
	{`{"x": ` + strings.Repeat("[", 20_000), "depth"},
	{"{\"run_id\": \"caf\xe9\"}", "not UTF-8"},
	{`[0.9]`, "this is not a run"},
	{`null`, "no pass_rate"},
	{`{"summary": {"pass_rate": null}}`, "no pass_rate"},
	{`{"pass_rate": 85}`, `pass_rate is "85", not a number from 0 to 1`},
	{`{"pass_rate": -0.1}`, `pass_rate is "-0.1", not a number from 0 to 1`},
	{`{"pass_rate": "NaN"}`, `pass_rate is "NaN"`},
	{`{"pass_rate": 1, "avg_cost_usd": NaN}`, "NaN or infinite"},
	{`{"pass_rate": 1, "avg_cost_usd": -1}`, `avg_cost_usd is "-1", not a number of 0 or more`},
	{`{"pass_rate": 1, "avg_latency_ms": 1e999}`, `avg_latency_ms is "1e999"`},
	{`{"pass_rate": 1, "p95_latency_ms": "slow"}`, `p95_latency_ms is "slow"`},
	{`{"pass_rate": 1, "gate_passed": "maybe"}`, `gate_passed is "maybe", not true or false`},
	{`{"schema_version": 2, "pass_rate": 1}`, "upgrade argate"},
}

func TestLoadSkipsAndNamesDamagedFiles(t *testing.T) {
	for _, test := range damagedFiles {
		t.Run(test.cause, func(t *testing.T) {
			dir := t.TempDir()
			write(t, filepath.Join(dir, "bad.json"), test.text)
			write(t, filepath.Join(dir, "good.json"), `{"pass_rate": 1}`)
			history := load(t, dir)
			if len(history.Runs) != 1 || history.Runs[0].ID != "good" {
				t.Errorf("runs: %+v", history.Runs)
			}
			expectWarning(t, history.Warnings, "bad.json", test.cause)
		})
	}
}

// expectWarning wants one warning, which holds all the parts.
func expectWarning(t *testing.T, warnings []string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if len(warnings) != 1 || !strings.Contains(warnings[0], part) {
			t.Errorf("warnings are %q, want one with %q", warnings, part)
		}
	}
}

func TestPathsOfTheWrongKind(t *testing.T) {
	dir := t.TempDir()
	expectWarning(t, load(t, filepath.Join(dir, "missing")).Warnings, "missing: no such folder")

	if err := os.Mkdir(filepath.Join(dir, "old.json"), 0o700); err != nil {
		t.Fatal(err)
	}
	expectWarning(t, load(t, dir).Warnings, "old.json: this is not a plain file")

	file := filepath.Join(dir, "run.json")
	write(t, file, `{"pass_rate": 1}`)
	_, loadErr := Load(file)
	_, recordErr := Record(file, evaluation(1, 1), Stamp{Time: noon})
	for want, err := range map[string]error{"run.json: this file is not a ledger": loadErr,
		"run.json: this is a file": recordErr} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v", err)
		}
	}
}

func TestTimestampForms(t *testing.T) {
	for timestamp, want := range map[string]time.Time{
		"2026-05-01T12:00:00Z":             noon,
		"2026-05-01t12:00:00z":             noon,
		"2026-05-01T21:00:00.250000+09:00": noon.Add(250 * time.Millisecond),
		"2026-05-01T05:00:00-0700":         noon,
		"2026-05-01 14:00:00+02":           noon,
		"2026-05-01 14:00:00 +0200":        noon,
		"2026-05-01 12:00:00":              noon,
		"2026-05-01T12:00":                 noon,
		"2026-05-01":                       noon.Add(-12 * time.Hour),
		"20260501T120000Z":                 noon,
		"20260501":                         noon.Add(-12 * time.Hour),
		"2026-05-01 12:00:00 UTC":          noon,
		"2026-05-01 12:00:00 +0000 UTC":    noon,
		"2026/05/01 12:00":                 noon,
		"Fri, 01 May 2026 12:00:00 GMT":    noon,
		"May 1, 2026":                      noon.Add(-12 * time.Hour),
		"05/01/2026":                       {},
		"":                                 {},
	} {
		if got := (Run{Timestamp: timestamp}).Time(); !got.Equal(want) {
			t.Errorf("%q is %v, want %v", timestamp, got, want)
		}
	}
}

func TestOrderIgnoresFileNames(t *testing.T) {
	oldestFirst := []struct{ id, timestamp string }{
		{"y", ""},
		{"z", ""},
		{"x", "last week"},
		{"w", "2026-05-01T18:00:00+09:00"},
		{"u", "2026-05-01T10:00:00Z"},
		{"v", "2026-05-01T03:00:00-07:00"},
		{"t", "2026-05-01T10:00:00.5Z"},
		{"s", "2026-05-01T04:00:00-07:00"},
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 25 {
		dir := t.TempDir()
		for name, i := range random.Perm(len(oldestFirst)) {
			run := oldestFirst[i]
			write(t, filepath.Join(dir, fmt.Sprint(name, ".json")),
				fmt.Sprintf(`{"run_id": %q, "timestamp": %q, "pass_rate": 0.%d}`, run.id, run.timestamp, 9-i))
		}
		analysis, ids := load(t, dir).Analyze(Options{}), ""
		for _, run := range analysis.Runs {
			ids += run.ID
		}
		if ids != "yzxwuvts" || math.Abs(*analysis.Fits[0].Slope+0.1) > 1e-9 {
			t.Fatalf("the order is %s, and the slope %v", ids, *analysis.Fits[0].Slope)
		}
		expectWarning(t, analysis.Warnings, `"last week" is not a time`)
	}
}

func FuzzReadRun(f *testing.F) {
	_, recorded := record(f, f.TempDir(), evaluation(0.5, 2), Stamp{Time: noon})
	f.Add(string(recorded))
	for _, file := range readableFiles {
		f.Add(file.text)
	}
	for _, file := range damagedFiles {
		f.Add(file.text)
	}
	path := filepath.Join(f.TempDir(), "run.json")
	f.Fuzz(func(t *testing.T, text string) {
		write(t, path, text)
		loaded := load(t, filepath.Dir(path))
		if len(loaded.Runs) == 0 {
			expectWarning(t, loaded.Warnings, path+":")
			return
		}
		run := loaded.Runs[0]
		_, _ = LoadBaseline(filepath.Dir(path), 0) // It may refuse the run, and must not panic.
		history := History{Runs: []Run{run, run, run}}
		analysis := history.Analyze(Options{})
		if _, err := json.Marshal(analysis); err != nil || run.ID == "" || run.PassRate < 0 || run.PassRate > 1 ||
			analysis.Verdict != scoring.Pass {
			t.Fatalf("accepted %+v, which gives %s, %v", run, analysis.Verdict, err)
		}
	})
}

// manyRuns returns a history of copies of one run of 200 cases.
func manyRuns(b *testing.B, runs int) string {
	_, data := record(b, b.TempDir(), evaluation(0.9, 200), Stamp{Time: noon})
	dir := b.TempDir()
	for i := range runs {
		write(b, filepath.Join(dir, fmt.Sprint(i, ".json")), string(data))
	}
	return dir
}

func BenchmarkTrendOver10000RunsOf200Cases(b *testing.B) {
	const runs = 10_000
	dir := manyRuns(b, runs)
	b.ReportAllocs()
	for b.Loop() {
		if got := len(load(b, dir).Analyze(Options{}).Runs); got != runs {
			b.Fatalf("read %d runs", got)
		}
	}
}
