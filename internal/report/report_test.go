package report

import (
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

var update = flag.Bool("update", false, "rewrite the golden files")

func checkGolden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name+".golden")
	if *update {
		if err := files.Write(path, []byte(got)); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("%s differs; run with -update if this is right:\n%s", path, got)
	}
}

func TestEvaluationGolden(t *testing.T) {
	for name, e := range map[string]*scoring.Evaluation{
		"pass": passingEvaluation(), "regression": regressedEvaluation(), "hostile": evaluationSaying(hostileText),
	} {
		for _, f := range Formats() {
			checkGolden(t, name+"."+string(f), rendered(t, e, f, Options{}))
		}
	}
}

func TestUnknownFormatNamesTheKnownOnes(t *testing.T) {
	err := FromEvaluation(passingEvaluation()).Write(io.Discard, "yaml", Options{})
	if err == nil || !strings.Contains(err.Error(), "junit") {
		t.Errorf("got %v", err)
	}
}

func TestWriteErrorsAreReturned(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	for _, f := range Formats() {
		if FromEvaluation(passingEvaluation()).Write(closed, f, Options{}) == nil {
			t.Errorf("%s lost the error", f)
		}
	}
}

func TestTableKeepsWholeCells(t *testing.T) {
	for _, width := range []int{60, 100, 200} {
		out := rendered(t, regressedEvaluation(), Table, Options{Width: width})
		if !regexp.MustCompile(`composite +4 of 4 +100% +75% +\+25 points\n`).MatchString(out) {
			t.Errorf("at width %d:\n%s", width, out)
		}
	}
}

func TestColorChangesNothingElse(t *testing.T) {
	colored := rendered(t, regressedEvaluation(), Table, Options{Color: true})
	stripped := regexp.MustCompile("\x1b\\[[0-9;]+m").ReplaceAllString(colored, "")
	if stripped == colored || stripped != rendered(t, regressedEvaluation(), Table, Options{}) {
		t.Errorf("got:\n%s", colored)
	}
}

func TestJSONCommandAcrossWrites(t *testing.T) {
	const text = `["##[a ##vso[b #[c"]`
	for split := range len(text) {
		var out strings.Builder
		w := &logSafeJSON{out: &out}
		for _, part := range []string{text[:split], text[split:]} {
			if _, err := io.WriteString(w, part); err != nil {
				t.Fatal(err)
			}
		}
		var back []string
		if err := json.Unmarshal([]byte(out.String()), &back); err != nil || back[0] != text[2:len(text)-2] ||
			strings.Count(out.String(), `\u005b`) != 2 {
			t.Errorf("split at %d gave %s (%v)", split, &out, err)
		}
	}
}

func BenchmarkWrite(b *testing.B) {
	e := largeEvaluation(100_000, 20, "")
	for _, f := range Formats() {
		b.Run(string(f), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				if err := FromEvaluation(e).Write(io.Discard, f, Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
