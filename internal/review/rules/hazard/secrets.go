package hazard

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/system/files"
)

// FindSecrets reports, once each, the secrets that any of the branch's commits or its
// uncommitted work adds. One that only moves within the change is not new.
func FindSecrets(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	additions, err := d.Additions(ctx)
	if err != nil {
		return change.Outcome{}, err
	}
	var outcome change.Outcome
	seen := map[string]bool{}
	for _, added := range append(additions, keyFiles(d.Change)...) {
		for _, s := range secretScan(ctx, added.Path, added.Text) {
			if seen[s.value] {
				continue
			}
			seen[s.value] = true
			old, err := wasAtBase(ctx, d.Change, added.Path, s)
			if err != nil {
				return change.Outcome{}, err
			}
			if !old {
				outcome.Hits = append(outcome.Hits, hitOf(d.Change, added, s))
			}
		}
	}
	for _, s := range secretScan(ctx, "", d.Title+"\n"+d.Body) {
		seen[s.value] = true
		outcome.Hits = append(outcome.Hits, change.Hit{
			Message: fmt.Sprintf("A secret (%s) is in the title or description; remove it, "+
				"and rotate it if it was published", s.kind),
			Evidence: s.evidence(),
		})
	}
	outcome.Hide = hider(slices.Collect(maps.Keys(seen)))
	return outcome, ctx.Err()
}

// keyFiles returns the whole of each edited file that holds a private key: when
// one key replaces another, the lines that mark it as a key are not added.
func keyFiles(c *change.Change) []change.Addition {
	var whole []change.Addition
	for _, f := range c.Files {
		if len(f.Hunks) > 0 && bytes.Contains(f.Old, []byte("PRIVATE KEY")) {
			whole = append(whole, change.Addition{Path: f.Path, Line: 1, Text: string(f.New)})
		}
	}
	return whole
}

// wasAtBase reports whether the base has the secret in a file that the branch touched.
func wasAtBase(ctx context.Context, c *change.Change, path string, s secret) (bool, error) {
	value := []byte(s.value)
	if slices.ContainsFunc(c.Files, func(f *change.File) bool { return bytes.Contains(f.Old, value) }) {
		return true, nil
	}
	if c.FileAt(path) != nil {
		return false, nil
	}
	restored, err := c.ReadBase(ctx, path)
	return bytes.Contains(restored, value), err
}

// hitOf places a secret where it stands at the head or, failing that, where it was added.
func hitOf(c *change.Change, added change.Addition, s secret) change.Hit {
	hit := change.Hit{
		File: added.Path, Line: added.Line + s.line,
		Message:  fmt.Sprintf("A secret (%s) is added; remove it, rotate it, and read it from the environment", s.kind),
		Evidence: s.evidence(),
	}
	own := c.FileAt(added.Path)
	if added.Commit == "" || own != nil && own.Opaque == change.TooLarge {
		return hit
	}
	for _, f := range append([]*change.File{own}, c.Files...) {
		if f == nil {
			continue
		}
		if at := bytes.Index(f.New, []byte(s.value)); at >= 0 {
			hit.File, hit.Line = f.Path, files.LineAt(f.New, at)
			return hit
		}
	}
	hit.Message = fmt.Sprintf("A secret (%s) was added in commit %.12s and is still in the branch's history; "+
		"rotate it, and rewrite that commit",
		s.kind, added.Commit)
	return hit
}
