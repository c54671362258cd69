package spec

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
)

// namedFiles is what a spec was read from, or would have been but for a mistake.
type namedFiles struct {
	paths []string
	globs []inFolder
}

// An inFolder is a pattern, and the folder that its paths start from.
type inFolder struct{ dir, text string }

// A command is a shell line or a function, and the folder in which it runs.
type command struct {
	dir string
	program.Worker
}

func (l *loader) noteFile(path string) { l.named.paths = append(l.named.paths, path) }

func (l *loader) noteGlob(dir, pattern string) {
	l.named.globs = append(l.named.globs, inFolder{dir, pattern})
}

// Files lists the spec's own file and all that it names, sorted. Patterns and the
// scripts of commands are looked up on each call. A file that is listed may be missing.
func (s *Spec) Files() []string {
	paths := slices.Clone(s.named.paths)
	for _, glob := range s.named.globs {
		matches, _ := files.Glob(glob.dir, glob.text) // No match is no file.
		paths = append(paths, matches...)
	}
	for c := range s.commands() {
		paths = append(append(paths, process.Scripts(c.Line, c.dir)...), c.Files(c.dir)...)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// commands returns the command lines and functions of the spec's endpoints, tools and checks.
func (s *Spec) commands() map[command]bool {
	commands := map[command]bool{}
	add := func(dir, line string, worker *program.Worker) {
		if runs := *cmp.Or(worker, &program.Worker{Line: line}); runs != (program.Worker{}) {
			commands[command{cmp.Or(dir, filepath.Dir(s.File)), runs}] = true
		}
	}
	endpoints := append([]*Endpoint{s.Target}, s.Targets...)
	if s.Judge != nil {
		endpoints = append(endpoints, &s.Judge.Endpoint)
	}
	for _, e := range endpoints {
		if e == nil {
			continue
		}
		add(e.Dir, e.Command, nil)
		add(e.Dir, "", &e.Worker)
		for _, tool := range e.Tools {
			add(e.Dir, tool.Command, nil)
		}
	}
	var addChecks func(cases []Case)
	addChecks = func(cases []Case) {
		for i := range cases {
			for j := range cases[i].Checks {
				add("", cases[i].Checks[j].Command, cases[i].Checks[j].Worker)
			}
			addChecks(cases[i].Turns)
		}
	}
	addChecks([]Case{s.Defaults})
	addChecks(s.Cases)
	return commands
}

// FilesOf returns [Spec.Files] of the spec at path, as far as it can be read. So
// a spec with a mistake still lists the files in which that may be mended.
func FilesOf(path string) func() []string {
	text, _ := files.ReadText(path, yamldoc.MaxBytes) // What cannot be read names no other file.
	decoder := newDecoder()
	root, ok := decoder.Parse(path, text)
	if !ok {
		return func() []string { return []string{path} }
	}
	return load(path, root, decoder).Files
}
