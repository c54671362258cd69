package files

import (
	"errors"
	"os"
	"path/filepath"
	"syscall"
)

// CheckWritable gives the error that [Write] would give for a path, and changes nothing.
func CheckWritable(path string) error {
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		return WriteProblem(path, syscall.EISDIR)
	case err == nil && !info.Mode().IsRegular(), namesStream(path):
		return nil
	}
	return WriteProblem(path, tryFolder(filepath.Dir(Identity(path))))
}

// CheckWritableFolder is like [CheckWritable] for a folder, which need not exist yet.
func CheckWritableFolder(dir string) error { return WriteProblem(dir, tryFolder(dir)) }

// tryFolder makes and removes a file in dir, or in the nearest of its parents that exists.
func tryFolder(dir string) error {
	for IsMissing(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	file, err := os.CreateTemp(dir, ".argate-*.tmp")
	if err != nil {
		return err
	}
	return errors.Join(file.Close(), os.Remove(file.Name()))
}
