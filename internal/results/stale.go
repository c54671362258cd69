package results

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A StaleCheck refuses results that were recorded for another input or target
// than the spec's. What the spec or the environment lacks is not checked. It is
// safe for concurrent use.
type StaleCheck struct {
	spec *spec.Spec
	// targets and fingerprints are by variant. Rows that name none are of the spec's Target.
	targets      map[string]*spec.Endpoint
	fingerprints map[string]Fingerprints
	// cases is built on first use, as most files hold no fingerprint.
	cases func() map[string]*spec.Case
	count atomic.Int64
	// isLocal says that the results were made in this very checkout.
	isLocal bool

	mu sync.Mutex
	// first is the earliest by file and line, so that every run names the same row.
	first *problem.Problem
}

// NewStaleCheck checks the results of the cases that a filter selects.
func NewStaleCheck(s *spec.Spec, filter spec.Filter, getenv func(string) string) *StaleCheck {
	index := func() map[string]*spec.Case {
		cases := make(map[string]*spec.Case, len(s.Cases))
		for i := range s.Cases {
			if c := &s.Cases[i]; filter.Selects(c) {
				cases[c.ID] = c
			}
		}
		return cases
	}
	targets, fingerprints := map[string]*spec.Endpoint{"": s.Target}, map[string]Fingerprints{}
	for _, target := range s.Targets {
		targets[target.Name] = target
	}
	for name, target := range targets {
		fingerprints[name] = NewFingerprints(target, getenv)
	}
	return &StaleCheck{spec: s, targets: targets, fingerprints: fingerprints, cases: sync.OnceValue(index)}
}

// NewLocalStaleCheck is for results that were made in this very checkout. An edit to the
// target's scripts makes them stale too, and they are checked even if the spec lists no cases.
func NewLocalStaleCheck(s *spec.Spec, filter spec.Filter, getenv func(string) string) *StaleCheck {
	check := NewStaleCheck(s, filter, getenv)
	check.isLocal = true
	for name, target := range check.targets {
		if target != nil {
			ofTarget := *s
			ofTarget.Target = target
			check.fingerprints[name] = check.fingerprints[name].WithScripts(&ofTarget)
		}
	}
	return check
}

// Admit reports whether a result is worth scoring. None is once any has been
// stale, which spares the calls to a judge.
func (s *StaleCheck) Admit(r *scoring.Result) bool {
	if r.Fingerprint != "" {
		if difference := s.difference(r); difference != "" {
			s.refuse(problem.At(r.File, r.Line, "the result of %s was recorded for %s", problem.Quote(r.ID),
				difference))
		}
	}
	return s.count.Load() == 0
}

// Err describes the stale results that Admit has met, or is nil.
func (s *StaleCheck) Err() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.first == nil {
		return nil
	}
	if count := s.count.Load(); count > 1 {
		return fmt.Errorf("%w\n%d results are stale in all", s.first, count)
	}
	return s.first
}

func (s *StaleCheck) refuse(p *problem.Problem) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.count.Add(1)
	if s.first == nil || cmp.Or(cmp.Compare(p.File, s.first.File), cmp.Compare(p.Line, s.first.Line)) < 0 {
		s.first = p
	}
}

// difference says what else a result is for and how to fix that, or returns "".
func (s *StaleCheck) difference(r *scoring.Result) string {
	rerun := "record it again with argate run --resume"
	c := s.cases()[r.ID]
	if s.isLocal {
		if rerun = "get a new answer with argate test"; len(s.spec.Cases) == 0 {
			c = &spec.Case{ID: r.ID}
		}
	}
	if c == nil {
		return ""
	}
	request := s.spec.Request(c, s.targets[r.Variant])
	want := s.fingerprints[r.Variant].parts(request)
	if target := s.targets[r.Variant]; target != nil && target.IsSuite() {
		want.input = "" // A test runner is sent none.
	}
	got, hasParts := parseFingerprint(r.Fingerprint)
	if !hasParts {
		if want.input == "" || want.url == "" || r.Fingerprint == s.fingerprints[r.Variant].short(request) {
			return ""
		}
		return "another input or target than the spec's; " + rerun
	}
	inputDiffers := want.input != "" && want.input != got.input && inputIgnoringVars(request) != got.input
	targetDiffers := want.target != "" && want.target != got.target
	input := "another input"
	if request.Input.Text != c.FilledInput().Text && len(c.Turns) == 0 {
		input = "another prompt or input"
	}
	if len(c.AllFiles()) > 0 {
		input += " or file"
	}
	switch {
	case inputDiffers && targetDiffers:
		return input + " and another target than the spec's; " + rerun
	case inputDiffers:
		return input + " than the spec's; " + rerun
	case targetDiffers:
		return "another target than the spec's; " + rerun
	case s.isLocal && s.fingerprints[r.Variant].IsOfOtherScripts(r.Fingerprint):
		return "the target's code before it was edited; " + rerun
	case want.url != "" && want.url != got.url:
		return "another URL than the target's variables give here; set them as they were for the run, or " + rerun
	}
	return ""
}
