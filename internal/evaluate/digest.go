package evaluate

import (
	"math"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/scoring"
)

// A callDigest identifies the calls behind a run's results, in any order. Equal answers do not
// show that two calls are one, since a steady system repeats itself. Latencies that argate
// timed to the microsecond do. It is safe for concurrent use.
type callDigest struct {
	sum     atomic.Uint64
	isTimed atomic.Bool
	// areNew says that this process made every call, so that no recorded run can hold them.
	areNew bool
	// began, if set, is when the one run that made the calls began. It stands in where latencies do not tell.
	began time.Time
	// takenOver is the digest of the calls that an earlier process made, and hasAdded says that this one made more.
	takenOver string
	hasAdded  bool
}

// add takes only the trials that a history learns from, of the rows that argate wrote.
func (d *callDigest) add(r *scoring.Result) {
	if r.Fingerprint == "" || r.Error != "" || r.Round > 1 || r.IsOfControl() {
		return
	}
	line, err := results.Line(&scoring.Result{
		ID: r.ID, Trial: r.Trial, Fingerprint: r.Fingerprint, LatencyMS: r.LatencyMS,
		Response: r.Response, Structured: r.Structured, Passed: r.Passed,
	})
	if err != nil {
		return
	}
	if r.IsReplay() { // Its latency is another run's.
		line = r.Reuse.Recorded.ReplayedAt.UTC().AppendFormat(line, time.RFC3339Nano)
	}
	d.sum.Add(xxhash.Sum64(line))
	if r.IsReplay() || r.LatencyMS != nil && *r.LatencyMS != math.Trunc(*r.LatencyMS) {
		d.isTimed.Store(true)
	}
}

// earlierRun returns the run that was recorded from these calls, or nil.
func (d *callDigest) earlierRun(in *history.Snapshot) *history.Head {
	if d.areNew {
		return nil
	}
	return in.RunOf(d.String())
}

func (d *callDigest) noteTakenOver() { d.takenOver = d.String() }

// unfinishedRun returns the run that was recorded here from some of these calls, before the rest were made, or nil.
func (d *callDigest) unfinishedRun(in *history.Snapshot, here history.Lineage) *history.Head {
	run := in.RunOf(d.takenOver)
	if run == nil || run.Accepted || run.Commit != here.Commit || run.Branch != here.Branch {
		return nil
	}
	if d.hasAdded || run.Verdict == scoring.Hold { // It may have lacked only a judge's verdicts.
		return run
	}
	return nil
}

// String is empty when nothing tells these calls from others with the same answers.
func (d *callDigest) String() string {
	switch {
	case d.isTimed.Load():
		return strconv.FormatUint(d.sum.Load(), 16)
	case !d.began.IsZero():
		return strconv.FormatInt(d.began.UnixNano(), 16)
	}
	return ""
}
