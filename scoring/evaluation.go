package scoring

import "github.com/argate/argate/spec"

// SchemaVersion is the version of the JSON reports and history files written
// today. Keys are added without raising it.
const SchemaVersion = 1

// An Evaluation is the gate's verdict with its evidence. It marshals to the
// JSON report of argate evaluate.
type Evaluation struct {
	SchemaVersion int `json:"schema_version"`
	// Gate is "evaluate".
	Gate    string  `json:"gate"`
	Verdict Verdict `json:"verdict"`
	Summary Summary `json:"summary"`
	// Findings has an entry for each rule in force, met or not.
	Findings []Finding `json:"findings"`
	// Warnings are doubts about the input. They never change the verdict.
	Warnings []string `json:"warnings"`
	// ComparedWith is nil in a run that was stored without it.
	ComparedWith *Basis `json:"compared_with,omitzero"`
	// Comparison is nil without a baseline.
	Comparison *Comparison `json:"comparison,omitzero"`
	// Causes group the cases that did not pass. Package report works them out when it writes a run.
	Causes []Cause `json:"causes,omitempty"`
	// Setup is nil if neither the spec nor the results say anything of the system.
	Setup *Setup `json:"setup,omitzero"`
	// Judge is nil when no trial needed the judge.
	Judge *JudgeUsage `json:"judge,omitzero"`
	// Suite is the spec's path from the root of its repository, if that is known.
	Suite string `json:"suite,omitzero"`
	// Acceptances are all of the spec's, in force or not.
	Acceptances []spec.Acceptance `json:"acceptances,omitempty"`
	// Accept, if set, is the command with which a person can accept a failing run.
	Accept string `json:"accept,omitzero"`
	// Variant names the system that answered, if the results do, and Control the
	// one that argate test held it to.
	Variant string `json:"variant,omitzero"`
	Control string `json:"control,omitzero"`
	// Calls is nil unless argate test made the results.
	Calls *Calls `json:"calls,omitzero"`
	// Replay is nil unless the target replays its model calls.
	Replay *Savings `json:"replay,omitzero"`
	// Doubts are the trials that such a run still needs, most useful first.
	Doubts []Doubt `json:"doubts,omitempty"`
	// JudgeHash changes when the spec's judge is replaced.
	JudgeHash string `json:"judge_hash,omitzero"`
	// Errors groups the trials that gave no answer by their cause, in the order of [ErrorGroup.Weight].
	Errors []ErrorGroup `json:"errors,omitempty"`
	// Retry, if set, is the command that makes those trials again.
	Retry string `json:"retry,omitzero"`
	// Tolerances is nil in a run that was stored without them.
	Tolerances *Tolerances `json:"tolerances,omitzero"`
	// Filter says which cases were kept, if not all.
	Filter spec.Filter `json:"filter,omitzero"`
	// Accepted marks a run whose changes are to be the new level of its history.
	Accepted bool `json:"accepted,omitzero"`
	// Origin dates the breaks that begin in this run.
	Origin Origin `json:"-"`
	// Cases is in the spec's order, or by id when the spec lists none.
	Cases []Outcome `json:"cases"`
}

// Figures are a run's headline numbers. A nil figure was not measured.
type Figures struct {
	// PassRate is the mean, over cases, of the share of trials that passed.
	PassRate     float64  `json:"pass_rate"`
	AvgLatencyMS *float64 `json:"avg_latency_ms"`
	P95LatencyMS *float64 `json:"p95_latency_ms"`
	AvgCostUSD   *float64 `json:"avg_cost_usd"`
}

// Tokens are the mean counts of a run's results. A nil count was not measured.
type Tokens struct {
	AvgInputTokens  *float64 `json:"avg_input_tokens,omitzero"`
	AvgOutputTokens *float64 `json:"avg_output_tokens,omitzero"`
	AvgTotalTokens  *float64 `json:"avg_total_tokens,omitzero"`

	AvgFirstTokenMS *float64 `json:"avg_first_token_ms,omitzero"`
}

// A Summary totals a run.
type Summary struct {
	TotalCases int `json:"total_cases"`
	// Every case is counted in one of these four, by its Status.
	PassedCases  int `json:"passed_cases"`
	FailedCases  int `json:"failed_cases"`
	ErrorCases   int `json:"error_cases"`
	MissingCases int `json:"missing_cases"`
	TotalTrials  int `json:"total_trials"`
	ErrorTrials  int `json:"error_trials"`

	// Figures are rounded for reading. Rules judge Unrounded.
	Figures
	Unrounded Figures `json:"unrounded"`

	Tokens
	// Scores maps each named score to its mean over the cases that have it, unrounded.
	Scores map[string]float64 `json:"scores,omitempty"`

	// PassRateInterval is the 95% interval of the pass rate, with the case as the unit.
	PassRateInterval Interval `json:"pass_rate_interval"`
	// PassAtK[k-1] is the chance that one of k trials of a case passes, and
	// PassHatK[k-1] that all k do. They run to the fewest trials that a case has.
	PassAtK  []float64 `json:"pass_at_k"`
	PassHatK []float64 `json:"pass_hat_k"`
	// FlakyCaseIDs names the cases that passed some of their trials, but not all.
	FlakyCaseIDs []string `json:"flaky_case_ids"`

	GatePassed bool `json:"gate_passed"`
	// GateReasons holds the message of each finding that fails or warns, worst
	// first, after "Gate passed" when the change may ship.
	GateReasons []string `json:"gate_reasons"`
	// TagSummaries is sorted by tag.
	TagSummaries []TagSummary `json:"tag_summaries"`
}

// An Interval is the range in which a figure's true value is likely to lie.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// A TagSummary totals the cases that carry one tag.
type TagSummary struct {
	Tag            string   `json:"tag"`
	TotalCases     int      `json:"total_cases"`
	PassedCases    int      `json:"passed_cases"`
	PassRate       float64  `json:"pass_rate"`
	FailingCaseIDs []string `json:"failing_case_ids"`
}

// A Status says how a case ended.
type Status string

// The ways in which a case can end.
const (
	StatusPassed  Status = "passed"
	StatusFailed  Status = "failed"  // An answer was wrong, slow or dear.
	StatusError   Status = "error"   // No answer was wrong, but a trial gave none.
	StatusMissing Status = "missing" // The results do not mention the case.
)

// An Outcome is what became of one case.
type Outcome struct {
	ID string `json:"id"`
	// Score is the mean over the trials, from 0 to 1.
	Score  float64 `json:"score"`
	Passed bool    `json:"passed"`
	Status Status  `json:"status"`
	// Notes say what the worst trial lacked; a case that passed may have some.
	// Users' and models' text stands in them as quoted Go strings.
	Notes []string `json:"notes"`
	Tags  []string `json:"tags"`

	Trials int `json:"trials"`
	Passes int `json:"passes"`
	Errors int `json:"errors"`

	// Reruns and Control are the case's further trials in argate test, if it had any.
	Reruns  *FurtherTrials `json:"reruns,omitzero"`
	Control *FurtherTrials `json:"control,omitzero"`
	Replays Replays        `json:"replays,omitzero"`
	// Requests are the worst trial's, if it went to the model and the case has a recording.
	Requests *Requests `json:"requests,omitzero"`

	AvgLatencyMS *float64 `json:"avg_latency_ms,omitzero"`
	AvgCostUSD   *float64 `json:"avg_cost_usd,omitzero"`
	// Scores maps each named score to its mean over the answered trials that have it.
	Scores map[string]float64 `json:"scores,omitempty"`

	Critical    bool   `json:"critical,omitzero"`
	Description string `json:"description,omitzero"`
	// Quarantine is set while the case gates nothing.
	Quarantine *spec.Quarantine `json:"quarantine,omitzero"`
	// AcceptedFor is the reason for which its failure in this run is accepted.
	AcceptedFor string `json:"accepted_for,omitzero"`
	// Input and Excerpt are cut short, with secrets masked. Excerpt is from the
	// worst trial's response, around a forbidden phrase if it has one.
	Input   string `json:"input,omitzero"`
	Excerpt string `json:"excerpt,omitzero"`
	// Whole is that trial uncut. It is nil when Input and Excerpt say it all, and
	// when a very large run has no room for it.
	Whole *Whole `json:"whole,omitzero"`
	// JudgeReason is what the judge said of that trial.
	JudgeReason string `json:"judge_reason,omitzero"`
	// Place is where the spec defines the case.
	Place Place `json:"place,omitzero"`

	// ChecksHash changes when the case's checks are edited.
	ChecksHash string `json:"checks_hash"`
	// Checks says which of the case's checks failed, so that an edit excuses only
	// those that it touched. Successors pairs edited checks with those whose record they
	// take over. Both texts are for argate's own use.
	Checks     string `json:"checks,omitzero"`
	Successors string `json:"heirs,omitzero"`
	// InputHash finds the case again under another id. PromptHash is of what the
	// target was sent, where that is more than the input.
	InputHash  string `json:"input_hash,omitzero"`
	PromptHash string `json:"prompt_hash,omitzero"`
	// Before is the case in the baseline, unless it passed every trial on both sides.
	Before *Before `json:"before,omitzero"`
	// Spec is the case that was judged. It is nil in an Outcome read from JSON.
	Spec *spec.Case `json:"-"`
}

// PassedEveryTrial reports whether the case's answer is one to show as Before in a later run.
func (o *Outcome) PassedEveryTrial() bool { return o.Trials > 0 && o.Passes == o.Trials }

// FurtherTrials are answered trials of a case that were made because of how it
// did. They are evidence, and count in no figure.
type FurtherTrials struct {
	Trials int `json:"trials"`
	Passes int `json:"passes"`
	// Excerpt and Whole are from a trial that passed, and are kept only for the control.
	Excerpt string `json:"excerpt,omitzero"`
	Whole   *Whole `json:"-"`
	// These are as in [Outcome].
	Checks     string `json:"checks,omitzero"`
	PromptHash string `json:"prompt_hash,omitzero"`
}

// A Doubt is a case that more trials would settle.
type Doubt struct {
	ID string `json:"id"`
	// Trials is how many to make before looking again.
	Trials int `json:"trials"`
	// OfControl says that they are to be asked of the control.
	OfControl bool `json:"of_control,omitzero"`
}

// Calls is what argate test spent on a run.
type Calls struct {
	// Total counts the first round, the reruns and the control's calls.
	Total   int `json:"total"`
	Reruns  int `json:"reruns"`
	Control int `json:"control"`
	Rounds  int `json:"rounds"`
	// Resumed counts the calls of earlier runs that --resume took over. They are in no other count, nor in the cost.
	Resumed int `json:"resumed,omitzero"`
	// Failed counts the reruns and calls to the control that gave no answer, and Failure says why one did not.
	Failed  int    `json:"failed,omitzero"`
	Failure string `json:"failure,omitzero"`
	// CostUSD includes the judge's. It is nil when no call has a cost.
	CostUSD *float64 `json:"cost_usd"`
}

// Before is how a case fared in the baseline.
type Before struct {
	Trials int `json:"trials"`
	Passes int `json:"passes"`
	// Excerpt is from the latest answer that passed, if ExcerptPassed says so.
	Excerpt       string `json:"excerpt,omitzero"`
	ExcerptPassed bool   `json:"excerpt_passed,omitzero"`
	// Whole is the latest passing trial uncut, if the baseline has more of it than Excerpt.
	Whole *Whole `json:"whole,omitzero"`
	// Scores are that answer's. Only argate show sets them, for a case that passes with other scores.
	Scores map[string]float64 `json:"scores,omitempty"`
	// Broken says that the case was broken before this run.
	Broken bool `json:"broken,omitzero"`
	// Since is when its open break began, which may be in this run. Only a history can tell.
	Since *Since `json:"since,omitzero"`
}

// A Comparison sets a run beside its baseline. A nil Change lacks a side.
type Comparison struct {
	// BaselineRuns is how many runs the baseline stands on.
	BaselineRuns int `json:"baseline_runs"`

	// These hold case ids, and are empty when the baseline has no cases.
	Broken  []string `json:"broken"`  // fails more than chance explains, on checks that it used to pass
	Fixed   []string `json:"fixed"`   // was failing or broken, and passes every trial now
	Flaky   []string `json:"flaky"`   // has both passes and failures, and is not broken
	New     []string `json:"new"`     // is not in the baseline
	Removed []string `json:"removed"` // is only in the baseline
	Changed []string `json:"changed"` // has had its checks edited, and is not broken on the others
	// Edits are zero when the baseline has no cases.
	Edits Edits `json:"edits,omitzero"`
	// Evidence is nil when no case can be compared.
	Evidence *Evidence `json:"evidence"`

	PassRate     Change  `json:"pass_rate"`
	AvgLatencyMS *Change `json:"avg_latency_ms"`
	AvgCostUSD   *Change `json:"avg_cost_usd"`
	// AlreadyLost is how much of PassRate.Before the open breaks had cost before this run.
	AlreadyLost float64 `json:"already_lost,omitzero"`
	// Latest is of a history's latest run that was answered in full.
	Latest Spending `json:"latest,omitzero"`
	// Tags has the pass rates of the tags on both sides, largest drop first.
	Tags []TagChange `json:"tags"`
	// Scores has the named scores that some case has on both sides.
	Scores []ScoreChange `json:"scores,omitempty"`
}

// Spending is what a run's trials took on average. A nil figure was not measured.
type Spending struct {
	AvgLatencyMS *float64 `json:"avg_latency_ms,omitzero"`
	AvgCostUSD   *float64 `json:"avg_cost_usd,omitzero"`
}

// A ScoreChange is a named score's mean in the baseline and now, over the cases that have it in both.
type ScoreChange struct {
	Name string `json:"name"`
	// Rule is that of the score's finding, if it is held to the baseline.
	Rule string `json:"rule,omitzero"`
	Change
	ComparedCases int `json:"compared_cases"`
	// Worst has the few cases that moved most for the worse, worst first. Lower
	// is taken as worse, unless the score's limits say otherwise.
	Worst []CaseChange `json:"worst_cases"`
}

// BaselineScores returns a case's scores in the baseline, for those in which it is among the worst cases.
func (c *Comparison) BaselineScores(id string) map[string]float64 {
	if c == nil {
		return nil
	}
	scores := map[string]float64{}
	for _, score := range c.Scores {
		for _, worst := range score.Worst {
			if worst.ID == id {
				scores[score.Name] = worst.Before
			}
		}
	}
	return scores
}

// A CaseChange is one case's score in the baseline and now.
type CaseChange struct {
	ID string `json:"id"`
	Change
}

// Evidence weighs the change in pass rate on the cases and checks that both sides share.
type Evidence struct {
	ComparedCases int    `json:"compared_cases"`
	PassRate      Change `json:"pass_rate"`
	// AlreadyLost is as in [Comparison].
	AlreadyLost float64 `json:"already_lost,omitzero"`
	// PValue is how often chance alone would make the run look this much worse.
	PValue float64 `json:"p_value"`
	// EValue is how much likelier the trials are if the run is worse than if it is not.
	EValue float64 `json:"e_value,omitzero"`
	// Confidence is the one that applied. It is zero where the plain limits did.
	Confidence float64 `json:"confidence,omitzero"`
}

// A Change is one figure in the baseline and now.
type Change struct {
	Before float64 `json:"before"`
	After  float64 `json:"after"`
}

// A TagChange is one tag's pass rate in the baseline and now.
type TagChange struct {
	Tag string `json:"tag"`
	Change
	// AlreadyLost is as in [Comparison].
	AlreadyLost float64 `json:"already_lost,omitzero"`
}
