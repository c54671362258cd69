// Package review gates a coding agent's change: it applies the rules to what
// the change introduces, and a policy to their findings.
package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"sync"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/forge"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// Gate names reviews in reports and in the ledger.
const Gate = "review"

// The phases. A light review runs no command, analyser or judge.
const (
	Light = "light"
	Full  = "full"
)

// A Job is one review. The zero Job reviews the working tree of the current
// folder against the default branch.
type Job struct {
	// Dir is anywhere in the repository. Base is a ref. Head is a commit to
	// review in place of the working tree, in the light phase only.
	Dir, Base, Head string
	// Spec is a file to use in place of the base's argate.yaml.
	Spec string
	// Policy overrides the spec's. Phase defaults to Full.
	Policy, Phase string

	// Title, Body and Ticket are text, and Transcript is a path.
	Title, Body, Ticket, Transcript string
	// Claimed lists the files that are said to have been written.
	Claimed []string
	// Ignore lists untracked files that are no part of the change, such as reports.
	Ignore []string

	// Ledger, if set, is where the verdict is recorded, with Agent and Receipt.
	Ledger, Agent, Receipt string
	// PullRequest, if set, has its comments read for waivers, as the ledger is.
	PullRequest *forge.PullRequest

	// Tracker is for a caller that needs the review's id before it starts.
	Tracker *Tracker
}

// The stages of a review.
const (
	readingStage  = "change"
	rulesStage    = "rules"
	commandsStage = "commands"
	judgeStage    = "judge"
	verdictStage  = "verdict"
)

// Stages lists the stages in order.
var Stages = []string{readingStage, rulesStage, commandsStage, judgeStage, verdictStage}

// Run reviews a change. An error means that there is no verdict.
func Run(ctx context.Context, job Job) (*Result, error) {
	if err := job.Check(); err != nil {
		return nil, err
	}
	if job.Tracker == nil {
		job.Tracker = BoardOf(ctx, job.Dir).Track()
	}
	result, err := job.run(ctx)
	if err != nil {
		job.Tracker.Finish("", "", err)
		return nil, err
	}
	job.Tracker.Finish(result.Verdict, result.RecordID, nil)
	return result, nil
}

func (job Job) run(ctx context.Context) (*Result, error) {
	x := &examination{tracker: job.Tracker, measured: map[string]bool{}, seen: map[string]int{}}
	x.waivers = sync.OnceValues(func() (map[string]Ruling, []string) { return job.waivers(ctx) })
	x.step(readingStage, "")
	ignored := append([]string{job.Ledger, job.Transcript}, job.Ignore...)
	c, err := change.Read(ctx, change.Options{Dir: job.Dir, Base: job.Base, Head: job.Head, Ignore: ignored})
	if err != nil {
		return nil, err
	}
	x.fingerprint = c.Fingerprint
	job.Tracker.SetBranch(cmp.Or(c.Branch, c.Head))
	d := &change.Delivery{
		Change: c, ReviewLimits: reviewLimits,
		Title: job.Title, Body: job.Body, Ticket: job.Ticket, Transcript: job.Transcript, Claimed: job.Claimed,
	}
	if d.Config, err = loadConfig(ctx, c, job.Spec); err != nil {
		return nil, err
	}
	d.Config.Policy = cmp.Or(job.Policy, d.Config.Policy)
	result := &Result{
		SchemaVersion: scoring.SchemaVersion, Gate: Gate, Policy: d.Config.Policy, Phase: cmp.Or(job.Phase, Full),
		Change: Change{Base: c.Base, Head: c.Head, Branch: c.Branch, Fingerprint: c.Fingerprint, Files: len(c.Files)},
	}
	if err := x.examine(ctx, d, result); err != nil {
		return nil, err
	}
	x.step(verdictStage, "")
	result.Decision = Decide(x.evidence(result.Criteria), d.Config)
	result.Checks = append(result.Checks, waivedCheck(result.Findings)...)
	if len(d.Config.Commands) == 0 {
		result.Advice = "No command is set, so no test ran; argate init --review writes the commands that it finds"
	}
	result.readsComments = job.PullRequest != nil
	result.settle()
	if job.Ledger != "" {
		err = job.record(result, d.Config)
	}
	return result, err
}

// Check refuses settings that no repository could make right.
func (job Job) Check() error {
	switch {
	case job.Policy != "" && deciders[job.Policy] == nil:
		return fmt.Errorf("--policy cannot be %s; use weighted, weakest or risk", problem.Quote(job.Policy))
	case job.Phase != "" && job.Phase != Light && job.Phase != Full:
		return fmt.Errorf("--phase cannot be %s; use light or full", problem.Quote(job.Phase))
	case job.Head != "" && job.Phase != Light:
		return errors.New("commands run on the working tree, so another commit can be reviewed only with --phase light")
	}
	return nil
}

const specPath = "argate.yaml"

// loadConfig reads the named spec or else the base's, so that a change cannot
// loosen its own gate.
func loadConfig(ctx context.Context, c *change.Change, named string) (config *spec.Review, err error) {
	if named != "" {
		text, err := files.ReadText(named, yamldoc.MaxBytes)
		if err == nil {
			config, err = spec.ParseReview(named, text, rules.Names())
		}
		return config, err
	}
	text, err := c.ReadBase(ctx, specPath)
	if err != nil {
		return nil, err
	}
	if config, err = parseConfig(text); err != nil {
		return nil, fmt.Errorf("%w\nthat is the spec of the base, %.12s; to review a change that mends it, pass --spec",
			err, c.Base)
	}
	if config.Judge != nil {
		config.Judge.Dir = c.Root
		if !filepath.IsAbs(config.Judge.Cache) {
			config.Judge.Cache = filepath.Join(c.Root, config.Judge.Cache)
		}
	}
	return config, nil
}

func parseConfig(raw []byte) (*spec.Review, error) {
	text, err := io.ReadAll(files.Text(bytes.NewReader(raw)))
	if err != nil {
		return nil, files.Problem(specPath, 0, err)
	}
	return spec.ParseReview(specPath, text, rules.Names())
}

// reviewLimits lists what a spec asks of a review, defaults included.
func reviewLimits(text []byte) (limits.Set, error) {
	config, err := parseConfig(text)
	if err != nil {
		return nil, err
	}
	s := limits.OfReview(config)
	severities := []scoring.Severity{scoring.Low, scoring.Medium, scoring.High, scoring.Critical}
	for _, rule := range rules.Tuned(config) {
		at := "rules." + rule.Name
		s[at] = limits.Limit{Kind: limits.Floor, Value: float64(slices.Index(severities, rule.Severity)),
			Text: string(rule.Severity)}
		s.Flag(at+".blocking", limits.Fixed, rule.Blocking)
		s.Flag(at+".hold", limits.Fixed, rule.Holds || rule.Blocking)
		if rule.Limit > 0 {
			s.Number(at+".limit", limits.Ceiling, new(float64(rule.Limit)))
		}
		for _, pattern := range rule.OffFor {
			s.Flag(at+".off_for: "+pattern, limits.Exemption, true)
		}
	}
	return s, nil
}
