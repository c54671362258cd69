// Package files opens, finds and writes the files that users name.
package files

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/bmatcuk/doublestar/v4"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/argate/argate/internal/text/problem"
)

// Text reads r as UTF-8, or as what its byte order mark says. Bytes that are
// not text give an error that [Problem] explains.
func Text(r io.Reader) io.Reader {
	return transform.NewReader(r, unicode.BOMOverride(utf8Validator{}))
}

// utf8Validator is [encoding.UTF8Validator], which goes a byte at a time, behind a quicker test.
type utf8Validator struct{ transform.NopResetter }

func (utf8Validator) Transform(dst, src []byte, atEOF bool) (nDst, nSrc int, err error) {
	valid := max(min(len(dst), len(src))-1, 0)
	for valid > 0 && !utf8.RuneStart(src[valid]) {
		valid--
	}
	if !utf8.Valid(src[:valid]) {
		valid = 0
	}
	copy(dst, src[:valid])
	nDst, nSrc, err = encoding.UTF8Validator.Transform(dst[valid:], src[valid:], atEOF)
	return valid + nDst, valid + nSrc, err
}

// Decode is like [Text] for bytes that must not be refused: with no byte order
// mark, they come back as they are.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data) // Bad UTF-16 becomes U+FFFD.
	return text
}

// Problem words a failure to open or read a file.
func Problem(name string, line int, err error) error {
	var pathErr *fs.PathError
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return problem.At(name, 0, "no such file; check the path, and that the step that writes it has run")
	case errors.Is(err, encoding.ErrInvalidUTF8):
		return problem.At(name, line, "this is not UTF-8 text; save the file as UTF-8, which Excel calls CSV UTF-8")
	case errors.As(err, &pathErr):
		return problem.At(name, 0, "cannot read it: %v; name a file that can be read", pathErr.Err)
	}
	return problem.At(name, line, "cannot read it: %v", err)
}

// ReadText returns a whole file as text, and refuses one of over limit bytes.
func ReadText(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, Problem(path, 0, err)
	}
	defer file.Close()
	var whole bytes.Buffer
	if info, err := file.Stat(); err == nil {
		whole.Grow(int(min(info.Size(), limit)) + bytes.MinRead) // Growing as it reads would double the peak.
	}
	_, err = whole.ReadFrom(io.LimitReader(Text(file), limit+1))
	text := whole.Bytes()
	if err != nil {
		return nil, Problem(path, LineAt(text, len(text)), err)
	}
	if int64(len(text)) > limit {
		return nil, problem.At(path, 0, "the file is over the limit of %d MiB; split it into several", limit>>20)
	}
	return text, nil
}

// LineAt returns the line of text that holds the byte at offset.
func LineAt(text []byte, offset int) int {
	return 1 + bytes.Count(text[:min(offset, len(text))], []byte("\n"))
}

// Glob returns the files that a pattern names, sorted; a relative pattern
// starts at dir. A file whose own name is the pattern wins, so that names with
// brackets need no escaping. A pattern with no wildcard is returned even if it
// is missing, so that opening it gives the error.
func Glob(dir, pattern string) ([]string, error) {
	literal := pattern
	if !filepath.IsAbs(pattern) && dir != "." {
		literal = filepath.Join(dir, pattern)
	}
	if _, err := os.Stat(literal); err == nil || !strings.ContainsAny(pattern, "*?[{") {
		return []string{literal}, nil
	}
	base, rest := doublestar.SplitPattern(filepath.ToSlash(pattern))
	if !filepath.IsAbs(pattern) {
		base = filepath.Join(dir, base)
	}
	matches, err := doublestar.Glob(os.DirFS(base), rest, doublestar.WithFilesOnly())
	if err != nil {
		return nil, problem.At(literal, 0, "this is not a valid pattern; close each [ and {")
	}
	if len(matches) == 0 {
		return nil, problem.At(literal, 0,
			"no file matches this pattern; check the path, and that the files exist by now")
	}
	for i, match := range matches {
		matches[i] = filepath.Join(base, match)
	}
	slices.Sort(matches)
	return matches, nil
}

// IsMissing reports whether nothing exists at path.
func IsMissing(path string) bool {
	_, err := os.Lstat(path)
	return errors.Is(err, fs.ErrNotExist)
}

// IsFolder reports whether path leads to a folder.
func IsFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// RepositoryOf returns the nearest folder, from dir upwards, that holds .git, or "".
func RepositoryOf(dir string) string {
	for dir = Identity(dir); IsMissing(filepath.Join(dir, ".git")); dir = filepath.Dir(dir) {
		if dir == filepath.Dir(dir) {
			return ""
		}
	}
	return dir
}

// Identity returns one spelling for all the paths that lead to a file.
func Identity(path string) string {
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		path = resolved
	}
	if absolute, err := filepath.Abs(path); err == nil {
		return absolute
	}
	return path
}

// RealPath is absolute and goes through no link, even one that leads to the working directory.
func RealPath(path string) string { return Identity(Identity(path)) }

// Locate names a file from the root of its repository, which is the same in
// every checkout, or else from the working directory. No file has no name.
func Locate(file string) (root, path string) {
	if file == "" {
		return "", ""
	}
	file = Identity(file)
	root = cmp.Or(RepositoryOf(filepath.Dir(file)), Identity("."))
	path, err := filepath.Rel(root, file)
	if err != nil { // It is on another drive.
		return filepath.Dir(file), filepath.Base(file)
	}
	return root, filepath.ToSlash(path)
}
