package starter

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strconv"
	"strings"
	"text/template"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

//go:embed *.tmpl
var templates embed.FS

// workflowFolders gives each platform's place for workflows, from the repository's root.
var workflowFolders = map[string]string{"github": ".github/workflows", "gitlab": ".gitlab"}

var (
	// plainText has nothing that a platform would expand, or read as a pattern.
	plainText = lazyregexp.New(`^[\pL\pN_.@][\pL\pM\pN_.@ /:-]*$`)
	notInName = lazyregexp.New(`[^a-z0-9_]+`)
	release   = lazyregexp.New(`^v\d+\.\d+\.\d+(-(alpha|beta|rc)[.\d]*)?$`)
)

// A workflow is what the templates need. Its paths start at the repository's root.
type workflow struct {
	Name, Folder, Spec, History, JudgeCache string
	// Results is set when the spec has no target, and Target when it has several.
	Results, Target string
	// Replays adds a weekly run that reuses nothing.
	Replays bool
	// Branch is the project's default branch, and Ref the version of argate to install.
	Branch, Ref string
	// Setup is set when the target is a test runner that is known.
	Setup *setup
	// BranchJobs are the project's own jobs on GitLab that a merge request's pipeline leaves out.
	BranchJobs []string
}

// AddWorkflow gates the suite in dir on a platform, and adds a spec if dir has
// none. The workflow goes to the repository's root, or to dir outside a
// repository. It installs this version of argate if that is a release.
func (c *Changes) AddWorkflow(ctx context.Context, dir, platform, version string) error {
	if workflowFolders[platform] == "" {
		return fmt.Errorf("--ci cannot be %s; use github or gitlab", problem.Quote(platform))
	}
	specPath := filepath.Join(dir, SpecName)
	if files.IsMissing(specPath) {
		if err := c.AddSpec(dir); err != nil {
			return err
		}
	}
	suite, err := spec.Load(specPath)
	if err != nil {
		return err
	}
	root := rootOf(dir)
	w, err := workflowFor(suite, root, dir)
	if err != nil {
		return err
	}
	w.Branch = defaultBranch(ctx, root)
	if release.MatchString(version) {
		w.Ref = version
	}
	if platform == "gitlab" {
		w.BranchJobs = c.adviseOnPipeline(filepath.Join(root, pipelineName))
	}
	file := w.chooseFile(filepath.Join(root, workflowFolders[platform]))
	text, err := w.render(platform)
	if err != nil {
		return err
	}
	if err := c.create(file, text); err != nil {
		return err
	}
	if err := c.ignoreRuns(ctx, dir); err != nil {
		return err
	}
	if platform == "gitlab" {
		if err := c.includeInPipeline(root, filepath.Base(file)); err != nil {
			return err
		}
	}
	c.adviseOnReplay(w, platform)
	c.Next = append(c.Next, fmt.Sprintf(`check the lines marked "yours" in %s, then commit and push`, file))
	return nil
}

func (c *Changes) adviseOnReplay(w workflow, platform string) {
	if !w.Replays {
		return
	}
	c.Notes = append(c.Notes, "the spec asks for replay, so the workflow pushes the model's replies "+
		"with the history, where all who can read the repository can read them")
	if platform == "gitlab" {
		c.Next = append(c.Next,
			"in Build > Pipeline schedules, add a weekly schedule for the default branch; its runs replay nothing")
	}
}

// rootOf returns the root of dir's repository, from the working folder if it can.
func rootOf(dir string) string {
	root := files.RepositoryOf(absolute(dir))
	if root == "" {
		return dir
	}
	if relative, err := filepath.Rel(absolute("."), root); err == nil {
		return relative
	}
	return root
}

// absolute also resolves the links that lead to the working folder.
func absolute(path string) string { return files.Identity(files.Identity(path)) }

// below returns path from root, with slashes, or "" if it is not inside root.
func below(root, path string) string {
	relative, err := filepath.Rel(absolute(root), absolute(path))
	if err != nil || !filepath.IsLocal(relative) {
		return ""
	}
	return filepath.ToSlash(relative)
}

func workflowFor(suite *spec.Spec, root, dir string) (workflow, error) {
	folder := below(root, dir)
	w := workflow{
		Name:       strings.TrimRight(notInName.ReplaceAllString("argate-"+strings.ToLower(folder), "-"), "-"),
		Folder:     folder,
		Spec:       path.Join(folder, SpecName),
		History:    path.Join(folder, historyFolder),
		JudgeCache: path.Join(folder, judgeCacheFolder),
		Ref:        "main",
	}
	if suite.Judge != nil {
		if cache := below(root, suite.Judge.Cache); cache != "" {
			w.JudgeCache = cache
		}
	}
	switch {
	case suite.Target != nil:
		w.Replays = suite.Target.Replay != nil
		w.Setup = setupFor(suite.Target.Type, suite.Target.Command, root, folder)
	case len(suite.Targets) == 1:
		w.Replays = suite.Targets[0].Replay != nil
	case len(suite.Targets) > 1:
		w.Target, w.Replays = suite.Targets[0].Name, suite.Targets[0].Replay != nil
	default:
		w.Results = path.Join(folder, ResultsName)
	}
	for _, text := range []string{w.Folder, w.JudgeCache, w.Target} {
		if text != "" && !plainText.MatchString(text) {
			return w, problem.At(suite.File, 0,
				"a workflow cannot name %s safely; rename it with letters, digits, - and _", problem.Quote(text))
		}
	}
	return w, nil
}

// chooseFile returns the workflow's path in folder. Two suites can have one name,
// as a/b and a-b do, and then the later one's name gets a suffix.
func (w *workflow) chooseFile(folder string) string {
	text, err := os.ReadFile(filepath.Join(folder, w.Name+".yml"))
	isAnothers := err == nil && !bytes.Contains(text, []byte(strconv.Quote(w.Spec)))
	if w.Folder != "." && (isAnothers || w.Name == "argate") {
		w.Name += fmt.Sprintf("-%.3x", sha256.Sum256([]byte(w.Folder)))
	}
	return filepath.Join(folder, w.Name+".yml")
}

func (w *workflow) render(platform string) ([]byte, error) {
	name := platform + ".yml.tmpl"
	// The usual braces belong to GitHub's expressions.
	parsed, err := template.New(name).Delims("<%",
		"%>").Funcs(template.FuncMap{"quote": strconv.Quote}).ParseFS(templates, name)
	if err != nil {
		return nil, err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, w)
	return text.Bytes(), err
}

// defaultBranch is the remote's, as far as this clone knows, or else the likeliest local one.
func defaultBranch(ctx context.Context, root string) string {
	for _, question := range [][]string{
		{"symbolic-ref", "--short", "refs/remotes/origin/HEAD"},
		{"for-each-ref", "--count=1", "--format=%(refname:short)", "refs/heads/main", "refs/heads/master"},
		{"symbolic-ref", "--short", "HEAD"},
	} {
		if branch, _ := git.Ask(ctx, root, question...); branch != "" {
			return strings.TrimPrefix(branch, "origin/")
		}
	}
	return "main"
}
