package history

import (
	"errors"
	"io/fs"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

const (
	// AllRuns is the window that takes in every run. A window of zero is the usual one.
	AllRuns = -1
	// ElsewhereFolder is where a history holds copies of the runs of other places on the
	// branch, from which a suite may have moved.
	ElsewhereFolder = ".elsewhere"
)

// A Snapshot is what a folder's runs say about the next run of a lineage. It gives
// that run its [Snapshot.Baseline], and then takes it with [Snapshot.Record].
type Snapshot struct {
	dir     string
	lineage Lineage
	window  int
	folder  *Listing
	// runs are those that count, and takesOver says that they are of another variant.
	runs      []Head
	takesOver bool
	// isBeside says that another variant has run on this commit.
	isBeside bool
	warnings []string
	// doubt is why the suite's runs cannot be told from another's.
	doubt error
	// held is nil until the recordings are read.
	held              map[string]heldRecording
	damagedRecordings []string
	replay
}

// Open reads the runs of a lineage. A missing folder holds none.
func Open(dir string, l Lineage, window int) (*Snapshot, error) {
	s, err := l.choose(dir)
	if err == nil {
		s.window, s.replay = window, l.replay(s.runs, window, nil)
	}
	return s, err
}

// choose narrows a folder's runs by suite and branch, then by commit, then by variant.
func (l Lineage) choose(dir string) (*Snapshot, error) {
	folder, err := List(dir)
	if errors.Is(err, fs.ErrNotExist) {
		folder = &Listing{}
	} else if err != nil {
		return nil, err
	}
	s := &Snapshot{dir: dir, lineage: l, folder: folder}
	if l.Spec == "" && l.CaseIDs == nil {
		runs := l.onBranch(folder.Runs)
		if at := lastIndex(runs, Head.hasSuite); at >= 0 {
			l.Spec, l.Variant = runs[at].Suite.Spec, runs[at].Suite.Variant
		}
	}
	var elsewhere []Head
	if listing, err := List(filepath.Join(dir, ElsewhereFolder)); err == nil {
		elsewhere = listing.Runs
	}
	if s.runs, s.doubt = l.ofSuite(dir, folder.Runs); len(s.runs) == 0 && s.doubt == nil {
		s.runs, s.doubt = l.ofSuite(dir, elsewhere)
	} else if len(elsewhere) > 0 && slices.ContainsFunc(s.runs, func(run Head) bool { return run.isOf(l.Spec) }) {
		s.runs, _ = l.ofSuite(dir, l.withOtherSpecs(folder.Runs, elsewhere)) // Only a move links those to its own.
	}
	runs, behind := l.descended(dir, s.runs)
	variant, replaced := l.variantInService(runs)
	s.isBeside = l.Commit != "" && l.anotherRanOn(l.Commit, runs)
	runs = ofVariant(runs, variant)
	// A run that took over from another variant has no use for its own variant's earlier ones.
	s.runs = runs[max(0, lastIndex(runs, func(run Head) bool { return run.tookOver })):]
	s.takesOver, s.warnings = variant != l.Variant, slices.Concat(folder.Warnings, behind, replaced)
	return s, nil
}

// A Standing is what decides whether a case is asked afresh.
type Standing struct {
	// IsSettled says that the history needs no more evidence, and IsBroken that a break is open.
	IsSettled, IsBroken bool
}

// Standings returns those of the known cases, by [spec.Key].
func (s *Snapshot) Standings() map[string]Standing {
	all := make(map[string]Standing, len(s.memory.Cases))
	for _, c := range s.memory.Cases {
		all[spec.Key(c.ID)] = Standing{IsSettled: !s.memory.NeedsEvidence(c), IsBroken: c.HasOpenBreak()}
	}
	return all
}

// RunOf returns the run that was recorded from the same calls, or nil. See [Stamp.Calls].
func (s *Snapshot) RunOf(calls string) *Head {
	if at := lastIndex(s.runs, func(run Head) bool { return run.calls == calls }); at >= 0 && calls != "" {
		return &s.runs[at]
	}
	return nil
}

// Without returns the snapshot less one run, so that its answers are not their own evidence. An
// accepted run stays, as does one that nothing came before. The result is not for recording.
func (s *Snapshot) Without(run *Head) *Snapshot {
	if run.Accepted || run.Follows == "" && len(s.runs) == 1 {
		return s
	}
	rest := *s
	rest.replay = s.lineage.replay(s.runs, s.window, run)
	return &rest
}

// whyEmpty refuses to take a folder for a first run when it holds something.
func (s *Snapshot) whyEmpty() (warnings []string, err error) {
	isOwn := func(run Head) bool { return run.Suite == nil || run.Suite.Spec == s.lineage.Spec }
	isForeign := func(run Head) bool {
		return !isOwn(run) || slices.ContainsFunc(s.foreign, func(other Head) bool { return other.File == run.File })
	}
	all, unread := s.folder.Runs, slices.Concat(s.folder.skipped, s.damaged)
	ownAt := slices.IndexFunc(all, func(run Head) bool { return !isForeign(run) })
	switch foreignAt := lastIndex(all, isForeign); {
	case s.doubt != nil:
		return nil, s.doubt
	case ownAt >= 0 && len(s.runs) == 0:
		return []string{problem.At(s.dir, 0, "the runs here are of other branches, such as %s, "+
			"and are no baseline for this one", problem.Quote(all[ownAt].Branch)).Error()}, nil
	case foreignAt >= 0 && len(s.damaged) == 0:
		whose, fix := "other cases", "give this suite a folder of its own, or start it here with --accept"
		if suite := all[foreignAt].Suite; suite != nil && suite.Spec != "" {
			whose = "the suite " + problem.Quote(suite.Name)
			fix += ". If its spec has moved and the old one is gone, put the former path in it as name"
		}
		return nil, errors.Join(ErrOtherSuite, problem.At(s.dir, 0, "its runs are of %s; %s", whose, fix))
	case len(unread) > 0:
		return nil, errors.Join(problem.At(s.dir, 0, "none of the history's files can be read, "+
			"so there is no baseline; restore them, or empty the folder to start afresh"), unread[0])
	case len(s.folder.others) > 0:
		return nil, problem.At(s.dir, 0, "this holds %s and no run; "+
			"name the folder of the history itself, or an empty one for a first run",
			problem.QuoteSome(s.folder.others))
	}
	return nil, nil
}
