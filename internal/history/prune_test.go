package history_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A project records runs of four cases a suite, a minute apart.
type project struct {
	*testing.T
	dir    string
	minute int64
}

// A build is one run. Its first broken cases fail.
type build struct {
	suite, variant, branch string
	commit                 string
	broken                 int
	isAccepted             bool
}

func newProject(t *testing.T) *project { return &project{T: t, dir: t.TempDir()} }

func (p *project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (b build) lineage() history.Lineage {
	ids := []string{b.suite + "0", b.suite + "1", b.suite + "2", b.suite + "3"}
	return history.Lineage{
		Spec: b.suite + ".yaml", Variant: b.variant, Commit: b.commit, Branch: b.branch, CaseIDs: ids,
	}
}

func (p *project) open(b build) *history.Snapshot {
	s, err := history.Open(p.dir, b.lineage(), 0)
	p.must(err)
	return s
}

func (p *project) evaluate(b build, against *history.Snapshot) *scoring.Evaluation {
	scorer := scoring.NewScorer(spec.Default(), scoring.Options{})
	for i, id := range b.lineage().CaseIDs {
		scorer.Add(scoring.Result{ID: id, Passed: new(i >= b.broken), LatencyMS: new(float64(800 + p.minute))})
	}
	baseline, err := against.Baseline()
	if err != nil { // The suite starts beside another.
		baseline = &gate.Reference{}
	}
	baseline.Warnings = nil // They name old files.
	run, err := scorer.Score()
	p.must(err)
	e := wording.Conclude(gate.Decide(run, baseline))
	e.Variant, e.Accepted = b.variant, b.isAccepted
	return e
}

func (p *project) record(b build, times int) (paths []string) {
	for range times {
		p.minute++
		s := p.open(b)
		path, err := s.Record(p.evaluate(b, s), history.Stamp{Time: time.Unix(p.minute*60, 0), Commit: b.commit})
		p.must(err)
		paths = append(paths, path)
	}
	return paths
}

// recordInParallel makes two runs that do not know of each other.
func (p *project) recordInParallel(a, b build) (first string) {
	first = p.record(a, 1)[0]
	p.must(os.Rename(first, first+"1"))
	p.record(b, 1)
	p.must(os.Rename(first+"1", first))
	return first
}

func (p *project) prune(keep int) history.Pruned {
	pruned, err := history.Prune(p.dir, keep, nil)
	p.must(err)
	return pruned
}

// next is the whole report of each build, were it the next run.
func (p *project) next(builds ...build) (reports []string) {
	for _, b := range builds {
		report, err := json.Marshal(p.evaluate(b, p.open(b)))
		p.must(err)
		reports = append(reports, string(report))
	}
	return reports
}

func (p *project) pruneAndCompare(keep int, builds ...build) history.Pruned {
	p.Helper()
	before := p.next(builds...)
	pruned := p.prune(keep)
	for i, after := range p.next(builds...) {
		if after != before[i] {
			p.Fatalf("pruning to %d changed the report of %+v:\n%s\n%s", keep, builds[i], before[i], after)
		}
	}
	return pruned
}

func (p *project) edit(path, old, replacement string) {
	text, err := os.ReadFile(path)
	p.must(err)
	p.must(os.WriteFile(path, bytes.Replace(text, []byte(old), []byte(replacement), 1), 0o666))
}

func everyBuild(branches ...string) (builds []build) {
	for _, branch := range branches {
		for _, suite := range []string{"a", "b"} {
			for _, variant := range []string{"", "large", "new"} {
				builds = append(builds, build{suite: suite, variant: variant, branch: branch, broken: 2})
			}
		}
	}
	return builds
}

func (p *project) recordAtRandom(r *rand.Rand, trunk string) {
	b := build{suite: "a", branch: trunk, broken: r.IntN(3)}
	switch r.IntN(12) {
	case 0, 1:
		b.suite = "b"
	case 2:
		b.branch = fmt.Sprint("side", r.IntN(2))
	case 3:
		b.variant = "large"
	case 4:
		b.isAccepted = true
	case 5:
		p.recordInParallel(b, b)
	}
	p.record(b, 1+r.IntN(12))
}

func TestPruningNeverChangesTheNextReport(t *testing.T) {
	removed := 0
	for seed, trunk := range []string{"main", "develop", ""} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			p, r := newProject(t), rand.New(rand.NewPCG(uint64(seed), 1))
			for range 3 {
				for range 7 {
					p.recordAtRandom(r, trunk)
				}
				removed += p.pruneAndCompare(1+r.IntN(10), everyBuild(trunk, "side0", "side1", "fresh")...).Removed
			}
		})
	}
	if removed < 100 {
		t.Errorf("only %d runs were pruned, which proves little", removed)
	}
}

func TestPruningKeepsWhatALongSideBranchKnows(t *testing.T) {
	p, trunk, side := newProject(t), build{suite: "a", branch: "main"}, build{suite: "a", branch: "side", broken: 1}
	p.record(trunk, 10)
	p.record(side, 20)
	if pruned := p.pruneAndCompare(2, trunk, side); pruned.Kept != 22 {
		t.Errorf("got %+v", pruned)
	}
}

func TestPruningRunsFromOutsideGitMakesNoBranchTheTrunk(t *testing.T) {
	p, outside := newProject(t), build{suite: "a"}
	p.record(outside, 3)
	p.record(build{suite: "a", branch: "side", broken: 1}, 2)
	p.record(outside, 4)
	if pruned := p.pruneAndCompare(2, outside); pruned.Removed == 0 {
		t.Errorf("got %+v", pruned)
	}
}

func TestPruningKeepsEachSpecThatExists(t *testing.T) {
	p, builds := newProject(t), []build{{suite: "a"}, {suite: "b"}}
	t.Chdir(t.TempDir())
	for _, b := range builds {
		p.must(os.WriteFile(b.lineage().Spec, nil, 0o666))
		p.record(b, 4)
	}
	if pruned := p.pruneAndCompare(2, builds...); pruned.Kept != 4 {
		t.Errorf("got %+v", pruned)
	}
}

func TestPruningKeepsRunsThatHoldNoMemory(t *testing.T) {
	p, b := newProject(t), build{suite: "a"}
	for _, path := range p.record(b, 70) {
		p.edit(path, `"suite"`, `"unknown"`)
		p.edit(path, `"memory"`, `"unread"`)
	}
	if pruned := p.pruneAndCompare(1, b); pruned.Kept != 50 {
		t.Errorf("got %+v", pruned)
	}
}

func TestPruningBoundsSideBranches(t *testing.T) {
	p, trunk := newProject(t), build{suite: "a", branch: "main"}
	p.record(trunk, 5)
	for i := range 40 {
		p.record(build{suite: "a", branch: fmt.Sprint("side", i)}, 1)
	}
	if pruned := p.pruneAndCompare(2, trunk, build{suite: "a", branch: "side20"}); pruned.Kept != 22 {
		t.Errorf("got %+v", pruned)
	}
	p.record(trunk, 52)
	if pruned := p.pruneAndCompare(2, trunk, build{suite: "a", branch: "side39"}); pruned.Kept != 2 {
		t.Errorf("once the trunk has moved on, got %+v", pruned)
	}
}

func TestPruningKeepsWhatItCannotRead(t *testing.T) {
	p, b := newProject(t), build{suite: "a"}
	paths := p.record(b, 60)
	p.must(os.WriteFile(paths[0], []byte("{"), 0o666))
	p.edit(paths[1], `"memory": {`, `"memory": {{`)
	pruned := p.pruneAndCompare(1, b)
	if files.IsMissing(paths[0]) || files.IsMissing(paths[1]) || len(pruned.Warnings) != 2 || pruned.Removed == 0 {
		t.Errorf("got %+v", pruned)
	}
}

func TestPruningKeepsTheRunBeforeADamagedOne(t *testing.T) {
	p, b := newProject(t), build{suite: "a"}
	p.edit(p.record(b, 5)[4], `"memory": {`, `"memory": {{`)
	if pruned := p.pruneAndCompare(1, b); pruned.Kept != 2 {
		t.Errorf("got %+v", pruned)
	}
}

func TestALateRunCostsNoPrunedRun(t *testing.T) {
	p, steady, broken := newProject(t), build{suite: "a"}, build{suite: "a", broken: 2}
	p.record(steady, 3)
	late := p.record(steady, 1)[0]
	p.must(os.Rename(late, late+"1"))
	p.record(build{suite: "a", broken: 2, isAccepted: true}, 1)
	p.record(broken, 4)
	p.prune(2)
	before := p.next(broken)[0]
	p.must(os.Rename(late+"1", late))
	if after := p.next(broken)[0]; after != before {
		t.Errorf("the baseline forgot the pruned runs:\n%s\n%s", before, after)
	}
}

func TestAnUndoneRunIsForgottenAfterAPrune(t *testing.T) {
	p, broken := newProject(t), build{suite: "a", broken: 2}
	p.record(build{suite: "a"}, 5)
	mistake := p.record(build{suite: "a", broken: 2, isAccepted: true}, 1)[0]
	p.record(broken, 1)
	p.prune(3)
	_, err := history.Undo(p.dir, mistake)
	p.must(err)
	if e := p.evaluate(broken, p.open(broken)); len(e.Comparison.Broken) != 2 {
		t.Errorf("%q are broken, as if the break were still accepted", e.Comparison.Broken)
	}
}

func TestTheNextRunMergesParallelJobs(t *testing.T) {
	broken, accepted := build{suite: "a", broken: 2}, build{suite: "a", broken: 2, isAccepted: true}
	for name, test := range map[string]struct {
		befalls func(p *project, accepted, merge string)
		broken  int
	}{
		"pruned": {func(p *project, _, _ string) {
			if pruned := p.prune(1); pruned.Kept != 1 {
				p.Errorf("got %+v", pruned)
			}
		}, 0},
		"the merge is damaged": {func(p *project, _, merge string) {
			p.edit(merge, `"memory": {`, `"memory": {{`)
		}, 0},
		"the acceptance is undone": {func(p *project, accepted, _ string) {
			_, err := history.Undo(p.dir, accepted)
			p.must(err)
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.record(build{suite: "a"}, 5)
			first := p.recordInParallel(accepted, broken)
			test.befalls(p, first, p.record(broken, 1)[0])
			if e := p.evaluate(broken, p.open(broken)); len(e.Comparison.Broken) != test.broken {
				t.Errorf("%q are broken, want %d", e.Comparison.Broken, test.broken)
			}
		})
	}
}

func TestABaselineCountsEachRunThatIsThere(t *testing.T) {
	for seed := range uint64(3) {
		p, r, b := newProject(t), rand.New(rand.NewPCG(seed, 2)), build{suite: "a"}
		oldest := p.record(b, 1)
		var there, late []string
		for step := range 40 {
			switch at := r.IntN(len(there) + 1); {
			case at == len(there) || r.IntN(2) == 0:
				there = append(there, p.record(b, 1)...)
			case r.IntN(3) == 0:
				_, err := history.Undo(p.dir, there[at])
				p.must(err)
				there = slices.Delete(there, at, at+1)
			case len(late) > 0 && r.IntN(2) == 0:
				p.must(os.Rename(late[0]+"1", late[0]))
				there, late = append(there, late[0]), late[1:]
			default:
				path := p.record(b, 1)[0]
				p.must(os.Rename(path, path+"1"))
				late = append(late, path)
			}
			baseline, err := p.open(b).Baseline()
			if want := len(oldest) + len(there); err != nil || baseline.Memory.Runs != want {
				t.Fatalf("seed %d, step %d: got %d runs and %v, want %d", seed, step, baseline.Memory.Runs, err, want)
			}
		}
	}
}

func TestUndo(t *testing.T) {
	p, b := newProject(t), build{suite: "a", broken: 2}
	paths := p.record(build{suite: "a"}, 10)
	before := p.next(b)[0]
	mistake := p.record(build{suite: "a", broken: 2, isAccepted: true}, 1)[0]
	p.minute--
	warnings, err := history.Undo(p.dir, strings.TrimSuffix(filepath.Base(mistake), ".json"))
	if err != nil || warnings != nil || p.next(b)[0] != before {
		t.Errorf("the run still counts: %v %v", warnings, err)
	}
	if warnings, _ := history.Undo(p.dir, paths[0]); len(warnings) != 1 {
		t.Errorf("the oldest run lives on in the others, and the warnings are %q", warnings)
	}
	p.must(os.WriteFile(paths[1], nil, 0o666))
	if _, err := history.Undo(p.dir, paths[1]); err != nil || !files.IsMissing(paths[1]) {
		t.Errorf("a damaged run stays: %v", err)
	}
}

func TestPruningKeepsANightlyVariantInService(t *testing.T) {
	p, main := newProject(t), build{suite: "a", branch: "main"}
	nightly := build{suite: "a", branch: "main", variant: "cheap", broken: 2, commit: "0", isAccepted: true}
	for commit := range 6 {
		main.commit = fmt.Sprint(commit)
		if p.record(main, 1); commit == 0 {
			p.record(nightly, 1)
		}
	}
	nightly.commit, nightly.isAccepted = main.commit, false
	if pruned := p.pruneAndCompare(1, nightly); pruned.Removed == 0 {
		t.Errorf("got %+v", pruned)
	}
}
