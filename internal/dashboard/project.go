package dashboard

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
	"github.com/argate/argate/trend"
)

// Where a project's stores are looked for. The first is where a new one goes.
var (
	historyPlaces = []string{history.UsualFolder, "history", ".gate-history"}
	ledgerPlaces  = []string{ledger.DefaultPath, "ledger.jsonl"}
)

// A project is one folder. Its exported fields are for the templates.
type project struct {
	Name, Dir, URL string
	board          review.Board
	// root is that of the repository, if there is one.
	root string
	// ctx ends the project's work in the background.
	ctx context.Context

	history cached[historyView]
	audit   audit
	ledger  cached[ledgerView]

	mu sync.Mutex
	// started is the review that a page started, while it runs.
	started *review.Job
}

func newProject(ctx context.Context, dir string) (*project, error) {
	if !files.IsFolder(dir) {
		return nil, problem.At(dir, 0,
			"this is not a folder; name the folder of a project, which holds .argate, or of a history")
	}
	dir = files.Identity(dir)
	for _, name := range specPlaces {
		_, _ = spec.Load(filepath.Join(dir, name)) // The secrets that it names are masked from here on.
	}
	return &project{Dir: dir, root: files.RepositoryOf(dir), board: review.BoardOf(ctx, dir), ctx: ctx}, nil
}

// nameApart names each project by as much of its path's end as tells it from
// the others, and says more than that it is a store.
func nameApart(projects []*project) {
	storeNames := append([]string{".argate"}, historyPlaces...)
	for _, p := range projects {
		parts := strings.Split(filepath.ToSlash(p.Dir), "/")
		for first := len(parts) - 1; first >= 0; first-- {
			p.Name = strings.Join(parts[first:], "/")
			isShared := slices.ContainsFunc(projects, func(other *project) bool {
				return other.Dir != p.Dir && strings.HasSuffix(filepath.ToSlash(other.Dir), "/"+p.Name)
			})
			if !isShared && !slices.Contains(storeNames, p.Name) {
				break
			}
		}
	}
}

// version changes when anything that the project's pages show may have.
func (p *project) version() string {
	damage, left := p.audit.result()
	state := fmt.Append(nil, stampOf(p.historyPath()), p.histories(), stampOf(p.ledgerPath()), p.board.List(), damage,
		left)
	return fmt.Sprintf("%.8x", sha256.Sum256(state))
}

// histories lists the usual places that hold runs.
func (p *project) histories() (paths []string) {
	for _, place := range historyPlaces {
		if path := filepath.Join(p.Dir, place); holdsJSON(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

func holdsJSON(dir string) bool {
	if !files.IsFolder(dir) {
		return false
	}
	folder, err := os.Open(dir)
	if err != nil {
		return true // Reading it will say what is wrong.
	}
	defer folder.Close()
	for {
		names, err := folder.Readdirnames(16)
		if slices.ContainsFunc(names,
			func(name string) bool { return strings.EqualFold(filepath.Ext(name), ".json") }) {
			return true
		}
		if err != nil {
			return false
		}
	}
}

// historyPath is the first place that holds runs, or else the project's own
// folder, if that may be a history.
func (p *project) historyPath() string {
	if paths := p.histories(); len(paths) > 0 {
		return paths[0]
	}
	if p.find(specPlaces) == "" && holdsJSON(p.Dir) {
		return p.Dir
	}
	return filepath.Join(p.Dir, historyPlaces[0])
}

// find returns the first of some places that exists, or "".
func (p *project) find(places []string) string {
	for _, place := range places {
		if !files.IsMissing(filepath.Join(p.Dir, place)) {
			return place
		}
	}
	return ""
}

// A historyView is a history's runs, oldest first. It has none, and says why, when it cannot be read.
type historyView struct {
	runs     []history.Head
	series   *trend.History
	problems []string
	// breaks has what [historyView.openBreaks] has said, by the run's file.
	breaks *sync.Map
}

func (p *project) runs() historyView {
	return p.history.get(p.historyPath(), func(path string) historyView {
		view := p.readHistory(path)
		view.breaks = &sync.Map{}
		p.audit.start(p.ctx, view.runs)
		return view
	})
}

func (p *project) readHistory(path string) historyView {
	view := historyView{series: &trend.History{}}
	if files.IsMissing(path) {
		return view
	}
	listing, listErr := history.List(path)
	series, seriesErr := trend.Load(path)
	if listErr != nil {
		view.problems = []string{listErr.Error()}
	} else if seriesErr == nil && (path != p.Dir || isHistory(path, listing)) {
		view = historyView{runs: listing.Runs, series: p.lineOfSpec(series), problems: listing.Warnings}
	}
	return view
}

// isHistory tells a history from a folder of other JSON, such as reports, which have no timestamps.
func isHistory(dir string, listing *history.Listing) bool {
	return slices.Contains(historyPlaces, filepath.Base(dir)) ||
		slices.ContainsFunc(listing.Runs, func(run history.Head) bool { return run.Timestamp != "" })
}

// historyProblems also says how many files have yet to be checked for damage.
func (p *project) historyProblems(view historyView) (problems []string, unchecked int) {
	damage, unchecked := p.audit.result()
	problems = slices.Concat(view.problems, damage)
	for i, other := range p.histories() {
		if i > 0 {
			problems = append(problems,
				problem.At(other, 0, "this history is not shown, since a project has one; see it with %s",
					safetext.Command("argate", "serve", other)).Error())
		}
	}
	return problems, unchecked
}

// ledgerPath falls back on the repository's ledger, where its reviews are recorded.
func (p *project) ledgerPath() string {
	if own := p.find(ledgerPlaces); own != "" {
		return filepath.Join(p.Dir, own)
	}
	if p.root == "" {
		return filepath.Join(p.Dir, ledger.DefaultPath)
	}
	return filepath.Join(p.root, ledger.DefaultPath)
}

// CanReview is false for a part of a repository that has a ledger of its own: a
// review covers the whole repository, and belongs in that one's.
func (p *project) CanReview() bool {
	return p.root != "" && (p.root == p.Dir || p.ledgerPath() == filepath.Join(p.root, ledger.DefaultPath))
}

// A ledgerView is a ledger's records, newest first. Only holds and decisions keep their findings.
type ledgerView struct {
	records  []ledger.Record
	series   *trend.History
	problems []string
}

func (p *project) records() ledgerView {
	path := p.ledgerPath()
	view := p.ledger.get(path, readLedger)
	for _, place := range ledgerPlaces {
		if other := filepath.Join(p.Dir, place); other != path && !files.IsMissing(other) {
			hidden := problem.At(other, 0,
				"this ledger is not shown, since a project has one; record in %s, and move this one away", path)
			view.problems = append(slices.Clip(view.problems), hidden.Error())
		}
	}
	return view
}

func readLedger(path string) ledgerView {
	view := ledgerView{series: &trend.History{}}
	if files.IsMissing(path) {
		return view
	}
	for record, err := range ledger.Read(path) {
		if err != nil {
			view.problems = append(view.problems, err.Error())
			if errors.Is(err, ledger.ErrDamaged) {
				continue
			}
			slices.Reverse(view.records)
			return view
		}
		if record.Verdict != scoring.Hold && record.Gate != review.DecisionGate {
			record.Findings = nil
		}
		view.records = append(view.records, record)
	}
	slices.Reverse(view.records)
	if series, err := trend.Load(path); err == nil {
		view.series = series
	}
	if v, err := ledger.Verify(path, ""); err == nil && v.Break != nil {
		view.problems = append(view.problems,
			problem.At(path, v.Break.Line, "%s; see argate ledger verify", v.Break).Error())
	}
	return view
}
