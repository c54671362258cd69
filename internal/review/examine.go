package review

import (
	"cmp"
	"context"
	"os"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/experiment"
	"github.com/argate/argate/internal/review/opinion"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/review/tools"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// An examination gathers findings, cheapest stage first.
type examination struct {
	tracker  *Tracker
	config   *spec.Review
	rules    []rules.Rule
	measured map[string]bool
	findings []scoring.Finding
	doubts   []string
	// unmeasured holds what a stage could not measure.
	unmeasured []string
	// unread holds the rules that do not read some changed code.
	unread []*rules.Rule
	// fingerprint is the change's, and seen counts the findings of each rule at each place.
	fingerprint string
	seen        map[string]int
	// waivers is asked only once there is a finding to waive.
	waivers func() (map[string]Ruling, []string)
	// hideFound masks the change's own secrets, which no pattern can tell away from their key names.
	hideFound func(string) string
}

func (x *examination) step(stage, rule string) { x.tracker.Step(stage, rule, x.findings) }

func (x *examination) examine(ctx context.Context, d *change.Delivery, result *Result) error {
	x.config, x.rules, x.doubts = d.Config, rules.Tuned(d.Config), slices.Concat(d.Config.Warnings, parse(d.Files))
	x.noteUnread(d.Files)
	if err := x.applyRules(ctx, d); err != nil {
		return err
	}
	if result.Phase == Full {
		outcome, err := tools.Run(ctx, d, func(name string) { x.step(commandsStage, name) })
		if err != nil {
			return err
		}
		x.add(outcome)
		result.Output = x.hide(outcome.Output)
	}
	if err := x.testTheTests(ctx, d); err != nil {
		return err
	}
	x.applyWaivers() // Before the judge, who is not asked after a fatal finding.
	if reason := x.whyNoJudge(result.Phase); reason == "" {
		x.step(judgeStage, "")
		answer, err := opinion.Ask(ctx, d, os.Getenv)
		if err != nil {
			return err
		}
		x.add(answer.Outcome)
		result.Criteria, result.Judge = answer.Criteria, answer.Usage
	} else if d.Ticket != "" {
		x.doubts = append(x.doubts, "the ticket's criteria were not judged: "+reason)
	}
	x.doubts = append(x.doubts, x.applyWaivers()...)
	slices.SortStableFunc(x.findings, func(a, b scoring.Finding) int {
		return cmp.Or(a.Severity.Compare(b.Severity), cmp.Compare(a.Place.File, b.Place.File),
			a.Place.Line-b.Place.Line)
	})
	result.Findings, result.doubts, result.unmeasured = x.findings, x.doubts, x.unmeasured
	result.SkippedRules = slices.DeleteFunc(rules.Names(), func(name string) bool { return x.measured[name] })
	return nil
}

// parse reads the new side of each file on every core, and names what code
// rules cannot fully read.
func parse(files []*change.File) (doubts []string) {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, f := range files {
		group.Go(func() error { f.After(); return nil })
	}
	_ = group.Wait() // Nothing above fails.
	var unbalanced, tooLarge []string
	for _, f := range files {
		if code := f.After(); f.Opaque == change.TooLarge && f.Path != "" {
			tooLarge = append(tooLarge, f.Path)
		} else if f.Opaque == "" && code.Language != source.Other && code.Role != source.Generated && !code.Balanced {
			unbalanced = append(unbalanced, f.Path)
		}
	}
	if len(unbalanced) > 0 {
		doubts = append(doubts,
			"functions are not measured in code that does not parse: "+problem.QuoteSome(unbalanced))
	}
	if len(tooLarge) > 0 {
		doubts = append(doubts, "too large to read, so not measured: "+problem.QuoteSome(tooLarge))
	}
	return doubts
}

// applyRules runs the rules side by side, as some wait for git or for an interpreter.
func (x *examination) applyRules(ctx context.Context, d *change.Delivery) error {
	x.step(rulesStage, "")
	outcomes := make([]change.Outcome, len(x.rules)+1)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 1)
	for i := range x.rules {
		group.Go(func() (err error) { outcomes[i], err = apply(ctx, &x.rules[i], d); return err })
	}
	group.Go(func() (err error) { outcomes[len(x.rules)], err = rules.Interface(ctx, d); return err })
	if err := cmp.Or(group.Wait(), ctx.Err()); err != nil {
		return err
	}
	// Secrets that one rule found are hidden in the findings of every other.
	if at := slices.IndexFunc(outcomes, func(o change.Outcome) bool { return o.Hide != nil }); at >= 0 {
		x.hideFound = outcomes[at].Hide
	}
	for _, outcome := range outcomes {
		x.add(outcome)
	}
	return nil
}

func (x *examination) rule(name string) *rules.Rule {
	if at := slices.IndexFunc(x.rules, func(r rules.Rule) bool { return r.Name == name }); at >= 0 {
		return &x.rules[at]
	}
	return nil
}

// add is the one way in for findings, and so where secrets are hidden.
func (x *examination) add(outcome change.Outcome) {
	for _, warning := range outcome.Warnings {
		x.doubts = append(x.doubts, x.hide(warning))
	}
	for _, what := range outcome.Unmeasured {
		x.doubts = append(x.doubts, "not measured: "+x.hide(what))
		x.unmeasured = append(x.unmeasured, "Not measured: "+x.hide(what))
	}
	for _, name := range outcome.Measured {
		x.measured[name] = x.rule(name) != nil
	}
	for _, hit := range outcome.Hits {
		rule := x.rule(hit.Rule)
		if rule == nil || hit.File != "" && change.Matches(rule.OffFor, hit.File) {
			continue
		}
		f := scoring.Finding{
			Rule: rule.Name, Subject: rule.Name, Severity: rule.Severity, Verdict: VerdictOf(rule, x.config),
			Message: x.hide(hit.Message), Evidence: safetext.Head(x.hide(hit.Evidence)),
			Place: scoring.Place{File: hit.File, Line: hit.Line},
		}
		first := findingID(x.fingerprint, f, 0)
		f.ID = findingID(x.fingerprint, f, x.seen[first])
		x.seen[first]++
		x.measured[rule.Name], x.findings = true, append(x.findings, f)
	}
}

func (x *examination) hide(text string) string {
	if x.hideFound != nil {
		text = x.hideFound(text)
	}
	return hazard.HideSecrets(text)
}

// whyNoJudge returns "" when the judge is to be asked.
func (x *examination) whyNoJudge(phase string) string {
	switch {
	case x.config.Judge == nil:
		return "the spec's review section has no judge: true"
	case phase == Light:
		return "the light phase calls no model"
	case x.config.Policy == "risk":
		return "the risk policy calls no model"
	}
	for _, f := range x.findings {
		if rule := x.rule(f.Rule); f.Code != waivedCode && (rule.IsFatal() || rule.Risk == rules.FailedCommand) {
			return "the change already has a finding of " + problem.Quote(f.Rule)
		}
	}
	return ""
}

func (x *examination) evidence(criteria []change.Criterion) Evidence {
	files := map[string][]string{}
	for _, f := range x.findings {
		if f.Verdict != scoring.Pass {
			files[f.Rule] = append(files[f.Rule], f.Place.File)
		}
	}
	e := Evidence{Unread: x.unread}
	for i := range x.rules {
		if rule := &x.rules[i]; x.measured[rule.Name] && (!rule.IsNote || len(files[rule.Name]) > 0) {
			e.Measured = append(e.Measured, Tally{Rule: rule, Files: files[rule.Name]})
		}
	}
	if len(criteria) > 0 {
		met := slices.DeleteFunc(slices.Clone(criteria), func(c change.Criterion) bool { return c.Status != "met" })
		e.Coverage = new(float64(len(met)) / float64(len(criteria)))
	}
	return e
}

// testTheTests compares them with the base's and, once they have passed, makes the experiments.
func (x *examination) testTheTests(ctx context.Context, d *change.Delivery) error {
	isFailure := func(f scoring.Finding) bool { return f.Rule == "test-failed" }
	havePassed := x.measured["test-failed"] && !slices.ContainsFunc(x.findings, isFailure)
	var stillPasses weakened.PassCheck
	if havePassed && x.rule("hidden-failure") != nil {
		stillPasses = experiment.StillPassing(ctx, d)
	}
	outcome, err := weakened.Compare(ctx, d, cmp.Or(x.rule("changed-expectation"), &rules.Rule{}).Limit, stillPasses)
	if x.add(outcome); err == nil && havePassed {
		outcome, err = experiment.Run(ctx, d, func(rule string) { x.step(commandsStage, rule) })
		x.add(outcome)
	}
	return cmp.Or(err, ctx.Err())
}
