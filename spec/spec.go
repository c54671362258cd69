// Package spec reads argate.yaml: the cases that a system must pass, and the
// limits that its results must keep.
//
// Start with [Load], which returns a [Spec] with its defaults applied and its
// case files read, or an error that lists every mistake. Package scoring then
// judges results against it. [Default] is the spec of results that bring their
// own verdicts, and [JSONSchema] describes the file for editors.
package spec

import (
	"golang.org/x/text/unicode/norm"

	"github.com/argate/argate/internal/check"
)

// A Spec is a checked spec file, with defaults applied and case files read.
// A nil limit is not in force.
type Spec struct {
	// File is where the spec was read from. It is empty for [Default].
	File string
	// Hash is the SHA-256 of the file's text, in hexadecimal.
	Hash string
	// Name, if set, names the suite in a history, in place of the spec's path.
	Name   string
	Global Global
	// Tags holds the limits on the cases that carry a tag, in the file's order.
	Tags []TagLimits
	// Scores holds the limits on named scores, in the file's order.
	Scores []ScoreLimits
	// Defaults is the case that every other starts from.
	Defaults Case
	Cases    []Case

	// Target is the system that argate run calls. It and Judge may be nil.
	Target *Endpoint
	// Targets are more systems, each with a Name, in the file's order. See [Spec.WithTarget].
	Targets []*Endpoint
	Judge   *Judge
	// Embeddings is the model of the similar check. It may be nil.
	Embeddings *Judge
	Prices     Prices

	// Results is nil when results files are read as they are.
	Results *Mapping

	// Metrics is nil when the spec has no such section.
	Metrics *Metrics

	// Acceptances are read from the folder that [AcceptancesOf] names.
	Acceptances []Acceptance
	// OmitsAnswers keeps answers, inputs, notes and error texts out of a history, and
	// SharesAnswers lets them be pushed with it. With neither, they stay on the machine.
	OmitsAnswers, SharesAnswers bool

	// Warnings are doubts about the file, each as "file:line: message".
	Warnings []string

	prompt *prompt
	named  namedFiles
}

// Global holds the limits on a whole run. Shares are fractions: 0.15 is 15%.
type Global struct {
	MinimumPassRate float64
	MaxAvgLatencyMS *float64
	MaxP95LatencyMS *float64
	MaxAvgCostUSD   *float64
	MaxAvgTokens    TokenCaps

	MaxAvgFirstTokenMS *float64

	// The rest apply only with a baseline.
	AllowedRegression       float64
	MaxAvgLatencyRegression *float64
	MaxAvgCostRegression    *float64
	MaxBrokenCases          *int
	// Confidence lets a regression fail the gate only when it is significant at that
	// level. Zero turns that off. Nil turns it on once the baseline shows a flake.
	Confidence *float64
}

// TagLimits holds the limits on the cases that carry one tag.
type TagLimits struct {
	Tag               string
	MinimumPassRate   *float64
	AllowedRegression *float64
	// Line is where the spec names the tag.
	Line int
}

// A Case is what one response must and must not hold.
type Case struct {
	ID          string
	Description string
	// Input is as it is written. [Case.FilledInput] fills its placeholders.
	Input Input
	// Files go with the input. Those of a case with turns are in its first turn.
	Files Attachments
	// Turns make the case a conversation. Each has an input, and its own phrases and checks.
	Turns []Case
	// Reference is a right answer, for a judge to compare with.
	Reference string
	Vars      Vars
	Tags      []string
	// Critical fails the gate when the case does not pass.
	Critical   bool
	Quarantine *Quarantine
	// MinPassShare is the share of its trials that must pass. Nil means all.
	MinPassShare *float64

	ExpectedAll []string
	ExpectedAny []string
	Forbidden   []string
	// WholeWords matches phrases only as whole words and whole numbers.
	WholeWords bool
	// KeepThinking counts the model's reasoning as part of its answer.
	KeepThinking bool
	MinScore     float64

	MaxLatencyMS, MaxFirstTokenMS *float64

	MaxCostUSD *float64
	MaxTokens  TokenCaps

	// Checks must all hold, whatever the score.
	Checks []Check

	// File and Line are where the case is written.
	File string
	Line int

	prompt *prompt
	// summary stands for the input of a case that has none.
	summary  string
	allFiles Attachments
}

// A Check is one entry of a case's checks, as [Load] reads it. It is opaque:
// its fields may change in any release.
type Check = check.Check

// TokenCaps limit the tokens that go in, that come out, and both together.
type TokenCaps struct {
	Input, Output, Total *float64
}

// An Input is what the system is asked.
type Input struct {
	// Text is the input, or what best stands for a structured one in a report.
	Text string
	// JSON holds a structured input, such as a list of messages. It is nil for text.
	JSON []byte
	// Files are set in a filled input.
	Files Attachments
}

// Default returns the spec that an empty file gives.
func Default() *Spec {
	return &Spec{
		Global:   Global{MinimumPassRate: 0.8, AllowedRegression: 0.02},
		Defaults: Case{MinScore: 0.7},
	}
}

// HasPhrases reports whether the case expects or forbids any phrase.
func (c *Case) HasPhrases() bool {
	return len(c.ExpectedAll)+len(c.ExpectedAny)+len(c.Forbidden) > 0
}

// ChecksNothing reports whether any response at all would pass the case.
func (c *Case) ChecksNothing() bool {
	for i := range c.Turns {
		if !c.Turns[i].ChecksNothing() {
			return false
		}
	}
	return !c.HasPhrases() && c.MaxLatencyMS == nil && c.MaxFirstTokenMS == nil && c.MaxCostUSD == nil &&
		c.MaxTokens == TokenCaps{} && len(c.Checks) == 0
}

// Key makes case ids that look the same compare equal.
func Key(id string) string { return norm.NFC.String(id) }
