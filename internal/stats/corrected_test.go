package stats

import (
	"math"
	"math/rand/v2"
	"testing"
)

// The formulas of ppi_mean_ci in ppi_py, on the counts of a large audit.
func TestCorrectedRateIsThatOfPPI(t *testing.T) {
	const n, unlabelled = 10_000.0, 30_000.0
	const label, verdict, both, verdictElsewhere = 0.70, 0.78, 0.68, 0.77
	covariance, variance := both-label*verdict, verdict*(1-verdict)
	lambda := covariance / ((1 + n/unlabelled) * variance)
	want := label + lambda*(verdictElsewhere-verdict)
	rectifier := label*(1-label) - 2*lambda*covariance + lambda*lambda*variance
	width := 2 * z95 * math.Sqrt(rectifier/n+lambda*lambda*verdictElsewhere*(1-verdictElsewhere)/unlabelled)

	got := Audit{
		Cases: n + unlabelled, PassRate: (n*verdict + unlabelled*verdictElsewhere) / (n + unlabelled),
		Passed: Stratum{n * verdict, n * both}, Failed: Stratum{n * (1 - verdict), n * (label - both)},
	}.CorrectedRate()
	if math.Abs(got.Rate-want) > 1e-12 || math.Abs((got.High-got.Low)/width-1) > 0.01 {
		t.Errorf("got %+v, want %v in an interval %v wide", got, want, width)
	}
}

type auditSetting struct {
	name                            string
	cases, labels                   int
	truth, passesRight, passesWrong float64
}

func (s auditSetting) audit(random *rand.Rand) Audit {
	a := Audit{Cases: s.cases}
	for i := range s.cases {
		right, chance, stratum := 0.0, s.passesWrong, &a.Failed
		if random.Float64() < s.truth {
			right, chance = 1, s.passesRight
		}
		if random.Float64() < chance {
			stratum = &a.Passed
			a.PassRate++
		}
		if i < s.labels {
			stratum.Labelled++
			stratum.Right += right
		}
	}
	a.PassRate /= float64(s.cases)
	return a
}

// With -v, this prints the table of docs/reference/calibrate.md.
func TestCorrectedRateKeepsItsCoverage(t *testing.T) {
	const audits = 2000
	for _, s := range []auditSetting{
		{"lenient", 600, 150, .7, .97, .33},
		{"lenient", 600, 30, .7, .97, .33},
		{"lenient", 600, 10, .7, .97, .33},
		{"lenient", 600, 150, .98, .97, .33},
		{"lenient", 600, 30, .98, .97, .33},
		{"lenient", 600, 30, .02, .97, .33},
		{"lenient", 150, 150, .7, .97, .33},
		{"nearly right", 600, 50, .7, .99, .03},
		{"always right", 600, 150, .7, 1, 0},
		{"coin", 600, 150, .7, .5, .5},
		{"passes all", 600, 50, .9, 1, 1},
	} {
		random := rand.New(rand.NewPCG(1, 2))
		var covered, width, widthAlone float64
		for range audits {
			a := s.audit(random)
			got, alone := a.CorrectedRate(), a.LabelledRate()
			if !(got.Low <= got.Rate && got.Rate <= got.High && got.Low < got.High) {
				t.Fatalf("%+v gives %+v", a, got)
			}
			if got.Low <= s.truth && s.truth <= got.High {
				covered++
			}
			width += got.High - got.Low
			widthAlone += alone.High - alone.Low
		}
		t.Logf("| %s | %.0f%% | %d of %d | %.1f%% | %.1f | %.1f |",
			s.name, 100*s.truth, s.labels, s.cases, 100*covered/audits, 100*width/audits, 100*widthAlone/audits)
		if covered/audits < 0.935 {
			t.Errorf("%+v: the interval holds the truth in %v of audits", s, covered/audits)
		}
	}
}
