package hook

import (
	"context"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
)

type repository struct {
	// branch is empty when HEAD is detached.
	root, branch string
}

func openRepository(ctx context.Context, dir string) (r repository, err error) {
	if r.root, err = git.Ask(ctx, dir, "rev-parse", "--show-toplevel"); err != nil {
		return r, fmt.Errorf("%s is not in a git repository that can be read (%w); change to one first", dir, err)
	}
	r.branch, err = git.Ask(ctx, r.root, "branch", "--show-current")
	return r, err
}

// path resolves a name from the root, and leaves an empty one empty.
func (r repository) path(name string) string {
	if name == "" || filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.root, name)
}

// published returns origin's copy of a branch, which is the one that GitHub
// compares, or else the name as it is.
func (r repository) published(ctx context.Context, branch string) string {
	if _, err := git.Ask(ctx, r.root, "show-ref", "--verify", "--quiet", "refs/remotes/origin/"+branch); err == nil {
		return "origin/" + branch
	}
	return branch
}

// branches asks gh for the base and head of a pull request that is open.
func (r repository) branches(ctx context.Context, pr request) (base, head string, err error) {
	args := []string{"pr", "view", "--json", "baseRefName,headRefName"}
	if pr.repo != "" {
		args = append(args, "--repo", pr.repo)
	}
	if pr.selector != "" {
		args = append(args, "--", pr.selector)
	}
	gh := exec.CommandContext(ctx, "gh", args...)
	gh.Dir = r.root
	out, err := gh.Output()
	if err != nil {
		return "", "", err
	}
	var view struct {
		Base string `json:"baseRefName"`
		Head string `json:"headRefName"`
	}
	err = json.Unmarshal(out, &view)
	return view.Base, view.Head, err
}

// checkWrites refuses a line that writes into the working tree anything but an
// untracked draft of the pull request's text.
func (r repository) checkWrites(ctx context.Context, pr request) error {
	for _, path := range pr.written {
		name, err := filepath.Rel(files.Identity(r.root),
			filepath.Join(files.Identity(filepath.Dir(path)), filepath.Base(path)))
		if err != nil || !filepath.IsLocal(name) {
			continue
		}
		tracked, err := git.Ask(ctx, r.root, "--literal-pathspecs", "ls-files", "--", name)
		if err != nil {
			return err
		}
		if tracked != "" || !slices.Contains(pr.drafts, path) {
			return fmt.Errorf("the line writes %s after the review; write it first, then %s", show(name), writePlainly)
		}
	}
	return nil
}

// filled returns the title and body, with what --fill takes from the commits.
func (r repository) filled(ctx context.Context, pr request, commits string) (title, body string, err error) {
	log, err := git.Ask(ctx, r.root, "log", "--reverse", "--no-show-signature", "--format=%s%n%b%x00", commits, "--")
	if err != nil {
		return "", "", err
	}
	messages := strings.Split(strings.TrimSuffix(log, "\x00"), "\x00\n")
	title, body, _ = strings.Cut(messages[0], "\n")
	if len(messages) > 1 && pr.fill != "fill-first" {
		for i, message := range messages {
			if pr.fill != "fill-verbose" {
				message, _, _ = strings.Cut(message, "\n")
			}
			messages[i] = "- " + message
		}
		title, body = strings.NewReplacer("-", " ", "_", " ").Replace(pr.head), strings.Join(messages, "\n")
	}
	if pr.hasTitle {
		title = pr.title
	}
	if pr.hasBody {
		body = pr.body
	}
	return title, body, nil
}
