package history

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/gate"
)

// recentRuns is how far back a baseline looks for runs that a later file's
// memory lacks, as when jobs recorded in parallel.
const recentRuns = 50

// A replay is the memory of some runs.
type replay struct {
	memory *gate.Memory
	// newestFile is that of the newest run that was learned.
	newestFile string
	// summaries are the runs that list no cases, and foreign those that list another suite's.
	summaries, foreign []Head
	damaged            []error
}

// replay learns some runs but skipped, which may be nil. A damaged file costs only its own run.
func (l Lineage) replay(runs []Head, window int, skipped *Head) replay {
	r := replay{memory: &gate.Memory{}}
	if len(runs) == 0 {
		return r
	}
	isSkipped := func(run Head) bool { return skipped != nil && run.File == skipped.File }
	start := oldestNeeded(runs)
	if at := slices.IndexFunc(runs, isSkipped); at >= 0 {
		start = min(start, oldestNeeded(runs[:at+1]))
	}
	if window == AllRuns {
		window = len(runs) + gate.Window
	}
	if window > gate.Window {
		start = max(min(start, oldestNeeded(runs[:max(len(runs)-window, 0)+1])), afterPruned(runs))
	}
	learn := func(run *Run) {
		switch head := run.head; {
		case isSkipped(head):
		case len(run.Cases) == 0:
			r.summaries = append(r.summaries, head)
		case !head.hasSuite() && !l.sharesCases(run):
			r.foreign = append(r.foreign, head)
		default:
			if window > gate.Window {
				r.memory.Window = window
			}
			r.memory.Learn(run.Evaluation)
			r.newestFile = head.File
		}
	}
	rest := slices.Clone(runs[start+1:])
	for {
		run, before, err := readWithMemory(runs[start].File)
		if err == nil {
			recoverDates(before, runs[:start])
			r.memory = before
			learn(run)
			break
		}
		if r.damaged = append(r.damaged, err); start == 0 {
			break
		}
		earlier := oldestNeeded(runs[:start])
		rest, start = slices.Concat(runs[earlier+1:start], rest), earlier
	}
	for run, err := range ReadEach(rest) {
		if err != nil {
			r.damaged = append(r.damaged, err)
		} else {
			learn(run)
		}
	}
	r.memory.Window = window
	return r
}

// oldestNeeded returns the index of the run to start from. Its file holds the memory up to it, and
// the runs from there on are learned in turn. That is the newest run, unless there are [forks].
func oldestNeeded(runs []Head) int {
	start, _ := forks(runs)
	// Without a memory, go back to some runs that passed, so that an open break is not taken for the norm.
	const passingRuns = 10
	recent := len(runs) - recentRuns
	for passed := 0; start > 0 && !runs[start].hasSuite() && (start > recent || passed < passingRuns); start-- {
		if runs[start].GatePassed {
			passed++
		}
	}
	return max(start, afterPruned(runs))
}

// forks finds the recent runs whose memory is not of the runs before them, as when two jobs recorded
// at once or a run was undone. A fork is named by the ids of such a run and of the one before it, and
// is closed by a later run that merged it. Start is the run before the first that is open, or the newest.
func forks(runs []Head) (start int, open []string) {
	recent, newest := max(0, len(runs)-recentRuns), len(runs)-1
	first := slices.IndexFunc(runs[recent:], Head.hasSuite)
	if first < 0 {
		return newest, nil
	}
	start, isSeen := newest, map[string]bool{}
	hasChanged := func(fork string) bool {
		_, id, _ := strings.Cut(fork, " ")
		return isSeen[id] && !slices.Contains(open, fork)
	}
	for i := max(1, recent+first); i < len(runs); i++ {
		before, run := &runs[i-1], &runs[i]
		if run.Follows != before.ID || slices.ContainsFunc(run.merged, hasChanged) {
			start, open = min(start, i-1), append(open, before.ID+" "+run.ID)
		} else if !slices.ContainsFunc(open, func(fork string) bool { return !slices.Contains(run.merged, fork) }) {
			start, open = newest, nil
		}
		isSeen[run.ID] = true
	}
	return start, open
}

// afterPruned returns the index of the last run whose memory alone holds runs that were pruned, or 0.
// To start before it would forget them, so a run that arrived too late to be in that memory is left out.
func afterPruned(runs []Head) (at int) {
	most := 0
	for i, run := range runs {
		if run.remembers > most {
			if most = run.remembers; run.followsPruned {
				at = i
			}
		}
	}
	return at
}
