package change

import (
	"bufio"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
)

// A repository runs git in one folder, in a way that alters nothing there.
type repository struct {
	dir string
	env []string
}

// overrides turn off the settings by which git would write to the repository,
// run a hook, overlook an edit or refuse a file.
var overrides = []string{
	"core.fsmonitor=false", "core.hooksPath=" + os.DevNull, "core.ignoreStat=false", "core.safecrlf=false",
	"core.splitIndex=false", "core.untrackedCache=false", "index.sparse=false",
}

// unset lists variables that would point git at another repository, as they do
// inside a hook, or would reshape its output.
var unset = []string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_DIFF_OPTS"}

func (g repository) runner() git.Runner {
	options := []string{"--no-replace-objects", "--no-optional-locks"}
	for _, setting := range overrides {
		options = append(options, "-c", setting)
	}
	inherited := slices.DeleteFunc(os.Environ(), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains(unset, name)
	})
	return git.Runner{Dir: g.dir, Env: slices.Concat(inherited, g.env, []string{"LC_ALL=C"}), Options: options}
}

// run returns what git prints, even when it fails.
func (g repository) run(ctx context.Context, input string, args ...string) (string, error) {
	return g.runner().Output(ctx, strings.NewReader(input), args...)
}

// ask returns the line that git prints, or "" when its answer is no.
func (g repository) ask(ctx context.Context, args ...string) (string, error) {
	output, err := g.run(ctx, "", args...)
	return strings.TrimSuffix(output, "\n"), exceptNo(err)
}

// exceptNo drops exit status 1, which git uses for an answer and not a failure.
func exceptNo(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.ExitCode() == 1 {
		return nil
	}
	return err
}

const (
	modeAbsent = "000000"
	modeLink   = "120000"
)

// A version is one side of an edit. It is zero where the file does not exist.
type version struct{ path, mode, id string }

// An edit is what one commit, or one comparison, does to one file.
type edit struct {
	commit string
	// old has a version for each parent.
	old []version
	new version
}

func (v version) isFile() bool { return strings.HasPrefix(v.mode, "100") }

// edits runs diff-tree, which unlike diff takes no options from the user's config.
func (g repository) edits(ctx context.Context, input string, args ...string) ([]edit, error) {
	// Past the limit, which bounds a quadratic search, only exact renames are found.
	fixed := []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-M", "-l5000", "--ignore-submodules=none"}
	output, err := g.run(ctx, input, slices.Concat(fixed, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	return parseRaw(git.SplitNUL(output)), nil
}

// parseRaw reads commit ids, and entries such as ":mode mode id id status" that
// are followed by a path, or by two for a rename. A merge's entry has a colon,
// a mode and an id for each parent, and one path.
func parseRaw(fields []string) []edit {
	var edits []edit
	var commit string
	for i := 0; i < len(fields); i++ {
		entry := strings.TrimLeft(fields[i], ":")
		parents := len(fields[i]) - len(entry)
		if parents == 0 {
			commit = entry
			continue
		}
		words := strings.Fields(entry)
		side := func(n int, path string) version {
			if words[n] == modeAbsent {
				return version{}
			}
			return version{path: path, mode: words[n], id: words[parents+1+n]}
		}
		i++
		e := edit{commit: commit}
		for n := range parents {
			e.old = append(e.old, side(n, fields[i]))
		}
		if parents == 1 && strings.HasPrefix(words[4], "R") {
			i++
		}
		e.new = side(parents, fields[i])
		edits = append(edits, e)
	}
	return edits
}

func fingerprint(edits []edit) string {
	hash := sha256.New()
	for _, v := range versionsOf(edits) {
		_, _ = fmt.Fprintf(hash, "%s %s %s\x00", v.mode, v.id, v.path)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func versionsOf(edits []edit) (versions []version) {
	for _, e := range edits {
		versions = append(append(versions, e.old...), e.new)
	}
	return versions
}

// largestText is the size in bytes past which a file is not parsed.
const largestText = 4 << 20

// TooLarge is the Opaque of a text file of over 4 MiB.
const TooLarge = "too large"

// A blob is a file's text, or the reason that it has none.
type blob struct {
	text   []byte
	opaque string
}

// blobs reads, by id, each of the versions that is a regular file.
func (g repository) blobs(ctx context.Context, versions []version, limit int) (map[string]blob, error) {
	blobs := map[string]blob{}
	for _, v := range versions {
		if v.isFile() {
			blobs[v.id] = blob{}
		}
	}
	ids := slices.Collect(maps.Keys(blobs))
	if len(ids) == 0 {
		return blobs, nil
	}
	pipe, stdout := io.Pipe()
	defer pipe.Close()
	go func() {
		input := strings.NewReader(strings.Join(ids, "\n") + "\n")
		stdout.CloseWithError(g.runner().Run(ctx, input, stdout, "cat-file", "--batch", "--buffer"))
	}()
	output := bufio.NewReaderSize(pipe, 64<<10)
	for _, id := range ids {
		var err error
		if blobs[id], err = readBlob(output, limit); err != nil {
			return nil, errors.Join(ctx.Err(),
				fmt.Errorf("git cannot read the object %s (%w); fetch it, or run `git fsck`", id, err))
		}
	}
	_, err := io.Copy(io.Discard, output) // This waits for git.
	return blobs, err
}

// readBlob reads one answer of cat-file, and keeps only text within the limit.
func readBlob(r *bufio.Reader, limit int) (blob, error) {
	var id string
	var size int
	if _, err := fmt.Fscanf(r, "%s blob %d\n", &id, &size); err != nil {
		return blob{}, err
	}
	start, _ := r.Peek(min(size, 8000))
	var b blob
	switch {
	case isBinary(start):
		b.opaque = "binary"
	case size > limit:
		b.opaque = TooLarge
	default:
		data := make([]byte, size+1)
		_, err := io.ReadFull(r, data)
		return blob{text: decode(data[:size])}, err
	}
	_, err := r.Discard(size + 1)
	return b, err
}

// isBinary judges a file by its start. Unlike git's test, it lets UTF-16
// through, and a stray NUL, which would otherwise hide a whole source file.
func isBinary(start []byte) bool {
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return false
	}
	nuls := bytes.Count(start, []byte{0})
	uncut := start[:bytes.LastIndexByte(start, '\n')+1]
	return nuls > 0 && (nuls*100 > len(start) || len(uncut) == 0 || !utf8.Valid(uncut))
}

// decode returns text with LF line ends. An unknown encoding is left as it is.
func decode(data []byte) []byte {
	return bytes.ReplaceAll(files.Decode(data), []byte("\r\n"), []byte("\n"))
}
