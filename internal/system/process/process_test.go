//go:build unix

package process

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"
)

func TestRun(t *testing.T) {
	for line, want := range map[string]struct {
		stdout string
		exit   int
		err    error
	}{
		`cat; printf "$A"`:  {"in1", 0, nil},
		"exit 3":            {"", 3, nil},
		"./no-such-command": {"", 127, ErrNotFound},
	} {
		got, err := Run(t.Context(), Command{Line: line, Stdin: []byte("in"), Env: []string{"A=1"}})
		if string(got.Stdout) != want.stdout || got.ExitCode != want.exit || !errors.Is(err, want.err) {
			t.Errorf("%s: got %+v, %v", line, got, err)
		}
	}
	if _, err := Run(t.Context(), Command{Line: "yes"}); !errors.Is(err, ErrTooMuchOutput) {
		t.Errorf("endless output: %v", err)
	}
}

// The child holds a pipe open, so reading to its end shows that the child has died.
func TestATimeOutEndsChildrenToo(t *testing.T) {
	pipe := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	reader, err := os.OpenFile(pipe, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer reader.Close()
	if _, err := Run(t.Context(), Command{Line: `sleep 600 > "$PIPE" & wait`, Env: []string{"PIPE=" + pipe},
		Timeout: 200 * time.Millisecond}); !errors.Is(err, ErrTimeout) {
		t.Fatal(err)
	}
	_ = reader.SetReadDeadline(time.Now().Add(time.Minute)) // Not every system's pipes take one.
	if _, err := io.ReadAll(reader); err != nil {
		t.Errorf("the child is still alive: %v", err)
	}
}
