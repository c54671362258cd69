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
	latest map[[2]string]ledger.Record
}

// Add takes records oldest first, and ignores all but reviews.
func (t *Standings) Add(r ledger.Record) {
	if t.latest == nil {
		t.latest = map[[2]string]ledger.Record{}
	}
	if detail, ok := DetailOf(r); ok {
		t.latest[[2]string{cmp.Or(detail.Agent, unnamed), detail.Receipt + r.EvidenceHash}] = r
	}
}

// Ranked returns the agents, first those with the least share of their changes stopped, then by mean score.
func (t *Standings) Ranked() []Agent {
	byName := map[string][]ledger.Record{}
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

func sumUp(name string, records []ledger.Record) Agent {
	a, counts := Agent{Name: name, Reviews: len(records)}, map[string]int{}
	var total, scored float64
	for _, r := range records {
		if detail, _ := DetailOf(r); detail.Score != nil {
			total, scored = total+*detail.Score, scored+1
		} else if detail.RiskScore != nil {
			total, scored = total+fullScore-*detail.RiskScore, scored+1
		}
		if !r.Verdict.Ships() {
			a.Blocked++
		}
		fired := map[string]bool{}
		for _, f := range r.Findings {
			if !fired[f.Rule] {
				fired[f.Rule], counts[f.Rule] = true, counts[f.Rule]+1
			}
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
