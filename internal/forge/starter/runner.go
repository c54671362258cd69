package starter

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/spec"
)

// A runner is the target for a suite that a team already has.
type runner struct{ kind, command string }

var (
	pytestFile  = lazyregexp.New(`^(test_.*|.*_test)\.py$`)
	evalsFolder = lazyregexp.New(`^([\w.-]+/)*?(\w+[_-])?eval(uation)?s?/`)
	// aboutModels matches a word by which a file of evals differs from one of unit tests.
	aboutModels = lazyregexp.New(`(?i)(^|[^a-z])(evals|llms?|prompts?|(chat)?bot|rag|answers?|openai|anthropic|` +
		`gemini|ollama|litellm|deepeval|ragas|langchain|langsmith|llama_index|pydantic_ai|dspy)([^a-z]|$)`)
)

// findRunner looks in dir for a promptfoo config, and then for pytest files of evals.
func findRunner(dir string) (runner, bool) {
	entries, _ := os.ReadDir(dir) // A folder that is yet to be made has no suite.
	if slices.ContainsFunc(entries, func(entry fs.DirEntry) bool { return spec.IsPromptfooConfig(entry.Name()) }) {
		return runner{spec.PromptfooEndpoint, promptfooCommand(dir)}, true
	}
	folders, hasEvals := findPytestEvals(dir)
	return runner{spec.PytestEndpoint, strings.Join(append([]string{pythonRunner(dir) + "pytest"}, folders...), " ")},
		hasEvals
}

// promptfooCommand prefers the project's own promptfoo to the machine's, and that to a download.
func promptfooCommand(dir string) string {
	var manifest []byte
	if folder := nearest(rootOf(dir), dir, "package.json"); folder != "" {
		manifest, _ = os.ReadFile(filepath.Join(folder, "package.json"))
	}
	if _, err := exec.LookPath("promptfoo"); err == nil && !strings.Contains(string(manifest), `"promptfoo"`) {
		return "promptfoo eval"
	}
	return "npx promptfoo eval"
}

// pythonRunner returns what goes before a command so that it runs in the project's environment.
func pythonRunner(dir string) string {
	for _, tool := range []string{"uv", "poetry"} {
		if nearest(rootOf(dir), dir, tool+".lock") != "" {
			return tool + " run "
		}
	}
	return ""
}

// findPytestEvals also returns the folders that are named for evals, so that unit tests beside them are left out.
func findPytestEvals(dir string) (folders []string, hasEvals bool) {
	const maxDepth = 4
	project := os.DirFS(dir)
	_ = fs.WalkDir(project, ".", func(path string, entry fs.DirEntry, _ error) error {
		switch {
		case path == ".": // A folder that cannot be read is passed over.
		case entry.IsDir():
			if files.IsToolFolder(filepath.Join(dir, path)) || strings.Count(path, "/") >= maxDepth {
				return fs.SkipDir
			}
		case !entry.Type().IsRegular() || !pytestFile.MatchString(entry.Name()):
		case evalsFolder.MatchString(path):
			folders, hasEvals = append(folders, strings.TrimSuffix(evalsFolder.FindString(path), "/")), true
		case !hasEvals:
			text, _ := fs.ReadFile(project, path)
			hasEvals = evalsFolder.MatchString(filepath.Base(absolute(dir))+"/") ||
				aboutModels.MatchString(path+"\n"+string(text))
		}
		return nil
	})
	return slices.Compact(folders), hasEvals
}

// nearest returns the first folder from dir up to root that has one of the files, or "".
func nearest(root, dir string, names ...string) string {
	for ; below(root, dir) != ""; dir = filepath.Join(dir, "..") {
		if slices.ContainsFunc(names, func(name string) bool { return !files.IsMissing(filepath.Join(dir, name)) }) {
			return dir
		}
		if below(root, dir) == "." {
			break
		}
	}
	return ""
}
