package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Describe returns a commit's first parent and when it was made, even at the edge of a
// shallow clone. They are zero if git does not know the commit.
func Describe(commit string) (parent string, committed time.Time) {
	if !IsCommitID(commit) {
		return "", committed
	}
	header, _, _ := strings.Cut(label("cat-file", "commit", commit), "\n\n")
	for line := range strings.Lines(header) {
		switch key, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " "); {
		case key == "parent" && parent == "":
			parent = rest
		case key == "committer":
			committed = timeOfSignature(rest)
		}
	}
	return parent, committed
}

// timeOfSignature is zero unless the signature ends with seconds and a zone.
func timeOfSignature(signature string) time.Time {
	if words := strings.Fields(signature); len(words) > 1 {
		if seconds, err := strconv.ParseInt(words[len(words)-2], 10, 34); err == nil {
			return time.Unix(seconds, 0).UTC()
		}
	}
	return time.Time{}
}

// notOurs is a pathspec that leaves out argate's own folders.
const notOurs = ":(top,exclude,glob)**/.argate/**"

// Tracked lists the files of the repository around dir, as paths from there and without
// argate's own folders. Outside git there are none.
func Tracked(ctx context.Context, dir string) []string {
	listed, _ := Ask(ctx, dir, "ls-files", "-z", "--", ":/", notOurs)
	return SplitNUL(listed)
}

// Blobs maps each of the [Tracked] files to the id of its content as it is now, staged or not.
// The id is empty for one that is gone.
func Blobs(ctx context.Context, dir string) map[string]string {
	blobs := map[string]string{}
	staged, _ := Ask(ctx, dir, "ls-files", "-z", "--stage", "--", ":/", notOurs)
	for _, entry := range SplitNUL(staged) { // "mode id stage\tname"
		about, name, _ := strings.Cut(entry, "\t")
		blobs[name] = strings.Fields(about)[1]
	}
	if len(blobs) == 0 {
		return nil
	}
	modified, _ := Ask(ctx, dir, "ls-files", "-z", "--modified", "--", ":/", notOurs)
	var present []string
	for _, name := range SplitNUL(modified) {
		blobs[name] = ""
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
			present = append(present, name)
		}
	}
	const namesPerCommand = 100
	for names := range slices.Chunk(present, namesPerCommand) {
		ids, _ := Ask(ctx, dir, append([]string{"hash-object", "--"}, names...)...)
		for i, id := range strings.Fields(ids) {
			blobs[names[i]] = id
		}
	}
	return blobs
}

// HasEdits reports whether tracked files differ from the [Current] commit. It is false in a
// CI job, where only the job itself can have written them, and for argate's own folders.
func HasEdits(getenv func(string) string) bool {
	return getenv("GITHUB_SHA") == "" && getenv("CI_COMMIT_SHA") == "" &&
		label("--no-optional-locks", "status", "--porcelain", "--untracked-files=no", "--ignore-submodules=untracked",
			"--", ":/", notOurs) != ""
}
