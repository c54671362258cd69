package rules

import (
	"context"
	"errors"
	"fmt"
	"path"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// The kinds of export.
const (
	function = "function"
	method   = "method"
	class    = "class"
	typeName = "type"
)

// An export is a declaration that other files can use.
type export struct {
	// name is qualified for a method: "Parser.parse".
	name, kind   string
	file         *source.File
	line         int
	isDocumented bool
}

func (e export) hit(message string) change.Hit {
	hit := change.Hit{File: e.file.Path, Line: e.line, Message: message}
	if e.line >= 1 && e.line <= len(e.file.Lines) {
		hit.Evidence = e.file.Lines[e.line-1].Raw
	}
	return hit
}

// A difference is the names that a change brings in to libraries' public interfaces, and takes away.
// A name that moves from one file to another is in neither list.
type difference struct {
	added, removed []export
	// isMeasured is false when no product code that could be read has changed.
	isMeasured bool
}

func compare(ctx context.Context, d *change.Delivery) (difference, error) {
	var diff difference
	var before, after []export
	for _, f := range d.Files {
		if !source.LanguageOf(f.Path).HasEveryRule() && !source.LanguageOf(f.OldPath).HasEveryRule() {
			continue
		}
		old, now := f.Before(), f.After()
		if isBroken(old) || isBroken(now) {
			continue // every name on the other side would seem to have changed
		}
		diff.isMeasured = diff.isMeasured || isProduct(old) || isProduct(now)
		before, after = append(before, exportsOf(old)...), append(after, exportsOf(now)...)
	}
	var errAdded, errRemoved error
	diff.added, errAdded = publicOnly(ctx, d.Change, without(after, before), true)
	diff.removed, errRemoved = publicOnly(ctx, d.Change, without(before, after), false)
	if err := errors.Join(errAdded, errRemoved); err != nil {
		return difference{}, fmt.Errorf("reading the public interface: %w", err)
	}
	return diff, nil
}

func isBroken(f *source.File) bool { return f.Language.HasEveryRule() && !f.Balanced }

func isProduct(f *source.File) bool { return f.Language.HasEveryRule() && f.Role == source.Product }

// without returns the exports in product code whose names are not among others.
func without(exports, others []export) []export {
	names := map[string]bool{}
	for _, e := range others {
		names[e.name] = true
	}
	var rest []export
	for _, e := range exports {
		if !names[e.name] && isProduct(e.file) {
			rest = append(rest, e)
		}
	}
	return rest
}

// exportsOf lists each name once. Overloads share their documentation.
func exportsOf(f *source.File) []export {
	var declared []export
	switch {
	case f.Syntax != nil:
		declared = goExports(f)
	case f.Language == source.Python && path.Ext(f.Path) != ".pyi":
		declared = pythonExports(f)
	case f.Language.IsScript():
		declared = scriptExports(f)
	}
	var exports []export
	seen := map[string]int{}
	for _, e := range declared {
		if at, ok := seen[e.name]; ok {
			exports[at].isDocumented = exports[at].isDocumented || e.isDocumented
			continue
		}
		seen[e.name] = len(exports)
		exports = append(exports, e)
	}
	return exports
}

func startsLine(t source.Tokens, i int) bool { return t.At(i).Line > t.At(i-1).Line }
