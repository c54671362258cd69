package tools

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// A result is one thing that an analyser reported. Its line is 0 when it has none.
type result struct {
	place
	// lastLine is set for a result that spans lines.
	lastLine    int
	id, message string
	// dismissed is set when the tool itself says that it needs no action.
	dismissed bool
	// isNote is SARIF's lowest level.
	isNote bool
	// module is where the result's call stack starts, if it has one.
	module string
}

const vulnerable = "vulnerable-dependency"

var (
	diagnostic = lazyregexp.New(`^(.+?):(\d+)(?::\d+)?:\s*(\D.*|\d+\s.*)$`)
	sarifRuns  = lazyregexp.New(`"runs"\s*:`)
)

func (r *runner) analyse(ctx context.Context, a spec.Analyser) error {
	e, err := r.execute(ctx, a.Command)
	if err != nil {
		return err
	}
	if e.cutShort != nil {
		return e.failure("find what stops it, or raise review.timeout")
	}
	results, err := readResults(string(files.Decode(e.Stdout)))
	if err != nil {
		return err
	}
	var strays, notes []string
	readable, seen := false, map[result]bool{}
	for _, found := range results {
		paths, ok := r.filesOf(found)
		if !ok {
			strays = append(strays, paths...)
			continue
		}
		readable = true
		for _, found.file = range paths {
			switch line, counts := r.locate(found, a.Rule); {
			case !counts || found.dismissed || seen[found]:
			case found.isNote && a.Rule == vulnerable:
				notes = append(notes, cmp.Or(found.id, found.message))
			default:
				r.outcome.Hits = append(r.outcome.Hits, found.hit(a, line))
			}
			seen[found] = true
		}
	}
	if len(notes) > 0 {
		r.outcome.Warnings = append(r.outcome.Warnings, fmt.Sprintf(
			"the analyser %s has notes on new dependencies, which do not count: %s", quote(a.Name),
			problem.QuoteSome(notes)))
	}
	slices.Sort(strays)
	strays = slices.Compact(strays)
	switch {
	case e.failed() && !readable && len(strays) > 0:
		return e.failure("make it print paths from the repository's root, unlike " + problem.QuoteSome(strays))
	case e.failed() && !readable:
		return e.failure("make it run, and print SARIF or file:line: message on stdout")
	case len(strays) > 0:
		r.outcome.Warnings = append(r.outcome.Warnings, fmt.Sprintf(
			"the analyser %s has results that name no file from the repository's root, and they are left out: %s",
			quote(a.Name), problem.QuoteSome(strays)))
	}
	r.outcome.Measured = append(r.outcome.Measured, a.Rule)
	return nil
}

// filesOf returns the files that a result may be about, or false if it names none in the repository.
func (r *runner) filesOf(found result) (paths []string, ok bool) {
	if found.file == "go.mod" && listedPackages.MatchString(found.message) {
		return r.goModules(found.module), true
	}
	name := r.relative(found.file)
	return []string{name}, name != "." && r.holds(name)
}

func (found result) hit(a spec.Analyser, line int) change.Hit {
	return change.Hit{
		Rule: a.Rule, File: found.file, Line: line, Evidence: hazard.ExcerptWithoutSecrets(found.message),
		Message: fmt.Sprintf("%s reports %s; fix it, or have a person decide", quote(a.Name),
			quote(cmp.Or(found.id, found.message))),
	}
}

func readResults(stdout string) (results []result, err error) {
	stdout = strings.TrimSpace(stdout)
	// SARIF behind a banner, or another JSON format, must not pass as a clean run.
	if strings.HasPrefix(stdout, "{") || strings.HasPrefix(stdout, "[{") {
		return readSARIF(stdout)
	}
	for _, line := range plainLines(stdout) {
		if m := diagnostic.FindStringSubmatch(line); m != nil && !strings.HasPrefix(line, `"`) &&
			!strings.HasPrefix(line, "{") {
			number, _ := strconv.Atoi(m[2])
			results = append(results, result{place: place{m[1], number}, message: m[3]})
		} else if sarifRuns.MatchString(line) && len(results) == 0 {
			return readSARIF(stdout)
		}
	}
	return results, nil
}

// locate reports whether the change brought a result about, and on which line.
func (r *runner) locate(found result, rule string) (line int, counts bool) {
	f := r.FileAt(found.file)
	switch {
	case f == nil:
		return 0, false
	case f.Opaque != "": // Its lines are unknown, so nothing excuses the result.
		return found.line, true
	case found.line > 0 && rule != vulnerable:
		for _, h := range f.Hunks {
			for n := max(found.line, h.NewStart); n <= max(found.line, found.lastLine) &&
				n < h.NewStart+h.NewLines; n++ {
				if r.Wrote(f.Path, n) {
					return n, true
				}
			}
		}
		return 0, false
	}
	packages := packagesIn(found.message)
	if len(packages) == 0 {
		return found.line, len(f.Hunks) > 0
	}
	for _, p := range packages {
		if line = r.lineAdding(f, p); line > 0 {
			return line, true
		}
	}
	return 0, false
}
