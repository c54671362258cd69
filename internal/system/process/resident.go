package process

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"time"
)

// A Resident is a command that stays alive and is talked to. Neither it nor its
// children outlive this process, however that ends.
type Resident struct {
	stdin io.WriteCloser
	kill  context.CancelFunc
	ended chan struct{}
	// cause is set before ended is closed.
	cause error
}

// Start starts a command, whose Stdin and Timeout are of no use. It is killed when ctx ends.
func Start(ctx context.Context, c Command) (*Resident, error) {
	ctx, kill := context.WithCancel(ctx)
	cmd := c.prepare(ctx)
	cmd.Stdout, cmd.Stderr = c.Stdout, c.Stderr
	stdin, err := cmd.StdinPipe()
	var killFamily func()
	if err == nil {
		killFamily, err = startInGroup(cmd)
	}
	if err != nil {
		kill()
		return nil, explain(nil, err)
	}
	r := &Resident{stdin: stdin, kill: kill, ended: make(chan struct{})}
	go func() {
		defer close(r.ended)
		defer kill()
		defer killFamily()
		if err := cmd.Wait(); !errors.Is(err, exec.ErrWaitDelay) {
			r.cause = explain(cmd.ProcessState, err)
		}
		if r.cause == nil {
			r.cause = fmt.Errorf("the command exited with code %d", cmd.ProcessState.ExitCode())
		}
	}()
	return r, nil
}

// Write writes to the command's stdin.
func (r *Resident) Write(p []byte) (int, error) { return r.stdin.Write(p) }

// Ended is closed once the command and its children have ended, and its output is written.
func (r *Resident) Ended() <-chan struct{} { return r.ended }

// Wait waits for the end, and says how it came. It never returns nil.
func (r *Resident) Wait() error {
	<-r.ended
	return r.cause
}

// Stop closes the command's stdin, gives it some time to exit, kills it, and waits for the end.
func (r *Resident) Stop(grace time.Duration) {
	_ = r.stdin.Close() // It is closed already if the command has ended.
	defer time.AfterFunc(grace, r.kill).Stop()
	<-r.ended
}
