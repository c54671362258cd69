package spec

import (
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
)

const oneDay = 24 * time.Hour

// Replay says how a target reuses what was recorded with an earlier run.
type Replay struct {
	// Ignore matches the text that is left out when two requests are compared.
	Ignore []*regexp.Regexp
	// DependsOn are patterns of files, from the spec's folder. With any, whole
	// answers are reused, and argate does not look at the model calls.
	DependsOn []string
	// MaxAge is how old a recording may be before a recorded run renews it.
	MaxAge time.Duration
	// Variables hold base URLs of providers, beside OPENAI_BASE_URL and ANTHROPIC_BASE_URL.
	Variables []string

	line int
}

// ReplaysCalls reports whether argate sees the endpoint's model calls, and reuses them one by one.
func (e *Endpoint) ReplaysCalls() bool { return e.Replay != nil && len(e.Replay.DependsOn) == 0 }

var replaySection = yamldoc.Section[Replay]{Where: "under replay", Closed: true, Keys: []yamldoc.Key[Replay]{
	{Name: "ignore", Set: func(r *Replay, v yamldoc.Value) { r.Ignore = ignoredPatterns(v) }},
	{Name: "depends_on", Set: func(r *Replay, v yamldoc.Value) {
		_, r.line = v.Place()
		if r.DependsOn = v.Texts(); len(r.DependsOn) == 0 || slices.Contains(r.DependsOn, "") {
			v.Fail("depends_on needs the files that decide the answers; list some, such as [src/**]")
		}
	}},
	{Name: "max_age", Set: func(r *Replay, v yamldoc.Value) { r.MaxAge = age(v) }},
	{Name: "variables", Set: func(r *Replay, v yamldoc.Value) { r.Variables = urlVariables(v) }},
}}

// readReplay returns nil unless the target asks for replay.
func readReplay(target *Endpoint, v yamldoc.Value) *Replay {
	r := &Replay{MaxAge: 7 * oneDay}
	if v.IsMapping() {
		replaySection.Decode(v, r)
	} else if v.IsNull() || !v.Bool() {
		return nil
	}
	isWhole := !v.Get("depends_on").IsNull()
	if target.Type == HTTPEndpoint && !isWhole {
		v.Fail("argate cannot see the model calls behind a URL; name the files that decide its answers, " +
			"as in replay: {depends_on: [src/**]}")
	}
	if target.IsSuite() && isWhole {
		v.Fail("depends_on would reuse the verdicts of a test runner's own checks, which must run afresh; " +
			"write replay: true")
	}
	for _, key := range []string{"ignore", "variables"} {
		if value := v.Get(key); isWhole && !value.IsNull() {
			value.Fail("%s does nothing beside depends_on, which reuses whole answers; remove one of them", key)
		}
	}
	if value := v.Get("variables"); target.IsModel() && !isWhole && !value.IsNull() {
		value.Fail("variables does nothing for type %s, which argate calls itself; remove it", target.Type)
	}
	return r
}

func ignoredPatterns(v yamldoc.Value) (patterns []*regexp.Regexp) {
	for _, text := range v.Texts() {
		switch pattern, err := regexp.Compile(text); {
		case err != nil:
			v.Fail("ignore takes regular expressions, and %s is not one: %s", problem.Quote(text),
				strings.TrimPrefix(err.Error(), "error parsing regexp: "))
		case pattern.MatchString(""):
			v.Fail("the pattern %s matches empty text, so it may hide any change; match only what always differs",
				problem.Quote(text))
		default:
			patterns = append(patterns, pattern)
		}
	}
	return patterns
}

func urlVariables(v yamldoc.Value) []string {
	names := v.Texts()
	for _, name := range names {
		if !variablePattern.MatchString(name) || safetext.Mask(name) != name {
			v.Fail("variables takes the names of environment variables that hold a base URL, such as LLM_BASE_URL")
		}
	}
	return names
}

// age reads a length of time with its unit, which may be days.
func age(v yamldoc.Value) time.Duration {
	const mostDays = 36_500
	text := strings.ReplaceAll(v.Text(), " ", "")
	length, _ := time.ParseDuration(text) // A mistake gives zero.
	for _, unit := range []string{"d", "day", "days"} {
		number, isDays := strings.CutSuffix(text, unit)
		if days, err := strconv.ParseFloat(number, 64); isDays && err == nil && days > 0 && days <= mostDays {
			length = time.Duration(days * float64(oneDay))
		}
	}
	if length <= 0 && v.IsScalar() {
		v.Fail("max_age cannot be %s; write a length of time such as 7d or 12h", v.Describe())
	}
	return length
}

// Dependencies lists the files under its Target's depends_on, sorted. A folder stands for the
// files in it. What tools write by themselves as they run is left out, unless a pattern names it.
func (s *Spec) Dependencies() (paths []string, err error) {
	r := s.Target.Replay
	if r == nil {
		return nil, nil
	}
	for _, pattern := range r.DependsOn {
		matches, err := dependenciesOf(s.Target.Dir, pattern)
		if err != nil || len(matches) == 0 {
			return nil, problem.At(s.File, r.line, "no file matches %s under depends_on; "+
				"check the pattern, which starts at the folder of the spec", problem.Quote(pattern))
		}
		paths = append(paths, matches...)
	}
	slices.Sort(paths)
	return slices.Compact(paths), nil
}

// dependencies lists those of every target, as far as they exist.
func (s *Spec) dependencies() (paths []string) {
	for _, target := range s.allTargets() {
		if target.Replay == nil {
			continue
		}
		for _, pattern := range target.Replay.DependsOn {
			matches, _ := dependenciesOf(target.Dir, pattern) // No match is no file.
			paths = append(paths, matches...)
		}
	}
	return paths
}

var byproducts = []string{".git", ".argate", "__pycache__", ".pytest_cache"}

func dependenciesOf(dir, pattern string) (paths []string, _ error) {
	matches, err := files.Glob(dir, pattern)
	if err != nil {
		return nil, err
	}
	isByproduct := func(name string) bool {
		return slices.Contains(byproducts, name) && !strings.Contains(pattern, name)
	}
	for _, match := range matches {
		if files.IsFolder(match) {
			match += string(filepath.Separator) // So that a link to a folder is followed.
		}
		err := filepath.WalkDir(match, func(path string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			if !slices.ContainsFunc(strings.Split(strings.TrimPrefix(path, dir+"/"), "/"), isByproduct) {
				paths = append(paths, path)
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}
