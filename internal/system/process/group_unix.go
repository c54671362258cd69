//go:build unix

package process

import (
	"os/exec"
	"syscall"
)

// startInGroup starts a [shell] in the process group of a watchdog, which kills the group
// when its stdin closes. The kernel closes that even if we die of SIGKILL.
func startInGroup(cmd *exec.Cmd) (killFamily func(), err error) {
	watchdog := exec.Command("/bin/sh", "-c", "trap '' HUP INT TERM; read -r line; kill -s KILL 0")
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	stdin, err := watchdog.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := watchdog.Start(); err != nil {
		return nil, err
	}
	group := watchdog.Process.Pid
	cmd.SysProcAttr.Pgid = group
	cmd.Cancel = func() error { return syscall.Kill(-group, syscall.SIGKILL) }
	killFamily = func() {
		// The watchdog ends by being killed, so these errors say nothing.
		_, _, _ = cmd.Cancel(), stdin.Close(), watchdog.Wait()
	}
	if err := cmd.Start(); err != nil {
		killFamily()
		return nil, err
	}
	return killFamily, nil
}
