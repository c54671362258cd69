package stats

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

func (t Tally) times(factor int) Tally { return Tally{t.Trials * factor, t.Passes * factor} }

// Pair is one case in the baseline and now. Each side has at least one trial.
type Pair struct{ Before, After Tally }

// Inverse swaps passes and failures, so that a test for a drop finds a rise.
func (p Pair) Inverse() Pair {
	return Pair{Tally{p.Before.Trials, p.Before.Failures()}, Tally{p.After.Trials, p.After.Failures()}}
}
