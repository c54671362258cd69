//go:build !race

package gate_test

import (
	"fmt"
	"hash/crc32"
	"os"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
)

// tellingSeeds are those of 5,000 whose sprints go otherwise when one of the gate's conditions is left out.
var tellingSeeds = []int{
	0, 2, 4, 6, 12, 14, 18, 20, 24, 26, 28, 32, 36, 38, 40, 44, 54, 56, 58, 66, 68, 76, 80, 84, 86, 94, 98, 102,
	114, 134, 140, 142, 144, 152, 172, 226, 232, 256, 258, 264, 288, 290, 294, 296, 310, 322, 338, 372, 388, 394,
	400, 482, 541, 554, 612, 614, 636, 656, 694, 708, 806, 820, 1154, 1178, 1248, 2002, 2126, 3306, 4868,
}

const goldenSprints = "testdata/sprints.txt"

// The golden file has a line for each sprint: the first letter of each verdict, and a checksum of all that was said.
func TestSprintsAreAsRecorded(t *testing.T) {
	t.Parallel()
	want, _ := os.ReadFile(goldenSprints) // Without it, every sprint differs.
	var got strings.Builder
	for _, seed := range tellingSeeds {
		said, letters := newSprint(seed).live(func(*scoring.Evaluation, *gate.Reference) {}), ""
		for _, job := range said {
			letters += job[:1]
		}
		all := strings.Join(said, "\n")
		if testing.Verbose() {
			t.Logf("sprint %d:\n%s", seed, all)
		}
		line := fmt.Sprintf("%04d %s %08x\n", seed, letters, crc32.ChecksumIEEE([]byte(all)))
		if got.WriteString(line); !*update && !strings.Contains(string(want), line) {
			t.Errorf("sprint %d goes otherwise; compare the output of -v before and after your change", seed)
		}
	}
	if *update {
		if err := os.WriteFile(goldenSprints, []byte(got.String()), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestWhateverHappensAStoredRunGetsTheSameVerdictAndAFlawlessOneNoBlame(t *testing.T) {
	t.Parallel()
	for seed := range 20 {
		newSprint(seed).live(func(e *scoring.Evaluation, reference *gate.Reference) {
			var stored scoring.Evaluation
			if text, err := json.Marshal(e); err != nil || json.Unmarshal(text, &stored) != nil {
				t.Fatalf("sprint %d has a run that cannot be stored: %v", seed, err)
			}
			again := decide(&stored, reference)
			if again.Warnings = e.Warnings; gist(again) != gist(e) {
				t.Fatalf("sprint %d:\n%s\nand once stored:\n%s", seed, gist(e), gist(again))
			}
			for _, f := range e.Findings {
				if e.Summary.PassRate == 1 && f.Rule == "global.allowed_regression" && f.Verdict == scoring.Fail {
					t.Fatalf("sprint %d: %s", seed, f.Message)
				}
			}
		})
	}
}
