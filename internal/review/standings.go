package review

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/text/figure"
)

const (
	commonestRules = 3
	unnamed        = "(unnamed)"
)

// An Agent sums up one agent's reviews.
type Agent struct {
	Name    string `json:"agent"`
	Reviews int    `json:"reviews"`
	Blocked int    `json:"blocked"`
	// MeanScore counts a review under the risk policy as 100 less its risk score. It is nil if none had a score.
	MeanScore *float64    `json:"mean_score"`
	Commonest []RuleCount `json:"commonest_findings"`
}

// A RuleCount is how many of an agent's reviews had a finding of one rule.
type RuleCount struct {
	Rule    string `json:"rule"`
	Reviews int    `json:"reviews"`
}

// A Standings gathers records. The zero value is empty.
type Standings struct {
	// latest keeps one review of each change, so that retries do not count twice.
	latest map[[2]string]entry
}

type entry struct {
	score     *float64
	isBlocked bool
	rules     []string
}

// Add takes records oldest first, and ignores all but reviews.
func (t *Standings) Add(r ledger.Record) {
	detail, ok := DetailOf(r)
	if !ok {
		return
	}
	e := entry{isBlocked: !r.Verdict.Ships()}
	if detail.Score != nil {
		e.score = detail.Score
	} else if detail.RiskScore != nil {
		e.score = new(fullScore - *detail.RiskScore)
	}
	for _, f := range r.Findings {
		if !slices.Contains(e.rules, f.Rule) {
			e.rules = append(e.rules, f.Rule)
		}
	}
	if t.latest == nil {
		t.latest = map[[2]string]entry{}
	}
	t.latest[[2]string{cmp.Or(detail.Agent, unnamed), detail.Receipt + r.EvidenceHash}] = e
}

// Ranked returns the agents, first those with the least share of their changes stopped, then by mean score.
func (t *Standings) Ranked() []Agent {
	byName := map[string][]entry{}
	for key, e := range t.latest {
		byName[key[0]] = append(byName[key[0]], e)
	}
	var agents []Agent
	for name, entries := range byName {
		agents = append(agents, sumUp(name, entries))
	}
	slices.SortFunc(agents, func(a, b Agent) int {
		byScore := cmp.Compare(*cmp.Or(b.MeanScore, new(0.0)), *cmp.Or(a.MeanScore, new(0.0)))
		return cmp.Or(a.Blocked*b.Reviews-b.Blocked*a.Reviews, byScore, b.Reviews-a.Reviews,
			cmp.Compare(a.Name, b.Name))
	})
	return agents
}

func sumUp(name string, entries []entry) Agent {
	a, counts := Agent{Name: name, Reviews: len(entries)}, map[string]int{}
	var total, scored float64
	for _, e := range entries {
		if e.score != nil {
			total, scored = total+*e.score, scored+1
		}
		if e.isBlocked {
			a.Blocked++
		}
		for _, rule := range e.rules {
			counts[rule]++
		}
	}
	for _, rule := range commonestFirst(counts)[:min(len(counts), commonestRules)] {
		a.Commonest = append(a.Commonest, RuleCount{rule, counts[rule]})
	}
	if scored > 0 {
		a.MeanScore = new(figure.Round(total/scored, 2))
	}
	return a
}
