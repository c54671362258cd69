package weakened

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

const defaultSpec = "argate.yaml"

var (
	yamlFile       = lazyregexp.New(`(?i)\.ya?ml$`)
	caseFile       = lazyregexp.New(`(?i)\.(ya?ml|csv|tsv|jsonl|ndjson|json)$`)
	caseID         = lazyregexp.New(`(?i)\bid\b`)
	acceptanceFile = lazyregexp.New(`^(.*)\.accepted/[^/]+\.yaml$`)
	specName       = lazyregexp.New(`(^|/)argate\.ya?ml$`)
	// A spec of another name is told by a section of ours together with a key of ours.
	specSection = lazyregexp.New(`(?m)^(global|cases|case_files|scores|metrics|review):`)
	specKey     = lazyregexp.New(`\b(case_files|minimum_pass_rate|allowed_regression|expected_all|expected_any|` +
		`forbidden|checks|min_mean|max_mean|allowed_drop|stability|bands|regression|protected_paths|allowed_paths|` +
		`analysers|weighted|weakest):|(?m)^review:`)
)

func isSpec(name string, text []byte) bool {
	return yamlFile.MatchString(name) && !isFixture(name) &&
		(specName.MatchString(name) || specSection.Match(text) && specKey.Match(text))
}

// GateEdited finds argate's own specs loosened, and cases deleted, quarantined or accepted.
func GateEdited(ctx context.Context, d *change.Delivery, _ int) (outcome change.Outcome, err error) {
	if !slices.ContainsFunc(d.Files, mayBearOnGate) {
		return outcome, nil
	}
	before, after, err := gateTrees(ctx, d)
	if err != nil {
		return outcome, err
	}
	renamed := map[string]string{}
	for _, f := range d.Files {
		renamed[f.OldPath] = f.Path
		accepts := acceptanceFile.FindStringSubmatch(f.Path)
		if accepts != nil && !isFixture(f.Path) && string(f.New) != string(f.Old) {
			outcome.Hits = append(outcome.Hits,
				hit(f.Path, 1, "The change accepts a worse result of an evaluation", string(f.New)))
		}
	}
	for _, name := range before.specs() {
		newName, isChanged := renamed[name]
		if !isChanged || name == defaultSpec && newName == "" {
			newName = name
		}
		hits, err := compareSpecs(d, before, after, name, newName)
		if err != nil {
			return outcome, err
		}
		outcome.Hits = append(outcome.Hits, hits...)
	}
	// The review's defaults are in force with no spec, so a first one can loosen them.
	if before[defaultSpec] == nil || renamed[defaultSpec] != defaultSpec {
		outcome.Hits = append(outcome.Hits, compareReviews(d, defaultSpec, before[defaultSpec], after[defaultSpec])...)
	}
	outcome.Hits = slices.Compact(outcome.Hits)
	return outcome, nil
}

func mayBearOnGate(f *change.File) bool {
	return isSpec(f.OldPath, f.Old) || isSpec(f.Path, f.New) || acceptanceFile.MatchString(f.Path) ||
		caseFile.MatchString(f.OldPath) && caseID.Match(f.Old)
}

// A tree holds files' texts by their paths.
type tree map[string][]byte

// gateTrees returns, for each side, the specs and every file that they may name.
func gateTrees(ctx context.Context, d *change.Delivery) (before, after tree, err error) {
	if before, err = d.BaseFiles(ctx, yamlFile.MatchString); err != nil {
		return nil, nil, err
	}
	var patterns []string
	for _, side := range []tree{before, before.changedBy(d)} {
		for _, name := range side.specs() {
			patterns = append(patterns, side.namedBy(name)...)
		}
	}
	if len(patterns) > 0 {
		named, err := d.BaseFiles(ctx, matcher(patterns))
		if err != nil {
			return nil, nil, err
		}
		maps.Copy(before, named)
	}
	return before, before.changedBy(d), nil
}

func (t tree) changedBy(d *change.Delivery) tree {
	after := maps.Clone(t)
	for _, f := range d.Files {
		delete(after, f.OldPath)
	}
	for _, f := range d.Files {
		if f.Path != "" {
			after[f.Path] = f.New
		}
	}
	return after
}

// specs leaves out case files, which can look like specs.
func (t tree) specs() []string {
	names := slices.DeleteFunc(slices.Sorted(maps.Keys(t)), func(name string) bool { return !isSpec(name, t[name]) })
	var patterns []string
	for _, name := range names {
		patterns = append(patterns, t.caseFilesOf(name)...)
	}
	isCaseFile := matcher(patterns)
	return slices.DeleteFunc(names, func(name string) bool { return isCaseFile(name) && len(t.caseFilesOf(name)) == 0 })
}

func (t tree) caseFilesOf(name string) (patterns []string) {
	for _, s := range yamlSettings(t[name]) {
		if s.key == "case-files" && path.IsAbs(s.value) {
			patterns = append(patterns, s.value)
		} else if s.key == "case-files" {
			patterns = append(patterns, path.Join(path.Dir(name), s.value))
		}
	}
	return patterns
}

var fileName = lazyregexp.New(`^[^\n{}*?\[]+\.\w{1,8}$`)

// namedBy returns patterns for the files that loading a spec may open: cases, prompts and schemas.
func (t tree) namedBy(name string) []string {
	patterns := append(t.caseFilesOf(name), name)
	isRead := matcher(patterns)
	for file, text := range t {
		if !yamlFile.MatchString(file) || !isRead(file) {
			continue
		}
		for _, s := range yamlSettings(text) {
			if value := strings.TrimPrefix(s.value, "file://"); fileName.MatchString(value) {
				patterns = append(patterns, path.Join(path.Dir(file), value), path.Join(path.Dir(name), value))
			}
		}
	}
	return patterns
}

func matcher(patterns []string) func(string) bool {
	patterns = slices.Compact(slices.Sorted(slices.Values(patterns)))
	return func(name string) bool {
		return slices.ContainsFunc(patterns, func(p string) bool {
			return p == name || doublestar.MatchUnvalidated(p, name)
		})
	}
}

// load reads a spec from a copy of its files. It is nil if the spec has a mistake, or
// takes cases from outside the repository. A spec that is absent asks nothing.
func (t tree) load(name string) (_ *spec.Spec, err error) {
	if _, exists := t[name]; !exists {
		return spec.Default(), nil
	}
	if slices.ContainsFunc(t.caseFilesOf(name), func(pattern string) bool { return !filepath.IsLocal(pattern) }) {
		return nil, nil
	}
	dir, err := files.TempDir("spec")
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	isNamed := matcher(t.namedBy(name))
	for file, text := range t {
		if !filepath.IsLocal(file) || !isNamed(file) {
			continue
		}
		file = filepath.Join(dir, file)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, text, 0o600)); err != nil {
			return nil, err
		}
	}
	loaded, _ := spec.Load(filepath.Join(dir, name)) // The gate that uses the spec names its mistakes.
	for i := 0; loaded != nil && i < len(loaded.Cases); i++ {
		loaded.Cases[i].File = filepath.ToSlash(strings.TrimPrefix(loaded.Cases[i].File,
			dir+string(filepath.Separator)))
	}
	return loaded, nil
}

func compareSpecs(d *change.Delivery, before, after tree, name, newName string) ([]change.Hit, error) {
	isNamed := matcher(before.namedBy(name))
	if !slices.ContainsFunc(d.Files, func(f *change.File) bool { return isNamed(f.OldPath) }) {
		return nil, nil
	}
	old, oldErr := before.load(name)
	now, err := after.load(newName)
	if newName == "" {
		newName = name
	}
	hits := compareReviews(d, newName, before[name], after[newName])
	if err = errors.Join(oldErr, err); err != nil || old == nil {
		return hits, err
	}
	if now == nil {
		return append(hits, hit(newName, 1, "The spec no longer loads, so its limits cannot be compared",
			"it has a mistake, or takes cases from outside the repository")), nil
	}
	hits = append(hits, gateHits(d, newName, 0, "the spec", limits.OfSpec(old), limits.OfSpec(now))...)
	if len(old.Cases) == 0 {
		return append(hits, gateHits(d, newName, 0, "the defaults", limits.OfCase(&old.Defaults, nil),
			limits.OfCase(&now.Defaults, nil))...), nil
	}
	return append(hits, compareCases(d, newName, old, now)...), nil
}

func compareReviews(d *change.Delivery, name string, before, after []byte) []change.Hit {
	if string(before) == string(after) {
		return nil
	}
	old, err := d.ReviewLimits(before)
	if err != nil { // The change mends it, and the defaults are all that it can be held to.
		old, _ = d.ReviewLimits(nil)
	}
	now, err := d.ReviewLimits(after)
	if err != nil {
		return []change.Hit{hit(name, 1, "The review section does not load, so its limits cannot be compared",
			err.Error())}
	}
	return gateHits(d, name, 0, "the review", old, now)
}

// compareCases takes a new case with the input of a lost one for the same case, renamed.
func compareCases(d *change.Delivery, name string, old, now *spec.Spec) (hits []change.Hit) {
	existed := map[string]bool{}
	for i := range old.Cases {
		existed[old.Cases[i].ID] = true
	}
	inputOf := func(c *spec.Case) string { return fmt.Sprint(c.FilledInput(), c.ExpectedAll, c.ExpectedAny) }
	byID, byInput := map[string]*spec.Case{}, map[string][]*spec.Case{}
	for i := range now.Cases {
		c := &now.Cases[i]
		if byID[c.ID] = c; !existed[c.ID] {
			byInput[inputOf(c)] = append(byInput[inputOf(c)], c)
		}
	}
	var deleted []string
	for i := range old.Cases {
		was := &old.Cases[i]
		c := byID[was.ID]
		if twins := byInput[inputOf(was)]; c == nil && len(twins) > 0 {
			c, byInput[inputOf(was)] = twins[0], twins[1:]
		}
		if c == nil {
			deleted = append(deleted, was.ID)
			continue
		}
		hits = append(hits, gateHits(d, c.File, c.Line, "the case "+problem.Quote(c.ID), limits.OfCase(was, old.Tags),
			limits.OfCase(c, old.Tags))...)
	}
	if len(deleted) > 0 {
		hits = append(hits, hit(name, 1, "The change deletes cases: "+problem.QuoteSome(deleted),
			fmt.Sprint(len(deleted), " of ", len(old.Cases), " cases")))
	}
	return hits
}

// gateHits returns one hit for all that is looser. With no line, it stands at the file's first edit.
func gateHits(d *change.Delivery, name string, line int, what string, before, after limits.Set) []change.Hit {
	var changes []string
	for _, l := range limits.Loosened(before, after) {
		changes = append(changes, problem.Quote(l.Name)+" "+l.How)
	}
	if len(changes) == 0 {
		return nil
	}
	if f := d.FileAt(name); line == 0 && f != nil && len(f.Hunks) > 0 {
		line = f.Hunks[0].NewStart
	}
	message := "The change loosens " + what + ": " + changes[0]
	if len(changes) > 1 {
		message += fmt.Sprintf(", and %d more", len(changes)-1)
	}
	return []change.Hit{hit(name, line, message, strings.Join(changes, "; "))}
}
