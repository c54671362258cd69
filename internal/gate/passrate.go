package gate

import (
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// A dropRule limits how far the pass rate of some cases may fall.
type dropRule struct {
	rule string
	scoring.TagTolerance
	// cases leaves out those that are set aside, and units those that are not compared.
	cases    []*pairedCase
	units    []*unit
	allCases int

	test     Test
	weighing stats.Weighing
	// isWorse says that some cases got worse, and betterChance is the chance that some got better.
	isWorse      bool
	betterChance float64
	// These count cases' worth of passes, each weighted by the chance that its change is real.
	// They leave out the changes that count in full.
	likelyLoss, likelyGain float64
}

func tagDropRule(tag string) string { return "tags." + tag + ".allowed_regression" }

// isOver holds a loss, in cases' worth of passes, to the limit.
func (r *dropRule) isOver(loss float64) bool {
	return figure.Above(loss, r.AllowedRegression*float64(len(r.cases)))
}

func (g *gate) dropRules() []*dropRule {
	rules := []*dropRule{{rule: passRateRule,
		TagTolerance: scoring.TagTolerance{AllowedRegression: g.limits.AllowedRegression}}}
	for _, tolerance := range g.limits.Tags {
		rules = append(rules, &dropRule{rule: tagDropRule(tolerance.Tag), TagTolerance: tolerance})
	}
	for _, r := range rules {
		for _, c := range g.cases {
			if r.rule != passRateRule && !slices.Contains(c.Tags, r.Tag) {
				continue
			}
			if r.allCases++; c.isSetAside() {
				continue
			}
			r.cases = append(r.cases, c)
			for _, u := range c.units {
				if u.isCompared() {
					r.units = append(r.units, u)
				}
			}
		}
	}
	return slices.DeleteFunc(rules, func(r *dropRule) bool {
		return r.allCases == 0 && r.rule != passRateRule && !g.run.Filter.IsZero()
	})
}

// limitDrop limits the net loss. Errors count against it too, with no allowance for noise,
// but they hold the run and do not fail it.
func (g *gate) limitDrop(r *dropRule) {
	f := Finding{Rule: r.rule, Verdict: scoring.Pass, Place: r.Place}
	drop := g.measureDrop(r)
	switch isOver := drop.HasFallen(); {
	case r.allCases == 0:
		f.Verdict, drop.Lack = scoring.Fail, NoCaseHasTag
	case len(r.cases) == 0:
		f.Verdict, drop.Lack = scoring.Skipped, AllSetAside
	case g.judgesTotals():
		g.limitTotalDrop(r, &f, &drop)
	case drop.Compared == 0 && drop.Unanswered == 0:
		f.Verdict, drop.Lack = scoring.Warn, NoCaseInBaseline
	case g.isLost(r, drop):
		f.Verdict = scoring.Fail
	case g.errorsMatter(r, drop):
		f.holdForErrors()
	case isOver && !g.noise.isPlain() && !g.noise.isSeen(), // Nothing shows that this is noise.
		isOver && !r.isWorse && g.verdictBy(r.test) == scoring.Warn && !g.noise.hasReruns:
		f.Verdict = scoring.Warn
	}
	f.Fact = drop
	g.add(f)
}

// measureDrop compares the cases that both sides have. Its shares are of all those with a record.
func (g *gate) measureDrop(r *dropRule) Drop {
	d := Drop{Tag: r.Tag, Allowed: r.AllowedRegression, Cases: r.allCases, AgainstControl: g.isAgainstControl}
	counted := 0.0
	for _, c := range r.cases {
		if !c.hasRecord() && !c.isCompared() && !g.isAgainstControl {
			continue
		}
		before, after := c.shares()
		counted++
		d.Unanswered += before * c.unanswered()
		if c.isCompared() || c.units[0].isRepeat {
			d.Compared++
			d.Rate.Before += before
			d.Rate.After += after
			d.AlreadyLost += before - g.standing(c)
			d.LeavesOutErrors = d.LeavesOutErrors || c.Errors > 0
			d.LeavesOutEdits = d.LeavesOutEdits || len(c.units) > 1 && figure.Above(after, c.answered().Share())
		}
	}
	counted = max(counted, 1)
	d.Loss = (d.Rate.Before - d.Rate.After) / counted
	d.Rate.Before, d.Rate.After = d.Rate.Before/float64(max(d.Compared, 1)), d.Rate.After/float64(max(d.Compared, 1))
	d.AlreadyLost, d.Branch = d.AlreadyLost/float64(max(d.Compared, 1)), g.reference.Branch
	d.Unanswered /= counted

	loss, earlier, gain := g.shownChange(r)
	if d.Earlier = earlier / counted; !g.noise.isPlain() {
		observed := d.Loss
		d.Loss, d.Gain, d.Test = loss/counted, gain/counted, &r.test
		// Reruns cannot follow every change of an overhaul. The first round misses none, but is noisy.
		if g.isOverhaul(r) {
			d.Loss += (observed - d.Net()) / 2
		}
	}
	return d
}

// shownChange adds up, in cases' worth of passes, the changes that are not noise.
// earlier is the part of loss that the run found broken.
func (g *gate) shownChange(r *dropRule) (loss, earlier, gain float64) {
	if r.isWorse {
		loss = r.likelyLoss
	}
	gain = max(r.likelyGain, 0)
	for _, u := range r.units {
		if u.beliefs[worse].isSure {
			loss += g.fallOf(u, 0)
		}
		if u.wasBroken() {
			earlier += g.fallOf(u, 0)
		}
		if g.isFixedInFull(u) {
			gain -= g.fallOf(u, 0)
		}
	}
	return loss, earlier, gain
}

// isFixedInFull takes a steady suite's word for a fix, as the plain limit would.
func (g *gate) isFixedInFull(u *unit) bool {
	return u.beliefs[better].isSure || u.beliefs[better].isNamed && !g.noise.isSeen()
}

// wasBroken reports whether a unit that is broken was so before this run.
func (u *unit) wasBroken() bool {
	return u.beliefs[worse].isNamed && (u.beliefs[worse].runs > 0 || u.failedLast())
}

// standing is a case's pass rate just before this run: its level, less what an open break had cost. No
// verdict reads it.
func (g *gate) standing(c *pairedCase) float64 {
	share, _ := c.shares()
	for _, u := range c.units {
		switch {
		case g.isAgainstControl:
		case u.failedLast():
			share = min(share, u.open.latest(u.open.streak(hasFailure)).sum().Share())
		case u.wasBroken() && u.isCompared():
			share = min(share, u.first.Share())
		}
	}
	return share
}

// failedLast reports whether the unit has an open break, whose latest run failed.
func (u *unit) failedLast() bool { return u.open.streak(hasFailure) > 0 }

// isLost reports whether the net loss is over the limit. Where cases changed both ways, the
// estimates of the two sides are least sure, so the rate itself must have fallen too.
func (g *gate) isLost(r *dropRule, d Drop) bool {
	return figure.Above(d.Net(), d.Allowed) &&
		(r.betterChance < g.params.Leaning || figure.Above(d.Rate.Before, d.Rate.After))
}

// errorsMatter leaves a report its own errors, so that a run is never held against itself.
// Fixes do not pay for errors, which never become the level.
func (g *gate) errorsMatter(r *dropRule, d Drop) bool {
	if d.Unanswered == 0 || !figure.Above(max(d.Net(), 0)+d.Unanswered, d.Allowed) {
		return false
	}
	before, isStated := g.statedRate(r)
	rate, _ := ratesOf(r.cases)
	return !isStated || figure.Above(before, rate+d.Allowed)
}

// statedRate returns the reference's own figure for a rule's cases.
func (g *gate) statedRate(r *dropRule) (rate float64, isStated bool) {
	switch totals := g.reference.Totals; {
	case totals == nil:
		return 0, false
	case r.rule == passRateRule:
		return totals.PassRate, true
	default:
		rate, isStated = totals.TagPassRates[r.Tag]
		return rate, isStated
	}
}

// ratesOf returns the pass rate, and what it would be if every unanswered trial had passed.
func ratesOf(cases []*pairedCase) (rate, atBest float64) {
	for _, c := range cases {
		share := stats.Tally{Trials: c.Trials, Passes: c.Passes}.Share()
		rate, atBest = rate+share, atBest+share+c.unanswered()
	}
	return rate / float64(len(cases)), atBest / float64(len(cases))
}

func (g *gate) limitTotalDrop(r *dropRule, f *Finding, d *Drop) {
	before, isStated := g.statedRate(r)
	if isStated {
		rate, atBest := ratesOf(r.cases)
		*d = Drop{Tag: d.Tag, Allowed: d.Allowed, Rate: scoring.Change{Before: before, After: rate},
			Unanswered: atBest - rate}
		// Reports state a tag's rate only rounded.
		before -= slack(before, rateDecimals, g.reference.Totals.MayBeRounded || r.rule != passRateRule)
		d.Loss = before - rate
	}
	switch {
	case !isStated && !g.hasRecords:
		f.Verdict, d.Lack = scoring.Fail, NotInBaseline
	case !isStated && d.Compared == 0:
		f.Verdict, d.Lack = scoring.Warn, NoCaseInBaseline
	case !figure.Above(d.Rate.After+d.Loss, d.Rate.After+d.Allowed):
	case figure.Above(d.Rate.After+d.Loss, d.Rate.After+d.Unanswered+d.Allowed):
		f.Verdict = scoring.Fail
	default:
		f.holdForErrors()
	}
	if !g.noise.isPlain() {
		g.remark(JudgedOnTotals{Rule: r.rule})
	}
}

// unbroken leaves out the breaks that go on, which need no test, and flips, which are no fair sample.
func (r *dropRule) unbroken() []*unit {
	return slices.DeleteFunc(slices.Clone(r.units), func(u *unit) bool { return u.isInBreak || u.isFlipped() })
}

// isOverhaul reports whether so many cases changed both ways, as with another model, that
// more must have changed than one run can show.
func (g *gate) isOverhaul(r *dropRule) bool {
	changed := 0.0
	for _, u := range r.units {
		changed += max(u.beliefs[worse].chance, u.beliefs[better].chance)
	}
	return r.isWorse && r.betterChance >= g.params.Likely && g.noise.isSeen() &&
		changed >= g.params.Overhaul*float64(len(r.units))
}
