package evaluate

import (
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/recording"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/spec"
)

// PlanReplay returns what a test of the spec's Target could reuse, or nil if it does not replay.
func (p Past) PlanReplay(s *spec.Spec, filter spec.Filter, o recording.Options) (*recording.Plan, error) {
	if s.Target.Replay == nil {
		return nil, nil
	}
	past, err := p.open(s, filter, s.Target.Name)
	if err != nil {
		return nil, err
	}
	return past.planReplay(s, o)
}

// planReplay takes the recordings of the baseline, if that is a history.
func (o *openPast) planReplay(s *spec.Spec, options recording.Options) (_ *recording.Plan, err error) {
	if s.Target.Replay == nil {
		return nil, nil
	}
	snapshot := o.snapshot
	if snapshot == nil && files.IsFolder(o.Baseline) { // A test runner's baseline waits for its cases.
		if snapshot, err = history.Open(o.Baseline, o.lineage, o.Window); err != nil {
			return nil, err
		}
	}
	if snapshot != nil {
		options.Recordings, options.Damaged = snapshot.Recordings()
		options.Standings = snapshot.Standings()
	}
	options.IsRecorded = o.History != "" && !o.isFiltered
	options.Outputs = append(options.Outputs, o.Baseline, o.History)
	return recording.NewPlan(s, options)
}
