package scoring

import "testing"

func TestACaseThatWasNeverCalledIsNotTouched(t *testing.T) {
	var tally savingsTally
	tally.add("called", &Reuse{Calls: 1})
	tally.add("over_budget", nil)
	if total := tally.total([]Outcome{{ID: "called", Trials: 1}, {ID: "over_budget", Trials: 1}}); total.Touched != 1 {
		t.Errorf("%d cases are touched, want 1", total.Touched)
	}
}
