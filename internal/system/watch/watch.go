// Package watch tells when files change. It looks at them by path, so a file that an editor
// replaces, or one on a mount that sends no events, is like any other.
package watch

import (
	"context"
	"maps"
	"os"
	"slices"
	"time"
)

// A Snapshot is the state of the files that exist among some paths.
type Snapshot map[string]state

type state struct{ size, modified int64 }

// Take looks at the files once.
func Take(paths []string) Snapshot {
	snapshot := make(Snapshot, len(paths))
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.IsDir() {
			snapshot[path] = state{info.Size(), info.ModTime().UnixNano()}
		}
	}
	return snapshot
}

// Changes lists the files that were added, edited or removed since an earlier snapshot, sorted.
func (s Snapshot) Changes(earlier Snapshot) (paths []string) {
	all := Snapshot{}
	maps.Copy(all, earlier)
	maps.Copy(all, s)
	for _, path := range slices.Sorted(maps.Keys(all)) {
		if s[path] != earlier[path] {
			paths = append(paths, path)
		}
	}
	return paths
}

// Wait looks at the listed files on each tick. It returns their changes once they differ from
// since and have stood still for one tick, so that a save in several steps is one change.
// It returns nil if ctx ends first.
func Wait(ctx context.Context, ticks <-chan time.Time, list func() []string, since Snapshot) []string {
	for last := since; ; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		now := Take(list())
		if maps.Equal(now, last) && !maps.Equal(now, since) {
			return now.Changes(since)
		}
		last = now
	}
}
