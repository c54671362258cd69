package rules

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	distributed   = lazyregexp.New(`(?m)^\[(project|build-system|tool\.poetry|metadata)\]|\bsetup\(`)
	undistributed = lazyregexp.New(`(?m)^package(-mode)? *= *false|Private ::`)
	privateModule = lazyregexp.New(`(^|/)(_[^_]|__main__\.py$)`)
	// builtFrom matches what differs between a script's path and that of what is built from it.
	builtFrom = lazyregexp.New(`^((src|source|lib|dist|build|out|esm?|cjs|types)/)+|(/index)?(\.d)?(\.[cm]?[jt]sx?)?$`)
)

// A tree is the repository's files before or after a change.
type tree struct {
	// paths is sorted.
	paths []string
	read  func(name string) []byte
	// packages holds the surface of each npm package that was asked about, by its manifest.
	packages map[string]*surface
}

// publicOnly keeps the exports that belong to a library's public interface, at the head or else at the base.
func publicOnly(ctx context.Context, c *change.Change, exports []export, isHead bool) ([]export, error) {
	if len(exports) == 0 {
		return nil, nil
	}
	paths, err := c.Paths(ctx)
	texts := map[string][]byte{}
	for _, f := range c.Files {
		if isHead {
			texts[f.Path] = f.New
		} else if texts[f.OldPath] = f.Old; f.OldPath != f.Path {
			paths = append(slices.DeleteFunc(paths, func(name string) bool { return name == f.Path }), f.OldPath)
		}
	}
	slices.Sort(paths)
	t := tree{paths: paths, packages: map[string]*surface{}}
	t.read = func(name string) []byte {
		if _, isRead := texts[name]; !isRead && t.has(name) {
			text, failure := c.ReadBase(ctx, name)
			texts[name], err = text, errors.Join(err, failure)
		}
		return texts[name]
	}
	exports = slices.DeleteFunc(exports, func(e export) bool { return !t.isPublic(e) })
	return exports, err
}

// isPublic reports whether code outside the repository is meant to use e.
func (t tree) isPublic(e export) bool {
	name, _, _ := strings.Cut(e.name, ".")
	switch e.file.Language {
	case source.Go:
		return !e.file.Reads(0, "package", "main") && !strings.Contains("/"+e.file.Path, "/internal/")
	case source.Python:
		return t.isDistributed(e.file.Path) &&
			(!privateModule.MatchString(e.file.Path) || t.isInInit(e.file.Path, name))
	}
	s := t.surfaceOf(t.nearest(e.file.Path, "package.json"))
	return s.files[e.file.Path] || s.names[name]
}

func (t tree) has(name string) bool {
	_, found := slices.BinarySearch(t.paths, name)
	return found
}

// nearest returns the closest file with a name in the folders that hold another, or "".
func (t tree) nearest(file, name string) string {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if found := path.Join(dir, name); t.has(found) {
			return found
		} else if dir == "." {
			return ""
		}
	}
}

// isDistributed reports whether a Python module is in a package, or is the one module, of a project that is built.
func (t tree) isDistributed(file string) bool {
	var manifests string
	for _, name := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
		manifests += string(t.read(t.nearest(file, name))) + "\n"
	}
	module := strings.TrimSuffix(path.Base(file), ".py")
	isInstalled := t.nearest(file, "__init__.py") != "" || strings.Contains("/"+file, "/src/") ||
		strings.Contains(strings.NewReplacer("-", "_", "'", `"`).Replace(manifests), `"`+module+`"`)
	return isInstalled && distributed.MatchString(manifests) && !undistributed.MatchString(manifests)
}

// isInInit reports whether the public package round a private module names one of its declarations.
func (t tree) isInInit(file, name string) bool {
	init := t.nearest(file[:privateModule.FindStringIndex(file)[1]], "__init__.py")
	return source.Parse(init, t.read(init)).Has(name)
}

// A surface is what an npm package exports: all the exports of some files, and the names that those pass on.
type surface struct{ files, names map[string]bool }

func (t tree) surfaceOf(manifest string) *surface {
	if s := t.packages[manifest]; s != nil {
		return s
	}
	s := &surface{map[string]bool{}, map[string]bool{}}
	t.packages[manifest] = s
	var p struct {
		Private                      bool
		Exports, Main, Module, Types json.RawMessage
	}
	if json.Unmarshal(t.read(manifest), &p) != nil || p.Private {
		return s
	}
	entries := []string{"index"}
	if fields := slices.Concat(p.Exports, p.Main, p.Module, p.Types); fields != nil {
		entries = strings.Split(string(fields), `"`) // What is not a path names no file.
	}
	patterns := make([]string, len(entries))
	for i, entry := range entries {
		patterns[i] = "/" + strings.ReplaceAll(builtFrom.ReplaceAllString(path.Clean(entry), ""), "*", "**")
	}
	for _, file := range t.paths {
		within, isInside := strings.CutPrefix(file, strings.TrimSuffix(manifest, "package.json"))
		module := builtFrom.ReplaceAllString(within, "")
		if isInside && source.LanguageOf(file).IsScript() && slices.ContainsFunc(patterns, func(pattern string) bool {
			return pattern == "/"+module || strings.Contains(pattern, "*") && change.Matches([]string{pattern}, module)
		}) {
			t.expose(s, file)
		}
	}
	return s
}

// expose adds a file to a surface, with what it exports from others.
func (t tree) expose(s *surface, file string) {
	if s.files[file] || !t.has(file) {
		return
	}
	s.files[file] = true
	c := code{source.Parse(file, t.read(file))}
	maps.Copy(s.names, c.listedNames())
	for i, literal := range c.Tokens {
		isWhole := c.Reads(i-3, "export", "*", "from") || c.Reads(i-5, "export", "*", "as") ||
			c.Reads(i-4, "exports", "=", "require", "(")
		if !isWhole {
			continue
		}
		target := path.Join(path.Dir(file), literal.Contents())
		for _, stem := range []string{target, strings.TrimSuffix(target, path.Ext(target)), target + "/index"} {
			for extension := range strings.FieldsSeq(".ts .tsx .mts .cts .js .jsx .mjs .cjs") {
				t.expose(s, stem+extension)
			}
		}
	}
}
