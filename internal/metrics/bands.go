package metrics

import (
	"fmt"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Band is how one band fared.
type Band struct {
	Name    string `json:"name"`
	InRange bool   `json:"in_range"`
	Veto    bool   `json:"veto"`
	// MissesInARow counts this run, and earlier ones when there is a ledger.
	MissesInARow int `json:"misses_in_a_row"`
	// Misses has a sentence for each limit that does not hold.
	Misses []string `json:"misses"`

	values, limits []string
}

func (g *gate) checkBands() {
	var missed []string
	for _, band := range g.Bands {
		b := g.measureBand(band)
		g.result.Bands = append(g.result.Bands, b)
		if !b.InRange {
			missed = append(missed, b.Name)
		}
		g.judgeBand(band, b)
	}
	if len(g.Bands) == 0 {
		return
	}
	inRange := len(g.Bands) - len(missed)
	f := scoring.Finding{
		Rule: "metrics.bands_needed", Subject: "Bands in range", Verdict: scoring.Pass,
		Evidence: fmt.Sprintf("%d of %d", inRange, len(g.Bands)), Limit: fmt.Sprint("at least ", g.BandsNeeded),
		Message: fmt.Sprintf("%d of %s in range, with %d needed", inRange, figure.Count(len(g.Bands), "band"),
			g.BandsNeeded),
	}
	if len(missed) > 0 {
		f.Message += "; out of range: " + problem.QuoteSome(missed)
	}
	if inRange < g.BandsNeeded {
		f.Verdict = scoring.Warn
	}
	g.add(0, f)
}

func (g *gate) measureBand(band spec.Band) Band {
	b := Band{Name: band.Name, Veto: band.Veto}
	for _, limit := range band.Limits {
		c := g.check(limit)
		b.values, b.limits = append(b.values, limit.Value+" "+c.value), append(b.limits, c.limit)
		if c.verdict == scoring.Fail {
			b.Misses = append(b.Misses, c.message)
		}
	}
	if b.InRange = len(b.Misses) == 0; !b.InRange {
		b.MissesInARow = 1
	}
	if g.memory != nil {
		b.MissesInARow = g.memory.countMiss(band.Name, !b.InRange)
	}
	return b
}

// judgeBand adds the findings that one band can make by itself.
func (g *gate) judgeBand(band spec.Band, b Band) {
	name, why := problem.Quote(b.Name), strings.Join(b.Misses, "; ")
	switch {
	case band.Veto:
		f := scoring.Finding{
			Rule: "metrics.bands." + b.Name, Subject: "Veto band " + name, Verdict: scoring.Pass,
			Evidence: strings.Join(b.values, ", "), Limit: strings.Join(b.limits, ", "), Message: "The veto band " +
				name + " is in range",
		}
		if !b.InRange {
			f.Verdict, f.Message = scoring.Fail, "The veto band "+name+" is out of range: "+why
		}
		g.add(band.Line, f)
	case g.WarnAfterMisses > 0 && b.MissesInARow >= g.WarnAfterMisses:
		runs := figure.Count(b.MissesInARow, "run")
		g.add(band.Line, scoring.Finding{
			Rule: "metrics.warn_after_misses", Subject: "Misses of band " + name, Verdict: scoring.Warn,
			Evidence: runs + " in a row", Limit: fmt.Sprint("under ", g.WarnAfterMisses),
			Message: fmt.Sprintf("The band %s has missed %s in a row: %s", name, runs, why),
		})
	}
}
