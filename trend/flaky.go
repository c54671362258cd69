package trend

import (
	"cmp"
	"slices"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/parallel"
)

const flakiestShown = 10

// A FlakyCase both passes and fails and has neither broken nor been fixed.
type FlakyCase struct {
	ID     string `json:"id"`
	Passes int    `json:"passes"`
	Trials int    `json:"trials"`
	// Flips counts the runs whose trials disagree, and the changes between
	// passing and failing from one of the other runs to the next.
	Flips int `json:"flips"`
}

// FindFlakyCases sets FlakiestCases from the files of the window's latest 100
// runs, by the rule that the gate uses. A file whose cases cannot be read adds a warning.
func (a *Analysis) FindFlakyCases() {
	known := &gate.Memory{Window: runsReadWhole}
	runs := where(a.Runs[max(0, len(a.Runs)-runsReadWhole):], func(r Run) bool { return r.file != "" })
	read := func(r Run) (*history.Run, error) { return history.Read(r.file) }
	for run, err := range parallel.Map(runs, read) {
		if err != nil {
			a.Warnings = append(a.Warnings, "The flakiest cases leave out "+err.Error())
		} else if len(run.Cases) > 0 {
			known.Learn(run.Evaluation)
		}
	}
	flaky := []FlakyCase{}
	showsFlake := known.ShowsFlake()
	for _, c := range known.Cases {
		if level := known.Level(c); showsFlake && c.Flips() > 0 {
			flaky = append(flaky, FlakyCase{ID: c.ID, Passes: level.Passes, Trials: level.Trials, Flips: c.Flips()})
		}
	}
	slices.SortFunc(flaky, func(a, b FlakyCase) int {
		return cmp.Or(cmp.Compare(b.Flips, a.Flips), cmp.Compare(b.minority(), a.minority()), cmp.Compare(a.ID, b.ID))
	})
	a.FlakiestCases = flaky[:min(len(flaky), flakiestShown)]
}

// minority returns how many trials had the rarer outcome.
func (c FlakyCase) minority() int { return min(c.Passes, c.Trials-c.Passes) }
