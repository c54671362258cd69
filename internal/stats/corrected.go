package stats

import "math"

// A Stratum is the labelled cases that got one verdict. A case weighs 1, and
// shares that among its labelled trials, so the counts need not be whole.
type Stratum struct {
	// Right is the part of Labelled that passes by its labels.
	Labelled, Right float64
}

// An Audit is a judge's verdicts on some cases, and true labels for a random sample of them.
type Audit struct {
	Cases int
	// PassRate is by the verdicts, over all the cases.
	PassRate       float64
	Passed, Failed Stratum
}

// An Estimate is a rate within its 95% interval.
type Estimate struct {
	Rate, Low, High float64
}

// CorrectedRate estimates the pass rate that labelling every case would give.
//
// The rate is that of PPI++ (Angelopoulos, Duchi and Zrnic, 2023): the mean label,
// plus λ times the gap between the verdicts' means on N unlabelled and n labelled
// cases. With the tuned λ = cov(label, verdict) / ((1 + n/N) var(verdict)), taken on
// the labelled cases, that is each stratum's rate weighted by its share of all cases.
//
// The paper's normal interval has no width when the judge agrees with every label.
// This one adds up the margins of the three rates in squares (MOVER), and tends to
// the paper's as labels are added. A stratum with no label may have any rate, and
// its verdict stands in the estimate.
func (a Audit) CorrectedRate() Estimate {
	labelled := a.Passed.Labelled + a.Failed.Labelled
	if math.Abs(labelled-float64(a.Cases)) < 1e-6 && math.Abs(a.Passed.Labelled/labelled-a.PassRate) < 1e-9 {
		return a.LabelledRate() // The verdicts have nothing to add.
	}
	share := agrestiCoull(a.PassRate, float64(a.Cases))
	passed, failed := a.Passed.rate(1), a.Failed.rate(0)
	rate := share.Rate*passed.Rate + (1-share.Rate)*failed.Rate

	slope := passed.Rate - failed.Rate
	byLow, byHigh := slope*(share.Low-share.Rate), slope*(share.High-share.Rate)
	margin := func(ofPassed, ofFailed, ofShare float64) float64 {
		return math.Hypot(math.Hypot(share.Rate*ofPassed, (1-share.Rate)*ofFailed), ofShare)
	}
	below := margin(passed.Rate-passed.Low, failed.Rate-failed.Low, min(byLow, byHigh))
	above := margin(passed.High-passed.Rate, failed.High-failed.Rate, max(byLow, byHigh))
	return Estimate{rate, max(rate-below, 0), min(rate+above, 1)}
}

// LabelledRate is the estimate from the labels alone.
func (a Audit) LabelledRate() Estimate {
	return Stratum{a.Passed.Labelled + a.Failed.Labelled, a.Passed.Right + a.Failed.Right}.rate(0)
}

// ChanceOfSample returns the two-sided p-value of the labelled cases' share of
// passing verdicts, had they been picked at random.
func (a Audit) ChanceOfSample() float64 {
	whole := func(count float64) int { return int(math.Round(count)) }
	all := Tally{Trials: a.Cases, Passes: whole(a.PassRate * float64(a.Cases))}
	drawn := whole(a.Passed.Labelled + a.Failed.Labelled)
	least, most := max(0, drawn-all.Failures()), min(drawn, all.Passes)
	seen := min(max(whole(a.Passed.Labelled), least), most)
	var atMost, atLeast float64
	for passes := least; passes <= most; passes++ {
		chance := hypergeometric(all, Tally{Trials: drawn, Passes: passes})
		if passes <= seen {
			atMost += chance
		}
		if passes >= seen {
			atLeast += chance
		}
	}
	return min(2*min(atMost, atLeast), 1)
}

func (s Stratum) rate(ifEmpty float64) Estimate {
	if s.Labelled == 0 {
		return Estimate{ifEmpty, 0, 1}
	}
	return agrestiCoull(s.Right/s.Labelled, s.Labelled)
}

// agrestiCoull keeps its coverage near 0 and 1, where Wilson's interval dips.
func agrestiCoull(rate, size float64) Estimate {
	padded := size + z95*z95
	centre := (rate*size + z95*z95/2) / padded
	margin := z95 * math.Sqrt(centre*(1-centre)/padded)
	return Estimate{rate, max(centre-margin, 0), min(centre+margin, 1)}
}
