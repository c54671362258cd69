package scoring

import "time"

// An Origin says which run something was seen in. What is not known is zero, and a run
// that is not recorded yet has no RunID and no Time.
type Origin struct {
	RunID  string    `json:"run_id,omitzero"`
	Time   time.Time `json:"time,omitzero"`
	Commit string    `json:"commit,omitzero"`
	// Parent is the commit's first parent, and Committed is when the commit was made.
	Parent    string    `json:"parent,omitzero"`
	Committed time.Time `json:"committed,omitzero"`
	// Uncommitted says that tracked files differed from the commit.
	Uncommitted bool `json:"uncommitted,omitzero"`
}

// Since says when an open break began. Cases that broke together have equal values.
// Its two runs have no Parent and no Committed.
type Since struct {
	// Commit is the one that broke the case. It is empty unless the runs single it out.
	Commit string `json:"commit,omitzero"`
	// LastPassed is zero if the history does not reach back to it.
	LastPassed Origin `json:"last_passed,omitzero"`
	// FirstFailed has no RunID and no Time if it is the run that is being reported.
	FirstFailed Origin `json:"first_failed"`
	// Uncertain says that the case also fails by chance, so that these two runs are an estimate.
	Uncertain bool `json:"uncertain,omitzero"`
	// SameRequests says that it first failed on the requests that were recorded. Neither run then names a commit.
	SameRequests bool `json:"same_requests,omitzero"`
}

// BrokenSince is nil unless the case has an open break that a history can date.
func (o *Outcome) BrokenSince() *Since {
	if o.Before == nil {
		return nil
	}
	return o.Before.Since
}
