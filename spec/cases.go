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
var caseSection = yamldoc.Section[draft]{Where: "on a case", KeyFor: ourKeyFor, Keys: []yamldoc.Key[draft]{
	{Name: "id", Set: fillable(func(c *draft, v yamldoc.Value) { c.ID = v.Text() })},
	{Name: "description", Set: fillable(func(c *draft, v yamldoc.Value) { c.Description = v.Text() })},
	{Name: "input", Set: func(c *draft, v yamldoc.Value) { c.Input = input(c.replacing(v)) }},
	{Name: filesKey, Set: (*draft).setFiles},
	{Name: "prompt", Set: func(c *draft, v yamldoc.Value) { c.promptText = v }},
	{Name: "vars", Set: func(c *draft, v yamldoc.Value) { c.vars = v }},
	{Name: "turns", Set: func(c *draft, v yamldoc.Value) { c.turns = v }},
	{Name: "reference", Set: func(c *draft, v yamldoc.Value) { c.Reference = c.replacing(v).Text() }},
	{Name: "tags", Set: func(c *draft, v yamldoc.Value) { c.Tags = addUp(c.Tags, c.adding(v).Texts()) }},
	{Name: "critical", Set: fillable(func(c *draft, v yamldoc.Value) { c.Critical = v.Bool() })},
	{Name: "quarantine", Set: fillable(func(c *draft, v yamldoc.Value) { c.Quarantine = quarantine(v) })},
	{Name: "min_pass_share", Set: fillable(func(c *draft, v yamldoc.Value) { c.MinPassShare = new(v.Share()) })},
	{Name: "expected_all", Set: func(c *draft, v yamldoc.Value) {
		c.ExpectedAll = addUp(c.ExpectedAll, phrases(c.adding(v)))
	}},
	{Name: "expected_any", Set: func(c *draft, v yamldoc.Value) {
		c.ExpectedAny = addUp(c.ExpectedAny, phrases(c.adding(v)))
	}},
	{Name: "forbidden", Set: func(c *draft, v yamldoc.Value) {
		v.RefuseJoinedEntries() // No failure would show that the phrase can never be found.
		c.Forbidden = addUp(c.Forbidden, phrases(c.adding(v)))
	}},
	{Name: "match", Set: fillable(func(c *draft, v yamldoc.Value) {
		c.WholeWords = v.Choice("substring", "word") == "word"
	})},
	{Name: "keep_thinking", Set: fillable(func(c *draft, v yamldoc.Value) { c.KeepThinking = v.Bool() })},
	{Name: "min_score", Set: fillable(func(c *draft, v yamldoc.Value) { c.MinScore = v.Share() })},
	{Name: "max_latency_ms", Set: fillable(func(c *draft, v yamldoc.Value) { c.MaxLatencyMS = milliseconds(v) })},
	{Name: "max_first_token_ms", Set: fillable(func(c *draft, v yamldoc.Value) {
		c.MaxFirstTokenMS = milliseconds(v)
	})},
	{Name: "max_cost_usd", Set: fillable(func(c *draft, v yamldoc.Value) { c.MaxCostUSD = dollars(v) })},
	{Name: "max_input_tokens", Set: fillable(func(c *draft, v yamldoc.Value) { c.MaxTokens.Input = tokens(v) })},
	{Name: "max_output_tokens", Set: fillable(func(c *draft, v yamldoc.Value) { c.MaxTokens.Output = tokens(v) })},
	{Name: "max_total_tokens", Set: fillable(func(c *draft, v yamldoc.Value) { c.MaxTokens.Total = tokens(v) })},
	{Name: "checks", Set: func(c *draft, v yamldoc.Value) {
		c.checks = append(slices.Clip(c.checks), c.adding(v).Items()...)
	}},
}}

var caseKeys = caseSection.Names()

// readDefaults compiles the checks that every case shares. Those with a placeholder wait for each case.
func (l *loader) readDefaults(defaults yamldoc.Value) {
	section := caseSection
	section.Where = "under defaults"
	d := &l.template
	d.Case = l.Defaults
	section.Decode(defaults, d)
	if d.ID != "" {
		defaults.Get("id").Fail("defaults cannot hold an id, since each case needs its own; " +
			"remove it, or name a column, as in \"{{task_id}}\"")
		d.ID = ""
	}
	if !d.promptText.IsNull() {
		l.prompt = l.readPrompt(d.promptText)
	}
	if !d.vars.IsNull() {
		d.Vars = l.readVars(d.vars)
	}
	l.defaultFiles = d.files
	d.promptText, d.vars, d.files = yamldoc.Value{}, yamldoc.Value{}, yamldoc.Value{}
	l.readChecks(d, slices.DeleteFunc(slices.Clone(d.checks), template.IsIn), check.Scope{})
	d.checks = slices.DeleteFunc(d.checks, func(entry yamldoc.Value) bool { return !template.IsIn(entry) })
	l.Defaults = d.Case
}

func (l *loader) addCases(list yamldoc.Value) {
	isOneCase := slices.ContainsFunc(caseKeys, func(key string) bool { return !list.Get(key).IsNull() })
	if !list.IsNull() && !list.IsList() && !isOneCase {
		list.Fail(`cases must be a list, not %s; start each case with "- id: "`, list.Describe())
		return
	}
	l.Cases = slices.Grow(l.Cases, list.LenOfAll())
	for item := range list.All() {
		l.addYAMLCase(item)
	}
	l.settleFilesColumn()
}

func (l *loader) addYAMLCase(mapping yamldoc.Value) {
	if !mapping.IsMapping() {
		mapping.Fail(`a case must be a mapping, not %s; start it with "- id: "`, mapping.Describe())
		return
	}
	d := l.startCase(mapping.Only(l.isCaseKey))
	uses := l.usesOf(d)
	if len(uses) == 0 && d.files.IsNull() && mapping.HasOnly(l.isCaseKey) { // It has no vars.
		l.addCase(d, mapping, nil, nil)
		return
	}
	var columns Vars
	var names []string
	for name, v := range mapping.Entries() {
		names = append(names, name)
		column := template.Var{Name: name}
		switch {
		case isNamedBy(column, uses) && (l.isColumn(name) || !slices.Contains(ownNames, name)):
			column.Value = l.valueOf(l.resolve(v))
		case l.isAlwaysVar(name) && !yamldoc.IsNote(name):
			column.Value = l.valueOf(source{value: v})
		default:
			continue
		}
		column.IsBlank = column.IsBlank || strings.TrimSpace(column.Text) == ""
		columns = append(columns, column)
	}
	has := func(name string) bool { return slices.Contains(names, name) }
	l.addCase(d, mapping, append(columns, blankOwnKeys(d, uses, has)...), uses)
}

// startCase reads a case's keys onto the defaults.
func (l *loader) startCase(keys yamldoc.Value) *draft {
	d := &l.current
	*d = l.template
	caseSection.Decode(keys, d)
	d.File, d.Line = keys.Place()
	if !d.promptText.IsNull() {
		d.prompt = l.readPrompt(d.promptText)
	}
	return d
}

// usesOf returns every placeholder that is filled for a case.
func (l *loader) usesOf(d *draft) []use {
	return slices.Concat(d.uses, usesIn(d.turns), l.sentUses(d.prompt))
}

// addCase takes as columns the case's own keys, which are vars.
func (l *loader) addCase(d *draft, mapping yamldoc.Value, columns Vars, uses []use) {
	sent := l.sentUses(d.prompt)
	isRead := func(column template.Var) bool { return !column.IsBlank && isNamedBy(column, uses) }
	l.usesTemplates = l.usesTemplates || slices.ContainsFunc(columns, isRead)
	d.Vars = withColumns(d.Vars, columns)
	own := columns
	if !d.vars.IsNull() {
		vars := l.readVars(d.vars)
		d.Vars, own = slices.Concat(d.Vars, vars), slices.Concat(own, vars)
	}
	if strings.TrimSpace(d.ID) == "" {
		d.ID, d.hasMadeID = makeID(d, mapping.Only(l.isCaseKey), own, sent), true
	}
	madeID := d.ID
	isFilled := l.finish(d, mapping, sent)
	if d.hasMadeID && d.ID == madeID && len(d.allFiles) > 0 {
		madeID = "case-" + digest(append(d.allFiles.Names(), madeID))
		d.rename(madeID)
	}
	c := d.Case
	l.vetFiles(&c)
	if c.opening().isEmpty() {
		c.summary = cmp.Or(summarize(own, sent), summarize(own, uses), scalarText(d.promptText))
	}

	l.judgeUnread(d, mapping, columns, uses, isFilled)
	if c.Critical && c.Quarantine != nil {
		mapping.Fail("the case %s is critical, so it cannot be quarantined; remove one of the two keys",
			problem.Quote(c.ID))
	}
	switch first, isTaken := l.indexOfID[c.ID]; {
	case strings.TrimSpace(c.ID) == "":
		if isFilled {
			mapping.Fail("this case has no id, and no input to make one from; add the id that its result carries")
		}
	case d.hasMadeID && c.ID == madeID:
		l.unnamed[c.ID] = append(l.unnamed[c.ID], len(l.Cases))
	case isTaken:
		mapping.Fail("the id %s is already used at %s; give each case its own",
			problem.Quote(c.ID), l.Cases[first].place())
	default:
		l.indexOfID[c.ID] = len(l.Cases)
	}
	l.Cases = append(l.Cases, c)
}

func (c *Case) rename(id string) {
	c.ID = id
	for i := range c.Turns {
		c.Turns[i].ID = id
	}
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
			item.Fail("%s has an empty phrase, which every response holds; remove it, "+
				"or quote a phrase that starts with # or !", list.Name())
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
	if i := slices.IndexFunc(d.uses, func(u use) bool { return u.name == "id" }); i >= 0 {
		l.decoder.Report(problem.At(d.uses[i].file, d.uses[i].line,
			"{{id}} is filled only for the cases that a spec lists; list them under cases"))
	}
	l.finish(&d, l.defaults, nil)
	l.Defaults, l.Defaults.ID = d.Case, ""
}
