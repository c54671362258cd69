package results

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/spec"
)

// VariantPaths is like [Paths], and takes folders too. Among several patterns, a
// folder is one variant, and is returned in folders. Alone, it only lists its files.
func VariantPaths(patterns []string) (paths, folders []string, err error) {
	var expanded []string
	for _, pattern := range patterns {
		if !files.IsFolder(pattern) {
			expanded = append(expanded, pattern)
			continue
		}
		inside, err := files.Glob(pattern, "**/*.{jsonl,ndjson,json,csv,tsv,xml,eval}")
		if err != nil {
			return nil, nil, err
		}
		expanded = append(expanded, withoutSummaries(inside)...)
		if len(patterns) > 1 {
			folders = append(folders, filepath.Clean(pattern))
		}
	}
	paths, err = Paths(expanded)
	return paths, folders, err
}

// withoutSummaries drops the totals that lm-evaluation-harness writes beside its samples.
func withoutSummaries(paths []string) []string {
	isNamed := func(pattern string) func(string) bool {
		return func(path string) bool { is, _ := filepath.Match(pattern, filepath.Base(path)); return is }
	}
	if slices.ContainsFunc(paths, isNamed("samples_*.jsonl")) {
		return slices.DeleteFunc(paths, isNamed("results_*.json"))
	}
	return paths
}

// variantNames gives each file the variant of its rows that name none. Files share their folder's name
// if it is one of folders, or if they hold different cases and there is something else to compare them with.
func variantNames(paths, folders []string, mapping *spec.Mapping) map[string]string {
	siblings := map[string][]string{}
	for _, path := range paths {
		siblings[filepath.Dir(path)] = append(siblings[filepath.Dir(path)], path)
	}
	isWhole := map[string]bool{}
	for dir, inside := range siblings {
		isWhole[dir] = len(siblings) > 1 && len(inside) > 1 && folderOf(inside[0], folders) == "" &&
			areDisjoint(inside, mapping)
	}
	sourceOf := map[string]string{}
	var sources []string
	for _, path := range paths {
		source := path
		if folder := folderOf(path, folders); folder != "" {
			source = folder + folderMark
		} else if isWhole[filepath.Dir(path)] {
			source = filepath.Dir(path) + folderMark
		}
		if sourceOf[path] = source; !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	short, names := shortNames(sources), map[string]string{}
	for path, source := range sourceOf {
		names[FileOf(path)] = short[FileOf(source)]
	}
	return names
}

// folderMark ends a source that is a folder, whose name has no extension to drop, as in gpt-4.1.
const folderMark = string(filepath.Separator)

// folderOf returns the innermost of folders that holds a path, or "".
func folderOf(path string, folders []string) (innermost string) {
	for _, folder := range folders {
		inside, err := filepath.Rel(folder, path)
		if err == nil && filepath.IsLocal(inside) && len(folder) > len(innermost) {
			innermost = folder
		}
	}
	return innermost
}

// areDisjoint reports whether no case is in two of the files. It reads none that can be read only once.
func areDisjoint(paths []string, mapping *spec.Mapping) bool {
	fileOf := map[string]string{}
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			return false
		}
		for result, err := range ReadVariants([]string{path}, nil, mapping) {
			if other, isSeen := fileOf[result.ID]; err != nil || isSeen && other != path {
				return false
			}
			fileOf[result.ID] = path
		}
	}
	return true
}

// shortNames gives each file or folder the first kind of name that tells all of them apart:
// its own without the extension, its folder's, its own, or its whole path.
func shortNames(paths []string) map[string]string {
	stem := func(path string) string { return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path)) }
	folder := func(path string) string { return strings.Trim(filepath.Base(filepath.Dir(path)), `./\`) }
	whole := func(path string) string { return filepath.ToSlash(strings.TrimSuffix(path, folderMark)) }
	var names map[string]string
	for _, nameOf := range []func(string) string{stem, folder, filepath.Base, whole} {
		names = map[string]string{}
		distinct := map[string]bool{}
		for _, path := range paths {
			name := nameOf(FileOf(path))
			names[FileOf(path)], distinct[name] = name, true
		}
		if len(distinct) == len(paths) && !distinct[""] {
			break
		}
	}
	return names
}
