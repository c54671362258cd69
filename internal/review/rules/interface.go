package rules

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var docPath = lazyregexp.New(`(?i)(^|/)(docs?|documentation|\.changeset|changelog\.d|newsfragments)/|` +
	`(^|/)(readme|changelog|changes|history|news)(\.txt)?$|\.(mdx?|rst|adoc)$`)

// Interface serves the rules about the names that a change brings in to libraries' public
// interfaces, and takes away. A name that moves from one file to another does neither.
func Interface(ctx context.Context, d *change.Delivery) (outcome change.Outcome, err error) {
	var before, after, dropped []export
	isBroken := func(f *source.File) bool { return f.Language.HasEveryRule() && !f.Balanced }
	for _, f := range d.Files {
		if !source.LanguageOf(f.Path).HasEveryRule() && !source.LanguageOf(f.OldPath).HasEveryRule() ||
			isBroken(f.Before()) || isBroken(f.After()) { // Every name on the other side would seem to have changed.
			continue
		}
		old, now := f.Before(), f.After()
		if isProduct(old) || isProduct(now) {
			outcome.Measured = []string{"undocumented-export", "docs-not-updated", "removed-export"}
		}
		exported := exportsOf(now)
		before, after = append(before, exportsOf(old)...), append(after, exported...)
		if wildcards(now) <= wildcards(old) { // A new one may still bring the names in.
			dropped = append(dropped, without(passedOn(old), append(passedOn(now), exported...))...)
		}
	}
	added, errAdded := publicOnly(ctx, d.Change, without(after, before), true)
	removed, errRemoved := publicOnly(ctx, d.Change, append(without(before, after), dropped...), false)
	stale, errDocs := staleDocs(ctx, d, added, removed)
	outcome.Hits = slices.Concat(undocumented(added), stale, lost(removed))
	if outcome.Measured != nil && d.Config.Coverage.Report == "" { // A coverage report says more.
		var hits []change.Hit
		hits, err = untested(ctx, d, added)
		outcome.Hits, outcome.Measured = append(outcome.Hits, hits...), append(outcome.Measured, "untested-export")
	}
	if err = errors.Join(errAdded, errRemoved, errDocs, err); err != nil {
		err = fmt.Errorf("reading the public interface: %w", err)
	}
	return outcome, err
}

func isProduct(f *source.File) bool { return f.Language.HasEveryRule() && f.Role == source.Product }

// without returns the exports in product code whose names are not among others.
func without(exports, others []export) []export {
	names := map[string]bool{}
	for _, e := range others {
		names[e.name] = true
	}
	return slices.DeleteFunc(slices.Clone(exports), func(e export) bool { return names[e.name] || !isProduct(e.file) })
}

func (e export) hit(rule, format string, args ...any) change.Hit {
	line := e.file.At(e.at).Line
	return change.Hit{
		Rule: rule, File: e.file.Path, Line: line, Evidence: e.file.Line(line).Raw,
		Message: fmt.Sprintf(format, args...),
	}
}

// gone is a hit with no line, since the line is removed.
func gone(hit change.Hit) change.Hit { hit.Line = 0; return hit }

func undocumented(added []export) (hits []change.Hit) {
	for _, e := range added {
		if !e.isDocumented {
			const message = "The new %s %q has no documentation; say what it is for"
			hits = append(hits, e.hit("undocumented-export", message, e.kind, e.name))
		}
	}
	return hits
}

// untested finds the functions and classes that no test file names.
func untested(ctx context.Context, d *change.Delivery, added []export) (hits []change.Hit, err error) {
	var names []string
	added = slices.DeleteFunc(added, func(e export) bool { return e.kind != function && e.kind != class })
	for _, e := range added {
		names = append(names, e.name)
	}
	mentions, err := d.Grep(ctx, names)
	isTest := func(path string) bool { return source.RoleOf(path, nil) == source.Test }
	for _, e := range added {
		if !slices.ContainsFunc(mentions[e.name], isTest) {
			const message = "No test names the new %s %q; add one that uses it"
			hits = append(hits, e.hit("untested-export", message, e.kind, e.name))
		}
	}
	return hits, err
}

// staleDocs reports, once, a change to the interface that leaves the repository's docs as they were.
func staleDocs(ctx context.Context, d *change.Delivery, added, removed []export) ([]change.Hit, error) {
	const rule = "docs-not-updated"
	const message = "The public API %s %q, and no doc, README or changelog changed; tell its users"
	isDoc := func(f *change.File) bool { return docPath.MatchString(f.Name()) }
	if len(added)+len(removed) == 0 || slices.ContainsFunc(d.Files, isDoc) {
		return nil, nil
	}
	switch paths, err := d.Paths(ctx); {
	case !slices.ContainsFunc(paths, docPath.MatchString):
		return nil, err
	case len(added) > 0:
		return []change.Hit{added[0].hit(rule, message, "gains", added[0].name)}, err
	}
	return []change.Hit{gone(removed[0].hit(rule, message, "loses", removed[0].name))}, nil
}

// lost lists each name once, and leaves out the methods of a type that goes too.
func lost(removed []export) (hits []change.Hit) {
	const message = "The public interface loses %q; check that its users can do without it"
	seen := map[string]bool{}
	for _, e := range removed {
		if owner, _, _ := strings.Cut(e.name, "."); !seen[owner] && !seen[e.name] {
			seen[e.name], hits = true, append(hits, gone(e.hit("removed-export", message, e.name)))
		}
	}
	return hits
}
