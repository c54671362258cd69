package runner

import (
	"context"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/internal/target/suite"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A System is a target, ready to be called. Call [System.Close] after it.
type System struct {
	// Spec has the system as its Target.
	Spec *spec.Spec
	// Call has the contract of [endpoint.Client.Call]. Client, if set, is where it comes from.
	Call   func(context.Context, endpoint.Request) (scoring.Result, error)
	Client *endpoint.Client
	// Suite takes the place of Call for a test runner.
	Suite *suite.Client
	// Replay says what the first round may reuse. If it is nil, every call is live.
	Replay *recording.Plan
}

// Connect prepares calls to a spec's Target, and makes none. What a test runner prints goes to log.
func Connect(s *spec.Spec, log io.Writer) (System, error) {
	if _, err := s.Dependencies(); err != nil {
		return System{}, err
	}
	if s.Target.IsSuite() {
		return System{Spec: s, Suite: suite.New(s, log)}, nil
	}
	client, err := endpoint.New(s.Target, os.Getenv)
	if err != nil {
		return System{}, err
	}
	return System{Spec: s, Call: client.Call, Client: client}, nil
}

// Load refuses a system whose code cannot load, before a call is made. The system may be nil.
func (s *System) Load(ctx context.Context) error {
	if s == nil || s.Client == nil {
		return nil
	}
	err := s.Client.Load(ctx)
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	return problem.At(s.Spec.File, s.Spec.Target.Line, "%v", err)
}

// Close ends the system's workers, if it has any. It may be called again, and the system may be nil.
func (s *System) Close() {
	if s != nil && s.Client != nil {
		s.Client.Close()
	}
}

// MaxTrials is the most trials that a case may have.
const MaxTrials = 10_000

// A Job describes one run.
type Job struct {
	System
	// Cases are those of the spec's cases to call. A test runner's job starts with none.
	Cases []*spec.Case
	// Filter selects the Cases.
	Filter spec.Filter

	Trials, Concurrency int
	// MaxCost is in US dollars. Zero is no cap.
	MaxCost float64

	// Output is a path, or "-" for Stdout.
	Output string
	Stdout io.Writer
	// Journal, if set, takes the place of Output.
	Journal *Journal
	Resume  bool
	// OwnFiles are the command's reports, history and baseline. No answer depends on them.
	OwnFiles []string
	// Warn may be nil.
	Warn func(warnings ...string)
	// Saved, if set, is given each result that is written to the output, with its line.
	Saved func(result *scoring.Result, line []byte)

	// Progress, if set, is told at the start of each round and after each call.
	// Only a test has rounds after the first.
	Progress func(round, done, total int)
}

// A Summary counts what a run did.
type Summary struct {
	// Calls ended in this run, and Failed of them gave no answer.
	Calls, Failed int
	// FirstFailure names the first of those, and says why.
	FirstFailure string
	// Recovered are the failed calls that a retry made good.
	Recovered []Recovery
	// Outage says why the target was given up, and is empty if it was not.
	Outage string
	// Resumed counts the answers that were reused, and Outdated the rows dropped.
	Resumed, Outdated int
	// Reused counts all the rows that --resume took over, reruns included.
	Reused scoring.Calls
	// IsCutShort says that a test had calls left to make.
	IsCutShort bool
	// Unpriced says why a cap could not be kept, if that stopped a test.
	Unpriced string
	// CostUSD includes the rows that were resumed.
	CostUSD float64
}

// Describe puts the summary of a run that took some time on one line.
func (s Summary) Describe(took time.Duration) string {
	line := fmt.Sprintf("%s in %v", figure.Count(s.Calls, "call"), took.Round(time.Millisecond))
	if s.Failed > 0 {
		line += fmt.Sprintf(", %d failed", s.Failed)
	}
	if s.Resumed > 0 {
		line += ", " + figure.Count(s.Resumed, "answer") + " kept"
	}
	if s.Outdated > 0 {
		line += ", " + figure.Count(s.Outdated, "outdated row") + " dropped"
	}
	if s.CostUSD > 0 {
		line += ", " + figure.Dollars.Format(s.CostUSD) + " in all"
	}
	return line
}
