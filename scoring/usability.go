package scoring

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// checkCases refuses a run that has no case to decide on.
func (s *Scorer) checkCases() error {
	cases := s.spec.Cases
	if !s.spec.ListsAllCases() && !s.options.Filter.IsZero() {
		cases = nil
		for _, t := range s.tallies {
			cases = append(cases, *t.spec)
		}
		if len(cases) == 0 {
			return fmt.Errorf("the filter selects none of the results, whose ids are %s; check --tag and --id",
				problem.QuoteSome(sortedKeys(s.byID)))
		}
	}
	// Calls that all failed had no chance of a verdict, and the spec is not to blame.
	isAllErrors := s.results > 0 && s.failedCalls == s.results
	hasLimits := len(s.tallies) > 0 && len(s.spec.Defaults.Checks)+len(s.spec.Scores) > 0
	switch {
	case len(s.spec.Cases) > 0 || s.hasVerdict || isAllErrors || hasLimits:
		return s.options.Filter.Check(cases)
	case len(s.ownScores) > 0:
		return fmt.Errorf("%w; %s", ErrNoCases, s.adviseLimits())
	}
	return ErrNoCases
}

// usability fails results that say nothing about the spec's cases, whatever
// the limits allow.
func (s *Scorer) usability() []Finding {
	unusable := func(evidence, format string, args ...any) []Finding {
		return aboutResults(Fail, evidence, "at least 1", fmt.Sprintf(format, args...))
	}
	unmatched := s.idsWhere(func(t *tally) bool { return len(t.scores) == 0 })
	switch {
	case s.results == 0:
		return unusable("no rows", "The results hold no rows")
	case len(unmatched) == len(s.tallies):
		return unusable("no id matches",
			"No result matches a case: the results have the ids %s, and the spec has %s",
			problem.QuoteSome(sortedKeys(s.unlistedIDs)), problem.QuoteSome(unmatched))
	case !s.hasEvidence && s.gatedIDs(func(t *tally) bool { return mayReadAnswer(t.spec) }) != nil:
		return unusable("no responses", `No result fills a "response" field: the fields found are %s`,
			problem.QuoteSome(sortedKeys(s.fieldsFound)))
	}
	ids := s.gatedIDs(func(t *tally) bool { return t.hasReply && reads(t.spec, check.ToolCalls) })
	if len(ids) > 0 && !s.hasToolCalls {
		return unusable("no tool calls",
			`No result has "tool_calls", which the checks of %s read; record [] where no tool was called`,
			problem.QuoteSome(ids))
	}
	return slices.Concat(s.completeness(), s.judgeReliability())
}

func (s *Scorer) adviseLimits() string {
	names := sortedKeys(s.ownScores)
	return fmt.Sprintf("the results have the scores %s, so set a limit in the spec, "+
		"as in scores: {%s: {min_mean: 0.8}}", problem.QuoteSome(names), problem.Quote(names[0]))
}

// completeness holds a run that argate run or another tool did not finish, whatever
// the limits allow: the trials that were made are no sample of the rest.
func (s *Scorer) completeness() (findings []Finding) {
	hold := func(why string) {
		why = "The run is unfinished, as " + why
		findings = append(findings, aboutResults(Hold, Unfinished, "every planned trial", why)...)
	}
	isFromRun := slices.ContainsFunc(s.tallies, func(t *tally) bool { return t.isFromRun })
	ids := s.gatedIDs(func(t *tally) bool {
		return t.isUnfinished || len(t.scores) < t.planned || isFromRun && len(t.scores) == 0
	})
	fix := "argate run --resume"
	if s.calls.Total > 0 {
		fix = "argate test --resume"
	}
	if len(ids) > 0 {
		hold("trials are missing from " + problem.QuoteSome(ids) + "; finish it with " + fix)
	}
	if len(s.stops) > 0 {
		hold(strings.Join(sortedKeys(s.stops), ", and "))
	}
	return findings
}

// judgeReliability keeps a broken judge from hiding among the errors that a
// minimum pass rate allows.
func (s *Scorer) judgeReliability() []Finding {
	judged, unjudged := 0, 0
	for _, t := range s.tallies {
		if !t.isQuarantined {
			judged, unjudged = judged+t.judged, unjudged+t.unjudged
		}
	}
	if unjudged == 0 {
		return nil
	}
	f := Finding{
		Rule: "judge", Subject: "Judge's verdicts", Verdict: Warn,
		Evidence: fmt.Sprintf("%d of %d", judged-unjudged, judged), Limit: "one for each trial",
		Message: fmt.Sprintf("The judge gave no verdict on %d of %s", unjudged, figure.Count(judged, "trial")),
	}
	if unjudged == judged {
		f.Verdict = Hold
	}
	return []Finding{f}
}

// Unfinished is the Evidence of the finding that holds a run with trials still to make.
const Unfinished = "unfinished"

// resultsRule names the findings about the results themselves.
const resultsRule = "--results"

func aboutResults(verdict Verdict, evidence, limit, message string) []Finding {
	return []Finding{{
		Rule: resultsRule, Subject: "Usable results", Verdict: verdict,
		Evidence: evidence, Limit: limit, Message: message,
	}}
}

// warnings returns what looks wrong with the input, but has a defined meaning.
func (s *Scorer) warnings() []string {
	warnings := sortedKeys(s.notices)
	aboutIDs := func(ids []string, thing, format string) {
		if len(ids) > 0 {
			warnings = append(warnings, fmt.Sprintf(format, figure.Count(len(ids), thing), problem.QuoteSome(ids)))
		}
	}
	aboutIDs(sortedKeys(s.unlistedIDs), "result id",
		"the spec does not list %s: %s; such results count only towards latency and cost")
	aboutIDs(s.idsWhere((*tally).repeatsATrial), "case",
		"a trial number is repeated in %s: %s; each row counts, so check that no shard is given twice")
	advice := "add a phrase or a cap"
	if len(s.ownScores) > 0 {
		advice = strings.ReplaceAll(s.adviseLimits(), "%", "%%")
	}
	isUnchecked := func(t *tally) bool {
		return t.spec.ChecksNothing() && t.verdicts < t.passes && len(s.spec.Scores) == 0
	}
	aboutIDs(s.idsWhere(isUnchecked), "case", "any response passes %s with nothing to check: %s; "+advice)
	aboutIDs(s.idsWhere(func(t *tally) bool { return t.passedBlank }), "case",
		"an empty response, or a stand-in such as NULL, passed %s: %s; add an expected phrase if it should not")

	aboutIDs(sortedKeys(s.unpricedModels), "model", "prices lacks %s: %s; such results have no cost")
	aboutIDs(sortedKeys(s.unpricedCaches), "model",
		"cached tokens are priced as other input for %s: %s; "+
			"add cache_read_per_million and cache_write_per_million to prices")
	aboutIDs(s.idsWhere(func(t *tally) bool { return t.spec.Quarantine != nil && !t.isQuarantined }), "case",
		"the quarantine of %s has ended, so that counts again: %s; remove the key, or set a later day")
	for i, measure := range series.All {
		if known := len(s.measured[i]) + len(s.recorded[i]); measure.Name == measure.Needs && known > 0 &&
			known < s.measurable {
			warnings = append(warnings, fmt.Sprintf("%s is in only %d of %d results; its figures cover just those",
				measure.Name, known, s.results))
		}
	}
	return warnings
}

func (s *Scorer) idsWhere(holds func(*tally) bool) []string {
	var ids []string
	for _, t := range s.tallies {
		if holds(t) {
			ids = append(ids, t.spec.ID)
		}
	}
	return ids
}

// gatedIDs leaves out the cases in quarantine.
func (s *Scorer) gatedIDs(holds func(*tally) bool) []string {
	return s.idsWhere(func(t *tally) bool { return !t.isQuarantined && holds(t) })
}

// standIn matches what a script records when it has no answer: a null as some
// language prints it, an API's error, or the question.
var standIn = lazyregexp.New(`(?i)^((nan|n/?a|<na>|#n/a|\\n|null|nil|none|undefined|\[\]|\{\}|` +
	`\[object object\])$|\{\s*("type":\s*"error"|"error":\s*[{"])|\[?\{"role": "user")`)

// saysNothing leaves a stand-in alone where the case expects something of it.
func saysNothing(c *spec.Case, text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || len(c.ExpectedAll)+len(c.ExpectedAny)+len(c.Checks) == 0 && standIn.MatchString(text)
}

// checkTagSpellings refuses a tag that escapes a limit by its spelling alone:
// in another letter case, or joined to other tags in one text.
func checkTagSpellings(s *spec.Spec, groups map[string]caseGroup) error {
	if len(s.Tags) == 0 {
		return nil
	}
	fold := func(tag string) string { return strings.ToLower(spec.Key(strings.TrimSpace(tag))) }
	isSeparator := func(r rune) bool { return strings.ContainsRune(`,;|[]'"“”‘’`, r) }
	isLimited, limitedAs := map[string]bool{}, map[string]string{}
	for _, limits := range s.Tags {
		isLimited[limits.Tag], limitedAs[fold(limits.Tag)] = true, limits.Tag
	}
	for _, tag := range sortedKeys(groups) {
		for part := range strings.FieldsFuncSeq(tag, isSeparator) {
			meant, resembles := limitedAs[fold(part)]
			if !resembles || isLimited[tag] {
				continue
			}
			c := groups[tag][0]
			return problem.At(cmp.Or(c.Place.File, s.File), c.Place.Line,
				"the case %s has the tag %s, which the limits on %s would miss; "+
					"spell the tag one way, and write several as a list",
				problem.Quote(c.ID), problem.Quote(tag), problem.Quote(meant))
		}
	}
	return nil
}
