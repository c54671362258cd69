package git

import (
	"strconv"
	"strings"
	"time"
)

// Describe returns a commit's first parent and when it was made, even at the edge of a
// shallow clone. They are zero if git does not know the commit.
func (c Checkout) Describe(commit string) (parent string, committed time.Time) {
	if !IsCommitID(commit) {
		return "", committed
	}
	header, _, _ := strings.Cut(c.label("cat-file", "commit", commit), "\n\n")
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

// HasEdits reports whether tracked files differ from the current commit. It is false in a
// CI job, where only the job itself can have written them, and for argate's own folders.
func (c Checkout) HasEdits(getenv func(string) string) bool {
	return getenv("GITHUB_SHA") == "" && getenv("CI_COMMIT_SHA") == "" &&
		c.label("--no-optional-locks", "status", "--porcelain", "--untracked-files=no",
			"--ignore-submodules=untracked", "--", ":/", notOurs) != ""
}
