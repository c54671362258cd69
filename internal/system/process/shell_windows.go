package process

import (
	"context"
	"os/exec"
	"strconv"
	"syscall"
)

// shell runs the line in a process tree that ends with ctx.
func shell(ctx context.Context, line string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, "cmd")
	// cmd does not understand the quoting that Go gives to arguments.
	cmd.SysProcAttr = &syscall.SysProcAttr{CmdLine: `cmd /S /C "` + line + `"`}
	cmd.Cancel = func() error {
		return exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(cmd.Process.Pid)).Run()
	}
	return cmd
}

func isNotFound(exitCode int) bool { return exitCode == 9009 }

// Variable returns the one word of a shell line that stands for an environment variable.
func Variable(name string) string { return `"%` + name + `%"` }
