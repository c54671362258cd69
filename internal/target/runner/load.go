package runner

import (
	"context"

	"github.com/argate/argate/internal/text/problem"
)

// Workers are the processes that a target keeps alive between calls.
type Workers interface {
	// Load shows that one can load.
	Load(context.Context) error
	// IgnoresVars reports whether one has loaded, and its code cannot read a case's vars.
	IgnoresVars() bool
	// Close ends them all. It may be called again.
	Close()
}

// Load refuses a system whose code cannot load, before a call is made. Call [System.Close] after it.
func (s *System) Load(ctx context.Context) error {
	if s == nil || s.Workers == nil {
		return nil
	}
	err := s.Workers.Load(ctx)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return problem.At(s.Spec.File, s.Spec.Target.Line, "%v", err)
}

// Close ends the system's workers, if it has any.
func (s *System) Close() {
	if s != nil && s.Workers != nil {
		s.Workers.Close()
	}
}
