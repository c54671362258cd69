// Package suite runs a team's own test runner as a target, and reads the results that it writes.
//
// A runner is one file with a [planner], and one line in [planners]. A planner is given a [round]:
// the team's usual command, a place for results, and for a rerun the ids of the cases. It returns a
// [launch]: what to run, and how to read the outcome. It adds what makes the runner write results,
// run just those cases, and pass by its own cache. Running, time limits, the log, and refusing a
// runner that died are the same for every runner, and are in client.go and finished.go.
package suite

import (
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

var planners = map[string]planner{
	spec.SuiteEndpoint:     planCommand,
	spec.PromptfooEndpoint: planPromptfoo,
	spec.VitestEndpoint:    planVitest,
	spec.GoEndpoint:        planGo,
	spec.PytestEndpoint:    planPytest,
}

// A planner prepares one start of a runner. It may write files into the round's scratch folder.
type planner func(round) (launch, error)

// A round is one start of a runner.
type round struct {
	// command is the team's shell line, and dir the folder that it runs in.
	command, dir string
	// scratch is a new, empty folder, which is removed afterwards. Its path is absolute.
	scratch string
	// results is a path in scratch where no file is yet.
	results string
	// cases are the ids to run, as the runner's results give them. Nil means the whole suite.
	// It is no fault to run others too: their results are left out.
	cases []string
	// memory is the planner's own, and lasts from one round to the next. It starts as nil.
	memory *[]byte
	// tape takes the model calls of a runner that replays, and may be nil.
	tape *replay.Tape
	// env holds the NAME=value entries that replay adds to the launch's.
	env []string
}

// A launch is what to run for a round, and how to read what comes of it.
type launch struct {
	// line is for the shell, and env holds NAME=value entries to add.
	line string
	env  []string
	// results, if set, takes the place of the round's, for a runner that goes by a file's extension.
	results string
	// stdoutIsResults saves what the runner prints as the results file, and not to the log.
	stdoutIsResults bool
	// failureCodes are the exit codes that mean no more than that some tests failed. Any other
	// but 0 means that the runner did not finish. Nil allows every code.
	failureCodes []int
	// read, if set, takes the place of reading the results file as argate evaluate does, which
	// it can still do by calling standard. Its error means that the round has no results to trust.
	read func(path string, standard reader) ([]scoring.Result, error)
}

type reader func(path string) ([]scoring.Result, error)

func (l launch) readResults(standard reader) ([]scoring.Result, error) {
	if l.read == nil {
		return standard(l.results)
	}
	return l.read(l.results, standard)
}
