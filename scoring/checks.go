package scoring

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// An Examiner runs the checks that have effects: a command, the judge and
// embeddings. Once a trial has failed, it is asked only for named scores. It is
// asked from several goroutines at once. An error makes a passing trial an error.
type Examiner interface {
	Examine(Question) (Opinion, error)
	// JudgeUsage returns nil when the judge was never needed.
	JudgeUsage() *JudgeUsage
}

// A Question asks whether a result meets one check of its case.
type Question struct {
	Case   *spec.Case
	Check  *spec.Check
	Result *Result
	// Answer is the response without its reasoning.
	Answer string
}

// An Opinion answers a Question.
type Opinion struct {
	Passed bool
	Reason string
	// Scores are the named scores that the check gives. NaN says that one could not be measured.
	Scores map[string]float64
}

// JudgeUsage is what judging a run took, embeddings included.
type JudgeUsage struct {
	Calls  int `json:"calls"`
	Cached int `json:"cached"`
	// OverBudget counts the questions that were not asked, because of max_calls.
	OverBudget   int     `json:"over_budget"`
	InputTokens  float64 `json:"input_tokens"`
	OutputTokens float64 `json:"output_tokens"`
	// CostUSD is nil when calls were made and the judge's model has no price.
	CostUSD *float64 `json:"cost_usd"`
}

// reads reports whether a check of the case, or of one of its turns, reads a part.
func reads(c *spec.Case, part check.Part) bool {
	for i := range c.Turns {
		if reads(&c.Turns[i], part) {
			return true
		}
	}
	return slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.Reads == part })
}

// mayReadAnswer is false for a case whose checks all name another part of the result, such as its state.
func mayReadAnswer(c *spec.Case) bool {
	return c.HasPhrases() || len(c.Checks) == 0 || len(c.Turns) > 0 ||
		slices.ContainsFunc(c.Checks, func(k spec.Check) bool { return k.Test == nil || k.Reads != check.Whole })
}

// lacksAnswer reports whether a result has no response where its case needs one.
func lacksAnswer(c *spec.Case, r *Result, a *answer) bool {
	switch {
	case a.exists:
		return false
	case len(r.ToolCalls) > 0 && (reads(c, check.ToolCalls) || reads(c, check.Whole)):
		return false // A model that calls a tool often says nothing, and this case expects that.
	case c.HasPhrases() || reads(c, check.Text):
		return true
	}
	hasExtras := r.State != nil || r.Context != nil || r.Metadata != nil
	hasOtherEvidence := len(c.Checks) > 0 && (r.ToolCalls != nil || len(r.Scores) > 0 || hasExtras)
	return r.Passed == nil && !hasOtherEvidence
}

// A stage orders a case's checks: cheap ones first, and scores before the limits on them.
type stage int

const (
	freeChecks stage = iota
	commands
	scoringModels
	scoreLimits
	similarities
	rubrics
	stages
)

func stageOf(k *spec.Check) stage {
	switch {
	case k.Test != nil && k.Reads == check.Scores:
		return scoreLimits
	case k.Test != nil:
		return freeChecks
	case k.Command != "":
		return commands
	case k.ScoreName != "":
		return scoringModels
	case k.Similar != "":
		return similarities
	}
	return rubrics
}

// applyChecks runs every check without effects, and the others while the trial
// still passes. Those that may give a needed score run on a failed trial too, as
// a mean over only the trials that passed would flatter.
func (t *trial) applyChecks(c grader, r *Result) {
	reply := check.Reply{
		Text: t.answer.original, ToolCalls: r.ToolCalls, Scores: r.Scores, Messages: r.Messages, Extras: r.Extras,
	}
	given := scoreValues{}
	for now := range stages {
		for i := range c.Checks {
			k := &c.Checks[i]
			switch {
			case stageOf(k) != now || t.status == StatusError:
			case k.Test != nil:
				if failure := k.Test(&reply); failure != "" {
					t.fail(c.CheckID(k), "%s", failure)
				}
			case t.status == StatusPassed, now == scoringModels,
				now == commands && (c.gatesScores || reads(c.Case, check.Scores)):
				for name, score := range t.examine(c, Question{Case: c.Case, Check: k, Result: new(*r), Answer: reply.Text}) {
					if math.IsNaN(score) {
						t.unscored = append(t.unscored, name)
					} else {
						given[name] = append(given[name], score)
					}
				}
				t.scores = withGiven(t.scores, given, k.ScoreName)
				reply.Scores = t.scores
			}
		}
	}
}

// withGiven returns a copy of scores in which each name that checks gave has the
// mean of what they gave. A result's own score never stands in for a promised one.
func withGiven(scores map[string]float64, given scoreValues, promised string) map[string]float64 {
	if len(given) == 0 && promised == "" {
		return scores
	}
	merged := map[string]float64{}
	maps.Copy(merged, scores)
	delete(merged, promised)
	maps.Copy(merged, given.means())
	return merged
}

// examine applies one check that has effects, and returns the scores that it gave.
func (t *trial) examine(c grader, q Question) map[string]float64 {
	who, what := "The command", q.Check.Command
	switch k := q.Check; {
	case k.Worker != nil:
		who = "The check"
	case k.Similar != "":
		who, what = "The similar check", k.Similar
	case k.RubricName != "":
		who, what = "The judge", k.RubricName
	case k.Rubric != "":
		who, what = "The judge", k.Rubric
	}
	t.wentToJudge = t.wentToJudge || q.Check.Command == ""
	if c.examiner == nil {
		t.lackVerdict(who + " cannot run without an Examiner")
		return nil
	}
	opinion, err := c.examiner.Examine(q)
	if err != nil {
		t.lackVerdict(who + " gave no verdict: " + t.quoteError(err.Error()))
		return nil
	}
	// A later pass must not hide why the trial failed.
	if q.Check.Rubric != "" && (t.status == StatusPassed || !opinion.Passed || t.judgeReason == "") {
		t.judgeReason = safetext.Whole(opinion.Reason)
	}
	if q.Check.Rubric != "" || !opinion.Passed {
		t.explain(q.Check.Rubric, opinion.Reason)
	}
	switch id := c.CheckID(q.Check); {
	case opinion.Passed:
	case opinion.Reason == "":
		t.fail(id, "%s failed %s", who, problem.Quote(what))
	default:
		t.fail(id, "%s failed %s: %s", who, problem.Quote(what), quoteLong(opinion.Reason))
	}
	return opinion.Scores
}

// lackVerdict makes the trial an error, unless it is already known to have failed.
func (t *trial) lackVerdict(why string) {
	if t.status == StatusFailed {
		t.notes = append(t.notes, why)
	} else {
		*t = t.erred(why)
	}
}

func quoteLong(text string) string { return strconv.Quote(safetext.Head(text)) }
