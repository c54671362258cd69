package review

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/review/source"
)

// A sighting is a hit in one version of a changed file.
type sighting struct {
	change.Hit
	in      *change.File
	isSpent bool
}

// introduced returns the hits of a rule's Scan that the change brings in. Each
// hit before the change excuses one after it: the same one, in any file, so that
// moved code is not judged anew; or else the one on a line that was edited.
func introduced(rule *rules.Rule, files []*change.File) change.Outcome {
	after, didRead := sight(rule, files, func(f *change.File) *source.File { return f.After() })
	if len(after) == 0 {
		return change.Outcome{Skipped: !didRead}
	}
	before, _ := sight(rule, files, func(f *change.File) *source.File { return f.Before() })

	// Untouched lines claim their own hits first, so that a copy of one is new.
	isTouched := func(s *sighting) bool { return s.in.HunkAt(s.Line) != nil }
	type inFile struct {
		file *change.File
		key  string
	}
	excuse(before, after, func(s *sighting) inFile { return inFile{s.in, s.Key} }, func(_, now *sighting) bool {
		return !isTouched(now)
	})
	excuse(before, after, func(s *sighting) string { return s.Key }, func(_, _ *sighting) bool { return true })
	excuse(before, after, func(s *sighting) *change.File { return s.in }, func(old, now *sighting) bool {
		hunk := now.in.HunkAt(now.Line)
		return hunk != nil && hunk.OldStart <= old.Line && old.Line < hunk.OldStart+hunk.OldLines
	})

	var outcome change.Outcome
	for _, s := range after {
		if !s.isSpent {
			outcome.Hits = append(outcome.Hits, s.Hit)
		}
	}
	return outcome
}

// excuse pairs off sightings that share a group and fit each other.
func excuse[G comparable](before, after []*sighting, groupOf func(*sighting) G, fits func(old, now *sighting) bool) {
	groups := map[G][]*sighting{}
	for _, old := range before {
		if !old.isSpent {
			groups[groupOf(old)] = append(groups[groupOf(old)], old)
		}
	}
	for _, now := range after {
		if now.isSpent {
			continue
		}
		group := groups[groupOf(now)]
		if at := slices.IndexFunc(group, func(old *sighting) bool { return fits(old, now) }); at >= 0 {
			now.isSpent, group[at].isSpent = true, true
			group[at] = group[0]
			groups[groupOf(now)] = group[1:]
		}
	}
}

func sight(
	rule *rules.Rule, files []*change.File, side func(*change.File) *source.File,
) (sightings []*sighting, didRead bool) {
	for _, f := range files {
		version := side(f)
		if !rule.Reads(version) {
			continue
		}
		didRead = true
		for _, hit := range rule.Scan(version, rule.Limit) {
			if !rule.ReadsRole(version.RoleAt(hit.Line)) {
				continue
			}
			line := ""
			if hit.Line >= 1 && hit.Line <= len(version.Lines) {
				line = version.Lines[hit.Line-1].Raw
			}
			hit.File, hit.Evidence = version.Path, cmp.Or(hit.Evidence, line)
			hit.Key = cmp.Or(hit.Key, strings.Join(strings.Fields(line), ""))
			sightings = append(sightings, &sighting{Hit: hit, in: f})
		}
	}
	return sightings, didRead
}
