package gate

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/timeline"
	"github.com/argate/argate/scoring"
)

// A Memory is what a suite's runs have shown, case by case, and what people have
// accepted. It holds results and no labels. The zero Memory knows nothing.
//
// It is a function of the runs that it has learned, and a history stores it only so
// that those need not all be read, or kept.
type Memory struct {
	// Runs counts the runs that were learned.
	Runs int `json:"runs"`
	// Judge identifies the judge of the latest run that had one.
	Judge string `json:"judge,omitzero"`
	// Setup is that of the latest run that had one.
	Setup *scoring.Setup `json:"setup,omitzero"`
	// Latest is of the latest run that was answered in full.
	Latest scoring.Spending `json:"latest,omitzero"`
	// InBreak says that the suite has an open break of its own: the latest run was worse as
	// a whole, and not in cases that could be named. So it was left out of the levels.
	InBreak bool      `json:"frozen,omitzero"`
	Series  []*Series `json:"series,omitempty"`
	Cases   []*Case   `json:"cases,omitempty"`
	// Timeline has the runs by which breaks are dated.
	Timeline timeline.Timeline `json:"timeline,omitempty"`

	// Window is how many runs make up a level, and Params are those to decide by.
	// Their zero values mean the defaults.
	Window int           `json:"-"`
	Params *stats.Params `json:"-"`
}

// A Case is the memory of one case.
type Case struct {
	ID         string   `json:"id"`
	ChecksHash string   `json:"checks_hash,omitzero"`
	Tags       []string `json:"tags,omitempty"`
	// InputHash is the latest run's. Asked is that of the input and the prompt when it last passed.
	InputHash string `json:"input_hash,omitzero"`
	Asked     string `json:"asked,omitzero"`
	// Absent counts the runs since the case was removed. It is remembered for a
	// while, so that removing and restoring it does not hide a break.
	Absent int `json:"absent,omitzero"`
	// Tracks has one entry for the case's first checks, and one for each edit since.
	Tracks []Track `json:"tracks"`
	Means  []Mean  `json:"means,omitempty"`
	// Spent are the acceptances that the case has taken.
	Spent []string `json:"spent,omitempty"`
	// Answer is the latest answer that passed, or the latest of all if none has.
	Answer       string `json:"answer,omitzero"`
	AnswerPassed bool   `json:"answer_passed,omitzero"`
}

var defaultParams = stats.Default()

// Window is how many runs make up a level, unless [Memory.Window] says otherwise.
var Window = defaultParams.Window

func (m *Memory) params() *stats.Params { return cmp.Or(m.Params, defaultParams) }

func (m *Memory) window() int { return cmp.Or(m.Window, m.params().Window) }

func (m *Memory) hasRecords() bool {
	return slices.ContainsFunc(m.Cases, func(c *Case) bool { return c.Absent == 0 && len(c.Tracks) > 0 })
}

// ShowsFlake reports whether the levels hold noise: a failure after or beside a pass. A break
// leaves no such trace, since it is kept apart, and nor does a fix.
func (m *Memory) ShowsFlake() bool {
	hasFlake := func(t Track) bool {
		mixed, falls, _ := t.Level.latest(m.window()).transitions()
		return t.Absent == 0 && mixed+falls > 0
	}
	return slices.ContainsFunc(m.Cases, func(c *Case) bool {
		return c.Absent == 0 && slices.ContainsFunc(c.Tracks, hasFlake)
	})
}

// Level returns the trials that the case is held to, on the checks that it fails most.
func (m *Memory) Level(c *Case) (trials stats.Tally) {
	for _, t := range c.Tracks {
		if t.Absent == 0 {
			trials = weaker(trials, t.Level.latest(m.window()).sum())
		}
	}
	return trials
}

// Flips counts how often the case went between passing and failing, within a run or
// from one to the next. It is zero for a case that is removed, has an open break,
// or changed only once.
func (c *Case) Flips() (flips int) {
	for _, t := range c.Tracks {
		if c.Absent > 0 || len(t.Break) > 0 {
			return 0
		}
		mixed, falls, rises := t.Level.transitions()
		if mixed > 0 || falls+rises > 1 {
			flips += mixed + falls + rises
		}
	}
	return flips
}

// Validate refuses a memory that was damaged in a way that JSON allows.
func (m *Memory) Validate() error {
	if slices.Contains(m.Cases, nil) || slices.Contains(m.Series, nil) {
		return errors.New("its memory has an empty entry")
	}
	cannotBe := func(mean Mean) bool {
		return mean.Runs < 1 || mean.Value < 0 && !strings.HasPrefix(mean.Name, ScorePrefix)
	}
	for _, c := range m.Cases {
		if slices.ContainsFunc(c.Means, cannotBe) {
			return errors.New("its memory has a mean that cannot be")
		}
	}
	return nil
}
