package tools

import (
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/system/files"
)

type place struct {
	file string
	line int
}

// relative spells a tool's path or file URI as the change does.
func (r *runner) relative(name string) string {
	if strings.HasPrefix(name, "file:") {
		name = pathOf(name)
	}
	if filepath.IsAbs(name) {
		inside, err := filepath.Rel(r.Root, name)
		if err != nil || !filepath.IsLocal(inside) { // Either may lead through a symbolic link.
			inside, err = filepath.Rel(files.Identity(r.Root), files.Identity(name))
		}
		if err == nil && filepath.IsLocal(inside) {
			name = inside
		}
	}
	return filepath.ToSlash(filepath.Clean(name))
}

func (r *runner) holds(path string) bool {
	return filepath.IsLocal(path) && !files.IsMissing(filepath.Join(r.Root, path))
}

// guess returns the changed file that a command means, or "". Test runners
// print paths from the package's folder.
func (r *runner) guess(name string) string {
	path := r.relative(name)
	if r.FileAt(path) != nil {
		return path
	}
	ending := slices.DeleteFunc(slices.Clone(r.Files), func(f *change.File) bool {
		return !strings.HasSuffix(f.Path, "/"+path)
	})
	if len(ending) != 1 || r.holds(path) {
		return ""
	}
	return ending[0].Path
}

// A locator finds the files of the repository that a profile's names mean.
type locator struct {
	*runner
	// byName lists the repository's files by their last element.
	byName map[string][]string
	// modules maps the paths of Go modules to their folders.
	modules map[string]string
	// roots are where a relative name may start, likeliest first.
	roots []string
}

// spansByPath spells a profile's names as the change does. report is where the profile was, and paths
// lists the repository's files.
func (r *runner) spansByPath(p profile, report string, paths []string) map[string][]span {
	l := locator{runner: r, byName: map[string][]string{}, modules: map[string]string{}}
	for _, name := range paths {
		l.byName[path.Base(name)] = append(l.byName[path.Base(name)], name)
	}
	for _, name := range l.byName["go.mod"] {
		text, _ := os.ReadFile(filepath.Join(r.Root, name)) // One that cannot be read names no module.
		l.modules[modfile.ModulePath(text)] = path.Dir(name)
	}
	for _, root := range p.roots {
		l.roots = append(l.roots, slashed(strings.TrimSpace(root)))
	}
	for dir := path.Dir(r.relative(report)); dir != path.Dir(dir); dir = path.Dir(dir) {
		l.roots = append(l.roots, dir)
	}
	l.roots = append(l.roots, ".")

	found, guessed := map[string][]span{}, map[string][]span{}
	for name, spans := range p.files {
		if file := l.find(slashed(name)); file != "" {
			found[file] = append(found[file], spans...)
		} else if file := l.closest(slashed(name)); file != "" {
			guessed[file] = append(guessed[file], spans...)
		}
	}
	maps.Copy(guessed, found)
	return guessed
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }

func (l locator) has(file string) bool { return slices.Contains(l.byName[path.Base(file)], file) }

// find returns the file that a name gives exactly, or "".
func (l locator) find(name string) string {
	var candidates []string
	for module := path.Dir(name); module != path.Dir(module); module = path.Dir(module) {
		if dir, ok := l.modules[module]; ok {
			candidates = append(candidates, dir+name[len(module):])
		}
	}
	if !filepath.IsAbs(name) {
		for _, root := range l.roots {
			candidates = append(candidates, path.Join(root, name))
		}
	}
	for _, candidate := range append(candidates, name) {
		if file := l.relative(candidate); l.has(file) {
			return file
		}
	}
	return ""
}

// closest is for a report from a container, an installed copy or another folder. It returns the one file
// whose path shares the longest ending with the name, where one of the two ends the other, or else "".
func (l locator) closest(name string) string {
	name = "/" + strings.TrimLeft(path.Clean(name), "./")
	best, longest := "", 0
	for _, file := range l.byName[path.Base(name)] {
		_, installed, _ := strings.Cut("/"+file, "/src/")
		shared := 0
		switch {
		case strings.HasSuffix(name, "/"+file):
			shared = len(file) + 1
		case strings.HasSuffix(file, name):
			shared = len(name)
		case installed != "" && strings.HasSuffix(name, "/site-packages/"+installed):
			shared = len(installed) + 1
		}
		if shared > longest {
			best, longest = file, shared
		} else if shared == longest {
			best = ""
		}
	}
	return best
}
