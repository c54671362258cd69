//go:build !race

package gate_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/stats"
	"github.com/argate/argate/internal/stats/simulated"
	"github.com/argate/argate/scoring"
)

var update = flag.Bool("update", false, "rewrite the golden file")

const mergesInALife = 35

// A life is the merges of one team. Something may happen before each.
type life struct {
	seed      int
	world     simulated.World
	cases     int
	everyRule bool
	happen    func(m *team, run int)
}

// lives has the small suites first, which show most changes at little cost.
var lives = []life{
	{3, simulated.Third, 8, false, func(*team, int) {}},
	{2, simulated.Calm, 20, false, func(*team, int) {}},
	{1, simulated.Agent, 40, true, slowDown},
	{5, simulated.Agent, 60, false, func(m *team, run int) {
		if run%6 == 2 {
			m.chances = m.broken(simulated.AnyCase)
		}
	}},
	{4, simulated.GPT4o, 100, false, func(m *team, run int) {
		switch run % 14 {
		case 2:
			m.chances = m.traded(3, 4)
		case 9:
			m.chances = m.swapped(2)
		}
	}},
	{0, simulated.GPT4o, 100, true, slowDown},
}

func slowDown(m *team, run int) {
	for i := 0; run == 3 && i < len(m.sizes); i++ {
		m.sizes[i] *= 1.5
	}
}

// decisions has a line for each verdict of the life. It ends early once those so far are not isWanted.
func (l life) decisions(p *stats.Params, merges int, isWanted func(string) bool) (lines string) {
	m := newTeam(p, l.world, l.cases, l.seed).withScore(0.01)
	if l.everyRule {
		m.addEveryRule()
	}
	note := func(what string, e *scoring.Evaluation) {
		lines += fmt.Sprintf("%s, %s: %s\n", l.world.Name, what, m.sumUp(e))
	}
	m.age(1)
	for run := 1; run <= merges && isWanted(lines); run++ {
		l.happen(m, run)
		if run%7 == 2 {
			note("a break", m.evaluate(m.broken(simulated.AnyCase)))
			note("a break, with reruns", m.test(m.broken(simulated.AnyCase), nil))
			note("a thin loss, with reruns", m.test(simulated.Weaken(m.chances, 0.06*float64(l.cases)), nil))
			note("a merge, with reruns", m.merge(m.test(m.chances, nil)))
		}
		m.scoreLoss += 0.001
		if e := m.merge(m.evaluate(m.chances)); e.Verdict != scoring.Pass {
			note(fmt.Sprint("run ", run), e)
		}
	}
	return lines
}

func (m *team) sumUp(e *scoring.Evaluation) string {
	text := fmt.Sprint(e.Verdict, ", broken ", e.Comparison.Broken, ", level of ",
		m.memory.Level(m.memory.Cases[0]).Trials)
	if e.Calls != nil {
		text += fmt.Sprint(", ", e.Calls.Total, " calls")
	}
	for _, f := range e.Findings {
		if f.Verdict != scoring.Pass {
			text += "; " + string(f.Verdict) + " " + strings.TrimSuffix(f.Evidence+", "+f.Chance, ", ")
		}
	}
	return text
}

const (
	goldenDecisions = "testdata/decisions.txt"
	endOfLife       = "---\n"
)

func TestDecisionsAreAsRecorded(t *testing.T) {
	var got string
	for _, l := range lives {
		got += l.decisions(stats.Default(), mergesInALife, func(string) bool { return true }) + endOfLife
	}
	if *update {
		if err := os.WriteFile(goldenDecisions, []byte(got), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if want, err := os.ReadFile(goldenDecisions); err != nil || got != string(want) {
		t.Errorf("the gate decides otherwise; if that is meant, run with -update and measure the error rates again: "+
			"%v\n%s", err, got)
	}
}

// So any change to a parameter fails the test above, and none is without effect.
func TestEveryParameterBearsOnADecision(t *testing.T) {
	text, err := os.ReadFile(goldenDecisions)
	if err != nil {
		t.Fatal(err)
	}
	recorded := strings.Split(string(text), endOfLife)
	bearsWithin := func(number, merges int) bool {
		for at, l := range lives {
			isAsRecorded := func(lines string) bool { return strings.HasPrefix(recorded[at], lines) }
			for _, factor := range []float64{0.45, 2} {
				p := stats.Default()
				if numbersOf(p, number, factor); !isAsRecorded(l.decisions(p, merges, isAsRecorded)) {
					return true
				}
			}
		}
		return false
	}
	for i, name := range numbersOf(stats.Default(), -1, 1) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if !bearsWithin(i, 10) && !bearsWithin(i, mergesInALife) { // Most show early, which is quicker.
				t.Error("no decision changes with it")
			}
		})
	}
}

// numbersOf names every number in the parameters, and scales one of them.
func numbersOf(p *stats.Params, changed int, factor float64) (names []string) {
	var walk func(name string, v reflect.Value)
	walk = func(name string, v reflect.Value) {
		switch v.Kind() {
		case reflect.Struct:
			for i := range v.NumField() {
				walk(name+"."+v.Type().Field(i).Name, v.Field(i))
			}
		case reflect.Slice:
			for i := range v.Len() {
				walk(fmt.Sprint(name, ".", i), v.Index(i))
			}
		case reflect.Map:
			for _, key := range slices.Sorted(maps.Keys(p.RunNoise)) {
				value := p.RunNoise[key]
				walk(name+"."+key, reflect.ValueOf(&value).Elem())
				p.RunNoise[key] = value
			}
		default:
			if names = append(names, name); len(names)-1 == changed && v.CanInt() {
				v.SetInt(int64(factor * float64(v.Int())))
			} else if len(names)-1 == changed {
				v.SetFloat(cmp.Or(factor*v.Float(), 0.2))
			}
		}
	}
	walk("Params", reflect.ValueOf(p).Elem())
	return names
}
