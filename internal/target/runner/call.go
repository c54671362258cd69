package runner

import (
	"context"
	"os"
	"slices"

	"github.com/argate/argate/internal/checkout"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A trial names one call. Numbers start at 1.
type trial struct {
	id     string
	number int
}

type system struct {
	System
	fingerprints results.Fingerprints
	checkout     *checkout.State
	// edits remembers what differs from each earlier checkout.
	edits map[string]string
	// These are kept only under a cap. dearest is nil until a call has a cost.
	dearest          *float64
	unpricedTimeouts int
	// These are for a test runner: the request of its roster, and results that wait for their calls.
	roster spec.Request
	ahead  []scoring.Result
}

func (job *Job) newSystem(ctx context.Context, s System) (*system, error) {
	state, err := checkout.Of(ctx, s.Spec, append(slices.Clip(job.OwnFiles), job.Output))
	fingerprints := results.NewFingerprints(s.Spec.Target, os.Getenv).WithScripts(s.Spec)
	return &system{System: s, fingerprints: fingerprints, checkout: state, edits: map[string]string{}}, err
}

// fingerprintOf is that of a row. A recording's lacks the checkout, as depends_on says what it rests on.
func (s *system) fingerprintOf(r spec.Request) string {
	fingerprints := s.fingerprints.WithCheckout(s.checkout.ID)
	if s.Client != nil && s.Client.IgnoresVars() {
		return fingerprints.OfIgnoringVars(r)
	}
	return fingerprints.Of(r)
}

// editsSince words the edits to the system's files since a row was recorded, or is empty if there are none.
func (s *system) editsSince(fingerprint string) string {
	if s.fingerprints.IsOfOtherScripts(fingerprint) {
		return "the target's code"
	}
	id := results.CheckoutOf(fingerprint)
	if _, isKnown := s.edits[id]; !isKnown {
		s.edits[id] = s.checkout.Edits(id)
	}
	return s.edits[id]
}

// A call is one trial to make. Its round is 1 unless it is a rerun.
type call struct {
	trial
	asked  *spec.Case
	system *system
	round  int
	// isRepeat marks a trial that has its answer, and is made only to see whether the target is up.
	isRepeat bool
	// firstError is set for a trial of the first round that a test makes again, and says why it failed.
	firstError string
}

func (c call) isRetry() bool { return c.firstError != "" }

type reply struct {
	call     call
	result   scoring.Result
	err      error
	timeouts int
	// isFromGate marks no reply of a target, but the gate's word that it has taken a result.
	isFromGate bool
}

// request fills the prompt only when it is needed, as all of them together may be large.
func (c call) request() spec.Request {
	if c.system.Suite != nil {
		return c.system.roster
	}
	return c.system.Spec.Request(c.asked, c.system.Spec.Target)
}

func (c call) send(ctx context.Context) reply {
	ctx, timeouts := endpoint.CountTimeouts(ctx)
	r := c.request()
	request := endpoint.NewRequest(c.id, c.number, r)
	request.PriceOf = c.system.Spec.PriceOf
	if c.system.Replay == nil {
		result, err := c.system.Call(ctx, request)
		return reply{call: c, result: result, err: err, timeouts: int(timeouts.Load())}
	}
	take := c.system.Replay.Begin(c.asked, c.number, c.system.fingerprints.Of(r), c.purpose())
	result, holds := take.Answer()
	if request.Tape = take.Tape; !holds {
		var err error
		if result, err = c.system.Call(ctx, request); err != nil {
			return reply{call: c, err: err}
		}
	}
	take.End(&result)
	return reply{call: c, result: result, timeouts: int(timeouts.Load())}
}

func (c call) purpose() recording.Purpose {
	switch {
	case c.round > 1 || c.isRepeat:
		return recording.Evidence
	case c.isRetry():
		return recording.Retry
	}
	return recording.First
}
