package git

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/files"
)

// SubmoduleMode is the mode of a submodule's entry in a tree or the index.
const SubmoduleMode = "160000"

// Blobs maps each file of the repository around dir, and of its submodules, to the id of its content as it is
// now. Paths are from dir, and leave out argate's own folders. A file that cannot be read has an empty id.
func Blobs(ctx context.Context, dir string) map[string]string {
	blobs := map[string]string{}
	list := func(options ...string) []string { // Outside git there are none.
		listed, _ := Ask(ctx, dir, slices.Concat([]string{"ls-files", "-z"}, options, []string{"--", ":/", notOurs})...)
		return SplitNUL(listed)
	}
	var doubtful []string
	for _, entry := range list("-v", "--stage") {
		about, name, _ := strings.Cut(entry, "\t")
		words := strings.Fields(about)
		status, mode, id := words[0], words[1], words[2]
		if blobs[name] = id; status != "H" { // Git is told not to look at it.
			doubtful = append(doubtful, name)
		}
		if mode == SubmoduleMode && !files.IsMissing(filepath.Join(dir, name, ".git")) {
			for within, id := range Blobs(ctx, filepath.Join(dir, name)) {
				blobs[path.Join(name, within)] = id
			}
		}
	}
	if len(blobs) == 0 {
		return blobs
	}
	present := slices.DeleteFunc(append(doubtful, list("--modified")...), func(name string) bool {
		blobs[name] = ""
		info, err := os.Stat(filepath.Join(dir, name))
		return err != nil || !info.Mode().IsRegular()
	})
	const namesPerCommand = 100
	for names := range slices.Chunk(present, namesPerCommand) {
		ids, _ := Ask(ctx, dir, append([]string{"hash-object", "--"}, names...)...)
		for i, id := range strings.Fields(ids) {
			blobs[names[i]] = id
		}
	}
	return blobs
}
