// Package checkout tells which files were edited since a target answered. An app may read any
// file, so it covers all that git tracks and all under depends_on, by their contents.
//
// A run saves its [State], and writes the state's ID in each row. A later one asks [State.Edits].
package checkout

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/system/scratch"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

const (
	// anyContent stands for the digest of a file on which no answer rests.
	anyContent = "*"
	keptStates = 8
)

// A State is the files that a spec's Target may read, at one time.
type State struct {
	// ID is empty if there are none. It is the same wherever the files are checked out.
	ID string
	// digests go by the path from dir, the spec's folder.
	digests map[string]string
	dir     string
	folders []string
}

// Of leaves aside a command's outputs, and the files that a fingerprint covers or only checks read:
// the spec, its case files and acceptances, and the scripts that it names.
func Of(ctx context.Context, s *spec.Spec, outputs []string) (*State, error) {
	state := &State{dir: files.RealPath(filepath.Dir(s.File)), folders: scratch.Folders(s.File, "checkouts")}
	if t := s.Target; t.IsModel() && !slices.ContainsFunc(t.Tools, func(t spec.Tool) bool { return t.Command != "" }) {
		return state, nil
	}
	state.digests = git.Blobs(ctx, state.dir)
	err := visitDependencies(s, outputs, func(name, digest string) { state.digests[name] = digest })
	if err != nil || len(state.digests) == 0 {
		return state, err
	}
	own := slices.Concat(outputs, s.Scripts())
	for i := range s.Cases {
		own = append(own, s.Cases[i].File)
	}
	isOwn := within(slices.Compact(append(own, s.File, spec.AcceptancesOf(s.File))))
	all := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(state.digests)) {
		if isOwn(filepath.Join(state.dir, name)) {
			state.digests[name] = anyContent
		} else {
			_, _ = fmt.Fprintf(all, "%q %s\n", name, state.digests[name]) // A hash takes all.
		}
	}
	state.ID = fmt.Sprintf("%.6x", all.Sum(nil))
	return state, nil
}

// Save keeps the state for later runs on this machine. Without it, they can tell only that something differs.
func (s *State) Save() {
	if s.ID == "" {
		return
	}
	text, _ := json.Marshal(s.digests, jsontext.AllowInvalidUTF8(true)) // Texts cannot fail.
	for _, folder := range s.folders {
		if scratch.Ignore(folder) == nil && files.Write(filepath.Join(folder, s.ID+".json"), text) == nil {
			removeOldStates(folder)
			return
		}
	}
}

func removeOldStates(folder string) {
	paths, _ := files.Glob(folder, "*.json")
	savedAt := func(path string) (at time.Time) {
		if info, err := os.Stat(path); err == nil {
			at = info.ModTime()
		}
		return at
	}
	slices.SortFunc(paths, func(a, b string) int { return savedAt(b).Compare(savedAt(a)) })
	for _, path := range paths[min(len(paths), keptStates):] {
		_ = os.Remove(path) // Another run may have been first.
	}
}

// Edits words what differs from the state with an ID, or is empty if nothing does.
// Results that argate wrote, such as another shard's, do not count.
func (s *State) Edits(id string) string {
	if id == s.ID {
		return ""
	}
	var before map[string]string
	for _, folder := range s.folders {
		if text, err := os.ReadFile(filepath.Join(folder, id+".json")); err == nil {
			_ = json.Unmarshal(text, &before, jsontext.AllowInvalidUTF8(true)) // What is lost counts as edited.
		}
	}
	if before == nil {
		return "files that the target may read"
	}
	var edited []string
	names := slices.AppendSeq(slices.Collect(maps.Keys(before)), maps.Keys(s.digests))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		was, is := before[name], s.digests[name]
		if was != is && was != anyContent && is != anyContent && !results.IsRecorded(filepath.Join(s.dir, name)) {
			edited = append(edited, name)
		}
	}
	if edited == nil {
		return ""
	}
	return problem.QuoteSome(edited)
}
