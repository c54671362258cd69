package process

import (
	"os/exec"
	"unsafe"

	"golang.org/x/sys/windows"
)

// startInGroup starts a [shell] in a job, which Windows kills when our handle to it
// closes. That happens however we end.
func startInGroup(cmd *exec.Cmd) (killFamily func(), err error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	killFamily = func() { _ = windows.CloseHandle(job) }
	if err := cmd.Start(); err != nil {
		killFamily()
		return nil, err
	}
	if err := confine(job, cmd.Process.Pid); err != nil {
		_, _ = cmd.Cancel(), cmd.Wait()
		killFamily()
		return nil, err
	}
	return killFamily, nil
}

func confine(job windows.Handle, pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.CloseHandle(process)
	return windows.AssignProcessToJobObject(job, process)
}
