package check

import (
	"time"

	"github.com/argate/argate/internal/input/yamldoc"
)

const defaultTimeout = time.Minute

func readCommand(_ *Reader, v yamldoc.Value, in entry) Check {
	c := Check{Command: filled(v), Timeout: defaultTimeout}
	if timeout, ok := in.values["timeout"]; ok {
		c.Timeout = timeout.Duration()
	}
	return c
}
