package spec

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// ParseReview reads only what a review needs from a spec's text, which may come
// from another commit: it opens no file. rules are the names that may be tuned.
func ParseReview(path string, text []byte, rules []string) (*Review, error) {
	learnEndpointSecrets(path, text)
	r := &reviewLoader{Review: DefaultReview(), ruleNames: rules}
	l := &loader{Spec: &Spec{File: path}, decoder: &yamldoc.Decoder{}}
	root, _ := l.decoder.Parse(path, text)
	switch section := root.Get("review"); {
	case section.IsMapping():
		reviewSection.Decode(section, r)
		r.Source = string(section.JSON())
	case !section.IsNull():
		section.RequireMapping()
	case root.IsMapping():
		for name, value := range root.Entries() {
			if !yamldoc.IsNote(name) && name != "review" && problem.Closest(name, []string{"review"}) != "" {
				value.Fail(`unknown key %s at the top level; did you mean "review"?`, problem.Quote(name))
			}
		}
	}
	if r.wantsJudge {
		r.adoptJudge(l, root)
	}
	if err := l.decoder.Err(); err != nil {
		return nil, err
	}
	r.Warnings = l.decoder.Warnings()
	return r.Review, nil
}

type reviewLoader struct {
	*Review
	ruleNames  []string
	wantsJudge bool
}

func (r *reviewLoader) adoptJudge(l *loader, root yamldoc.Value) {
	judge := root.Get("judge")
	if !judge.IsMapping() {
		root.Get("review").Get("judge").Fail("the review asks for a judge, and the spec has none; " +
			"add a top-level judge with a type and a model")
		return
	}
	l.readJudge(judge)
	if prices := root.Get("prices"); !prices.IsNull() {
		l.readPrices(prices)
	}
	r.Judge, r.Prices, r.Source = l.Judge, l.Prices, r.Source+string(judge.JSON())
}

type reviewKey = yamldoc.Key[reviewLoader]

var reviewSection = yamldoc.Section[reviewLoader]{Where: "under review", Closed: true, Keys: []reviewKey{
	{Name: "policy", Set: func(r *reviewLoader, v yamldoc.Value) {
		r.Policy = v.Choice("weighted", "weakest", "risk")
	}},
	{Name: "commands", Set: func(r *reviewLoader, v yamldoc.Value) {
		readNamed(v, []string{"test", "build", "typecheck", "lint", "api", "deterministic"},
			func(name string, line yamldoc.Value) { r.Commands[name] = line.Text() })
	}},
	{Name: "analysers", Set: (*reviewLoader).readAnalysers},
	{Name: "coverage", Set: (*reviewLoader).readCoverage},
	{Name: "timeout", Set: func(r *reviewLoader, v yamldoc.Value) { r.Timeout = v.Duration() }},
	{Name: "allowed_paths", Set: func(r *reviewLoader, v yamldoc.Value) { r.AllowedPaths = patterns(v) }},
	{Name: "protected_paths", Set: func(r *reviewLoader, v yamldoc.Value) { r.ProtectedPaths = patterns(v) }},
	{Name: "title_pattern", Set: func(r *reviewLoader, v yamldoc.Value) { r.TitlePattern = titlePattern(v) }},
	{Name: "judge", Set: func(r *reviewLoader, v yamldoc.Value) { r.wantsJudge = v.Bool() }},
	{Name: "rules", Set: func(r *reviewLoader, v yamldoc.Value) { readNamed(v, r.ruleNames, r.readRule) }},
	{Name: "penalties", Set: func(r *reviewLoader, v yamldoc.Value) {
		p := &r.Penalties
		readScores(v, map[string]*float64{"critical": &p.Critical, "high": &p.High, "medium": &p.Medium, "low": &p.Low,
			"low_rule_cap": &p.LowRuleCap}, "", nil)
	}},
	{Name: "weighted", Set: func(r *reviewLoader, v yamldoc.Value) {
		p := &r.Weighted
		readScores(v, map[string]*float64{"pass": &p.Pass, "warn": &p.Warn, "floor": &p.Floor}, "weights", p.Weights)
	}},
	{Name: "weakest", Set: func(r *reviewLoader, v yamldoc.Value) {
		readScores(v, map[string]*float64{"pass": &r.Weakest.Pass, "hold": &r.Weakest.Hold}, "", nil)
	}},
	{Name: "risk", Set: func(r *reviewLoader, v yamldoc.Value) {
		readScores(v, map[string]*float64{"hold": &r.Risk.Hold}, "points", r.Risk.Points)
	}},
}}

// readNamed reads a mapping whose keys must be among names.
func readNamed(mapping yamldoc.Value, names []string, read func(string, yamldoc.Value)) {
	section := yamldoc.Section[struct{}]{Where: "under " + mapping.Name(), Closed: true}
	for _, name := range names {
		section.Keys = append(section.Keys, yamldoc.Key[struct{}]{Name: name, Set: func(_ *struct{}, v yamldoc.Value) {
			read(name, v)
		}})
	}
	section.Decode(mapping, nil)
}

// readScores reads numbers from 0 to 100 into fields, and under tableKey into
// the entries that table already has.
func readScores(mapping yamldoc.Value, fields map[string]*float64, tableKey string, table map[string]float64) {
	score := func(v yamldoc.Value) float64 {
		points := v.Amount()
		if points > 100 {
			v.Fail("%s is %s; use a number from 0 to 100", v.Name(), v.Text())
		}
		return points
	}
	names := slices.Sorted(maps.Keys(fields))
	if table != nil {
		names = append(names, tableKey)
	}
	readNamed(mapping, names, func(name string, v yamldoc.Value) {
		if name != tableKey {
			*fields[name] = score(v)
			return
		}
		readNamed(v, slices.Sorted(maps.Keys(table)), func(name string, v yamldoc.Value) { table[name] = score(v) })
	})
}

var ruleSection = yamldoc.Section[RuleSettings]{Where: "in a rule's settings", Closed: true,
	Keys: []yamldoc.Key[RuleSettings]{
		{Name: "severity", Set: func(s *RuleSettings, v yamldoc.Value) {
			s.Severity = v.Choice("critical", "high", "medium", "low")
		}},
		{Name: "limit", Set: func(s *RuleSettings, v yamldoc.Value) { s.Limit = new(v.Count()) }},
		{Name: "blocking", Set: func(s *RuleSettings, v yamldoc.Value) { s.Blocking = v.Bool() }},
		{Name: "hold", Set: func(s *RuleSettings, v yamldoc.Value) { s.Hold = new(v.Bool()) }},
		{Name: "off_for", Set: func(s *RuleSettings, v yamldoc.Value) { s.OffFor = patterns(v) }},
	}}

func (r *reviewLoader) readRule(name string, v yamldoc.Value) {
	var settings RuleSettings
	if v.IsMapping() {
		ruleSection.Decode(v, &settings)
	} else {
		word := v.Choice("off", "false", "blocking")
		settings = RuleSettings{Off: word != "blocking", Blocking: word == "blocking"}
	}
	r.Rules[name] = settings
}

var analyserSection = yamldoc.Section[Analyser]{Where: "in an analyser", Closed: true, Keys: []yamldoc.Key[Analyser]{
	{Name: "command", Set: func(a *Analyser, v yamldoc.Value) { a.Command = v.Text() }},
	{Name: "rule", Set: func(a *Analyser, v yamldoc.Value) {
		a.Rule = v.Choice("analyser", "dead-code", "vulnerable-dependency")
	}},
}}

func (r *reviewLoader) readAnalysers(analysers yamldoc.Value) {
	for name, v := range analysers.Entries() {
		a := Analyser{Name: name}
		if v.IsMapping() {
			analyserSection.Decode(v, &a)
		} else {
			a.Command = v.Text()
		}
		if a.Rule = cmp.Or(a.Rule, "analyser"); strings.TrimSpace(a.Command) == "" {
			v.Fail("the analyser %s needs a command; add one that prints SARIF or file:line: message",
				problem.Quote(name))
		}
		r.Analysers = append(r.Analysers, a)
	}
}

var coverageSection = yamldoc.Section[Coverage]{Where: "under coverage", Closed: true, Keys: []yamldoc.Key[Coverage]{
	{Name: "report", Set: func(c *Coverage, v yamldoc.Value) { c.Report = strings.TrimSpace(v.Text()) }},
	{Name: "minimum", Set: func(c *Coverage, v yamldoc.Value) { c.Minimum = v.Share() }},
}}

func (r *reviewLoader) readCoverage(v yamldoc.Value) {
	if coverageSection.Decode(v, &r.Coverage); v.IsMapping() && r.Coverage.Report == "" {
		v.Fail("coverage needs a report; name the LCOV, Cobertura or Go profile that the test command writes")
	}
}

func patterns(list yamldoc.Value) []string {
	texts := list.Texts()
	for _, pattern := range texts {
		if !doublestar.ValidatePattern(pattern) {
			list.Fail("%s is not a valid pattern; close each [ and {", problem.Quote(pattern))
		}
	}
	return texts
}

const conventionalTitle = `^(build|chore|ci|docs|feat|fix|perf|refactor|revert|style|test)(\([^()]+\))?!?: \S`

func titlePattern(v yamldoc.Value) *regexp.Regexp {
	source := v.Text()
	if source == "conventional" {
		source = conventionalTitle
	}
	pattern, err := regexp.Compile(source)
	if err != nil {
		v.Fail("title_pattern is not a regular expression: %v; correct it, or write conventional", err)
	}
	return pattern
}
