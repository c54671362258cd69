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
	// loss and gain add those. earlierLoss is the part of loss that the run found broken.
	loss, earlierLoss, gain float64
	// isWidespread says that so many cases changed both ways, as with another model, that
	// more must have changed than one run can show.
	isWidespread bool
	drop         Drop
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
	f, drop := Finding{Rule: r.rule, Verdict: scoring.Pass, Place: r.Place}, r.drop
	switch isOver := drop.HasFallen(); {
	case r.allCases == 0:
		f.Verdict, drop.Lack = scoring.Fail, NoCaseHasTag
	case len(r.cases) == 0:
		f.Verdict, drop.Lack = scoring.Skipped, AllSetAside
	case g.judgesTotals():
		g.limitTotalDrop(r, &f, &drop)
	case drop.Compared == 0 && drop.Unanswered == 0:
		f.Verdict, drop.Lack = scoring.Warn, NoCaseInBaseline
	case g.isOverLimit(r):
		f.Verdict = scoring.Fail
	case g.errorsMatter(r):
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
		if !c.hasRecord() && !g.isAgainstControl {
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

	if d.Earlier = r.earlierLoss / counted; !g.noise.isPlain() {
		observed := d.Loss
		d.Loss, d.Gain, d.Test = r.loss/counted, r.gain/counted, &r.test
		// Reruns cannot follow every one of so many changes. The first round misses none, but is noisy.
		if r.isWidespread {
			d.Loss += (observed - d.Net()) / 2
		}
	}
	return d
}

// addUpChanges counts those that are not noise. Every rule's test must have had its say on the units.
func (g *gate) addUpChanges(r *dropRule) {
	if r.gain = max(r.likelyGain, 0); r.isWorse {
		r.loss = r.likelyLoss
	}
	changed := 0.0
	for _, u := range r.units {
		changed += max(u.beliefs[worse].chance, u.beliefs[better].chance)
		if u.beliefs[worse].isSure {
			r.loss += g.fallOf(u, 0)
		}
		if u.wasBroken() {
			r.earlierLoss += g.fallOf(u, 0)
		}
		if g.isFixedInFull(u) {
			r.gain -= g.fallOf(u, 0)
		}
	}
	r.isWidespread = r.isWorse && r.betterChance >= g.params.Likely && g.noise.isSeen() &&
		changed >= g.params.Widespread*float64(len(r.units))
	r.drop = g.measureDrop(r)
}

// isFixedInFull takes a steady suite's word for a fix, as the plain limit would.
func (g *gate) isFixedInFull(u *unit) bool {
	return u.beliefs[better].isSure || u.beliefs[better].isNamed && !g.noise.isSeen()
}

// isOverLimit holds the net loss to the limit. Where cases changed both ways, the
// estimates of the two sides are least sure, so the rate itself must have fallen too.
func (g *gate) isOverLimit(r *dropRule) bool {
	return figure.Above(r.drop.Net(), r.drop.Allowed) &&
		(r.betterChance < g.params.Leaning || hasFallen(r.drop.Rate.Before, r.drop.Rate.After, 0))
}

// errorsMatter leaves a report its own errors, so that a run is never held against itself.
// Fixes do not pay for errors, which never become the level.
func (g *gate) errorsMatter(r *dropRule) bool {
	if d := r.drop; d.Unanswered == 0 || !figure.Above(max(d.Net(), 0)+d.Unanswered, d.Allowed) {
		return false
	}
	before, isStated := g.statedRate(r)
	rate, _ := ratesOf(r.cases)
	return !isStated || hasFallen(before, rate, r.AllowedRegression)
}

// unbroken leaves out the breaks that go on, which need no test, and flips, which are no fair sample.
func (r *dropRule) unbroken() []*unit {
	return without(r.units, func(u *unit) bool { return u.isInBreak || u.isFlipped() })
}

// hasLoss reports whether a rule's cases have lost more than it allows, before any gain.
func (g *gate) hasLoss() bool {
	return slices.ContainsFunc(g.drops, func(r *dropRule) bool { return r.isOver(r.loss) })
}
