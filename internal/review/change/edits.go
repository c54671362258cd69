package change

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

const (
	modeAbsent    = "000000"
	modeLink      = "120000"
	modeSubmodule = "160000"
)

// A version is one side of an edit. It is zero where the file does not exist.
type version struct{ path, mode, id string }

// An edit is what one commit, or one comparison, does to one file.
type edit struct {
	commit string
	// old has a version for each parent.
	old []version
	new version
}

func (v version) isFile() bool { return strings.HasPrefix(v.mode, "100") }

// edits runs diff-tree, which unlike diff takes no options from the user's config.
func (g repository) edits(ctx context.Context, input string, args ...string) ([]edit, error) {
	// Past the limit, which bounds a quadratic search, only exact renames are found.
	fixed := []string{"diff-tree", "-r", "-z", "--raw", "--no-abbrev", "-M", "-l5000", "--ignore-submodules=none"}
	output, err := g.run(ctx, input, slices.Concat(fixed, args, []string{"--"})...)
	if err != nil {
		return nil, err
	}
	return parseRaw(splitNUL(output)), nil
}

// parseRaw reads commit ids, and entries such as ":mode mode id id status" that
// are followed by a path, or by two for a rename. A merge's entry has a colon,
// a mode and an id for each parent, and one path.
func parseRaw(fields []string) []edit {
	var edits []edit
	var commit string
	for i := 0; i < len(fields); i++ {
		entry := strings.TrimLeft(fields[i], ":")
		parents := len(fields[i]) - len(entry)
		if parents == 0 {
			commit = entry
			continue
		}
		words := strings.Fields(entry)
		side := func(n int, path string) version {
			if words[n] == modeAbsent {
				return version{}
			}
			return version{path: path, mode: words[n], id: words[parents+1+n]}
		}
		i++
		e := edit{commit: commit}
		for n := range parents {
			e.old = append(e.old, side(n, fields[i]))
		}
		if parents == 1 && strings.HasPrefix(words[4], "R") {
			i++
		}
		e.new = side(parents, fields[i])
		edits = append(edits, e)
	}
	return edits
}

func fingerprint(edits []edit) string {
	hash := sha256.New()
	for _, e := range edits {
		for _, v := range []version{e.old[0], e.new} {
			_, _ = fmt.Fprintf(hash, "%s %s %s\x00", v.mode, v.id, v.path)
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}
