package spec

import (
	"cmp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/check/phrase"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// Each key is set on a copy of the defaults: lists add up, single values replace.
var caseSection = yamldoc.Section[draft]{Where: "on a case", Keys: []yamldoc.Key[draft]{
	{Name: "id", Set: func(c *draft, v yamldoc.Value) { c.ID = v.Text() }},
	{Name: "description", Set: func(c *draft, v yamldoc.Value) { c.Description = v.Text() }},
	{Name: "input", Set: func(c *draft, v yamldoc.Value) { c.Input = input(c.replacing(v)) }},
	{Name: "prompt", Set: func(c *draft, v yamldoc.Value) { c.promptText = v }},
	{Name: "vars", Set: func(c *draft, v yamldoc.Value) { c.vars = v }},
	{Name: "turns", Set: func(c *draft, v yamldoc.Value) { c.turns = v }},
	{Name: "reference", Set: func(c *draft, v yamldoc.Value) { c.Reference = c.replacing(v).Text() }},
	{Name: "tags", Set: func(c *draft, v yamldoc.Value) { c.Tags = addUp(c.Tags, v.Texts()) }},
	{Name: "critical", Set: func(c *draft, v yamldoc.Value) { c.Critical = v.Bool() }},
	{Name: "quarantine", Set: func(c *draft, v yamldoc.Value) { c.Quarantine = quarantine(v) }},
	{Name: "min_pass_share", Set: func(c *draft, v yamldoc.Value) { c.MinPassShare = new(v.Share()) }},
	{Name: "expected_all", Set: func(c *draft, v yamldoc.Value) { c.ExpectedAll = addUp(c.ExpectedAll, phrases(c.adding(v))) }},
	{Name: "expected_any", Set: func(c *draft, v yamldoc.Value) { c.ExpectedAny = addUp(c.ExpectedAny, phrases(c.adding(v))) }},
	{Name: "forbidden", Set: func(c *draft, v yamldoc.Value) {
		v.RefuseJoinedEntries() // No failure would show that the phrase can never be found.
		c.Forbidden = addUp(c.Forbidden, phrases(c.adding(v)))
	}},
	{Name: "match", Set: func(c *draft, v yamldoc.Value) { c.WholeWords = v.Choice("substring", "word") == "word" }},
	{Name: "keep_thinking", Set: func(c *draft, v yamldoc.Value) { c.KeepThinking = v.Bool() }},
	{Name: "min_score", Set: func(c *draft, v yamldoc.Value) { c.MinScore = v.Share() }},
	{Name: "max_latency_ms", Set: func(c *draft, v yamldoc.Value) { c.MaxLatencyMS = milliseconds(v) }},
	{Name: "max_first_token_ms", Set: func(c *draft, v yamldoc.Value) { c.MaxFirstTokenMS = milliseconds(v) }},
	{Name: "max_cost_usd", Set: func(c *draft, v yamldoc.Value) { c.MaxCostUSD = dollars(v) }},
	{Name: "max_input_tokens", Set: func(c *draft, v yamldoc.Value) { c.MaxTokens.Input = tokens(v) }},
	{Name: "max_output_tokens", Set: func(c *draft, v yamldoc.Value) { c.MaxTokens.Output = tokens(v) }},
	{Name: "max_total_tokens", Set: func(c *draft, v yamldoc.Value) { c.MaxTokens.Total = tokens(v) }},
	{Name: "checks", Set: func(c *draft, v yamldoc.Value) {
		c.checks = append(slices.Clip(c.checks), c.adding(v).Items()...)
	}},
}}

// readDefaults compiles the checks that every case shares. Those with a placeholder wait for each case.
func (l *loader) readDefaults(defaults yamldoc.Value) {
	section := caseSection
	section.Where = "under defaults"
	d := &l.template
	d.Case = l.Defaults
	section.Decode(defaults, d)
	if d.ID != "" {
		defaults.Get("id").Fail("defaults cannot hold an id, since each case needs its own; remove it")
		d.ID = ""
	}
	if !d.promptText.IsNull() {
		l.prompt = l.readPrompt(d.promptText)
	}
	if !d.vars.IsNull() {
		d.Vars = l.readVars(d.vars)
	}
	d.promptText, d.vars = yamldoc.Value{}, yamldoc.Value{}
	waits := func(entry yamldoc.Value) bool { return l.usesTemplates && template.IsIn(entry) }
	l.readChecks(d, slices.DeleteFunc(slices.Clone(d.checks), waits), check.Scope{})
	d.checks = slices.DeleteFunc(d.checks, func(entry yamldoc.Value) bool { return !waits(entry) })
	l.Defaults = d.Case
}

func (l *loader) addCases(list yamldoc.Value) {
	if !list.IsNull() && !list.IsList() && list.Get("id").IsNull() {
		list.Fail(`cases must be a list, not %s; start each case with "- id: "`, list.Describe())
		return
	}
	items := list.Items()
	l.Cases = slices.Grow(l.Cases, len(items))
	for _, item := range items {
		l.addCase(item, nil)
	}
}

// addCase takes the columns of a case file's row that are no case key, if they are to be vars.
func (l *loader) addCase(mapping yamldoc.Value, columns Vars) {
	if l.mustRestart() {
		return
	}
	if !mapping.IsMapping() {
		mapping.Fail(`a case must be a mapping, not %s; start it with "- id: "`, mapping.Describe())
		return
	}
	d := &l.current
	*d = l.template
	ignored := caseSection.Decode(mapping, d)
	d.File, d.Line = mapping.Place()
	d.Vars = withColumns(d.Vars, columns)
	own := columns
	if !d.vars.IsNull() {
		vars := l.readVars(d.vars)
		d.Vars, own = slices.Concat(d.Vars, vars), slices.Concat(own, vars)
	}
	if !d.promptText.IsNull() {
		d.prompt = l.readPrompt(d.promptText)
	}
	c, uses, sent := l.finish(d, mapping)
	uses = append(uses, sent...)
	if c.opening().isEmpty() {
		c.summary = cmp.Or(summarize(own, sent), summarize(own, uses), scalarText(d.promptText))
	}

	for _, column := range columns {
		if column.Text != "" && !isNamedBy(column, uses) {
			caseSection.RefuseSlip(mapping, column.Name)
			ignored = append(ignored, mapping.Get(column.Name))
		}
	}
	if len(ignored) > 0 && c.ChecksNothing() && len(l.Scores) == 0 {
		ignored[0].Fail("%s is not a key of a case, and without it the case checks nothing; did you mean %q?",
			problem.Quote(ignored[0].Name()), likelyCheck(ignored[0].Name()))
	}
	if c.Critical && c.Quarantine != nil {
		mapping.Fail("the case %s is critical, so it cannot be quarantined; remove one of the two keys", problem.Quote(c.ID))
	}
	if first, isTaken := l.indexOfID[c.ID]; isTaken {
		mapping.Fail("the id %s is already used at %s:%d; give each case its own", problem.Quote(c.ID), l.Cases[first].File, l.Cases[first].Line)
	} else if strings.TrimSpace(c.ID) == "" {
		mapping.Fail("this case has no id; add the id that its result carries")
	} else {
		l.indexOfID[c.ID] = len(l.Cases)
	}
	l.Cases = append(l.Cases, c)
}

func likelyCheck(typed string) string {
	if meant := problem.Closest(typed, caseSection.Names()); meant != "" {
		return meant
	}
	if strings.Contains(typed, "not") {
		return "forbidden"
	}
	return "expected_all"
}

// addUp returns the inherited entries, then those of own that are new. It
// never writes to inherited, which every case shares.
func addUp(inherited, own []string) []string {
	if len(inherited) == 0 {
		return own
	}
	isNew := make(map[string]bool, len(own))
	for _, entry := range own {
		isNew[entry] = true
	}
	for _, entry := range inherited {
		delete(isNew, entry)
	}
	own = slices.DeleteFunc(own, func(entry string) bool { return !isNew[entry] })
	return append(slices.Clip(inherited), own...)
}

func phrases(list yamldoc.Value) []string {
	list.WarnOfSplitNumbers()
	texts := make([]string, list.Len())
	for i := range texts {
		item := list.Item(i)
		if texts[i] = item.Text(); item.IsScalar() && phrase.Blank(texts[i]) {
			item.Fail("%s has an empty phrase, which every response holds; remove it, or quote a phrase that starts with # or !", list.Name())
		}
	}
	return texts
}

func input(v yamldoc.Value) Input {
	if v.IsScalar() {
		return Input{Text: v.Text()}
	}
	return structuredInput(v.JSON())
}

// finishDefaults readies them for a spec whose cases are the ids in its results.
func (l *loader) finishDefaults() {
	d := l.template
	d.ID = "defaults"
	if i := slices.IndexFunc(d.uses, func(u use) bool { return u.name == "id" }); i >= 0 && l.usesTemplates {
		l.decoder.Report(problem.At(d.uses[i].file, d.uses[i].line, "{{id}} is filled only for the cases that a spec lists; list them under cases"))
	}
	l.fillWithTurns(&d, l.defaults)
	l.Defaults, l.Defaults.ID = d.Case, ""
}
