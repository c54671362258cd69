package spec

import (
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/imports"
	"github.com/argate/argate/internal/system/process"
)

// namedFiles is what a spec was read from, or would have been but for a mistake.
type namedFiles struct {
	paths []string
	globs []glob
}

// A glob is a pattern, and the folder that it starts from.
type glob struct{ dir, pattern string }

func (l *loader) noteFile(path string) { l.named.paths = append(l.named.paths, path) }

func (l *loader) noteGlob(dir, pattern string) {
	l.named.globs = append(l.named.globs, glob{dir, pattern})
}

// Files lists the spec's own file and all that it names, sorted. Patterns and the
// scripts of commands are looked up on each call. A file that is listed may be missing.
func (s *Spec) Files() []string {
	paths := slices.Clone(s.named.paths)
	for _, g := range s.named.globs {
		matches, _ := files.Glob(g.dir, g.pattern) // No match is no file.
		paths = append(paths, matches...)
	}
	paths = append(paths, s.Scripts()...)
	slices.Sort(paths)
	return slices.Compact(paths)
}

// Scripts lists those of [Spec.Files] that its targets, judge, tools and checks run, in no order.
func (s *Spec) Scripts() (paths []string) {
	dir := filepath.Dir(s.File)
	for p := range s.programs() {
		paths = slices.Concat(paths, p.Files(dir), process.Scripts(p.Line, dir))
	}
	return paths
}

// programs returns what the spec's endpoints, tools and checks run. A command is a worker with only a Line.
func (s *Spec) programs() map[program.Worker]bool {
	programs := map[program.Worker]bool{}
	endpoints := s.allTargets()
	if s.Judge != nil {
		endpoints = append(slices.Clip(endpoints), &s.Judge.Endpoint)
	}
	for _, e := range endpoints {
		programs[e.Worker], programs[program.Worker{Line: e.Command}] = true, true
		for _, tool := range e.Tools {
			programs[program.Worker{Line: tool.Command}] = true
		}
	}
	var addChecks func(cases []Case)
	addChecks = func(cases []Case) {
		for i := range cases {
			for j := range cases[i].Checks {
				if k := &cases[i].Checks[j]; k.Worker != nil {
					programs[*k.Worker] = true
				} else if k.Command != "" {
					programs[program.Worker{Line: k.Command}] = true
				}
			}
			addChecks(cases[i].Turns)
		}
	}
	addChecks([]Case{s.Defaults})
	addChecks(s.Cases)
	return programs
}

// FilesOf returns [Spec.Files] of the spec at path, as far as it can be read, what their code imports,
// and what replay depends on. So a spec with a mistake still lists the files in which that may be mended.
func FilesOf(path string) func() []string {
	text, _ := files.ReadText(path, yamldoc.MaxBytes) // What cannot be read names no other file.
	decoder := newDecoder()
	root, ok := decoder.Parse(path, text)
	if !ok {
		return func() []string { return []string{path} }
	}
	s := load(path, root, decoder)
	imported := imports.Of(s.Files(), filepath.Dir(path))
	return func() []string { return slices.Concat(s.Files(), imported, s.dependencies()) }
}
