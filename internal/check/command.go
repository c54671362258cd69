package check

import (
	"time"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/yamldoc"
)

const defaultTimeout = time.Minute

func readCommand(_ *Reader, v yamldoc.Value, in entry) Check {
	return Check{Command: filled(v), Timeout: timeoutOf(in)}
}

func readWorker(_ *Reader, v yamldoc.Value, in entry) Check {
	return workerCheck(program.Worker{Line: filled(v)}, in)
}

func readFunction(_ *Reader, v yamldoc.Value, in entry) Check {
	return workerCheck(program.ReadFunction(v.Name(), v, in.values["interpreter"]), in)
}

func workerCheck(w program.Worker, in entry) Check {
	return Check{Command: w.String(), Worker: &w, Timeout: timeoutOf(in)}
}

func timeoutOf(in entry) time.Duration {
	if timeout, ok := in.values["timeout"]; ok {
		return timeout.Duration()
	}
	return defaultTimeout
}
