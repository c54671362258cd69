package starter

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

// AddReview puts the commands that it finds into the spec at the root of dir's repository, where a
// review reads them. It runs none of them, and keeps the commands that a spec already has.
func (c *Changes) AddReview(dir string) error {
	if !files.IsFolder(dir) {
		return problem.At(dir, 0, "this is not a folder; name one in the repository to review")
	}
	root := rootOf(dir)
	path, commands := filepath.Join(root, SpecName), findCommands(root)
	text, err := os.ReadFile(path)
	isNew := files.IsMissing(path)
	if err != nil && !isNew {
		return files.Problem(path, 0, err)
	}
	had, err := commandsIn(text)
	switch {
	case err != nil:
		return problem.At(path, 0, "%v; correct it, and run this again", err)
	case len(had) > 0:
		c.Kept, c.Notes = append(c.Kept, path), append(c.Notes, "the spec has review.commands already")
		return nil
	case len(commands) == 0:
		return problem.At(path, 0, "found no command that tests, builds or lints this repository; "+
			"add your own, as in review: {commands: {test: make test}}")
	}
	text = withCommands(text, commands)
	if has, err := commandsIn(text); err != nil || len(has) != len(commands) {
		return problem.At(path, 0, "this file's layout has no place for more lines; under review.commands, add %s",
			strings.Join(commands, ", "))
	}
	if err := files.Write(path, text); err != nil {
		return err
	}
	if isNew {
		c.Written = append(c.Written, path)
	} else {
		c.Extended = append(c.Extended, path)
	}
	c.Notes = append(c.Notes, commands...)
	c.Next = append(c.Next, "argate review --spec "+path,
		"commit the spec to the default branch, since a review reads it from the base")
	return nil
}

func commandsIn(text []byte) (map[string]string, error) {
	var spec struct {
		Review struct{ Commands map[string]string }
	}
	err := yaml.Unmarshal(text, &spec)
	return spec.Review.Commands, err
}

// withCommands inserts lines, so that the rest of the spec stays as it was typed.
func withCommands(text []byte, commands []string) []byte {
	newline := "\n"
	if bytes.Contains(text, []byte("\r\n")) {
		newline = "\r\n"
	}
	if len(text) > 0 && !bytes.HasSuffix(text, []byte("\n")) {
		text = append(text, newline...)
	}
	lines := slices.Collect(strings.Lines(string(text)))
	at := slices.IndexFunc(lines, func(line string) bool {
		return strings.HasPrefix(strings.TrimPrefix(line, "\ufeff"), "review:")
	})
	if at < 0 {
		at, lines = len(lines), append(lines, "review:"+newline)
	}
	indent := ""
	for _, line := range lines[at+1:] {
		if content := strings.TrimSpace(line); content != "" && content[0] != '#' {
			indent, _, _ = strings.Cut(line, content)
			break
		}
	}
	indent = cmp.Or(indent, "  ")
	section := indent + "commands:" + newline
	for _, command := range commands {
		section += fmt.Sprint(indent, indent, command, newline)
	}
	return []byte(strings.Join(slices.Insert(lines, at+1, section), ""))
}
