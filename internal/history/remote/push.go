package remote

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/system/parallel"
)

const (
	proposedRef = "refs/argate/proposed"
	// mostAttempts is enough for that many jobs at once, since each lost race is another job's win.
	mostAttempts = 100
	// mostRefusals is how often a push may fail while the branch stands still, as it does when another
	// job holds its lock.
	mostRefusals = 4

	firstPause   = 100 * time.Millisecond
	longestPause = 5 * time.Second
)

// Push adds the folder's runs to the branch, and deletes there those that were
// pruned or undone. It never forces: when another job was first, it starts over
// from that job's commit.
func (s *Store) Push(ctx context.Context) (Change, error) {
	listing, err := history.ListExisting(s.Folder)
	if err != nil {
		return Change{}, err
	}
	removed, err := history.ReadRemoved(s.Folder)
	if err != nil {
		return Change{}, err
	}
	var failure error
	refusals, parent := 0, ""
	for attempt := range mostAttempts {
		t, err := s.fetch(ctx)
		if err != nil {
			return Change{}, err
		}
		if t.commit != parent {
			refusals, parent = 0, t.commit
		}
		sent, skipped := localFiles(listing.Runs, t)
		p := propose(t, slices.Sorted(maps.Keys(sent)), removed)
		change := Change{Added: len(runsAmong(p.added)), Removed: len(runsAmong(p.deleted)), IsFirstRun: t.commit == ""}
		change.Warnings = slices.Concat(listing.Warnings, skipped)
		if p.isEmpty() {
			if t.hasHistory() {
				change.Warnings = append(change.Warnings, s.leaveMarker(ctx)...)
			}
			return change, nil
		}
		if refusals == mostRefusals {
			return Change{}, fmt.Errorf("the push to %s was refused: %w; let the job write to that branch: "+
				"on GitHub with the permission contents: write, "+
				"on GitLab with a token that has write_repository or by allowing job-token pushes, "+
				"and with no rule that protects the branch from it", s, failure)
		}
		if err := s.commit(ctx, p, sent); err != nil {
			return Change{}, err
		}
		_, failure = s.scratch.Contact(ctx, "push", "--progress", git.ScratchRemote,
			proposedRef+":refs/heads/"+s.Branch)
		if failure == nil {
			change.Warnings = append(change.Warnings, s.leaveMarker(ctx)...)
			return change, nil
		}
		refusals++
		pause(ctx, attempt)
	}
	return Change{}, fmt.Errorf("%s kept moving during %d attempts to push: %w; push again, "+
		"as the runs are still in the folder", s, mostAttempts, failure)
}

// pause waits for a random time, so that jobs which collided drift apart.
func pause(ctx context.Context, attempt int) {
	const mostDoublings = 10
	select {
	case <-ctx.Done():
	case <-time.After(rand.N(min(firstPause<<min(attempt, mostDoublings), longestPause))):
	}
}

// localFiles returns, by name, what may be sent of the runs that the branch lacks. It takes
// only files that read as runs, so that a wrong --history publishes nothing else.
func localFiles(runs []history.Head, t *tip) (sent map[string][]byte, warnings []string) {
	isWanted := func(name string) bool { return t.files[name] == "" && !t.removed.Has(name) }
	share := func(run history.Head) (map[string][]byte, error) { return history.ForSharing(run, isWanted) }
	sent = map[string][]byte{}
	for shared, err := range parallel.Map(runs, share) {
		if err != nil {
			warnings = append(warnings, "Skipped "+err.Error())
		}
		maps.Copy(sent, shared)
	}
	return sent, warnings
}

// runsAmong leaves out the files of whole answers and of recordings.
func runsAmong(names []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return !history.IsRunName(name) })
}

// A proposal is the commit that would bring a tip up to date.
type proposal struct {
	parent         *tip
	added, deleted []string
	removed        history.Removed
}

func propose(t *tip, runs []string, removed history.Removed) proposal {
	p := proposal{parent: t, removed: maps.Clone(t.removed)}
	maps.Copy(p.removed, removed)
	for _, name := range runs {
		if !p.removed.Has(name) {
			p.added = append(p.added, name)
		}
	}
	for name := range t.files {
		if p.removed.Has(name) {
			p.deleted = append(p.deleted, name)
		}
	}
	return p
}

func (p proposal) isEmpty() bool {
	return len(p.added)+len(p.deleted) == 0 && len(p.removed) == len(p.parent.removed)
}

// commit uses fast-import, which needs no index and no user.name, and signs nothing.
func (s *Store) commit(ctx context.Context, p proposal, sent map[string][]byte) error {
	var stream []io.Reader
	write := func(format string, args ...any) {
		stream = append(stream, strings.NewReader(fmt.Sprintf(format, args...)))
	}
	writeFile := func(path string, data []byte) {
		write("M 100644 inline %s\ndata %d\n", quoted(path), len(data))
		stream = append(stream, bytes.NewReader(data), strings.NewReader("\n"))
	}
	// GitHub Actions, GitLab and Netlify build no commit that says [skip ci].
	message := fmt.Sprintf("Update %s: %d added, %d removed [skip ci]\n", s.place, len(runsAmong(p.added)),
		len(runsAmong(p.deleted)))
	write("commit %s\ncommitter argate <argate@localhost> %d +0000\n", proposedRef, time.Now().Unix())
	write("data %d\n%s", len(message), message)
	if p.parent.commit == "" {
		writeFile(markerFile, []byte(markerText))
	} else {
		write("from %s\n", p.parent.commit)
	}
	for _, path := range s.vercelFiles(ctx) {
		writeFile(path, []byte(vercelText))
	}
	for _, name := range p.deleted {
		write("D %s\n", quoted(s.place+"/"+name))
	}
	if len(p.removed) > 0 {
		writeFile(s.place+"/"+history.RemovedFile, p.removed.Text())
	}
	for _, name := range p.added {
		writeFile(s.place+"/"+name, sent[name])
	}
	return s.scratch.Run(ctx, io.MultiReader(stream...), nil, "fast-import", "--quiet", "--force")
}

var pathEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

func quoted(path string) string { return `"` + pathEscapes.Replace(path) + `"` }
