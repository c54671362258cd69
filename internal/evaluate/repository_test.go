package evaluate

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

// A repository is a suite whose case cI expects "good", and its history.
type repository struct {
	*testing.T
	specFile, prefix string
	cases, trials    int
	// global and top are more lines of the spec, and keys replaces those of some cases.
	global, top     string
	keys            map[int]string
	lacksConfidence bool
}

func newRepository(t *testing.T) *repository {
	t.Chdir(t.TempDir())
	r := &repository{T: t, specFile: "argate.yaml", prefix: "c", cases: 100, trials: 1, keys: map[int]string{}}
	r.checkOut("main")
	return r
}

func (r *repository) checkOut(branch string) {
	for name, value := range map[string]string{"GITHUB_SHA": "abc", "GITHUB_REF": "refs/heads/" + branch,
		"GITHUB_HEAD_REF": "", "GITHUB_BASE_REF": ""} {
		r.Setenv(name, value)
	}
}

// A system returns the fields of a case's row in one trial.
type system func(id, trial int) string

const (
	good   = `"response": "good"`
	bad    = `"response": "bad"`
	outage = `"error": "HTTP 503: overloaded"`
)

func healthy(int, int) string { return good }

// with gives the cases from first up to end another row.
func (s system) with(first, end int, fields string) system {
	return func(id, trial int) string {
		if first <= id && id < end {
			return fields
		}
		return s(id, trial)
	}
}

func failing(first, end int) system { return system(healthy).with(first, end, bad) }

func taking(milliseconds float64) system {
	return func(id, _ int) string { return fmt.Sprintf(`%s, "latency_ms": %f`, good, milliseconds+float64(id)) }
}

func (r *repository) edit(first, end int, keys string) {
	for i := first; i < end; i++ {
		r.keys[i] = keys
	}
}

func (r *repository) try(s system, past Past) (*scoring.Evaluation, error) {
	var cases, rows strings.Builder
	for i := range r.cases {
		keys, isEdited := r.keys[i]
		if !isEdited {
			keys = "expected_all: good"
		}
		fmt.Fprintf(&cases, "  - {id: %s%d, %s}\n", r.prefix, i, keys)
		for trial := range r.trials {
			fmt.Fprintf(&rows, "{\"id\": \"%s%d\", %s}\n", r.prefix, i, s(i, trial))
		}
	}
	confidence := "confidence: 0.95"
	if r.lacksConfidence {
		confidence = ""
	}
	r.write(r.specFile, "global:\n  minimum_pass_rate: 0\n  "+confidence+"\n "+
		" "+r.global+"\n"+r.top+"\ncases:\n"+cases.String())
	r.must(os.MkdirAll("h", 0o777))
	job := Job{Spec: r.specFile, Results: []string{"-"}, Stdin: strings.NewReader(rows.String()), Past: past}
	job.CheckCaseFiles = func([]string) error { return nil }
	return Run(r.Context(), job)
}

func (r *repository) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *repository) write(path, text string) { r.must(os.WriteFile(path, []byte(text), 0o666)) }

// A verdict is an evaluation, to make claims about.
type verdict struct {
	*repository
	*scoring.Evaluation
}

func (r *repository) judge(s system, past Past) verdict {
	r.Helper()
	e, err := r.try(s, past)
	r.must(err)
	return verdict{r, e}
}

func (r *repository) propose(s system) verdict { return r.judge(s, Past{Baseline: "h"}) }

func (r *repository) accept(s system) verdict { return r.judge(s, Past{Baseline: "h", Accept: true}) }

func (r *repository) merge(times int, s system) (last verdict) {
	for range times {
		last = r.judge(s, Past{Baseline: "h", History: "h"})
	}
	return last
}

// runs lists the history's files, oldest first.
func (r *repository) runs() []string {
	paths, err := filepath.Glob("h/*.json")
	r.must(err)
	timestamp := func(path string) string {
		_, rest, _ := strings.Cut(r.read(path), `"timestamp": `)
		return rest[:min(len(rest), 40)]
	}
	slices.SortFunc(paths, func(a, b string) int { return strings.Compare(timestamp(a), timestamp(b)) })
	return paths
}

func (r *repository) read(path string) string {
	text, err := os.ReadFile(path)
	r.must(err)
	return string(text)
}

func (r *repository) replaceIn(path, old, replacement string) {
	r.write(path, strings.Replace(r.read(path), old, replacement, 1))
}

func (v verdict) is(want scoring.Verdict) verdict {
	v.Helper()
	if v.Verdict != want {
		v.Fatalf("got %s, want %s: %q", v.Verdict, want, v.Summary.GateReasons)
	}
	return v
}

func (v verdict) breaks(first, end int) verdict {
	v.Helper()
	want := []string{}
	for i := first; i < end; i++ {
		want = append(want, fmt.Sprint(v.prefix, i))
	}
	if !slices.Equal(v.Comparison.Broken, want) {
		v.Fatalf("broken are %v, want %v", v.Comparison.Broken, want)
	}
	return v
}

func (v verdict) says(words string) {
	v.Helper()
	if said := strings.Join(slices.Concat(v.Summary.GateReasons, v.Warnings), "\n"); !strings.Contains(said, words) {
		v.Fatalf("want %q in:\n%s", words, said)
	}
}

func (r *repository) refuses(s system, words string) {
	r.Helper()
	if _, err := r.try(s, Past{Baseline: "h", History: "h"}); err == nil || !strings.Contains(err.Error(), words) {
		r.Fatalf("got %v, want an error that says %q", err, words)
	}
}
