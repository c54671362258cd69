package calibrate

import (
	"errors"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const (
	// These count labelled cases. Below the first there is no report, and below the second a warning.
	fewestLabels = 10
	enoughLabels = 30
	// unlikelySample is the p-value below which labels were plainly not picked at random.
	unlikelySample = 0.001
	// weakKappa is where agreement is by custom called no better than fair.
	weakKappa = 0.4

	method = "prediction-powered inference with power tuning (PPI++), with the case as the unit and a 95% interval; " +
		"it needs labels picked at random"
)

// Measure compares the verdicts of a suite with its labels.
func Measure(s *Suite) (*Calibration, error) {
	c := &Calibration{
		SchemaVersion: scoring.SchemaVersion, Gate: "calibrate", Verdict: scoring.Pass, Method: method,
		Variant:  s.Variant,
		Warnings: slices.Clone(s.Warnings),
	}
	m := measurer{Calibration: c}
	for _, each := range s.Cases {
		m.add(each)
	}
	switch {
	case c.Cases == 0:
		return nil, errors.New(`no result has a verdict; give each a "passed", or pass a --spec with checks, and see ` +
			`argate evaluate for any errors`)
	case c.LabelledCases < fewestLabels:
		return nil, fmt.Errorf("only %d of the labelled cases have a verdict, and at least %d are needed; "+
			"see argate evaluate for why %s have none",
			c.LabelledCases, fewestLabels, problem.QuoteSome(m.unusedLabels))
	}
	c.PassRate = m.passShares / float64(c.Cases)
	m.audit.Cases, m.audit.PassRate = c.Cases, c.PassRate
	c.CorrectedPassRate, c.LabelledPassRate = rateOf(m.audit.CorrectedRate()), rateOf(m.audit.LabelledRate())
	c.Agreement, c.Kappa = float64(c.TruePasses+c.TrueFailures)/float64(c.Labels), c.kappa()
	m.explain()
	return c, nil
}

func rateOf(e stats.Estimate) Rate {
	return Rate{figure.Round(e.Rate, 6), figure.Round(e.Low, 6), figure.Round(e.High, 6)}
}

func (c *Calibration) kappa() *float64 {
	passed, right := c.TruePasses+c.FalsePasses, c.TruePasses+c.FalseFailures
	// This is how many would disagree by chance, times the number of labels.
	byChance := passed*(c.Labels-right) + right*(c.Labels-passed)
	if byChance == 0 {
		return nil
	}
	return new(1 - float64(c.Labels*(c.FalsePasses+c.FalseFailures))/float64(byChance))
}

// A measurer fills in a Calibration, case by case.
type measurer struct {
	*Calibration
	audit      stats.Audit
	passShares float64
	// lastLabelled counts the cases up to the last that has a label.
	lastLabelled int
	unjudged     int
	unusedLabels []string
}

func (m *measurer) add(c *Case) {
	var verdicts stats.Tally
	var labelled []*Answer
	for i, trial := range c.trials() {
		a := c.Answers[i]
		if a.Verdict == nil {
			m.unjudged++
			if a.label != nil {
				m.unusedLabels = append(m.unusedLabels, a.ID)
			}
			continue
		}
		verdicts.Trials++
		verdicts.Passes += a.Verdict.Passes
		if a.label != nil {
			labelled = append(labelled, a)
			m.compare(c, a, trial)
		}
	}
	if verdicts.Trials > 0 {
		m.Cases++
		m.passShares += verdicts.Share()
	}
	if len(labelled) > 0 {
		m.LabelledCases++
		m.lastLabelled = m.Cases
	}
	for _, a := range labelled {
		stratum, weight := &m.audit.Failed, 1/float64(len(labelled))
		if a.Verdict.Passes > 0 {
			stratum = &m.audit.Passed
		}
		stratum.Labelled += weight
		if a.label.passed {
			stratum.Right += weight
		}
	}
}

func (m *measurer) compare(c *Case, a *Answer, trial int) {
	m.Labels++
	o, passed := a.Verdict, a.Verdict.Passes > 0
	switch {
	case passed && a.label.passed:
		m.TruePasses++
		return
	case passed:
		m.FalsePasses++
	case a.label.passed:
		m.FalseFailures++
	default:
		m.TrueFailures++
		return
	}
	d := Disagreement{
		ID: o.ID, Passed: passed, Label: a.label.passed, Notes: o.Notes, JudgeReason: o.JudgeReason,
		Input: o.Input, Excerpt: o.Excerpt, Whole: o.Whole, Place: a.label.place,
	}
	if len(c.Answers) > 1 {
		d.Trial = &trial
	}
	m.Disagreements = append(m.Disagreements, d)
}

func (m *measurer) explain() {
	percent, rate := figure.Percent.Format, m.CorrectedPassRate
	m.Headline = fmt.Sprintf("the corrected pass rate is %s (%s to %s), and the verdicts say %s",
		percent(rate.Estimate), percent(rate.Low), percent(rate.High), percent(m.PassRate))
	if m.Reasons = m.doubts(); len(m.Reasons) > 0 {
		m.Verdict = scoring.Warn
	}
	kappa := "undefined, as all are the same"
	if m.Kappa != nil {
		kappa = fmt.Sprintf("%.2f", *m.Kappa)
	}
	m.Reasons = append(m.Reasons,
		fmt.Sprintf("The verdicts agree with %d of %d labels (%s), and Cohen's kappa is %s",
			m.TruePasses+m.TrueFailures, m.Labels, percent(m.Agreement), kappa),
		"The corrected rate holds only if the labelled answers were picked at random, as --sample picks them")
	if m.unjudged > 0 {
		m.Warnings = append(m.Warnings, "left out "+figure.Count(m.unjudged, "result")+" with an error or no verdict")
	}
	if len(m.unusedLabels) > 0 {
		m.Warnings = append(m.Warnings,
			"left out the labels of answers with no verdict: "+problem.QuoteSome(m.unusedLabels))
	}
}

// doubts are the reasons not to trust the labels or the verdicts.
func (m *measurer) doubts() (doubts []string) {
	percent := figure.Percent.Format
	switch {
	case m.audit.ChanceOfSample() < unlikelySample:
		doubts = append(doubts,
			fmt.Sprintf("The labels are not a random sample: the verdicts pass %s of the labelled cases, and %s of all",
				percent(m.audit.Passed.Labelled/float64(m.LabelledCases)), percent(m.PassRate)))
	case m.lastLabelled == m.LabelledCases && m.Cases-m.LabelledCases >= fewestLabels:
		doubts = append(doubts, fmt.Sprintf("The labels are of the first %d cases, "+
			"which is not a random sample unless the results are shuffled",
			m.LabelledCases))
	}
	if m.LabelledCases < enoughLabels {
		doubts = append(doubts, fmt.Sprintf("Labels for %d cases are too few to say much; that takes %d or more",
			m.LabelledCases, enoughLabels))
	}
	switch {
	case figure.Above(m.PassRate, m.CorrectedPassRate.High):
		doubts = append(doubts, "The verdicts are too lenient: their pass rate is above the interval")
	case figure.Above(m.CorrectedPassRate.Low, m.PassRate):
		doubts = append(doubts, "The verdicts are too strict: their pass rate is below the interval")
	}
	if m.Kappa != nil && *m.Kappa < weakKappa {
		doubts = append(doubts,
			fmt.Sprintf("Kappa is below %v, so the verdicts say little about which answers are right", weakKappa))
	}
	return doubts
}
