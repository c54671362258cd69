package rules

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

var scans = map[string]change.Scan{
	"unreachable-code": UnreachableCode, "swallowed-error": SwallowedError, "silent-failure": SilentFailure,
	"empty-error": EmptyError, "magic-number": MagicNumber, "unseeded-random": UnseededRandom,
	"clock-read": ClockRead, "type-check-off": TypeCheckOff,
}

// marker ends each line of a sample on which its rule must fire. The rule never sees it.
const marker = " ◀"

func samplesOf(t testing.TB, rule string) []txtar.File {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", rule+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestRulesFireOnMarkedLinesOnly(t *testing.T) {
	for rule, scan := range scans {
		for _, sample := range samplesOf(t, rule) {
			var want []int
			for i, line := range strings.Split(string(sample.Data), "\n") {
				if strings.HasSuffix(line, marker) {
					want = append(want, i+1)
				}
			}
			text := strings.ReplaceAll(string(sample.Data), marker, "")
			for _, lineBreak := range []string{"\n", "\r\n"} {
				f := source.Parse(sample.Name, []byte(strings.ReplaceAll(text, "\n", lineBreak)))
				var got []int
				for _, hit := range scan(f, 0) {
					got = append(got, hit.Line)
				}
				if !f.Balanced || !slices.Equal(got, want) {
					t.Errorf("%s in %s with %q: lines %v, want %v (balanced: %v)", rule, sample.Name, lineBreak, got,
						want, f.Balanced)
				}
			}
		}
	}
}

func TestHalfWrittenCodeGivesHitsInsideTheFile(t *testing.T) {
	for rule, scan := range scans {
		for _, sample := range samplesOf(t, rule) {
			text := []byte(strings.ReplaceAll(string(sample.Data), marker, ""))
			for cut := range text {
				for _, part := range [][]byte{text[:cut], text[cut:]} {
					f := source.Parse(sample.Name, part)
					if slices.ContainsFunc(scan(f, 0),
						func(h change.Hit) bool { return h.Line < 1 || h.Line > len(f.Lines) }) {
						t.Fatalf("%s fires outside %q", rule, part)
					}
				}
			}
		}
	}
}
