package rules

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// RemovedExports lists the names that a library's public interface loses.
func RemovedExports(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	diff, err := compare(ctx, d)
	var dropped []export
	for _, f := range d.Files {
		if old, now := f.Before(), f.After(); isProduct(old) && !isBroken(now) {
			dropped = append(dropped, droppedFromLists(old, now)...)
		}
	}
	dropped, errDropped := publicOnly(ctx, d.Change, dropped, false)
	outcome, seen := change.Outcome{Skipped: !diff.isMeasured}, map[string]bool{}
	for _, e := range slices.Concat(diff.removed, dropped) {
		if e.kind == method && seen[strings.Split(e.name, ".")[0]] || seen[e.name] {
			continue
		}
		hit := e.hit(fmt.Sprintf("The public interface loses %q; check that its users can do without it", e.name))
		hit.Line, seen[e.name] = 0, true // The line is gone.
		outcome.Hits = append(outcome.Hits, hit)
	}
	return outcome, errors.Join(err, errDropped)
}

// droppedFromLists returns the names that a file passed on from others, and has since lost. A new
// import of everything may still bring them in.
func droppedFromLists(old, now *source.File) []export {
	if wildcards(now) > wildcards(old) {
		return nil
	}
	return without(passedOn(old), append(passedOn(now), exportsOf(now)...))
}

func wildcards(f *source.File) (count int) {
	for i := range f.Tokens {
		if f.Reads(i, "import", "*") && f.Language == source.Python || f.Reads(i, "export", "*", "from") {
			count++
		}
	}
	return count
}

// passedOn lists the names in a script's export { ... }, and those that an __init__.py imports from its package.
func passedOn(f *source.File) (names []export) {
	isInit, ownPackage := path.Base(f.Path) == "__init__.py", path.Base(path.Dir(f.Path))
	for i := range f.Tokens {
		first, end := i, i
		switch {
		case f.Language.IsScript() && f.Is(i, "{") && (f.Is(i-1, "export") || f.Reads(i-2, "export", "type")):
			end = f.At(i).Match
		case isInit && f.Is(i, "from") && startsLine(f.Tokens, i) && f.Is(i+1, ".", "..", ownPackage):
			for !f.Is(first, "import", "") {
				first++
			}
			for end = max(first+1, f.At(first+1).Match); end < len(f.Tokens) && f.At(end).Line == f.At(first).Line; {
				end++
			}
		}
		for at := first + 1; at < end; at++ {
			isLast := at+1 == end || f.Is(at+1, ",", ")")
			if t := f.At(at); t.Kind == source.Name && isLast && t.Text[0] != '_' {
				names = append(names, export{name: t.Text, file: f, line: t.Line})
			}
		}
	}
	return names
}
