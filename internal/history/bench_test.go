package history_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// BenchmarkLoadBaseline reads histories of 1,000 cases, one of which always fails.
func BenchmarkLoadBaseline(b *testing.B) {
	scorer := scoring.NewScorer(spec.Default(), scoring.Options{})
	for i := range 1000 {
		scorer.Add(scoring.Result{ID: fmt.Sprint("c", i), Passed: new(i > 0), LatencyMS: new(800.0)})
	}
	run, err := scorer.Score()
	if err != nil {
		b.Fatal(err)
	}
	dir, lineage, recorded := b.TempDir(), history.Lineage{CaseIDs: history.CaseIDs(run)}, 0
	for _, runs := range []int{50, 500} {
		for ; recorded < runs; recorded++ {
			if _, err := history.Record(dir, run, history.Stamp{Time: time.Unix(int64(recorded)*60, 0)},
				lineage); err != nil {
				b.Fatal(err)
			}
		}
		b.Run(fmt.Sprint(runs, " runs"), func(b *testing.B) {
			for b.Loop() {
				if baseline, err := history.LoadBaseline(dir, lineage, 0); err != nil || baseline.Runs != runs {
					b.Fatal(baseline, err)
				}
			}
		})
	}
}
