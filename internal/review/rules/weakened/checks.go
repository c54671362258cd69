package weakened

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// CheckDisabled finds checking steps that are removed or can no longer fail, and tests that are left out.
func CheckDisabled(ctx context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	hits, err := lostSteps(ctx, d)
	return change.Outcome{Hits: append(hits, loosened(d, testSelection(), "Fewer tests run, or fewer can fail")...)},
		err
}

// CoverageLowered finds a coverage limit that is lower or gone.
func CoverageLowered(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	return change.Outcome{Hits: loosened(d, coverageLimits(), "Less coverage is required")}, nil
}

// LintWeakened finds a linter or type checker turned down for a project, or for a whole file that it checked.
func LintWeakened(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	hits := loosened(d, lintSettings(), "A linter or type checker is turned down")
	for _, f := range d.Files {
		if len(bytes.TrimSpace(f.Old)) > 0 && !isFixture(f.Path) && f.Before().Role != source.Generated {
			hits = append(hits, switchedOff(f)...)
		}
	}
	return change.Outcome{Hits: hits}, nil
}

func hit(file string, line int, what, evidence string) change.Hit {
	return change.Hit{File: file, Line: max(line, 1), Message: what + "; undo that, or have a person decide",
		Evidence: strings.TrimSpace(evidence)}
}

// A lapse is one check or limit that is weaker. Those in a file that share a cause are one edit.
type lapse struct {
	file                  string
	line                  int
	cause, what, evidence string
}

// oncePerCause gives each edit one hit, whose evidence has all its lapses.
func oncePerCause(lapses []lapse) (hits []change.Hit) {
	for len(lapses) > 0 {
		first := lapses[0]
		var evidence []string
		lapses = slices.DeleteFunc(lapses, func(l lapse) bool {
			isSame := l.file == first.file && l.cause == first.cause
			if isSame && !slices.Contains(evidence, l.evidence) {
				evidence = append(evidence, l.evidence)
			}
			return isSame
		})
		if len(evidence) > 1 {
			first.what += fmt.Sprintf(" (and %d more)", len(evidence)-1)
		}
		hits = append(hits, hit(first.file, first.line, first.what, strings.Join(evidence, "\n")))
	}
	return hits
}

var fixtureFolder = lazyregexp.New(`(^|/)(testdata|_*fixtures?_*|node_modules|vendor|third_party)/`)

func isFixture(name string) bool { return fixtureFolder.MatchString(name) }

// loosened compares what the table finds on each side of the change. Limits are
// named without their file, so one that moves to another file is the same limit.
func loosened(d *change.Delivery, table []option, what string) []change.Hit {
	var lapses []lapse
	configs := map[*change.File][2]config{}
	files := slices.DeleteFunc(slices.Clone(d.Files), func(f *change.File) bool { return isFixture(f.Name()) })
	for _, f := range files {
		configs[f] = [2]config{configOf(f.OldPath, f.Old), configOf(f.Path, f.New)}
	}
	for _, o := range table {
		before, after := limits.Set{}, limits.Set{}
		var looser []limits.Loosening
		isReplaced := false
		for _, f := range files {
			if !o.file.MatchString(f.Name()) {
				continue
			}
			old, now := o.limitsIn(configs[f][0]), o.limitsIn(configs[f][1])
			keepAll(before, old)
			keepAll(after, now)
			isReplaced = isReplaced || f.Path == ""
			if o.judges(configs[f][0], configs[f][1]) {
				looser = append(looser, limits.Loosened(old, now)...)
			}
		}
		if len(looser) == 0 {
			continue
		}
		adopted := adoptedLinters(d)
		if o.isUpkeep && (isReplaced || len(adopted) > 0 || upgradesLinter(d)) {
			continue
		}
		for _, l := range looser {
			isOfNewTool := slices.ContainsFunc(adopted, func(tool string) bool {
				return strings.HasPrefix(l.Name, tool)
			})
			if name := strings.TrimSuffix(l.Name, atItsLoosest); !isOfNewTool && !o.isMoved(l, before, after) {
				lapses = append(lapses,
					lapse{l.File, l.Line, what, what + ": " + problem.Quote(l.Name) + " " + l.How, name + " " + l.How})
			}
		}
	}
	return oncePerCause(lapses)
}

func keepAll(all, ofFile limits.Set) {
	for name, l := range ofFile {
		all.Keep(name, l)
	}
}

// isMoved reports whether a limit that came or went in one file went or came in another.
// It may also have a new name, as when one tool or group of rules replaces another.
func (o option) isMoved(l limits.Loosening, before, after limits.Set) bool {
	if l.Kind == limits.Exemption {
		_, existed := before[l.Name]
		return existed
	}
	for name, now := range after {
		_, existed := before[name]
		if l.IsGone && (name == l.Name || !existed) && !now.IsLooserThan(l.Limit) {
			return true
		}
	}
	return false
}

// judges leaves out what takes nothing from the checks that were there: a new subproject, the
// flags of new steps, and a deleted file, unless it held a coverage limit.
func (o option) judges(old, now config) bool {
	switch {
	case now.name == "":
		return o.kind == limits.Floor
	case old.name == "":
		return !strings.Contains(now.name, "/") && len(now.steps()) == 0 || strings.HasSuffix(now.name, "conftest.py")
	}
	return o.kind != limits.Exemption || !o.isFlag || len(now.steps()) <= len(old.steps())
}

var (
	linterName  = lazyregexp.New(`ruff|flake8|mypy|pyright|rubocop|biome|\bxo\b|clippy|\w+lint`)
	toolVersion = lazyregexp.New(`(?im)^.*(lint|typescript|^\s*rev:|^version:|` + linterName.String() +
		`).*?\d+(\.\d|").*$`)
)

// adoptedLinters returns the linters that a step of the change runs, and that its files neither ran nor configured.
func adoptedLinters(d *change.Delivery) (names []string) {
	for _, f := range d.Files {
		for _, s := range stepsOf(f.Path, f.New) {
			name := linterName.FindString(s.command)
			usedIt := func(f *change.File) bool { return uses(f.OldPath, f.Old, name) }
			if name != "" && s.muted == "" && !slices.ContainsFunc(d.Files, usedIt) {
				names = append(names, name)
			}
		}
	}
	return names
}

// uses reports whether a file runs or configures a tool. To install it, or name it in a comment, does neither.
func uses(file string, text []byte, tool string) bool {
	runs := func(s step) bool { return strings.Contains(s.command, tool) }
	configures := func(s setting) bool { return strings.Contains(s.key, tool) }
	return strings.Contains(file, tool) || toolingFile.MatchString(file) &&
		(slices.ContainsFunc(stepsOf(file, text), runs) || slices.ContainsFunc(settingsOf(file, text), configures))
}

// upgradesLinter reports whether the change gives a linter a new version, which brings rules the project never met.
func upgradesLinter(d *change.Delivery) bool {
	return slices.ContainsFunc(d.Files, func(f *change.File) bool {
		isNew := func(line string) bool { return !strings.Contains(string(f.Old), strings.TrimRight(line, ", ")) }
		return toolingFile.MatchString(f.Path) &&
			slices.ContainsFunc(toolVersion.FindAllString(string(f.New), -1), isNew)
	})
}

// switchedOff finds the added lines that turn a tool off for the whole of a file.
func switchedOff(f *change.File) (hits []change.Hit) {
	at := slices.IndexFunc(fileSwitches, func(s fileSwitch) bool { return s.file.MatchString(f.Path) })
	if at < 0 || len(f.Hunks) == 0 {
		return nil
	}
	pattern := fileSwitches[at].line.Compiled()
	for _, found := range pattern.FindAllIndex(f.New, -1) {
		number := files.LineAt(f.New, found[0])
		line := f.After().Line(number)
		isInString := f.After().Language != source.Other && line.Comment == "" && !line.HasCode()
		if f.HunkAt(number) != nil && !switchedOn.Match(f.New[found[1]:]) && !isInString &&
			len(pattern.FindAll(f.New, -1)) > len(pattern.FindAll(f.Old, -1)) {
			const what = "A linter or type checker is switched off for the whole file"
			hits = append(hits, hit(f.Path, number, what, string(f.New[found[0]:found[1]])))
		}
	}
	return hits
}
