package history

import (
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// Undo removes a run, given by its id or its file, so that later baselines leave it out.
func Undo(dir, name string) (warnings []string, err error) {
	listing, err := ListExisting(dir)
	if err != nil {
		return nil, err
	}
	file := filepath.Base(name)
	at := slices.IndexFunc(listing.Runs, func(run Head) bool {
		return run.ID == name || filepath.Base(run.File) == file
	})
	if at >= 0 {
		run := listing.Runs[at]
		file = filepath.Base(run.File)
		if !canForget(listing.Runs, run) {
			warnings = append(warnings, problem.At(run.File, 0,
				"this run is too old to undo, and what it taught lives on in later runs' files; undo those too, "+
					"or accept the level that you want").Error())
		}
	} else if paths, _, _ := runFiles(dir); !slices.Contains(paths, filepath.Join(dir, file)) { // It may be damaged.
		return nil, problem.At(dir, 0, "it holds no run %s; pull first, and give the name of the run's file",
			problem.Quote(name))
	}
	_, err = Remove(dir, Removed{file: true, file + undoneMark: true})
	return warnings, err
}

// Replace records a run as if an earlier one had never been, and then undoes that.
func (s *Snapshot) Replace(old *Head, e *scoring.Evaluation, stamp Stamp) error {
	rest := *s
	rest.runs, rest.held = filter(s.runs, func(run Head) bool { return run.File != old.File }), nil
	rest.replay, rest.takesOver = s.lineage.replay(s.runs, s.window, old), s.takesOver || old.tookOver
	if _, err := rest.Record(e, stamp); err != nil {
		return err
	}
	warnings, err := Undo(s.dir, old.ID)
	e.Warnings = append(e.Warnings, warnings...)
	return err
}

// canForget reports whether a baseline would start before the run once it is gone.
func canForget(runs []Head, run Head) bool {
	if run.Suite == nil {
		return true
	}
	runs = lineageOf(run, runs)
	at := slices.IndexFunc(runs, func(other Head) bool { return other.File == run.File })
	later := len(runs) - 1 - at
	return later == 0 || at > 0 && later <= recentRuns
}
