// Package git runs git, always through a [Runner]. It tells which commit and branch
// a run belongs to, and a [Scratch] reaches a remote without touching the checkout.
package git

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"
)

// timeout bounds the search for a label: it is not worth a stalled gate.
const timeout = 2 * time.Second

// A Checkout is a folder to ask git about. The zero Checkout is the working directory.
type Checkout string

// Current returns the commit and branch, each "" when unknown. A CI platform's
// variables come first, since its checkout is often a detached HEAD.
func (c Checkout) Current(getenv func(string) string) (commit, branch string) {
	if commit := getenv("GITHUB_SHA"); commit != "" {
		// That of a pull request is the merge commit, also in a job that checks out the branch itself.
		if getenv("GITHUB_HEAD_REF") != "" && IsCommitID(commit) {
			commit = cmp.Or(c.head(), commit)
		}
		return commit, cmp.Or(getenv("GITHUB_HEAD_REF"), branchOf(getenv("GITHUB_REF")))
	}
	if commit := getenv("CI_COMMIT_SHA"); commit != "" {
		return commit, cmp.Or(getenv("CI_MERGE_REQUEST_SOURCE_BRANCH_NAME"), getenv("CI_COMMIT_BRANCH"))
	}
	return c.head(), branchOf(c.label("symbolic-ref", "--quiet", "HEAD"))
}

func (c Checkout) head() string { return c.label("rev-parse", "--verify", "--quiet", "HEAD") }

// Trunks returns the branches that the CI platform says the current one is
// to be merged into, and the repository's default branch.
func Trunks(getenv func(string) string) []string {
	names := []string{Target(getenv), getenv("CI_DEFAULT_BRANCH")}
	return slices.DeleteFunc(names, func(name string) bool { return name == "" })
}

// Target returns the branch that the CI platform says the current one is to be merged into, or "".
func Target(getenv func(string) string) string {
	return cmp.Or(getenv("GITHUB_BASE_REF"), CurrentMergeGroup(getenv).Target,
		getenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME"))
}

// branchOf returns "" for a ref that is not a branch, such as a tag.
func branchOf(ref string) string {
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch
	}
	return ""
}

// label returns git's answer, or "" when it fails.
func (c Checkout) label(args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	answer, _ := Ask(ctx, string(c), args...)
	return answer
}
