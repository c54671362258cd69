package files

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// mostPipeBytes is what Linux allows any user by default.
const mostPipeBytes = 1 << 20

// WidenPipe lets a large report be written to a pipe without waiting for its reader after every 64 KiB.
// It does nothing to any other writer.
func WidenPipe(w io.Writer) {
	if file, ok := w.(syscall.Conn); ok {
		if conn, err := file.SyscallConn(); err == nil {
			_ = conn.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, mostPipeBytes) })
		}
	}
}
