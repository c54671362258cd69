package tools

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	lowCoverage    = "low-coverage"
	uncoveredLines = "uncovered-lines"
	maxReport      = 512 << 20
)

var (
	// neverMeasured matches declarations of types, and the settings of build tools.
	neverMeasured = lazyregexp.New(`\.(d\.[cm]?ts|pyi|kts|config\.\w+)$|(^|/)(setup\.py|noxfile\.py|build\.rs|` +
		`\.[^/]+)$`)
	importLine = lazyregexp.New(`^\s*(import|from|require|export (\*|\{|type))\s`)
	// leftOut matches a function that coverage tools are told to leave out, or commonly do.
	leftOut = lazyregexp.New(`(?i)no ?cov|(?:istanbul|[cv]8|coverage)[ :](?:ignore|disable|off)|LCOV_EXCL|#\[cfg|` +
		`ExcludeFromCodeCoverage|@(?:\w+\.)?(?:abstract|overload|generated)|TYPE_CHECKING:|def __\w+__|NotImplemented`)

	errUnrecorded = errors.New("is stale, since it has no line of the new function")
)

func (r *runner) reportPath() string {
	if report := r.Config.Coverage.Report; filepath.IsAbs(report) {
		return report
	}
	return filepath.Join(r.Root, r.Config.Coverage.Report)
}

// modified returns the zero time for a file that is missing.
func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// measureCoverage holds the added lines of product code to the spec's minimum. earlier is when the
// report had last been written before the commands ran.
func (r *runner) measureCoverage(ctx context.Context, earlier time.Time) error {
	paths, err := r.Paths(ctx)
	if err != nil {
		return fmt.Errorf("review.coverage: %w", err)
	}
	p, fault := r.freshProfile(earlier)
	spans := r.spansByPath(p, r.reportPath(), paths)
	extensions := map[string]bool{}
	for file := range spans {
		extensions[path.Ext(file)] = true
	}
	var listed []change.Hit
	total, missed := 0, 0
	for _, f := range r.Files {
		code := f.After()
		isCode := code.Language != source.Other || extensions[path.Ext(f.Path)]
		if f.Path == "" || !isCode || change.Matches(r.Config.Rules[lowCoverage].OffFor, f.Path) {
			continue
		}
		reported, isListed := spans[f.Path]
		if !isListed {
			reported = presumedSpans(code)
		}
		if f.Opaque == "" && slices.ContainsFunc(reported, func(s span) bool { return s.first > len(code.Lines)+1 }) {
			fault = fmt.Errorf("is stale, since it has lines past the end of %s", quote(f.Path))
		}
		if isListed && fault == nil {
			fault = r.checkNewFunctions(code, reported)
		}
		added, idle := r.addedLines(code, reported)
		if total, missed = total+added, missed+len(idle); len(idle) > 0 {
			listed = append(listed, uncovered(f.Path, idle, added, isListed))
		}
	}
	switch {
	case fault != nil && total > 0, errors.Is(fault, errUnrecorded):
		r.outcome.Hits = append(r.outcome.Hits, change.Hit{Rule: lowCoverage, Message: fmt.Sprintf(
			"Coverage is not measured: the report %s %v; have the test command write it",
			quote(r.Config.Coverage.Report), fault)})
	case fault != nil:
		r.outcome.Warnings = append(r.outcome.Warnings,
			fmt.Sprintf("the coverage report %s %v", quote(r.Config.Coverage.Report), fault))
	case total > 0:
		r.outcome.Measured = append(r.outcome.Measured, lowCoverage, uncoveredLines)
		r.outcome.Hits = slices.Concat(r.outcome.Hits, r.shortfall(total-missed, total, listed), listed)
	}
	return nil
}

// freshProfile's error completes the sentence "the report ...".
func (r *runner) freshProfile(earlier time.Time) (profile, error) {
	written := modified(r.reportPath())
	isNewer := func(f *change.File) bool {
		return f.Path != "" && f.After().Language != source.Other &&
			modified(filepath.Join(r.Root, f.Path)).After(written)
	}
	switch didTest := slices.Contains(r.outcome.Measured, "test-failed"); {
	case written.IsZero():
		return profile{}, errors.New("is missing")
	case didTest && written.Equal(earlier):
		return profile{}, errors.New("is stale, since the test command did not write it")
	case !didTest && slices.ContainsFunc(r.Files, isNewer):
		return profile{}, errors.New("is stale, since it is older than the change")
	}
	var p profile
	text, err := files.ReadText(r.reportPath(), maxReport)
	if err == nil {
		p, err = readProfile(text)
	}
	if err != nil {
		return profile{}, fmt.Errorf("cannot be read (%s)", quote(err.Error()))
	}
	return p, nil
}

// checkNewFunctions finds a report that ends before a new function. One that only skips the function may have
// been set to, which gives a warning.
func (r *runner) checkNewFunctions(code *source.File, spans []span) error {
	for _, fn := range code.Functions {
		isRecorded := slices.ContainsFunc(spans, func(s span) bool { return s.first <= fn.End && fn.Start <= s.last })
		if isRecorded || !r.Wrote(code.Path, fn.Start) || !isMeasurable(code, fn) {
			continue
		}
		where := quote(fn.Name) + " in " + quote(code.Path)
		if !slices.ContainsFunc(spans, func(s span) bool { return s.first > fn.End }) {
			return fmt.Errorf("%w %s", errUnrecorded, where)
		}
		r.outcome.Unmeasured = append(r.outcome.Unmeasured,
			"the coverage of "+where+", since the report has no line of it")
	}
	return nil
}

// isMeasurable reports whether a function of the product has a statement, and no mark that tools leave it out.
func isMeasurable(code *source.File, fn source.Function) bool {
	isMarked := func(l source.Line) bool { return leftOut.MatchString(l.Raw) }
	isStatement := func(t source.Token) bool { return t.Kind == source.Name && t.Text != "pass" }
	// A mark stands in the function, or anywhere above it outside the other functions.
	for n := 1; n <= min(fn.End, len(code.Lines)); n++ {
		isOthers := func(other source.Function) bool {
			return other.Start <= n && n <= other.End && other.End < fn.Start
		}
		if isMarked(code.Lines[n-1]) && !slices.ContainsFunc(code.Functions, isOthers) {
			return false
		}
	}
	return code.RoleAt(fn.Start) == source.Product &&
		slices.ContainsFunc(code.Body(fn), isStatement)
}

// presumedSpans stands in for a file that the report lacks: none of its statements ran.
func presumedSpans(code *source.File) (spans []span) {
	if neverMeasured.MatchString(code.Path) {
		return nil
	}
	switch code.Language {
	case source.Python, source.JavaScript, source.Ruby, source.Other: // Any line may be a statement.
	case source.TypeScript:
		if len(code.Functions) == 0 && (!code.Has("(") || !code.Has("const", "let")) {
			return nil // Only types and constants.
		}
	default:
		for _, fn := range code.Functions {
			spans = append(spans, span{first: fn.Start, last: fn.End})
		}
		return spans
	}
	for i, line := range code.Lines {
		if !importLine.MatchString(line.Code) {
			spans = append(spans, span{first: i + 1, last: i + 1})
		}
	}
	return spans
}

// addedLines counts the lines of product code in spans that the change wrote, and lists those that never ran.
func (r *runner) addedLines(code *source.File, spans []span) (added int, idle []int) {
	didRun := map[int]bool{}
	for _, s := range spans {
		for n := max(s.first, 1); n <= min(s.last, len(code.Lines)); n++ {
			didRun[n] = didRun[n] || s.didRun
		}
	}
	for _, n := range slices.Sorted(maps.Keys(didRun)) {
		text := code.Lines[n-1].Code
		if code.Language == source.Other {
			text = code.Lines[n-1].Raw
		}
		// Some tools list comments and closing brackets too.
		isStatement := strings.ContainsFunc(text, unicode.IsLetter)
		if isStatement && code.RoleAt(n) == source.Product && r.Wrote(code.Path, n) {
			if added++; !didRun[n] {
				idle = append(idle, n)
			}
		}
	}
	return added, idle
}

func uncovered(file string, idle []int, added int, isListed bool) change.Hit {
	message := fmt.Sprintf("%d of %s never ran; add a test that reaches them", len(idle),
		figure.Count(added, "added line"))
	if !isListed {
		message = "The coverage report lacks this file, so none of its added lines ran; add a test that uses it"
	}
	return change.Hit{Rule: uncoveredLines, File: file, Line: idle[0], Message: message, Evidence: ranges(idle)}
}

// shortfall returns a hit, at the first line that never ran, if too few did.
func (r *runner) shortfall(ran, total int, listed []change.Hit) []change.Hit {
	const percent = 100
	share, minimum := percent*float64(ran)/float64(total), percent*r.Config.Coverage.Minimum
	if !figure.Above(minimum, share) {
		return nil
	}
	shareText, minimumText := figure.Plain.Apart(share, minimum)
	return []change.Hit{{
		Rule: lowCoverage, File: listed[0].File, Line: listed[0].Line, Evidence: listed[0].Evidence,
		Message: fmt.Sprintf("The tests ran %d of %s (%s%%), under the minimum of %s%%; test the new code",
			ran, figure.Count(total, "added line"), shareText, minimumText),
	}}
}

// ranges writes sorted line numbers as "lines 3, 6-8".
func ranges(lines []int) string {
	var parts []string
	for i := 0; i < len(lines); i++ {
		first, part := i, strconv.Itoa(lines[i])
		for i+1 < len(lines) && lines[i+1] == lines[i]+1 {
			i++
		}
		if i > first {
			part += "-" + strconv.Itoa(lines[i])
		}
		parts = append(parts, part)
	}
	if len(lines) == 1 {
		return "line " + parts[0]
	}
	return "lines " + strings.Join(parts, ", ")
}
