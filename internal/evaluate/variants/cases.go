package variants

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// answered counts only the trials with an answer: an error says nothing of quality.
func (a Answer) answered() stats.Tally {
	return stats.Tally{Trials: a.Trials - a.Errors, Passes: a.Passes}
}

func (a Answer) isUnanswered() bool { return a.answered().Trials == 0 }

// spread is the distance between the case's highest and lowest pass share.
func (c *Case) spread() float64 {
	low, high := 1.0, 0.0
	for _, a := range c.Answers {
		low, high = min(low, a.answered().Share()), max(high, a.answered().Share())
	}
	return high - low
}

// align joins the runs by id. Each case has an answer for each run, in their order.
func align(runs []Run) []Case {
	missing := make([]Answer, len(runs))
	for v, run := range runs {
		missing[v] = Answer{Variant: safetext.Mask(run.Name), Status: scoring.StatusMissing}
	}
	cases := make([]Case, 0, len(runs[0].Cases))
	indexOf := make(map[string]int, len(runs[0].Cases))
	for v, run := range runs {
		for i := range run.Cases {
			o := &run.Cases[i]
			at, isKnown := indexOf[spec.Key(o.ID)]
			if !isKnown {
				at = len(cases)
				indexOf[spec.Key(o.ID)] = at
				cases = append(cases,
					Case{ID: o.ID, Description: o.Description, Spec: o.Spec, Answers: slices.Clone(missing)})
			}
			c := &cases[at]
			c.Input = cmp.Or(c.Input, o.Input)
			c.Critical = c.Critical || o.Critical
			c.Tags = append(c.Tags, o.Tags...)
			c.Answers[v] = Answer{
				Variant: missing[v].Variant, Status: o.Status, Trials: o.Trials, Passes: o.Passes, Errors: o.Errors,
				Notes: o.Notes, Excerpt: o.Excerpt, Whole: o.Whole, Scores: o.Scores, costUSD: o.AvgCostUSD,
			}
		}
	}
	for i := range cases {
		c := &cases[i]
		slices.Sort(c.Tags)
		c.Tags = slices.Compact(c.Tags)
		c.Shared = !slices.ContainsFunc(c.Answers, Answer.isUnanswered)
		c.Disagree = c.Shared && c.spread() > 0
	}
	return cases
}

// disagreementsFirst puts the critical ones at their head, then the widest.
func disagreementsFirst(cases []Case) {
	weight := func(c *Case) float64 {
		switch {
		case !c.Disagree:
			return 0
		case c.Critical:
			return 1 + c.spread()
		}
		return c.spread()
	}
	slices.SortStableFunc(cases, func(a, b Case) int { return cmp.Compare(weight(&b), weight(&a)) })
}

// A sample is some of the shared cases. Its methods take the index of a variant.
type sample []*Case

func sharedOf(cases []Case) sample {
	var shared sample
	for i := range cases {
		if cases[i].Shared {
			shared = append(shared, &cases[i])
		}
	}
	return shared
}

func (s sample) tallies(v int) []stats.Tally {
	tallies := make([]stats.Tally, len(s))
	for i, c := range s {
		tallies[i] = c.Answers[v].answered()
	}
	return tallies
}

func (s sample) passRate(v int) float64 {
	sum := 0.0
	for _, c := range s {
		sum += c.Answers[v].answered().Share()
	}
	return sum / float64(len(s))
}

// avgCost is over the cases that have a cost, and nil if none has.
func (s sample) avgCost(v int) *float64 {
	sum, count := 0.0, 0
	for _, c := range s {
		if cost := c.Answers[v].costUSD; cost != nil {
			sum += *cost
			count++
		}
	}
	if count == 0 {
		return nil
	}
	return new(sum / float64(count))
}

// gap measures how far one variant is behind another.
func (s sample) gap(ahead, behind int) stats.Gap {
	pairs := make([]stats.Pair, len(s))
	for i, c := range s {
		pairs[i] = stats.Pair{Before: c.Answers[ahead].answered(), After: c.Answers[behind].answered()}
	}
	return stats.GapAmong(pairs, len(s[0].Answers), alpha)
}

func (s sample) byTag() []Tag {
	samples := map[string]sample{}
	for _, c := range s {
		for _, tag := range c.Tags {
			samples[tag] = append(samples[tag], c)
		}
	}
	var tags []Tag
	for _, name := range slices.Sorted(maps.Keys(samples)) {
		tag := Tag{Tag: name, Cases: len(samples[name])}
		for v := range s[0].Answers {
			tag.PassRates = append(tag.PassRates, rounded(samples[name].passRate(v)))
		}
		tags = append(tags, tag)
	}
	return tags
}
