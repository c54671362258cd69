package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/forge"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/safetext"
)

func githubFlags() []cli.Flag {
	return []cli.Flag{
		&cli.BoolFlag{Name: "github", Usage: "in GitHub Actions, write the job summary and annotate failures",
			DisableDefaultText: true},
		&cli.BoolFlag{Name: "comment", Usage: "on GitHub or GitLab, keep one pull-request comment up to date",
			DisableDefaultText: true},
	}
}

// publishToGitHub only ever warns: the verdict does not depend on who saw it.
func publishToGitHub(c *cli.Context, r *report.Report) {
	warn := func(what string, err error) {
		if err != nil {
			tell(c.App.ErrWriter, "warning", what+": "+err.Error())
		}
	}
	page := func(maxBytes int) (string, error) {
		var text strings.Builder
		err := r.Write(&text, report.Markdown, report.Options{MaxBytes: maxBytes})
		return text.String(), err
	}
	switch summary := os.Getenv("GITHUB_STEP_SUMMARY"); {
	case !c.Bool("github"):
	case summary == "" && os.Getenv("GITHUB_ACTIONS") != "true":
		tell(c.App.ErrWriter, "warning", "--github does nothing outside GitHub Actions; use --markdown or --junit here")
	default:
		warn("--github wrote no job summary", forge.AppendSummary(summary, page))
		// The runner reads both streams, and stdout belongs to the report.
		warn("--github wrote no annotations", r.Write(c.App.ErrWriter, report.Annotations, report.Options{}))
	}
	if c.Bool("comment") {
		warn("--comment posted nothing", postComment(c, page))
	}
}

// summarizeError says in the job summary why a gate has no verdict.
func summarizeError(c *cli.Context, failure error) {
	summary := os.Getenv("GITHUB_STEP_SUMMARY")
	if failure == nil || errors.Is(failure, errBlocked) || summary == "" || !c.Bool("github") {
		return
	}
	var page strings.Builder
	page.WriteString("## ❌ argate could not decide\n\n")
	if why := forge.WhyNoSecrets(os.Getenv); why != "" {
		page.WriteString(why + "\n\n")
	}
	for line := range strings.SplitSeq(safetext.Mask(failure.Error()), "\n") {
		page.WriteString("    " + safetext.Line(line) + "\n") // Indented, it is code and no Markdown.
	}
	err := forge.AppendSummary(summary, func(maxBytes int) (string, error) {
		return strings.ToValidUTF8(page.String()[:min(page.Len(), maxBytes)], ""), nil
	})
	if err != nil {
		tell(c.App.ErrWriter, "warning", "--github wrote no job summary: "+err.Error())
	}
}

func postComment(c *cli.Context, page forge.Page) error {
	pullRequest, err := forge.CurrentPullRequest(os.Getenv)
	if err != nil {
		return err
	}
	return pullRequest.Comment(c.Context, commentKey(c), page)
}

// commentKey tells one gate's comment from another's. It is the same on every
// runner, from every folder, and however the path was spelt.
func commentKey(c *cli.Context) string {
	gate := c.Command.Name
	if gate == "test" {
		gate = "evaluate" // Both answer one question about one suite.
	}
	// A trend has a history in place of a spec.
	key := gate + " " + pathInRepository(cmp.Or(c.String("spec"), historyOf(c)))
	if target := c.String("target"); target != "" {
		key += fmt.Sprintf(" target %q", target)
	}
	for _, name := range []string{"suite", "branch"} { // These choose a trend's runs.
		if value := c.String(name); value != "" {
			key += fmt.Sprintf(" %s %q", name, value)
		}
	}
	if shard := c.String("shard"); shard != "" && shard != "1/1" {
		key += " shard " + shard
	}
	for _, filter := range filterFlags() {
		name := filter.Names()[0]
		if values := c.StringSlice(name); len(values) > 0 {
			key += fmt.Sprintf(" %s %q", name, slices.Compact(slices.Sorted(slices.Values(values))))
		}
	}
	return key
}

// pathInRepository names path from its repository's root. A job's workspace that
// holds that root is used in its place, to keep submodules and other checkouts apart.
func pathInRepository(path string) string {
	path = files.Identity(path)
	folder := path
	if !files.IsFolder(path) {
		folder = filepath.Dir(path)
	}
	root := files.RepositoryOf(folder)
	if workspace := cmp.Or(os.Getenv("GITHUB_WORKSPACE"), os.Getenv("CI_PROJECT_DIR")); workspace != "" {
		workspace = files.Identity(workspace)
		if below, err := filepath.Rel(workspace, cmp.Or(root, path)); err == nil && filepath.IsLocal(below) {
			root = workspace
		}
	}
	if relative, err := filepath.Rel(root, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}
