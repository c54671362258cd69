package remote

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// recordRun records answers of 2,000 characters that differ in every run, with latency and cost. One in 50 fails.
func (m *team) recordRun(dir string, cases, number int) {
	r := rand.New(rand.NewPCG(uint64(number), 1))
	words := strings.Fields("the order refund will be sent to your account within five days after we receive it " +
		"please contact support")
	scorer := scoring.NewScorer(spec.Default(), scoring.Options{})
	for i := range cases {
		var answer strings.Builder
		for answer.Len() < 2000 {
			answer.WriteString(words[r.IntN(len(words))] + " ")
		}
		scorer.Add(scoring.Result{
			ID: fmt.Sprint("case-", i), Response: new(answer.String()), Passed: new(r.IntN(50) > 0),
			LatencyMS: new(float64(500 + r.IntN(900))), CostUSD: new(float64(1000+r.IntN(9000)) / 1e6),
		})
	}
	run, err := scorer.Score()
	m.must(err)
	m.must(os.MkdirAll(dir, 0o777))
	lineage := history.Lineage{CaseIDs: history.CaseIDs(run), Branch: "main"}
	baseline, err := history.LoadBaseline(dir, lineage, 0)
	m.must(err)
	stamp := history.Stamp{Time: time.Unix(int64(number)*60, 0), SharesAnswers: true}
	_, err = history.Record(dir, wording.Conclude(gate.Decide(run, baseline)), stamp, lineage)
	m.must(err)
}

func (m *team) megabytes(dir string) (size float64) {
	for _, text := range m.snapshot(dir) {
		size += float64(len(text)) / 1e6
	}
	return size
}

func (m *team) prune(dir string) {
	_, err := history.Prune(dir, history.DefaultKeep, nil)
	m.must(err)
}

// BenchmarkPrunedSize records 100 runs of 1,000 cases, and prunes them.
func BenchmarkPrunedSize(b *testing.B) {
	m := &team{TB: b}
	for b.Loop() {
		dir := b.TempDir()
		for i := range 100 {
			m.recordRun(dir, 1000, i)
		}
		b.ReportMetric(m.megabytes(dir), "MB-before")
		m.prune(dir)
		after := m.megabytes(dir)
		b.ReportMetric(after, "MB-after")
		if after >= 25 {
			b.Errorf("%.1f MB are left, want under 25", after)
		}
	}
}

// BenchmarkPull fills an empty folder from a branch that was pruned and pushed after every 50 runs of 1,000 cases.
func BenchmarkPull(b *testing.B) {
	m := newTeam(b)
	writer, reader, recorded := m.job(), m.job(), 0
	for _, runs := range []int{100, 1000} {
		for ; recorded < runs; recorded++ {
			m.recordRun(writer.Folder, 1000, recorded)
			if recorded%50 == 49 {
				m.prune(writer.Folder)
				m.push(writer)
			}
		}
		b.Run(fmt.Sprint(runs, " runs"), func(b *testing.B) {
			m := &team{TB: b}
			for b.Loop() {
				m.must(os.RemoveAll(reader.Folder))
				s, err := Open(b.Context(), reader.Options)
				m.must(err)
				m.pull(s)
				s.Close()
			}
		})
	}
}
