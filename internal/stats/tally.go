package stats

import "cmp"

// Tally counts one case's trials in one run, or in several pooled.
type Tally struct{ Trials, Passes int }

// Failures counts the trials that did not pass.
func (t Tally) Failures() int { return t.Trials - t.Passes }

// Share is the share of the trials that passed, and 0 when there are none.
func (t Tally) Share() float64 { return float64(t.Passes) / float64(max(t.Trials, 1)) }

// IsMixed reports whether some trials passed and some failed.
func (t Tally) IsMixed() bool { return 0 < t.Passes && t.Passes < t.Trials }

// Plus pools two tallies.
func (t Tally) Plus(other Tally) Tally {
	return Tally{t.Trials + other.Trials, t.Passes + other.Passes}
}

// Minus takes a part out of a pooled tally.
func (t Tally) Minus(part Tally) Tally { return Tally{t.Trials - part.Trials, t.Passes - part.Passes} }

// Reversed swaps passes and failures.
func (t Tally) Reversed() Tally { return Tally{t.Trials, t.Failures()} }

// Pair is one case in the baseline and now.
type Pair struct{ Before, After Tally }

func (p Pair) both() Tally { return p.Before.Plus(p.After) }

func (t Tally) compare(other Tally) int { return cmp.Or(t.Trials-other.Trials, t.Passes-other.Passes) }

// compare keeps together the pairs that differ only in which trials fell on which side.
func (p Pair) compare(other Pair) int {
	return cmp.Or(p.both().compare(other.both()), p.After.compare(other.After))
}

// Pooled returns each pair's trials on both sides together.
func Pooled(pairs []Pair) []Tally {
	pooled := make([]Tally, len(pairs))
	for i, p := range pairs {
		pooled[i] = p.both()
	}
	return pooled
}
