package starter

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-json-experiment/json"

	"github.com/argate/argate/internal/system/files"
)

// commandKinds lists a review's commands, each with the names that scripts and make targets give it.
var commandKinds = [][]string{{"build"}, {"typecheck", "type-check", "check-types"}, {"lint"}, {"test", "tests"}}

// A convention is the command of a project that has a file, and a line in it that matches the pattern.
type convention struct{ kind, glob, pattern, command string }

// conventions holds a list for each toolchain. In each, the first match of a kind is taken.
var conventions = [][]convention{
	{
		{"build", "go.mod", "", "go build ./..."},
		{"lint", ".golangci.*", "", "golangci-lint run"},
		{"lint", "go.mod", "", "go vet ./..."},
		{"test", "go.mod", "", "go test ./..."},
	},
	{
		{"typecheck", "{mypy.ini,.mypy.ini,pyproject.toml,setup.cfg}", `^\[(tool\.)?mypy\]`, "{python}mypy ."},
		{"lint", "{ruff.toml,.ruff.toml}", "", "{python}ruff check"},
		{"lint", "pyproject.toml", `^\[tool\.ruff`, "{python}ruff check"},
		{"test", "{pytest.ini,conftest.py,tests/conftest.py}", "", "{python}pytest"},
		{"test", "{pyproject.toml,setup.cfg,tox.ini,requirements*.txt}", `\bpytest\b`, "{python}pytest"},
		{"test", "{,test/,tests/}test*.py", `^(import pytest|def test)`, "{python}pytest"},
		{"test", "manage.py", "django", "{python}python3 manage.py test"},
		{"test", "{test*.py,test/__init__.py,tests/__init__.py}", "", "{python}python3 -m unittest"},
		{"test", "tests/test*.py", "", "{python}python3 -m unittest discover -s tests"},
	},
	{{"build", "Cargo.toml", "", "cargo build"}, {"test", "Cargo.toml", "", "cargo test"}},
	{
		{"test", "gradlew", "", "./gradlew test"},
		{"test", "build.gradle{,.kts}", "", "gradle test"},
		{"test", "mvnw", "", "./mvnw test"},
		{"test", "pom.xml", "", "mvn test"},
	},
	{{"test", "Gemfile", "rspec", "bundle exec rspec"}, {"test", "Rakefile", `(?i)test`, "bundle exec rake test"}},
	{{"test", "*.{sln,slnx,csproj}", "", "dotnet test"}},
}

// findCommands returns lines such as "test: make test". A make target speaks for the whole project.
// Without one, the commands of all its toolchains are joined.
func findCommands(root string) (lines []string) {
	for _, names := range commandKinds {
		var found []string
		if at := slices.IndexFunc(names, func(name string) bool {
			return hasLine(root, "{GNUmakefile,Makefile,makefile}", "^"+name+` *:([^=]|$)`)
		}); at >= 0 {
			found = []string{"make " + names[at]}
		} else {
			found = append(conventionalCommands(root, names[0]), packageScript(root, names)...)
		}
		if len(found) > 0 {
			lines = append(lines, names[0]+": "+strings.Join(found, " && "))
		}
	}
	return lines
}

func conventionalCommands(root, kind string) (commands []string) {
	for _, toolchain := range conventions {
		if at := slices.IndexFunc(toolchain, func(c convention) bool {
			return c.kind == kind && hasLine(root, c.glob, c.pattern)
		}); at >= 0 {
			commands = append(commands, strings.Replace(toolchain[at].command, "{python}", pythonRunner(root), 1))
		}
	}
	return commands
}

// packageScript returns the command for the first of the names that package.json has a script for.
func packageScript(root string, names []string) []string {
	var manifest struct {
		Scripts map[string]string `json:"scripts"`
	}
	text, err := os.ReadFile(filepath.Join(root, "package.json"))
	if err != nil || json.Unmarshal(files.Decode(text), &manifest) != nil {
		return nil
	}
	manager := "npm"
	for _, other := range []string{"bun", "yarn", "pnpm"} {
		if hasLine(root, other+"{.lock,.lockb,-lock.yaml}", "") {
			manager = other
		}
	}
	for _, name := range names {
		// A review must not wait for ever, or edit the code.
		script := manifest.Scripts[name]
		isUnfit := slices.ContainsFunc(strings.Fields(script), func(word string) bool {
			return slices.Contains([]string{"--watch", "--watchAll", "--fix", "--write"}, word)
		})
		if script != "" && !isUnfit && !strings.Contains(script, "no test specified") {
			return []string{manager + " run " + name}
		}
	}
	return nil
}

func hasLine(root, glob, pattern string) bool {
	project, line := os.DirFS(root), regexp.MustCompile("(?m)"+pattern)
	names, _ := doublestar.Glob(project, glob) // The patterns are ours, and valid.
	return slices.ContainsFunc(names, func(name string) bool {
		text, err := fs.ReadFile(project, name)
		return err == nil && line.Match(files.Decode(text))
	})
}
