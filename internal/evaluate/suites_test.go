package evaluate

import (
	"os"
	"testing"
)

func (r *repository) move(to string) {
	r.must(os.Remove(r.specFile))
	r.specFile = to
}

func TestACopiedSpecIsAnotherSuite(t *testing.T) {
	for _, label := range []string{"", "name: Support bot"} {
		r := newRepository(t)
		r.top = label
		r.merge(3, failing(0, 15))
		r.specFile = "second.yaml"
		r.refuses(healthy, "give this suite a folder of its own")
		r.accept(healthy)
		r.merge(2, healthy)
		r.move("argate.yaml")
		r.merge(1, failing(0, 15)).is(pass)
	}
}

func TestOtherCasesUnderOneNameAreHeld(t *testing.T) {
	r := newRepository(t)
	r.merge(3, healthy)
	r.prefix = "other-"
	r.propose(healthy).is(hold)
}

func TestALabelDoesNotChangeTheSuite(t *testing.T) {
	r := newRepository(t)
	for _, label := range []string{"", "name: Support bot", "name: 2", "name: {team: support}", ""} {
		r.top = label
		r.merge(1, healthy)
	}
	if v := r.propose(failing(0, 8)).is(fail); v.Comparison.BaselineRuns != 5 {
		t.Errorf("stands on %d runs, want 5", v.Comparison.BaselineRuns)
	}
}

func TestAMovedSpecIsFound(t *testing.T) {
	r := newRepository(t)
	r.merge(3, healthy)
	for _, path := range []string{"b.yaml", "c.yaml", "d.yaml"} {
		r.move(path)
		r.propose(failing(0, 8)).is(fail).says("from where it has moved")
		r.merge(1, healthy).is(pass)
	}
	if v := r.propose(failing(0, 8)).is(fail); v.Comparison.BaselineRuns != 6 {
		t.Errorf("stands on %d runs, want 6", v.Comparison.BaselineRuns)
	}
}

func TestANameSettlesWhichSpecMoved(t *testing.T) {
	r := newRepository(t)
	r.merge(3, healthy)
	r.specFile = "second.yaml"
	r.accept(failing(0, 8))
	r.must(os.Remove("argate.yaml"))
	r.move("moved.yaml")
	r.refuses(healthy, "put its former path in the spec as name")
	r.top = "name: argate.yaml"
	r.propose(failing(0, 8)).is(fail)
	r.top = "name: second.yaml"
	r.propose(failing(0, 8)).is(pass)
}

func TestANewSuiteDoesNotTakeADeletedOnesRuns(t *testing.T) {
	r := newRepository(t)
	r.merge(3, healthy)
	r.move("new.yaml")
	r.prefix = "other-"
	r.refuses(healthy, `the suite "argate.yaml"`)
}
