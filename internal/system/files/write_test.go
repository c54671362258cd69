//go:build unix

package files

import (
	"fmt"
	"io/fs"
	"os"
	"strings"
	"syscall"
	"testing"
)

func TestWriteProblemNamesTheCause(t *testing.T) {
	for errno, want := range map[syscall.Errno]string{
		syscall.ENOSPC:  "the disk is full; ",
		syscall.EDQUOT:  "the disk quota is used up; ",
		syscall.EROFS:   "the file system is read-only; ",
		syscall.EACCES:  "permission is denied; ",
		syscall.ENOTDIR: "a part of its path is a file, not a folder; ",
		syscall.EIO:     "input/output error; ",
	} {
		for _, err := range []error{&fs.PathError{Op: "write", Path: "x.tmp", Err: errno},
			&os.LinkError{Op: "rename", Old: "x.tmp", Err: errno}} {
			if got := WriteProblem("out", err).Error(); !strings.HasPrefix(got, "out: cannot write it: "+want) {
				t.Errorf("%v: %s", err, got)
			}
		}
	}
}

func TestAFailedWriteLeavesOnlyTheOldFile(t *testing.T) {
	t.Chdir(t.TempDir())
	must(t, Write("out", []byte("old")))
	var usual syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &usual))
	// The limit is the whole process's, so it leaves room for the test's own log.
	const limit = 1 << 20
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: limit, Max: usual.Max}))
	failure := Write("out", make([]byte, limit+1))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &usual))

	if !strings.HasPrefix(fmt.Sprint(failure), "out: cannot write it: it would pass the limit on a file's size; ") {
		t.Error(failure)
	}
	entries, err := os.ReadDir(".")
	must(t, err)
	text, err := os.ReadFile("out")
	must(t, err)
	if len(entries) != 1 || string(text) != "old" {
		t.Errorf("the folder holds %v, and the file %.20q", entries, text)
	}
}
