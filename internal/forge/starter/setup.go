package starter

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/argate/argate/spec"
)

// A setup is how a workflow installs a test runner, and what its suite needs.
type setup struct {
	// Language and Version are for GitHub's setup actions. Image is for GitLab, unless Go's own will do.
	Language, Version, Image string
	// Install holds commands to run in Folder, whose path starts at the repository's root.
	Install []string
	Folder  string
}

// An installer is the command for a project that has a file.
type installer struct{ file, command string }

var (
	nodeInstallers = []installer{
		{"package-lock.json", "npm ci"},
		{"pnpm-lock.yaml", "corepack enable && pnpm install --frozen-lockfile"},
		{"yarn.lock", "corepack enable && yarn install"},
		{"package.json", "npm install"},
	}
	pythonInstallers = []installer{
		{"uv.lock", "pip install uv && uv sync"},
		{"poetry.lock", "pip install poetry && poetry install"},
		{"requirements.txt", "for list in requirements*.txt; do pip install -r $list; done"},
		{"pyproject.toml", "pip install ."},
	}
)

// setupFor returns nil for a type of target that says nothing of what it needs.
func setupFor(kind, command, root, folder string) *setup {
	var s setup
	var installers []installer
	switch kind {
	case spec.PromptfooEndpoint, spec.VitestEndpoint:
		s, installers = setup{Language: "node", Version: "24", Image: "node:24-trixie"}, nodeInstallers
	case spec.PytestEndpoint:
		s, installers = setup{Language: "python", Version: "3.13", Image: "python:3.13-trixie"}, pythonInstallers
	case spec.GoEndpoint:
		s = setup{Language: "go", Version: "stable"}
	default:
		return nil
	}
	for _, installer := range installers {
		if project := nearest(root, filepath.Join(root, folder), installer.file); project != "" {
			s.Folder, s.Install = below(root, project), []string{installer.command}
			break
		}
	}
	s.Folder = cmp.Or(s.Folder, folder)
	switch program, _, _ := strings.Cut(command, " "); program {
	case "promptfoo":
		s.Install = append(s.Install, "npm install --global promptfoo")
	case "pytest", "python", "python3":
		s.Install = append(s.Install, "pip install pytest")
	}
	return &s
}
