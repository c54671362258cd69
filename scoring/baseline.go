package scoring

import (
	"iter"
	"math"

	"github.com/argate/argate/internal/history/memory"
	"github.com/argate/argate/internal/text/figure"
)

// A Baseline is the earlier run, or history of runs, that a run is compared with.
type Baseline struct {
	// Runs is how many runs of a history it stands on. It is zero for a single report.
	Runs int
	// FirstRun stands for a history with nothing to compare with yet. The other
	// fields are then not read.
	FirstRun bool

	Figures
	// MayBeRounded allows the figures a report's rounding as slack. The Python
	// tool's reports hold no others.
	MayBeRounded bool
	// TagPassRates maps each tag to its pass rate.
	TagPassRates map[string]float64
	// Cases is empty when only the totals are known.
	Cases []BaselineCase
	// Memory, if set, is all that is known of the cases, and Cases only sums it
	// up. It is opaque: its fields may change in any release.
	Memory *memory.Memory
	// Wholes yields cases' ids, each with its last passing trial. It may be nil,
	// and is called only when a case has a [Before].
	Wholes iter.Seq2[string, *Whole]
	// Filtered says that the run left some of its spec's cases out.
	Filtered bool
	// Superseded says that the run is an intended change, and is to be the new
	// level. It is still compared, but no regression counts against it.
	Superseded bool
	// Warnings are doubts about the files that the baseline was read from.
	Warnings []string
}

// A BaselineCase is one case's trials in a baseline.
type BaselineCase struct {
	ID string
	// ChecksHash is empty when it is not known. The checks then count as unchanged.
	ChecksHash     string
	Trials, Passes int
	AvgLatencyMS   *float64
	AvgCostUSD     *float64
	Excerpt        string
}

// A baselineKind says what a baseline can show.
type baselineKind int

const (
	noBaseline     baselineKind = iota
	emptyHistory                // nothing yet
	reportTotals                // one run's totals
	historyTotals               // several runs' totals
	reportOfCases               // one run, case by case
	historyOfCases              // each case's memory, and the spread between runs
)

func (b *Baseline) kind() baselineKind {
	switch {
	case b == nil:
		return noBaseline
	case b.FirstRun:
		return emptyHistory
	case len(b.Cases) == 0 && b.Runs == 0:
		return reportTotals
	case len(b.Cases) == 0:
		return historyTotals
	case b.Runs == 0:
		return reportOfCases
	}
	return historyOfCases
}

// BaselineOf sums up a history's memory: the levels of the cases that its latest run had.
func BaselineOf(m *memory.Memory) *Baseline {
	b := &Baseline{Runs: m.Runs, Memory: m}
	var levels []level
	for _, known := range m.Cases {
		trials, share := m.Level(known)
		if known.Absent > 0 || trials.Trials == 0 {
			continue
		}
		c := BaselineCase{ID: known.ID, ChecksHash: known.Hash, Trials: trials.Trials, Passes: trials.Passes, Excerpt: known.Answer}
		for _, s := range drifting {
			if mean := known.Mean(s.name); mean != nil {
				*s.drift.inBaselineCase(&c) = new(mean.Value)
			}
		}
		b.Cases = append(b.Cases, c)
		levels = append(levels, level{share, known.Tags})
	}
	b.FirstRun = len(b.Cases) == 0
	b.total(levels)
	return b
}

// A level is the share of passes and the tags of one of a baseline's cases.
type level struct {
	share float64
	tags  []string
}

// total sets the figures from the baseline's cases, whose levels are given.
func (b *Baseline) total(levels []level) {
	var shares []float64
	sharesOfTag := map[string][]float64{}
	for _, l := range levels {
		shares = append(shares, l.share)
		for tag := range distinct(l.tags) {
			sharesOfTag[tag] = append(sharesOfTag[tag], l.share)
		}
	}
	b.Figures, b.TagPassRates = Figures{}, map[string]float64{}
	if rate := mean(shares); rate != nil {
		b.PassRate = *rate
	}
	for tag, shares := range sharesOfTag {
		b.TagPassRates[tag] = *mean(shares)
	}
	for _, s := range drifting {
		var values []float64
		for i := range b.Cases {
			values = appendKnown(values, *s.drift.inBaselineCase(&b.Cases[i]))
		}
		*s.drift.inFigures(&b.Figures) = mean(values)
	}
}

// memory returns what the baseline knows of its cases. One that was filled in
// by hand is taken as a single run.
func (b *Baseline) memory() *memory.Memory {
	if b.Memory != nil {
		return b.Memory
	}
	run := Evaluation{Cases: make([]Outcome, len(b.Cases))}
	for i := range b.Cases {
		c := &b.Cases[i]
		run.Cases[i] = Outcome{ID: c.ID, ChecksHash: c.ChecksHash, Trials: c.Trials, Passes: c.Passes, Excerpt: c.Excerpt}
		for _, s := range drifting {
			*s.drift.inOutcome(&run.Cases[i]) = *s.drift.inBaselineCase(c)
		}
	}
	m := &memory.Memory{}
	run.Teach(m)
	return m
}

// narrowed returns the totals of only the cases that a filtered run has, or nil if it has none.
func (b *Baseline) narrowed(cases []Outcome) *Baseline {
	byID := make(map[string]*BaselineCase, len(b.Cases))
	for i := range b.Cases {
		byID[memory.Key(b.Cases[i].ID)] = &b.Cases[i]
	}
	narrowed := &Baseline{Runs: b.Runs}
	var levels []level
	for i := range cases {
		if c := byID[memory.Key(cases[i].ID)]; c != nil {
			narrowed.Cases = append(narrowed.Cases, *c)
			levels = append(levels, level{memory.Tally{Trials: c.Trials, Passes: c.Passes}.Share(), cases[i].Tags})
		}
	}
	if len(levels) == 0 {
		return nil
	}
	narrowed.total(levels)
	return narrowed
}

// slack returns how far a figure may lie from the value that it was rounded from.
func (b *Baseline) slack(value float64, decimals int) float64 {
	if !b.MayBeRounded {
		return 0
	}
	return roundingOf(value, decimals)
}

func roundingOf(value float64, decimals int) float64 {
	if figure.Round(value, decimals) != value {
		return 0
	}
	return math.Pow10(-decimals) / 2
}
