// Package imports finds the files of a project that its scripts load, by reading their text.
// It runs nothing, and would rather list a file too many than one too few.
package imports

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	pythonImport = lazyregexp.New(`(?:\bfrom[ \t]+([\pL\d_.]+)[ \t]*)?\bimport\b[ \t]*(\([^)]*\)|(?:\\\r?\n|` +
		`[^\n#;])*)` +
		`|(?:import_module|__import__)\(\s*["']([\pL\d_.]+)`)
	pythonName = lazyregexp.New(`[\pL_][\pL\d_.]*`)
	// pythonPath matches the last folder that is named where a script adds to its search path.
	pythonPath = lazyregexp.New(`sys\.path\b.*["']([^"'\n]+)["']`)
	// nodeImport matches a relative path, or one behind a usual alias of the project's root.
	nodeImport = lazyregexp.New("\\b(?:from|import|require)\\s*\\(?\\s*[\"'`]((?:\\.\\.?|[@~])(?:/[^\"'`\\n]*)?)[\"'`]")

	nodeSuffixes = strings.Fields(".js .mjs .cjs .jsx .ts .mts .cts .tsx")
)

// Of lists what Python, JavaScript and shell files import, at any depth, when they run in dir.
// A file beside its importer is listed even if it is missing, as it may be written next.
func Of(paths []string, dir string) []string {
	s := search{dir: dir, isSeen: map[string]bool{}}
	for _, path := range paths {
		s.isSeen[filepath.Clean(path)] = true
	}
	s.addRoots(dir)
	s.roots = append(s.roots, filepath.SplitList(os.Getenv("PYTHONPATH"))...)
	for _, path := range paths {
		s.follow(path, true)
	}
	for _, path := range paths {
		delete(s.isSeen, filepath.Clean(path))
	}
	maps.DeleteFunc(s.isSeen, func(_ string, isListed bool) bool { return !isListed })
	return slices.Sorted(maps.Keys(s.isSeen))
}

type search struct {
	dir string
	// roots are the folders in which a name that is not relative may be found.
	roots []string
	// isSeen holds each path that was tried, and whether to list it.
	isSeen map[string]bool
}

// addRoots adds a folder and those above it in its repository, each with its src.
func (s *search) addRoots(folder string) {
	const mostLevels = 4
	for range mostLevels {
		if !slices.Contains(s.roots, folder) {
			s.roots = append(s.roots, folder, filepath.Join(folder, "src"))
		}
		if !files.IsMissing(filepath.Join(folder, ".git")) {
			return
		}
		folder = filepath.Join(folder, "..")
	}
}

func (s *search) try(path string, mayBeMissing bool) {
	if _, isTried := s.isSeen[path]; isTried {
		return
	}
	info, err := os.Stat(path)
	exists := err == nil && info.Mode().IsRegular()
	if s.isSeen[path] = exists || err != nil && mayBeMissing; exists {
		s.follow(path, false)
	}
}

func (s *search) follow(path string, isEntry bool) {
	read := s.readerOf(path)
	if read == nil {
		return
	}
	if isEntry {
		s.addRoots(filepath.Dir(path))
	}
	if text, err := os.ReadFile(path); err == nil { // What cannot be read imports nothing.
		read(string(text), filepath.Dir(path))
	}
}

func (s *search) readerOf(path string) func(text, folder string) {
	switch suffix := filepath.Ext(path); {
	case suffix == ".py":
		return s.readPython
	case suffix == ".sh":
		return s.readShell
	case slices.Contains(nodeSuffixes, suffix):
		return s.readNode
	}
	return nil
}

func (s *search) readShell(text, _ string) {
	for line := range strings.Lines(text) {
		for _, path := range process.Scripts(line, s.dir) {
			if s.readerOf(path) != nil {
				s.addRoots(filepath.Dir(path))
				s.try(path, false)
			}
		}
	}
}

func (s *search) readPython(text, folder string) {
	for _, match := range pythonPath.FindAllStringSubmatch(text, -1) {
		s.roots = append(s.roots, match[1],
			filepath.Join(s.dir, match[1]), filepath.Join(folder, match[1]), filepath.Join(folder, "..", match[1]))
	}
	for _, match := range pythonImport.FindAllStringSubmatch(text, -1) {
		from := strings.TrimLeft(match[1], ".")
		roots := append([]string{folder}, s.roots...)
		if dots := len(match[1]) - len(from); dots > 0 {
			roots = []string{filepath.Join(folder, strings.Repeat("../", dots-1))}
			s.try(filepath.Join(roots[0], "__init__.py"), false)
		}
		s.tryModule(roots, from)
		for _, name := range pythonName.FindAllString(match[2]+match[3], -1) {
			s.tryModule(roots, from+"."+name)
		}
	}
}

// tryModule tries a dotted name, and each package on the way to it.
func (s *search) tryModule(roots []string, name string) {
	for i, path := range roots {
		for part := range strings.FieldsFuncSeq(name, func(r rune) bool { return r == '.' }) {
			path = filepath.Join(path, part)
			if s.try(path+".py", i == 0); !files.IsFolder(path) {
				break
			}
			s.try(filepath.Join(path, "__init__.py"), false)
		}
	}
}

func (s *search) readNode(text, folder string) {
	for _, match := range nodeImport.FindAllStringSubmatch(text, -1) {
		name, roots := match[1], []string{folder}
		isRelative := name[0] == '.'
		if !isRelative {
			name, roots = name[1:], s.roots
		}
		for _, root := range roots {
			path := filepath.Join(root, name)
			s.try(path, isRelative)
			stem := path
			if suffix := filepath.Ext(path); slices.Contains(nodeSuffixes, suffix) { // TypeScript names a.ts as a.js.
				stem = strings.TrimSuffix(path, suffix)
			}
			for _, suffix := range nodeSuffixes {
				s.try(stem+suffix, false)
				s.try(filepath.Join(path, "index"+suffix), false)
			}
		}
	}
}
