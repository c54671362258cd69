package change

import (
	"context"
	"io/fs"
	"slices"
	"strings"
	"unicode"
)

// ReadBase returns the text of a file at the base. It is nil when the file is
// absent, and empty when the file is binary or too large. The text of a symbolic
// link is the path that it holds.
func (c *Change) ReadBase(ctx context.Context, path string) ([]byte, error) {
	if !fs.ValidPath(path) || path == "." || strings.Contains(path, "\x00") {
		return nil, nil
	}
	entry, err := c.git.run(ctx, "", "--literal-pathspecs", "ls-tree", "-z", c.Base, "--", path)
	words := strings.Fields(entry) // mode, type, id, path
	if err != nil || len(words) < 3 || words[1] != "blob" {
		return nil, err
	}
	blobs, err := c.git.blobs(ctx, []edit{{new: version{mode: "100644", id: words[2]}}}, largestText)
	if err != nil {
		return nil, err
	}
	return append([]byte{}, blobs[words[2]].text...), nil
}

// BaseFiles returns the text of each regular file at the base whose path is wanted.
func (c *Change) BaseFiles(ctx context.Context, isWanted func(path string) bool) (map[string][]byte, error) {
	listing, err := c.git.run(ctx, "", "ls-tree", "-r", "-z", c.Base)
	if err != nil {
		return nil, err
	}
	var edits []edit
	ids := map[string]string{}
	for _, entry := range splitNUL(listing) {
		about, path, _ := strings.Cut(entry, "\t")
		if words := strings.Fields(about); isWanted(path) { // mode, type, id
			edits, ids[path] = append(edits, edit{new: version{mode: words[0], id: words[2]}}), words[2]
		}
	}
	blobs, err := c.git.blobs(ctx, edits, largestText)
	texts := map[string][]byte{}
	for path, id := range ids {
		texts[path] = blobs[id].text
	}
	return texts, err
}

// Paths lists every file at the head, sorted.
func (c *Change) Paths(ctx context.Context) ([]string, error) {
	listing, err := c.git.run(ctx, "", "ls-tree", "-r", "-z", "--name-only", c.Base)
	if err != nil {
		return nil, err
	}
	replaced := c.oldPaths()
	paths := slices.DeleteFunc(splitNUL(listing), func(path string) bool { return replaced[path] })
	for _, f := range c.Files {
		if f.Path != "" {
			paths = append(paths, f.Path)
		}
	}
	slices.Sort(paths)
	return paths, nil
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
		"--word-regexp",
		"--no-color", "--no-line-number", "--no-column", "--no-textconv", "--no-recurse-submodules", "-f", "-", c.Base,
		"--")
	if err := exceptNo(err); err != nil {
		return nil, err
	}
	replaced := c.oldPaths()
	for matches != "" {
		var path, line string
		path, matches, _ = strings.Cut(strings.TrimPrefix(matches, c.Base+":"), "\x00")
		line, matches, _ = strings.Cut(matches, "\n")
		if !replaced[path] {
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

// oldPaths returns the files of the base that the head does not keep as they were.
func (c *Change) oldPaths() map[string]bool {
	paths := map[string]bool{}
	for _, f := range c.Files {
		paths[f.OldPath] = true
	}
	return paths
}
