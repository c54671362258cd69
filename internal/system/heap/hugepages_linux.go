package heap

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// useHugePages asks for the next bytes of the heap in pages of 2 MiB, which many systems give
// only on request. A fault for each 4 KiB is otherwise a tenth of a large run. The block is
// never touched, so it takes no memory until it has been collected and is used again.
func useHugePages(bytes int) {
	if unix.Madvise(make([]byte, bytes), unix.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
