package evaluate

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// Past says what a run is compared with, and where it is recorded.
type Past struct {
	// Baseline is a report, a history folder or empty.
	Baseline string
	// Window is as in [history.LoadBaseline].
	Window int
	// History is the folder to record the run in, or empty.
	History string
	// Accept makes what changed in the run the new level.
	Accept bool
	// RequiresBaseline makes a first run an error.
	RequiresBaseline bool
}

// An openPast is a Past for one suite.
type openPast struct {
	Past
	lineage      history.Lineage
	commit       string
	isFiltered   bool
	omitsAnswers bool
	// baseline is nil until it is read, and when there is none.
	baseline *scoring.Baseline
}

// open reads the baseline at once if it can, so that a mistake in it shows
// before a call is paid for. A history has to wait until the cases are known.
func (p Past) open(s *spec.Spec, filter spec.Filter, variant string) (*openPast, error) {
	if p.Accept {
		if p.History == "" && files.IsFolder(p.Baseline) {
			p.History = p.Baseline
		}
		p.Baseline = cmp.Or(p.Baseline, p.History)
	}
	switch {
	case p.Accept && p.History == "":
		return nil, errors.New("--record-history is needed: --accept records the run there")
	case p.RequiresBaseline && p.Baseline == "":
		return nil, errors.New("--require-baseline is set, and there is no --baseline; name a history or a report")
	case p.Accept && !filter.IsZero():
		return nil, errors.New("--accept takes a whole run; leave out --tag, --exclude-tag and --id")
	}
	o := &openPast{Past: p, isFiltered: !filter.IsZero(), omitsAnswers: s.OmitsAnswers}
	o.lineage.Root, o.lineage.Spec = locate(s.File)
	o.lineage.Variant = variant
	if p.History != "" || files.IsFolder(p.Baseline) {
		o.lineage, o.commit = lineageOf(s, variant)
	}
	if len(s.Cases) == 0 && files.IsFolder(p.Baseline) {
		return o, nil
	}
	return o, o.loadBaseline()
}

// lineageOf selects the runs that a run of the spec, made here and now, descends from.
func lineageOf(s *spec.Spec, variant string) (l history.Lineage, commit string) {
	l = history.Lineage{Variant: variant, Trunks: git.Trunks(os.Getenv)}
	l.Root, l.Spec = locate(s.File)
	commit, l.Branch = git.Current(os.Getenv)
	for i := range s.Cases {
		c := &s.Cases[i]
		l.CaseIDs = append(l.CaseIDs, c.ID)
		l.Definitions = append(l.Definitions, c.ID+c.ChecksHash()+c.Asked())
	}
	return l, commit
}

// locate names a spec from the root of its repository, which is the same in
// every checkout, or else from the working directory.
func locate(specFile string) (root, path string) {
	if specFile == "" {
		return "", ""
	}
	file := files.Identity(specFile)
	root = cmp.Or(files.RepositoryOf(filepath.Dir(file)), files.Identity("."))
	path, err := filepath.Rel(root, file)
	if err != nil { // It is on another drive.
		return filepath.Dir(file), filepath.Base(file)
	}
	return root, filepath.ToSlash(path)
}

func (o *openPast) loadBaseline() (err error) {
	if o.Baseline == "" || o.baseline != nil {
		return nil
	}
	if files.IsMissing(o.Baseline) && o.History != "" && files.Identity(o.History) == files.Identity(o.Baseline) {
		o.baseline = &scoring.Baseline{FirstRun: true}
	} else {
		o.baseline, err = history.LoadBaseline(o.Baseline, o.lineage, o.Window)
	}
	switch {
	case o.Accept && errors.Is(err, history.ErrOtherSuite): // The suite starts beside the others.
	case err != nil:
		return err
	case o.baseline.FirstRun && o.RequiresBaseline:
		return problem.At(o.Baseline, 0, "this history has no run to compare with, and --require-baseline is set; "+
			"fetch it with argate history pull, or record a first run without the flag")
	case o.baseline.Filtered && !o.isFiltered:
		return problem.At(o.Baseline, 0, "this reports on a filtered run, so it cannot judge a whole one; write the baseline without --tag and --id")
	}
	o.baseline.Superseded = o.Accept
	return nil
}

// decide compares a run with the baseline, and records it. A run that cannot be
// recorded has no verdict, so that no report says PASS beside exit 2.
func (o *openPast) decide(run *scoring.Evaluation) (*scoring.Evaluation, error) {
	if o.lineage.CaseIDs == nil && !o.isFiltered {
		o.lineage.CaseIDs = history.CaseIDs(run)
	}
	if run.Variant != o.lineage.Variant { // Only the results named it.
		o.lineage.Variant, o.baseline = run.Variant, nil
	}
	if err := o.loadBaseline(); err != nil {
		return nil, err
	}
	e := scoring.Compare(run, o.baseline)
	e.Suite = o.lineage.Spec
	e.Accept = o.acceptCommand(e)
	past := o.Past // To use o after recording would keep its baseline in memory until then.
	switch {
	case o.History == "":
	case o.isFiltered:
		e.Warnings = append(e.Warnings, "a filtered run is not recorded, since it would skew the trend and the baseline")
	default:
		if _, err := history.Record(o.History, e, history.Stamp{Time: time.Now(), Commit: o.commit, OmitsAnswers: o.omitsAnswers}, o.lineage); err != nil {
			return nil, fmt.Errorf("%w\nthe run was not recorded, so it has no verdict", err)
		}
	}
	if past.Baseline == "" && past.History != "" {
		suggestHistory(e.Warnings, past.History)
	}
	return e, nil
}

// suggestHistory names the folder in each warning that asks for a baseline.
func suggestHistory(warnings []string, folder string) {
	for i, warning := range warnings {
		if cause, asks := strings.CutSuffix(warning, "; pass --baseline"); asks {
			warnings[i] = cause + "; --record-history only records, so add " + safetext.Command("--baseline", folder)
		}
	}
}
