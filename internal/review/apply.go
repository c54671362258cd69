package review

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/problem"
)

// A sighting is a hit in one version of a changed file.
type sighting struct {
	change.Hit
	in *change.File
}

// introduced returns the hits of a rule's Scan that the change brings in. Each
// hit before the change excuses one after it: the same one, in any file, so that
// moved code is not judged anew; or else the one on a line that was edited.
func introduced(rule *rules.Rule, files []*change.File) (hits []change.Hit) {
	after := sight(rule, files, (*change.File).After)
	if len(after) == 0 {
		return nil
	}
	before := sight(rule, files, (*change.File).Before)
	// Untouched lines claim their own hits first, so that a copy of one is new.
	inPlace := func(s sighting) sighting { return sighting{change.Hit{Key: s.Key}, s.in} }
	untouched := slices.DeleteFunc(slices.Clone(after), func(s sighting) bool { return s.in.HunkAt(s.Line) != nil })
	touched := slices.DeleteFunc(after, func(s sighting) bool { return s.in.HunkAt(s.Line) == nil })
	after = append(change.Without(untouched, before, inPlace), touched...)
	before = change.Without(before, untouched, inPlace)
	key := func(s sighting) string { return s.Key }
	after, before = change.Without(after, before, key), change.Without(before, after, key)
	for _, now := range after {
		isEdited := func(old sighting) bool { return old.in == now.in && now.in.HunkAt(now.Line).Removes(old.Line) }
		if at := slices.IndexFunc(before, isEdited); at >= 0 {
			before = slices.Delete(before, at, at+1)
		} else {
			hits = append(hits, now.Hit)
		}
	}
	return hits
}

func sight(rule *rules.Rule, files []*change.File, side func(*change.File) *source.File) (sightings []sighting) {
	for _, f := range files {
		version := side(f)
		if !rule.Reads(version) {
			continue
		}
		for _, hit := range rule.Scan(version, rule.Limit) {
			if line := version.Line(hit.Line).Raw; rule.ReadsRole(version.RoleAt(hit.Line)) {
				hit.File, hit.Evidence = version.Path, cmp.Or(hit.Evidence, line)
				hit.Key = cmp.Or(hit.Key, strings.Join(strings.Fields(line), ""))
				sightings = append(sightings, sighting{hit, f})
			}
		}
	}
	return sightings
}

// apply runs a rule's Inspection and its Scan, if it has them.
func apply(ctx context.Context, rule *rules.Rule, d *change.Delivery) (outcome change.Outcome, err error) {
	outcome.Skipped = true
	if rule.Inspect != nil {
		if outcome, err = rule.Inspect(ctx, d, rule.Limit); err != nil {
			return outcome, fmt.Errorf("%s: %w", rule.Name, err)
		}
	}
	if rule.Scan != nil && slices.ContainsFunc(d.Files, func(f *change.File) bool { return rule.Reads(f.After()) }) {
		outcome.Hits, outcome.Skipped = append(introduced(rule, d.Files), outcome.Hits...), false
	}
	for i := range outcome.Hits {
		outcome.Hits[i].Rule = rule.Name
	}
	if !outcome.Skipped {
		outcome.Measured = []string{rule.Name}
	}
	return outcome, nil
}

// otherCode holds the extensions of programming languages that no rule reads.
var otherCode = strings.Fields(".c .h .cc .cpp .cxx .hh .hpp .cu .m .mm .swift .php .scala .groovy .clj .cljs .dart " +
	".ex .exs .erl .hs .ml .fs .vb .lua .pl .pm .r .jl .zig .nim .cr .elm .sol .vue .svelte .astro " +
	".sh .bash .zsh .ps1 .pyx .f90")

// noteUnread records the rules that cannot read some of the code that the change adds, and says so.
func (x *examination) noteUnread(files []*change.File) {
	const effect = ", so what the others look for, such as injection, is not measured: "
	unread := map[string][]string{}
	for _, f := range files {
		code := f.After()
		isCode := code.Language != source.Other || slices.Contains(otherCode, strings.ToLower(path.Ext(f.Path)))
		if !isCode || len(f.Hunks) == 0 {
			continue
		}
		why, isGenerated := "only the rules about tests, unfinished work and secrets read this language",
			code.Role == source.Generated
		if isGenerated {
			why = "only the rules about any text, such as secrets, read generated and vendored code"
		} else if code.Language == source.Other {
			why = "only the rules about any text, such as secrets, read this language"
		}
		isUnread := false
		for i := range x.rules {
			if rule := &x.rules[i]; rule.Scan != nil &&
				(isGenerated && rule.InProduct || rule.ReadsRole(code.Role) && !rule.Knows(code.Language)) {
				if isUnread = true; !slices.Contains(x.unread, rule) {
					x.unread = append(x.unread, rule)
				}
			}
		}
		if isUnread {
			unread[why] = append(unread[why], f.Path)
		}
	}
	for _, why := range slices.Sorted(maps.Keys(unread)) {
		x.doubts = append(x.doubts, why+effect+problem.QuoteSome(unread[why]))
	}
}
