//go:build unix

package process

import (
	"context"
	"os/exec"
	"syscall"
)

// shell puts the line in a process group of its own, which ends with ctx.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", line)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

func isNotFound(exitCode int) bool { return exitCode == 126 || exitCode == 127 }

// Variable returns the one word of a shell line that stands for an environment variable.
func Variable(name string) string { return `"$` + name + `"` }
