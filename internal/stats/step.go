package stats

import "slices"

const (
	// fewestForStep is the shortest series to search. In a shorter one, values
	// are too often equal by chance to say anything about the noise.
	fewestForStep = 5
	// stepOverLine is the squared error, in variances, that a step must save over
	// a straight line. Any slide splits into a high half and a low half.
	stepOverLine = 6
)

// A Step is a jump from one level to another.
type Step struct {
	// Index is that of the first value at the new level.
	Index int
	// Before and After are the means on either side, as far as the next step.
	Before, After float64
	// PValue is two-sided, and multiplied by the number of places searched.
	PValue float64
}

// A StepTest gives the two-sided p-value of a change at one place in a stretch of a series, from
// more than its values. It need only be precise near alpha. Where it is not ok, a t-test stands in.
type StepTest func(first, at, end int, isFall bool, alpha float64) (pValue float64, ok bool)

// Steps returns, in order, the jumps in a series that have a p-value of at most
// alpha and that a straight line does not explain. It splits the series where
// two levels fit best, and then searches each side. test may be nil.
func Steps(values []float64, alpha float64, test StepTest) []Step {
	scaled, scale := scaleDown(values)
	steps := splitAtSteps(scaled, 0, alpha, test)
	for i := range steps {
		start, at, end := 0, steps[i].Index, len(values)
		if i > 0 {
			start = steps[i-1].Index
		}
		if i+1 < len(steps) {
			end = steps[i+1].Index
		}
		steps[i].Before = scaleUp(plateauOf(scaled[start:at]).mean, scale)
		steps[i].After = scaleUp(plateauOf(scaled[at:end]).mean, scale)
	}
	return steps
}

// splitAtSteps searches the part of a series that begins at the index first.
func splitAtSteps(values []float64, first int, alpha float64, test StepTest) []Step {
	if len(values) < fewestForStep {
		return nil
	}
	at, before, after := bestSplit(values)
	squaredError, freedom := before.squaredError+after.squaredError, float64(len(values)-2)
	scatter := squaredError / freedom
	if FitLine(values).squaredError-squaredError <= stepOverLine*scatter {
		return nil
	}
	places := float64(len(values) - 1)
	p := studentTails(after.mean-before.mean, scatter*(1/before.size+1/after.size), freedom)
	if test != nil {
		if better, ok := test(first, first+at, first+len(values), after.mean < before.mean, alpha/places); ok {
			p = better
		}
	}
	if p *= places; p > alpha {
		return nil
	}
	return slices.Concat(
		splitAtSteps(values[:at], first, alpha, test),
		[]Step{{Index: first + at, PValue: p}},
		splitAtSteps(values[at:], first+at, alpha, test),
	)
}

// bestSplit returns the two plateaus that leave the least squared error.
func bestSplit(values []float64) (at int, before, after plateau) {
	tails := make([]plateau, len(values)+1)
	for i, value := range slices.Backward(values) {
		tails[i] = tails[i+1].with(value)
	}
	var head plateau
	for i := 1; i < len(values); i++ {
		head = head.with(values[i-1])
		if at == 0 || head.squaredError+tails[i].squaredError < before.squaredError+after.squaredError {
			at, before, after = i, head, tails[i]
		}
	}
	return at, before, after
}

// A plateau is a stretch of values, fitted by their mean.
type plateau struct {
	size, mean, squaredError float64
}

func plateauOf(values []float64) (p plateau) {
	for _, value := range values {
		p = p.with(value)
	}
	return p
}

// with adds a value by Welford's update, which leaves equal values no error at all.
func (p plateau) with(value float64) plateau {
	miss := value - p.mean
	p.size++
	p.mean += miss / p.size
	p.squaredError += miss * (value - p.mean)
	return p
}
