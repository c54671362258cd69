package metrics

import (
	"slices"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

const (
	// baselineRuns is how many passing runs the baseline is the median of.
	baselineRuns = 5
	// settlingRuns is how many set the first level, when none has been accepted.
	settlingRuns = 3
)

// A memory is what a gate knows of its earlier runs. Each ledger record
// carries it forward, so that deciding needs only the last record.
type memory struct {
	Levels map[string]*level `json:"levels"`
	// Misses counts, for each band, the latest runs that missed it.
	Misses map[string]int `json:"misses"`
	// Limits are those of the last run. A record may lack them.
	Limits limits.Set `json:"limits,omitempty"`
}

// A level is one limited value in the runs that shipped, oldest first.
type level struct {
	Recent []float64 `json:"recent"`
	// Start is the accepted run, or else the first few.
	Start      []float64 `json:"start"`
	IsAccepted bool      `json:"accepted,omitzero"`
}

func newMemory() *memory { return &memory{Levels: map[string]*level{}, Misses: map[string]int{}} }

// levelOf returns nil for a value with no baseline. m may be nil.
func (m *memory) levelOf(value string) *level {
	if m == nil || m.Levels[value] == nil || len(m.Levels[value].Recent) == 0 || len(m.Levels[value].Start) == 0 {
		return nil
	}
	return m.Levels[value]
}

// accepted is the level that drift is measured from: the first run, unless the
// next ones showed it to be a bad one.
func (l *level) accepted(limit spec.RegressionLimit) float64 {
	if limit.HigherIsWorse {
		return min(l.Start[0], median(l.Start))
	}
	return max(l.Start[0], median(l.Start))
}

// median leaves out the newest of an even number of runs,
// so that one run alone never moves it.
func median(values []float64) float64 {
	odd := values[:len(values)-1+len(values)%2]
	return slices.Sorted(slices.Values(odd))[len(odd)/2]
}

// countMiss returns how many runs in a row have now missed a band.
func (m *memory) countMiss(band string, isMiss bool) int {
	if m.Misses[band]++; !isMiss {
		delete(m.Misses, band)
	}
	return m.Misses[band]
}

// learn adds a run that shipped. A default is not a measurement, so sets no level.
func (m *memory) learn(limited []spec.RegressionLimit, now readings, isAccepted bool) {
	for _, limit := range limited {
		r := now[limit.Value]
		if r.number == nil || r.isDefault {
			continue
		}
		l := m.levelOf(limit.Value)
		if l == nil || isAccepted {
			m.Levels[limit.Value] = &level{Recent: []float64{*r.number}, Start: []float64{*r.number},
				IsAccepted: isAccepted}
			continue
		}
		l.Recent = append(l.Recent[max(0, len(l.Recent)+1-baselineRuns):], *r.number)
		if !l.IsAccepted && len(l.Start) < settlingRuns {
			l.Start = append(l.Start, *r.number)
		}
	}
}

// adopt remembers a run's limits, and returns a warning for each that is looser than in the last run.
func (m *memory) adopt(now limits.Set) (warnings []string) {
	for _, l := range limits.Loosened(m.Limits, now) {
		warnings = append(warnings, "a limit is looser than in the last record: "+problem.Quote(l.Name)+" "+l.How)
	}
	m.Limits = now
	return warnings
}
