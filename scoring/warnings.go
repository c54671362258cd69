package scoring

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// warnings returns what looks wrong with the input, but has a defined meaning.
func (s *Scorer) warnings() []string {
	warnings := sortedKeys(s.notices.warnings)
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
	aboutIDs(s.idsWhere(func(t *tally) bool { return t.spec.ChecksNothing() && t.verdicts < t.passes && len(s.spec.Scores) == 0 }), "case",
		"any response passes %s with nothing to check: %s; "+advice)
	aboutIDs(s.idsWhere(func(t *tally) bool { return t.passedBlank }), "case",
		"an empty response, or a stand-in such as NULL, passed %s: %s; add an expected phrase if it should not")

	aboutIDs(sortedKeys(s.unpricedModels), "model",
		"prices lacks %s: %s; such results have no cost")
	aboutIDs(sortedKeys(s.unpricedCaches), "model",
		"cached tokens are priced as other input for %s: %s; add cache_read_per_million and cache_write_per_million to prices")
	aboutIDs(s.idsWhere(func(t *tally) bool { return t.spec.Quarantine != nil && !t.isQuarantined }), "case",
		"the quarantine of %s has ended, so that counts again: %s; remove the key, or set a later day")
	return append(warnings, s.measured.gaps(s.results, s.unmeasured)...)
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

// standIn matches what a script records when it has no answer: a null as some
// language prints it, an API's error, or the question.
var standIn = regexp.MustCompile(`(?i)^((nan|n/?a|<na>|#n/a|\\n|null|nil|none|undefined|\[\]|\{\}|\[object object\])$|\{\s*("type":\s*"error"|"error":\s*[{"])|\[?\{"role": "user")`)

// saysNothing leaves a stand-in alone where the case expects something of it.
func saysNothing(c *spec.Case, text string) bool {
	text = strings.TrimSpace(text)
	return text == "" || len(c.ExpectedAll)+len(c.ExpectedAny)+len(c.Checks) == 0 && standIn.MatchString(text)
}
