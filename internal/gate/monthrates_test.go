//go:build !race

package gate_test

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/scoring"
)

const (
	mergesAMonth, daysAMonth, pushesAMerge = 40, 30.0, 3
	// daysAWeek is both the default max_age, and the time between scheduled runs.
	daysAWeek = 7
)

// A month is a team's CI, with or without replay. Each trial makes one model call.
type month struct {
	*team
	replays bool
	// appNoise is the chance that the app's own code spoils a good reply.
	appNoise   float64
	today      float64
	recordings []recording
}

type recording struct {
	isGoodReply, passed bool
	day                 float64
}

// A change is what a job runs. The zero change is main as it is.
type change struct {
	// touched are the cases whose requests differ from the recorded ones.
	touched []int
	// chances are those of a good reply, if they differ from main's.
	chances []float64
	// spoiled are the cases that a bug in the app's code fails, whatever the reply.
	spoiled []int
}

// job is argate test, with --record-history and --fresh as asked.
func (m *month) job(c change, records, isFresh bool) *scoring.Evaluation {
	if c.chances == nil {
		c.chances = m.chances
	}
	isLive, keeps := make([]bool, len(m.chances)), slices.Repeat([]float64{1 - m.appNoise}, len(m.chances))
	for _, i := range c.touched {
		isLive[i] = true
	}
	for _, i := range c.spoiled {
		keeps[i] = 0
	}
	first, live := make([]scoring.Result, len(keeps)), make([]float64, len(keeps))
	for i, r := range m.recordings {
		first[i], live[i] = scoring.Result{ID: m.spec.Cases[i].ID, Variant: "new", Round: 1}, c.chances[i]*keeps[i]
		if isLive[i] || isFresh || !m.replays ||
			records && (m.today-r.day > daysAWeek || m.memory.NeedsEvidence(m.memory.Cases[i])) {
			r.isGoodReply, r.day = m.Float64() < c.chances[i], m.today
		} else {
			first[i].Reuse = &scoring.Reuse{Calls: 1, Reused: 1, Recorded: &scoring.Recorded{Passed: r.passed}}
		}
		r.passed = r.isGoodReply && m.Float64() < keeps[i]
		if first[i].Passed = &r.passed; records {
			m.recordings[i] = r
		}
	}
	run := m.testAfter(first, live, nil)
	if records {
		m.merge(run)
	}
	return run
}

func (m *month) someCases(share float64) []int {
	return m.Perm(len(m.chances))[:int(share*float64(len(m.chances)))]
}

// promptBreak touches a fifth of the cases, and breaks as many of those as [team.broken] would.
func (m *month) promptBreak() change {
	c, ofTouched := change{touched: m.someCases(0.2), chances: slices.Clone(m.chances)}, []float64{}
	for _, i := range c.touched {
		ofTouched = append(ofTouched, m.chances[i])
	}
	for at, chance := range simulated.Break(m.Rand, ofTouched, max(3, len(m.chances)/20), simulated.AnyCase) {
		c.chances[c.touched[at]] = chance
	}
	return c
}

// appBug touches no request.
func (m *month) appBug() (c change) {
	for i, chance := range m.broken(simulated.AnyCase) {
		if chance != m.chances[i] {
			c.spoiled = append(c.spoiled, i)
		}
	}
	return c
}

type monthRates struct{ calls, blocked, breaks, bugs rate }

// live starts from four recorded runs. The changes that are merged are all good. Beside
// every second one, a break and a bug are tried, which are not merged and whose calls do not count.
func (m *month) live(merges int, rates *monthRates) {
	m.recordings = make([]recording, len(m.chances))
	for range 4 {
		m.job(change{}, true, true)
	}
	count := func(run *scoring.Evaluation) {
		rates.calls.add(float64(run.Calls.Total) / float64(len(m.chances)))
	}
	shares, nextFresh := [10]float64{0.2, 0.2, 0.2, 0.2, 1}, daysAWeek*m.Float64()
	for merge, kind := range m.Perm(merges) {
		if m.today += daysAMonth / mergesAMonth; m.replays && m.today >= nextFresh {
			count(m.job(change{}, true, true))
			nextFresh += daysAWeek
		}
		if merge%2 == 0 {
			rates.breaks.claim(m.job(m.promptBreak(), false, false).Verdict == scoring.Fail)
			rates.bugs.claim(m.job(m.appBug(), false, false).Verdict == scoring.Fail)
		}
		good := change{touched: m.someCases(shares[kind%len(shares)])}
		for push := range pushesAMerge + 1 {
			run := m.job(good, push == pushesAMerge, false)
			rates.blocked.claim(!run.Verdict.Ships())
			count(run)
		}
	}
}

// margin is two standard errors. Months are slow to simulate, so even the full run has few.
func (r rate) margin() float64 { return 2 * math.Sqrt(r.value()*(1-r.value())/r.count) }

func TestRatesOfAMonthWithReplay(t *testing.T) {
	for _, w := range []struct {
		cases, teams, merges int
		appNoise             float64
	}{
		{20, 10, mergesAMonth, 0}, {100, 5, mergesAMonth, 0}, {1000, 1, 10, 0},
		{20, 10, mergesAMonth, 0.02}, {100, 1, mergesAMonth, 0.02},
	} {
		t.Run(fmt.Sprint(w.cases, "_", w.appNoise), func(t *testing.T) {
			t.Parallel()
			if w.teams == 1 && !isFull {
				t.Skip("only for the full simulation")
			}
			var without, with monthRates
			for seed := range suites(w.teams) {
				for replays, rates := range map[bool]*monthRates{false: &without, true: &with} {
					m := month{team: newTeam(nil, simulated.GPT4o, w.cases, seed), replays: replays,
						appNoise: w.appNoise}
					m.live(w.merges, rates)
				}
			}
			if with.calls.value() > 0.35+slack(2*w.appNoise) { // A noisy app needs more reruns.
				t.Errorf("a job makes %.2f calls a case", with.calls.value())
			}
			with.blocked.want(t, "blocked", 0, 0.01+with.blocked.margin())
			with.breaks.want(t, "breaks caught", without.breaks.value()-with.breaks.margin(), 1)
			with.bugs.want(t, "bugs caught", without.bugs.value()-with.bugs.margin(), 1)
			both := func(with, without rate) string { return fmt.Sprintf("%v (%v)", with, without) }
			row(t, w.cases, fmt.Sprintf("%.0f%%", 100*w.appNoise), with.blocked.count,
				fmt.Sprintf("%.2f (%.2f)", with.calls.value(), without.calls.value()),
				both(with.blocked, without.blocked), both(with.breaks, without.breaks), both(with.bugs, without.bugs))
		})
	}
}
