package change

import (
	"context"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/argate/argate/internal/system/git"
)

// ReadBase returns the text of a file at the base. It is nil when the file is
// absent, and empty when the file is binary or too large. The text of a symbolic
// link is the path that it holds.
func (c *Change) ReadBase(ctx context.Context, path string) ([]byte, error) {
	if !fs.ValidPath(path) || strings.Contains(path, "\x00") {
		return nil, nil
	}
	found, err := c.baseVersions(ctx, path)
	if err != nil || len(found) != 1 || found[0].path != path || found[0].mode == git.SubmoduleMode {
		return nil, err
	}
	blobs, err := c.git.blobs(ctx, []version{{mode: "100644", id: found[0].id}}, largestText)
	return append([]byte{}, blobs[found[0].id].text...), err
}

// BaseFiles returns the text of each regular file at the base whose path is wanted.
func (c *Change) BaseFiles(ctx context.Context, isWanted func(path string) bool) (map[string][]byte, error) {
	versions, err := c.baseVersions(ctx)
	if err != nil {
		return nil, err
	}
	versions = slices.DeleteFunc(versions, func(v version) bool { return !isWanted(v.path) })
	blobs, err := c.git.blobs(ctx, versions, largestText)
	texts := map[string][]byte{}
	for _, v := range versions {
		texts[v.path] = blobs[v.id].text
	}
	return texts, err
}

// Paths lists every file at the head, sorted.
func (c *Change) Paths(ctx context.Context) ([]string, error) {
	versions, err := c.baseVersions(ctx)
	var before, gone, added []string
	for _, v := range versions {
		before = append(before, v.path)
	}
	for _, f := range c.Files {
		if gone = append(gone, f.OldPath); f.Path != "" {
			added = append(added, f.Path)
		}
	}
	return slices.Sorted(slices.Values(append(Without(before, gone, path.Clean), added...))), err
}

// Grep returns, for each identifier, the sorted files of the head that hold it
// as a whole word. An identifier that no file holds has no entry.
func (c *Change) Grep(ctx context.Context, words []string) (map[string][]string, error) {
	holders := map[string][]string{}
	wanted := map[string]bool{}
	for _, word := range words {
		wanted[word] = true
	}
	note := func(path, text string) {
		for word := range strings.FieldsFuncSeq(text, endsWord) {
			if paths := holders[word]; wanted[word] && (len(paths) == 0 || paths[len(paths)-1] != path) {
				holders[strings.Clone(word)] = append(paths, strings.Clone(path))
			}
		}
	}
	if len(words) == 0 {
		return holders, nil
	}
	matches, err := c.git.run(ctx, strings.Join(words, "\n"), "grep", "-z", "--text", "--fixed-strings",
		"--word-regexp", "--no-color", "--no-line-number", "--no-column", "--no-textconv", "--no-recurse-submodules",
		"-f", "-", c.Base, "--")
	if err := exceptNo(err); err != nil {
		return nil, err
	}
	for matches != "" {
		var path, line string
		path, matches, _ = strings.Cut(strings.TrimPrefix(matches, c.Base+":"), "\x00")
		line, matches, _ = strings.Cut(matches, "\n")
		if !c.Replaces(path) {
			note(path, line)
		}
	}
	for _, f := range c.Files {
		note(f.Path, string(f.New))
	}
	for _, paths := range holders {
		slices.Sort(paths)
	}
	return holders, nil
}

func endsWord(r rune) bool {
	return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
}

// baseVersions lists the files of the base, or only those under some paths.
func (c *Change) baseVersions(ctx context.Context, under ...string) (versions []version, err error) {
	args := append([]string{"--literal-pathspecs", "ls-tree", "-r", "-z", c.Base, "--"}, under...)
	listing, err := c.git.run(ctx, "", args...)
	if err != nil {
		return nil, err
	}
	for _, entry := range git.SplitNUL(listing) {
		about, path, _ := strings.Cut(entry, "\t")
		words := strings.Fields(about) // mode, type, id
		versions = append(versions, version{path, words[0], words[2]})
	}
	return versions, nil
}
