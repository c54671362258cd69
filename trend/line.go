package trend

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/problem"
)

// A Line is the runs that one trend is fitted to: those of one suite and
// variant on one branch. A part is empty when the runs do not name it.
type Line struct {
	Suite   string `json:"suite,omitzero"`
	Variant string `json:"variant,omitzero"`
	Branch  string `json:"branch,omitzero"`
}

// String ends a sentence about runs: `of "argate.yaml", target "new", on "main"`.
// It is empty for the zero Line.
func (l Line) String() string {
	var text string
	switch {
	case l.Suite != "" && l.Variant != "":
		text = fmt.Sprintf("of %s, target %s,", problem.Quote(l.Suite), problem.Quote(l.Variant))
	case l.Suite != "":
		text = "of " + problem.Quote(l.Suite)
	case l.Variant != "":
		text = "of target " + problem.Quote(l.Variant)
	}
	if l.Branch != "" {
		text += " on " + problem.Quote(l.Branch)
	}
	return strings.Trim(text, " ,")
}

// Follow returns the history of another line in the same folder. An empty part
// of the line takes its default: the trunk, the suite that recorded last there,
// and the variant in service, which is that of the newest run that shipped.
//
// It is an error if the folder has runs, and none of that line.
func (h *History) Follow(want Line) (*History, error) {
	all := h.allRuns()
	switch {
	case want == Line{} || len(all) == 0:
		return h, nil
	case h.isLedger:
		return nil, problem.At(h.path, 0, "a ledger has no suite, target or branch to follow; leave those flags out")
	}
	want.Suite = suiteCalled(want.Suite, all)
	followed := &History{Warnings: h.Warnings, path: h.path}
	if followed.follow(all, want); len(followed.Runs) == 0 {
		return nil, problem.At(h.path, 0, "it has no run %s; choose from its runs %s", want, listLines(all))
	}
	return followed, nil
}

func (h *History) allRuns() []Run {
	all := slices.Concat(h.Runs, h.others)
	slices.SortStableFunc(all, func(a, b Run) int { return cmp.Compare(a.Number, b.Number) })
	return all
}

// follow splits a folder's runs into those of one line and the others.
func (h *History) follow(all []Run, want Line) {
	named := where(all, func(r Run) bool { return r.namesSuite })
	wanted := where(named, func(r Run) bool {
		return r.suite == cmp.Or(want.Suite, r.suite) && r.variant == cmp.Or(want.Variant, r.variant)
	})
	isOnBranch := func(r Run) bool { return r.Branch == want.Branch }
	if want.Branch == "" {
		isOnBranch = onTrunk(all)
		if len(wanted) > 0 && want != (Line{}) && !slices.ContainsFunc(wanted, isOnBranch) {
			isOnBranch = onTrunk(wanted)
		}
	}
	// A run that names no suite is the Python tool's, or older than such names.
	takesUnnamed := want.Variant == "" && (len(wanted) > 0 || len(named) == 0)
	if wanted = where(wanted, isOnBranch); len(wanted) > 0 {
		h.Line.Suite = wanted[len(wanted)-1].suite
		h.Line.Variant = inService(where(wanted, func(r Run) bool { return r.suite == h.Line.Suite }))
		// They go with the variant that took over from them.
		first := slices.IndexFunc(named, func(r Run) bool { return r.suite == h.Line.Suite && isOnBranch(r) })
		takesUnnamed = named[first].variant == h.Line.Variant
	}
	for _, r := range all {
		isOfSuite := takesUnnamed
		if r.namesSuite {
			isOfSuite = len(wanted) > 0 && r.suite == h.Line.Suite && r.variant == h.Line.Variant
		}
		if isOfSuite && isOnBranch(r) {
			h.Runs, h.Line.Branch = append(h.Runs, r), cmp.Or(r.Branch, h.Line.Branch)
		} else {
			h.others = append(h.others, r)
		}
	}
}

// onTrunk tells the trunk's runs. The trunk is the first of these to have a run: a
// branch that the CI platform names as one, main or master, and the branch that recorded
// first. That may be a detached HEAD. A run made outside git is on any trunk.
func onTrunk(runs []Run) func(Run) bool {
	isOutsideGit := func(r Run) bool { return r.Branch == "" && r.Commit == "" }
	var choices [][]string
	for _, name := range git.Trunks(os.Getenv) {
		choices = append(choices, []string{name})
	}
	choices = append(choices, []string{"main", "master"})
	if first := slices.IndexFunc(runs, func(r Run) bool { return !isOutsideGit(r) }); first >= 0 {
		choices = append(choices, []string{runs[first].Branch, ""})
	}
	for _, names := range choices {
		if slices.ContainsFunc(runs, func(r Run) bool { return slices.Contains(names, r.Branch) }) {
			return func(r Run) bool { return isOutsideGit(r) || slices.Contains(names, r.Branch) }
		}
	}
	return isOutsideGit
}

// inService returns the variant of the newest run that shipped, or else of the newest run.
func inService(runs []Run) string {
	for _, r := range slices.Backward(runs) {
		if r.GatePassed {
			return r.variant
		}
	}
	return runs[len(runs)-1].variant
}

// listLines describes the lines that recorded last.
func listLines(runs []Run) string {
	const most = 5
	var lines []string
	for _, r := range slices.Backward(runs) {
		line := cmp.Or(Line{r.suite, r.variant, r.Branch}.String(), "that name nothing, with no flag")
		if slices.Contains(lines, line) {
			continue
		}
		if len(lines) == most {
			return strings.Join(lines, "; ") + "; and others"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func where(runs []Run, keep func(Run) bool) []Run {
	return slices.DeleteFunc(slices.Clone(runs), func(r Run) bool { return !keep(r) })
}
