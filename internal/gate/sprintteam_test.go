//go:build !race

package gate_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A sprint is some jobs of a small team to which anything may happen, so that the gate's rules meet each other.
type sprint struct {
	*rand.Rand
	spec *spec.Spec
	// system is the one under test, and inService the one of the latest merge.
	system, inService system
	removed           []spec.Case
	memory            gate.Memory
	report            *scoring.Evaluation
	// recorded has the first answer to each input in the latest merge.
	recorded map[string]scoring.Result
	// habits are the chances that a job is of each kind, which differ from team to team.
	habits [jobKinds]float64
}

// A system has, for each input, the chance that it answers "good". The rest applies to every answer.
type system struct {
	chances                     map[string]float64
	latency, score, scoredShare float64
}

func (s system) clone() system {
	s.chances = maps.Clone(s.chances)
	return s
}

// A job says what is unusual about one run.
type job [jobKinds]bool

const (
	reruns = iota
	controlled
	behindCache
	replaying
	ofTestRunner
	twoTrials
	inOutage
	cutShort
	filtered
	toAccept
	againstReport
	againstTotals
	inOldFormat
	unmerged
	jobKinds
)

func oneOf[T any](m *sprint, choices ...T) T { return choices[m.IntN(len(choices))] }

func newSprint(seed int) *sprint {
	m := &sprint{Rand: rand.New(rand.NewPCG(uint64(seed), 2)), spec: spec.Default()}
	m.system = system{chances: map[string]float64{}, latency: 100, score: 0.8, scoredShare: 1}
	flaky := oneOf(m, 0, 0, 0.1, 0.4)
	for range oneOf(m, 3, 6, 12, 12, 30) {
		m.addCase(flaky)
	}
	g := &m.spec.Global
	g.MinimumPassRate, g.AllowedRegression = oneOf(m, 0, 0, 0, 0.6), oneOf(m, 0.02, 0.02, 0, 0.2)
	g.Confidence = oneOf(m, nil, nil, nil, new(0.95), new(0.0))
	g.MaxBrokenCases = oneOf(m, nil, nil, nil, new(0), new(2))
	g.MaxAvgLatencyRegression = oneOf(m, nil, new(0.15))
	m.spec.Tags = oneOf(m, nil, nil, []spec.TagLimits{{Tag: "t0", AllowedRegression: new(0.1)}})
	m.spec.Scores = oneOf(m, nil, nil, []spec.ScoreLimits{{Name: "tone", AllowedDrop: new(0.03)}})
	for kind := range m.habits {
		m.habits[kind] = oneOf(m, 0, 0, 0.1, 0.3)
	}
	for _, kind := range []int{reruns, controlled, replaying} {
		m.habits[kind] = oneOf(m, 0, 0.5, 1)
	}
	m.inService = m.system.clone()
	return m
}

func (m *sprint) addCase(flaky float64) {
	name := fmt.Sprint(len(m.system.chances))
	if m.system.chances[name] = oneOf(m, 1.0, 1, 1, 1, 0); m.Float64() < flaky {
		m.system.chances[name] = oneOf(m, 0.3, 0.6, 0.85)
	}
	m.spec.Cases = append(m.spec.Cases, spec.Case{
		ID: "c" + name, Input: spec.Input{Text: name}, Tags: []string{oneOf(m, "t0", "t1")},
		ExpectedAll: []string{"good"}, MinScore: 0.75, Critical: m.IntN(60) == 0,
	})
}

// change does one thing to the system, or to a few neighbouring cases of the spec.
func (m *sprint) change() {
	first := m.IntN(len(m.spec.Cases))
	end := min(first+oneOf(m, 1, 1, 2, 4, 8), len(m.spec.Cases))
	switch s, some := &m.system, m.spec.Cases[first:end]; m.IntN(20) {
	case 0, 1, 2, 3, 4, 5:
		chance := oneOf(m, 0, 0, 0, 1, 1, 1, 0.3)
		for _, c := range some {
			s.chances[c.Input.Text] = chance
		}
	case 6:
		factor := oneOf(m, 0.8, 1.25)
		for input, chance := range s.chances {
			s.chances[input] = min(1, factor*chance)
		}
	case 7:
		for _, c := range some {
			s.chances[c.Input.Text] = 1 - s.chances[c.Input.Text]
		}
	case 8, 9:
		maps.Copy(s.chances, oneOf(m, m.inService.chances, nil))
		s.latency, s.score = s.latency*oneOf(m, 1, 0.5, 1.3, 2), s.score+oneOf(m, 0, -0.1, -0.04, 0.1)
	case 10:
		s.scoredShare = oneOf(m, 1, 1, 0.95, 0.5, 0)
	case 11, 12, 13, 14:
		edit := oneOf(m, edits...)
		for i := range some {
			edit(&some[i])
		}
	case 15:
		if len(some) < len(m.spec.Cases) {
			m.removed = slices.Clone(some)
			m.spec.Cases = slices.Delete(m.spec.Cases, first, end)
		}
	case 16:
		m.spec.Cases, m.removed = append(m.spec.Cases, m.removed...), nil
		m.addCase(0.1)
	case 17:
		m.spec.Acceptances = nil
		m.spec.Judge = oneOf(m, nil, &spec.Judge{}, &spec.Judge{Endpoint: spec.Endpoint{Model: "b"}})
	default:
		m.accept()
	}
}

var edits = []func(*spec.Case){
	func(c *spec.Case) { c.ExpectedAll = []string{"good"} },
	func(c *spec.Case) { c.ExpectedAll = []string{"goo"} },
	func(c *spec.Case) { c.ExpectedAll = []string{"good", "often"} },
	func(c *spec.Case) { c.ExpectedAll = []string{"go", "oo", "od", "never"} },
	func(c *spec.Case) { c.Forbidden = []string{"never"} },
	func(c *spec.Case) { c.Forbidden = []string{"often"} },
	func(c *spec.Case) { c.Forbidden = nil },
	func(c *spec.Case) { c.MinScore = 1.75 - c.MinScore },
	func(c *spec.Case) { c.ID += "x" },
	func(c *spec.Case) { c.Quarantine = &spec.Quarantine{Reason: "flaky"} },
	func(c *spec.Case) { c.Quarantine = nil },
	func(c *spec.Case) { // The checks move into a turn.
		if len(c.Turns) == 0 {
			c.Turns, c.ExpectedAll, c.Forbidden = []spec.Case{*c}, nil, nil
		}
	},
}

func (m *sprint) accept() {
	a := spec.Acceptance{ID: fmt.Sprint(m.Int()), Reason: "meant"}
	a.Rises, a.Scores = oneOf(m, nil, []string{"latency"}), oneOf(m, nil, []string{"tone"})
	for _, c := range m.spec.Cases {
		if m.system.chances[c.Input.Text] < 1 && m.IntN(4) > 0 {
			a.Cases = append(a.Cases, c.ID)
		}
	}
	m.spec.Acceptances = append(m.spec.Acceptances, a)
}

func (m *sprint) answer(s system, c *spec.Case) scoring.Result {
	r := scoring.Result{ID: c.ID, Response: new("bad"), LatencyMS: new(s.latency * (0.9 + 0.2*m.Float64()))}
	if m.Float64() < s.chances[c.Input.Text] {
		r.Response = new("good")
	}
	if *r.Response += oneOf(m, " often", " often", " often", ""); m.Float64() < s.scoredShare {
		r.Scores = map[string]float64{"tone": s.score + 0.03*m.NormFloat64()}
	}
	return r
}

// firstAnswer replays the recorded one where the job may, though now and then the app makes another of it.
func (m *sprint) firstAnswer(j job, c *spec.Case) scoring.Result {
	r, input := m.answer(m.system, c), c.Input.Text
	old, isRecorded := m.recorded[input]
	isTouched := m.system.chances[input] != m.inService.chances[input]
	switch {
	case j[inOutage] && m.IntN(3) < 1+len(m.spec.Cases)%3:
		r = scoring.Result{ID: c.ID, Error: "HTTP 503", LatencyMS: oneOf(m, nil, new(1.0), new(900.0))}
	case !j[reruns] || !j[replaying] || !isRecorded || old.Error != "" || m.IntN(8) == 0:
	case j[ofTestRunner]:
		if r.Reuse = (&scoring.Reuse{MayRepeat: true}); !isTouched {
			r.Response = old.Response
		}
	case !isTouched || m.IntN(2) == 0:
		recorded := &scoring.Recorded{Passed: strings.HasPrefix(*old.Response, "good"), Scores: old.Scores}
		if r.Reuse = (&scoring.Reuse{Recorded: recorded}); !isTouched && m.IntN(12) > 0 {
			r.Response, r.Scores = old.Response, old.Scores
		}
	}
	return r
}

func (m *sprint) rerun(j job, c *spec.Case, first scoring.Result) scoring.Result {
	if first.Reuse = nil; j[behindCache] {
		return first
	}
	return m.answer(m.system, c)
}

func (m *sprint) reference(j job) *gate.Reference {
	r := gate.OfHistory(&m.memory)
	if m.report != nil && (j[againstReport] || j[againstTotals]) {
		r = gate.OfRun(m.report)
	}
	if r.Totals != nil && j[againstTotals] { // As the Python tool wrote it.
		r = &gate.Reference{Totals: &gate.Totals{Figures: r.Totals.Rounded(), MayBeRounded: true}}
	}
	r.Accepts = j[toAccept]
	return r
}

// attribute marks a result as argate test does, if that is the job.
func (j job) attribute(r scoring.Result, round int, variant string) scoring.Result {
	if j[reruns] {
		r.Round, r.Variant = round, variant
	}
	if j[reruns] && j[controlled] {
		r.Control = "old"
	}
	return r
}

// run does a job, and merges most of them.
func (m *sprint) run() (e *scoring.Evaluation, reference *gate.Reference) {
	var j job
	for kind, habit := range m.habits {
		j[kind] = m.Float64() < habit
	}
	s, options := *m.spec, scoring.Options{}
	if s.Cases = slices.Clone(s.Cases); j[filtered] {
		options.Filter.Tags = oneOf(m, s.Cases...).Tags
	}
	scorer, first := scoring.NewScorer(&s, options), map[string]scoring.Result{}
	add := func(r scoring.Result, round int, variant string) { scorer.Add(j.attribute(r, round, variant)) }
	for i := range s.Cases {
		c := &s.Cases[i]
		if first[c.Input.Text] = m.firstAnswer(j, c); j[cutShort] && i > len(s.Cases)*2/3 {
			continue
		}
		if add(first[c.Input.Text], 1, "new"); j[twoTrials] {
			add(m.firstAnswer(j, c), 1, "new")
		}
	}
	reference = m.reference(j)
	control := oneOf(m, m.inService, m.inService, m.inService, m.system, system{})
	for round, budget := 2, oneOf(m, 0, 2, 2, 5)*len(s.Cases); ; round++ {
		if e = decide(inFormat(j, runOf(scorer)), reference); len(e.Doubts) == 0 || budget <= 0 {
			break
		}
		for _, doubt := range e.Doubts {
			c := &s.Cases[slices.IndexFunc(s.Cases, func(c spec.Case) bool { return c.ID == doubt.ID })]
			for budget -= doubt.Trials; doubt.Trials > 0; doubt.Trials-- {
				if doubt.OfControl {
					add(m.answer(control, c), round, "old")
				} else {
					add(m.rerun(j, c, first[c.Input.Text]), round, "new")
				}
			}
		}
	}
	if !j[unmerged] && !j[filtered] {
		m.report, m.recorded, m.inService = e, first, m.system.clone()
	}
	return e, reference
}

// inFormat takes from a run what the first release did not store.
func inFormat(j job, run *scoring.Evaluation) *scoring.Evaluation {
	for i := 0; j[inOldFormat] && i < len(run.Cases); i++ {
		run.Cases[i].Checks, run.Cases[i].InputHash, run.Cases[i].Spec = "", "", nil
	}
	return run
}

// live returns what the gate said of each job, and has check look at each before it is merged.
func (m *sprint) live(check func(*scoring.Evaluation, *gate.Reference)) (said []string) {
	const jobs = 24
	restless := oneOf(m, 0.2, 0.5, 0.8)
	for range jobs {
		for m.Float64() < restless/1.3 {
			m.change()
		}
		e, reference := m.run()
		check(e, reference)
		said = append(said, gist(e))
		if m.report == e {
			m.memory.Learn(e)
		}
	}
	return said
}

// gist is all that a verdict tells, without its words.
func gist(e *scoring.Evaluation) string {
	text := fmt.Sprint(e.Verdict, " ", e.Accepted, cmp.Or(e.Calls, &scoring.Calls{}).Total, e.Doubts, len(e.Warnings))
	for _, f := range e.Findings {
		text += fmt.Sprint("; ", f.Rule, " ", f.Verdict, " ", f.Code, " ", f.Evidence)
	}
	if c := e.Comparison; c != nil {
		text += fmt.Sprintf("; %v %.3f", [][]string{c.Broken, c.Fixed, c.Flaky, c.Changed, c.Removed},
			c.PassRate.Before)
	}
	return text
}
