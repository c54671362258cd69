// Package dryrun says what a run would send, and how many calls it could make.
package dryrun

import (
	"cmp"
	"context"
	"os"

	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/target/runner"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// A Plan is what a run would do. Its figures leave out retries of errors.
type Plan struct {
	// Calls are the trials of the first round.
	Calls int `json:"calls"`
	// Reused are further trials, whose whole answers are recorded. Replayable are those
	// of Calls that reach no model if their requests are still the recorded ones.
	Reused     int `json:"reused,omitzero"`
	Replayable int `json:"replayable,omitzero"`
	// IsEstimate says that a test runner names its cases only as it runs, so the figures go by its last run.
	IsEstimate bool `json:"is_estimate,omitzero"`
	// The rest are the most that may be added. JudgeCalls counts no verdict as cached.
	Reruns       int       `json:"max_reruns"`
	ControlCalls int       `json:"max_control_calls"`
	JudgeCalls   int       `json:"max_judge_calls"`
	Requests     []Request `json:"requests"`
}

// A Request is what one case would send. A test runner has one for all, with no ID.
type Request struct {
	ID      string `json:"id,omitzero"`
	Variant string `json:"variant,omitzero"`
	endpoint.Preview
}

// A Job is the run to plan.
type Job struct {
	// Specs each have one of the targets to call as their Target.
	Specs  []*spec.Spec
	Cases  []*spec.Case
	Trials int
	// MaxReruns is zero if nothing is compared.
	MaxReruns           int
	HasControl, IsGated bool
	// Replay is that of the one spec, and nil if nothing is reused.
	Replay *recording.Plan
}

// NewJob selects the cases as a run would, for the targets that are named. It connects to none.
func NewJob(s *spec.Spec, filter spec.Filter, shard runner.Shard, targets ...string) (job Job, _ error) {
	for _, name := range targets {
		chosen, err := s.WithTarget(name)
		if err != nil {
			return job, err
		}
		job.Specs = append(job.Specs, chosen)
		if job.Cases, err = runner.Select(chosen, filter, shard); err != nil {
			return job, err
		}
		if chosen.Target.IsSuite() {
			job.Cases = lastCasesOf(chosen, filter)
		}
	}
	return job, nil
}

// lastCasesOf returns the cases of a test runner's last run that have the filter's ids. Their tags are not known.
func lastCasesOf(s *spec.Spec, filter spec.Filter) (selected []*spec.Case) {
	known := latest.KnownCases(s)
	filter = spec.Filter{IDs: filter.IDs, Patterns: filter.Patterns}.Among(known)
	for i := range known {
		if filter.Selects(&known[i]) {
			selected = append(selected, new(s.UnlistedCase(known[i].ID, nil)))
		}
	}
	return selected
}

// Make plans a job. It makes no call and writes nothing.
func Make(ctx context.Context, job Job) (*Plan, error) {
	plan := &Plan{Calls: len(job.Specs) * len(job.Cases) * job.Trials, Reruns: job.MaxReruns}
	if reusable := job.countReusable(); job.Specs[0].Target.ReplaysCalls() {
		plan.Replayable = reusable
	} else {
		plan.Calls, plan.Reused = plan.Calls-reusable, reusable
	}
	if job.HasControl {
		plan.ControlCalls = len(job.Cases)
	}
	if s := job.Specs[0]; job.IsGated {
		plan.JudgeCalls = job.mostCalls(s.Judge, func(k *spec.Check) bool { return k.Rubric != "" }) +
			job.mostCalls(s.Embeddings, func(k *spec.Check) bool { return k.Similar != "" })
	}
	for _, s := range job.Specs {
		if s.Target.IsSuite() {
			command := endpoint.Preview{Runs: safetext.Mask(cmp.Or(s.Target.Command, s.Target.Type))}
			plan.IsEstimate, plan.Requests = true,
				append(plan.Requests, Request{Variant: s.Target.Name, Preview: command})
			continue
		}
		previewer, err := endpoint.NewPreviewer(s.Target, os.Getenv)
		if err != nil {
			return nil, problem.At(s.File, s.Target.Line, "%v", err)
		}
		for _, c := range job.Cases {
			preview, err := previewer.Preview(ctx, endpoint.NewRequest(c.ID, 1, s.Request(c, s.Target)))
			if err != nil {
				return nil, problem.At(c.File, c.Line, "the case %s cannot be sent: %v", problem.Quote(c.ID), err)
			}
			plan.Requests = append(plan.Requests, Request{safetext.Mask(c.ID), s.Target.Name, preview})
		}
	}
	return plan, nil
}

func (job Job) countReusable() (count int) {
	if job.Replay == nil {
		return 0
	}
	s := job.Specs[0]
	fingerprints := results.NewFingerprints(s.Target, os.Getenv).WithScripts(s)
	for _, c := range job.Cases {
		fingerprint := fingerprints.Of(s.Request(c, s.Target))
		for i := range job.Trials {
			if job.Replay.CanReuse(c, i+1, fingerprint) {
				count++
			}
		}
	}
	return count
}

// mostCalls gives every rerun to the case that asks the model most.
func (job Job) mostCalls(model *spec.Judge, asks func(*spec.Check) bool) int {
	if model == nil {
		return 0
	}
	answers := len(job.Specs) * job.Trials
	if job.HasControl {
		answers++
	}
	total, most := 0, 0
	for _, c := range job.Cases {
		count := countChecks(c, asks)
		total, most = total+count*answers, max(most, count)
	}
	return min(total+most*job.MaxReruns, model.MaxCalls)
}

func countChecks(c *spec.Case, counts func(*spec.Check) bool) (count int) {
	for i := range c.Checks {
		if counts(&c.Checks[i]) {
			count++
		}
	}
	for i := range c.Turns {
		count += countChecks(&c.Turns[i], counts)
	}
	return count
}
