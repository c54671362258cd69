package history

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/argate/argate/internal/system/parallel"
)

const (
	// DefaultKeep is enough runs for a trend. A baseline needs only the newest.
	DefaultKeep = 15
	// mostSideBranches is how many branches other than the trunk keep their runs.
	mostSideBranches = 20
	// Whole answers get what the runs leave of wantedBytes, within these bounds.
	wantedBytes                       = 24_000_000
	leastAnswerBytes, mostAnswerBytes = 2_000_000, 5_000_000
	// mostSpareRecordingBytes is the room for recordings, beside those that the next runs replay.
	mostSpareRecordingBytes = 20_000_000
	// unseen stands for a branch or a commit that has yet to record.
	unseen = "\x00"
)

// Pruned is what [Prune] did.
type Pruned struct {
	Kept, Removed int
	Warnings      []string
}

// Prune deletes the runs that no baseline needs, and keeps at least the newest keep
// of each lineage. Every baseline of the usual window stays the same, except on side
// branches beyond the latest mostSideBranches. Trunks are as in [Lineage].
func Prune(dir string, keep int, trunks []string) (Pruned, error) {
	if keep < 1 {
		return Pruned{}, fmt.Errorf("--keep is %d, and the newest run holds all that the history knows; keep 1 or more",
			keep)
	}
	listing, err := ListExisting(dir)
	if err != nil {
		return Pruned{}, err
	}
	p := &pruning{runs: listing.Runs, trunks: trunks, kept: map[string]bool{}, damage: map[string]error{}}
	lineages := p.lineages()
	for _, runs := range lineages {
		p.keepNeeded(runs, keep)
	}
	p.keepTrunks()
	replayed := p.keepReplayed(lineages)
	warnings := slices.Concat(listing.Warnings, p.keepDamaged())
	p.closeGaps(lineages)

	isNewest := map[string]bool{}
	for _, runs := range lineages {
		isNewest[runs[len(runs)-1].File] = true
	}
	unneeded := p.surplus(answersFile, answerRoom(p.keptBytes()), isNewest)
	maps.Copy(unneeded, p.surplus(recordingsFile, mostSpareRecordingBytes, replayed))
	for _, run := range p.runs {
		if !p.kept[run.File] {
			unneeded[filepath.Base(run.File)] = true
		}
	}
	removed, err := Remove(dir, unneeded)
	return Pruned{Kept: len(p.kept), Removed: removed, Warnings: warnings}, err
}

// A pruning decides which runs stay. Its maps go by the run's path.
type pruning struct {
	runs   []Head
	trunks []string
	kept   map[string]bool
	damage map[string]error
}

func answerRoom(runBytes int64) int64 {
	return min(max(wantedBytes-runBytes, leastAnswerBytes), mostAnswerBytes)
}

func (p *pruning) keptBytes() (size int64) {
	for file := range p.kept {
		if info, err := os.Stat(file); err == nil {
			size += info.Size()
		}
	}
	return size
}

// surplus names the files of one kind beside the oldest runs that stay, once the newer ones' fill their room.
func (p *pruning) surplus(kind sidecar, room int64, isNeeded map[string]bool) Removed {
	surplus := Removed{}
	for _, run := range slices.Backward(p.runs) {
		info, err := os.Stat(kind.path(run.File))
		if err != nil || !p.kept[run.File] {
			continue
		}
		room -= info.Size()
		if room < 0 && !isNeeded[run.File] {
			surplus[kind.name(filepath.Base(run.File))] = true
		}
	}
	return surplus
}

// keepReplayed keeps and returns the runs that hold the recordings of each lineage's newest.
func (p *pruning) keepReplayed(lineages [][]Head) map[string]bool {
	isRead, isHolder := map[string]bool{}, map[string]bool{}
	for _, runs := range lineages {
		if newest := runs[len(runs)-1]; !isRead[newest.File] {
			isRead[newest.File] = true
			for _, file := range holdersOf(newest) {
				isHolder[file] = true
			}
		}
	}
	p.keep(filter(p.runs, func(run Head) bool { return isHolder[run.File] }))
	return isHolder
}

// lineages returns the runs that each possible next run would descend from. None is empty.
func (p *pruning) lineages() (all [][]Head) {
	suites := map[Suite]bool{}
	for _, run := range filter(p.runs, Head.hasSuite) {
		suites[Suite{Spec: run.Suite.Spec, Variant: run.Suite.Variant}] = true
	}
	for _, l := range p.liveBranches() {
		if len(suites) == 0 {
			all = append(all, l.onBranch(p.runs))
		}
		for suite := range suites {
			runs := l.ofSpec(p.runs, suite.Spec)
			own := ofVariant(runs, suite.Variant)
			if all = append(all, own); len(own) < len(runs) { // These say which variant is in service.
				p.keep(own[max(0, len(own)-runsToReplace):])
			}
		}
	}
	return slices.DeleteFunc(all, func(runs []Head) bool { return len(runs) == 0 })
}

// liveBranches returns a new branch, the trunks, and the side branches that recorded
// last. Each comes alone, and with the branches that its runs were seen to follow.
func (p *pruning) liveBranches() []Lineage {
	branchOf := map[string]string{}
	bases := map[string][]string{}
	for _, run := range p.runs {
		branchOf[run.ID] = run.Branch
		base := branchOf[run.Follows]
		if base != "" && base != run.Branch && !slices.Contains(slices.Concat(usualTrunks, bases[run.Branch]), base) {
			bases[run.Branch] = append(bases[run.Branch], base)
		}
	}
	names := slices.Concat([]string{unseen}, usualTrunks, p.trunks)
	most := len(names) + mostSideBranches
	for _, run := range slices.Backward(p.runs) {
		if len(names) < most && !slices.Contains(names, run.Branch) {
			names = append(names, run.Branch)
		}
	}
	var branches []Lineage
	for _, name := range names {
		branches = append(branches, Lineage{Commit: unseen, Branch: name})
		if trunks := slices.Concat(bases[name], p.trunks); len(trunks) > 0 {
			branches = append(branches, Lineage{Commit: unseen, Branch: name, Trunks: trunks})
		}
	}
	return branches
}

// keepNeeded keeps what a replay reads, which goes further back when a file is damaged.
func (p *pruning) keepNeeded(runs []Head, keep int) {
	start := oldestNeeded(runs)
	for start > 0 && p.damageOf(runs[start]) != nil {
		start = oldestNeeded(runs[:start])
	}
	p.keep(runs[min(start, max(0, len(runs)-keep)):])
}

// keepTrunks keeps the runs that say which branch is a suite's trunk: its newest
// on a usual trunk, or else its first.
func (p *pruning) keepTrunks() {
	bySpec := map[string]Head{}
	for _, run := range filter(p.runs, func(run Head) bool { return run.Branch != "" }) {
		spec := ""
		if run.Suite != nil {
			spec = run.Suite.Spec
		}
		if _, isKnown := bySpec[spec]; !isKnown || slices.Contains(usualTrunks, run.Branch) {
			bySpec[spec] = run
		}
	}
	for _, run := range bySpec {
		p.kept[run.File] = true
	}
}

// keepDamaged keeps what cannot be read, since nobody can tell what it holds.
func (p *pruning) keepDamaged() (warnings []string) {
	doomed := filter(p.runs, func(run Head) bool { return !p.kept[run.File] })
	for file, err := range parallel.Map(doomed, func(run Head) (string, error) { return run.File, Check(run.File) }) {
		if err != nil {
			p.kept[file] = true
			warnings = append(warnings, "Kept "+err.Error())
		}
	}
	return warnings
}

// closeGaps leaves no hole among a lineage's recent runs. A baseline would take
// it for runs that were undone, and forget them. Lineages share runs, so filling
// one's hole can open another's.
func (p *pruning) closeGaps(lineages [][]Head) {
	for before := -1; before != len(p.kept); {
		before = len(p.kept)
		for _, runs := range lineages {
			if first := slices.IndexFunc(runs, func(run Head) bool { return p.kept[run.File] }); first >= 0 {
				p.keep(runs[max(first, len(runs)-recentRuns-1):])
			}
		}
	}
}

func (p *pruning) keep(runs []Head) {
	for _, run := range runs {
		p.kept[run.File] = true
	}
}

// damageOf reads a run whole, once.
func (p *pruning) damageOf(head Head) error {
	if _, isKnown := p.damage[head.File]; !isKnown {
		p.damage[head.File] = Check(head.File)
	}
	return p.damage[head.File]
}
