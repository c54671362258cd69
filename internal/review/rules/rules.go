// Package rules lists every review rule: what finds it, how severe it is, and
// what it counts towards under each policy. Start with table.go. The simple rules are here too,
// and the larger families have packages of their own.
package rules

import (
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Rule has a Scan, an Inspection, both, or neither when a stage finds its hits.
type Rule struct {
	Name     string
	Severity scoring.Severity
	// Weighted and Weakest are its dimension under those policies, and Risk its
	// kind of risk, if any.
	Weighted, Weakest, Risk string
	// Fatal fails the weighted policy whatever the score.
	Fatal bool
	// Holds leaves the change to a person, under every policy and whatever the score.
	Holds bool
	// Warns makes the verdict at least a warning, whatever the score.
	Warns bool
	// IsNote only lists its findings for the reviewer. They cost nothing.
	IsNote bool
	// Limit is the number that the rule is tuned by, or 0 if it has none.
	Limit int

	Scan change.Scan
	// InTests says whether Scan reads tests, and InProduct the rest of the code.
	InTests, InProduct bool
	// InAllLanguages says that Scan also reads Java, Kotlin, Rust, Ruby and C#.
	InAllLanguages bool
	Inspect        change.Inspection

	// Blocking and OffFor come from the spec.
	Blocking bool
	OffFor   []string
}

// Names returns the name of every rule.
func Names() []string {
	names := make([]string, len(table))
	for i, rule := range table {
		names[i] = rule.Name
	}
	return names
}

// Tuned returns the rules that a spec leaves on, with its settings.
func Tuned(config *spec.Review) []Rule {
	tuned := slices.DeleteFunc(slices.Clone(table), func(r Rule) bool { return config.Rules[r.Name].Off })
	for i := range tuned {
		rule, settings := &tuned[i], config.Rules[tuned[i].Name]
		rule.Blocking, rule.OffFor = settings.Blocking, settings.OffFor
		if settings.Severity != "" {
			rule.Severity = scoring.Severity(settings.Severity)
		}
		if settings.Hold != nil {
			rule.Holds = *settings.Hold
		}
		if settings.Limit != nil {
			rule.Limit = *settings.Limit
		}
	}
	return tuned
}

// Reads reports whether the rule's Scan applies to a file.
func (r *Rule) Reads(f *source.File) bool {
	return r.Knows(f.Language) && (r.ReadsRole(f.Role) || r.InTests && f.HasTests())
}

// Knows reports whether the rule's Scan can read a language.
func (r *Rule) Knows(l source.Language) bool {
	return l.HasEveryRule() || r.InAllLanguages && l != source.Other
}

// ReadsRole reports whether the rule's Scan applies to code of a role.
func (r *Rule) ReadsRole(role source.Role) bool {
	return r.InProduct && role == source.Product || r.InTests && role == source.Test
}

// IsFatal reports whether one finding of the rule fails the weighted policy.
func (r *Rule) IsFatal() bool {
	isGrave := r.Severity == scoring.Critical || r.Severity == scoring.High
	return r.Blocking || r.Fatal || r.Weighted == security && isGrave
}

// NeedsCommand reports whether only running the code can show that a dimension is sound.
func NeedsCommand(dimension string) bool {
	return dimension == verification || dimension == correctness
}

// IsStyleNote reports whether a finding is a minor one about conventions or practices, which stops nothing.
func IsStyleNote(f scoring.Finding) bool {
	return f.Severity == low && f.Verdict == scoring.Warn && slices.ContainsFunc(table, func(r Rule) bool {
		return r.Name == f.Rule && (r.Weighted == conventions || r.Weighted == Practices)
	})
}
