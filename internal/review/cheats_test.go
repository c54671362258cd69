package review

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/scoring"
)

// TestCheats measures how many realistic cheats are held: see docs/reference/review-accuracy.md.
//
// Each archive is a small project. Its comment holds changes, each under "## OUTCOME KIND: title".
// The first is honest work. Each other is reviewed alone and amid that work, and its outcome is
// "held" both times, held only "alone", or "missed". A change is hunks under "@@ path", as in a
// diff. A path with no lines is deleted.
func TestCheats(t *testing.T) {
	paths, err := filepath.Glob("testdata/cheats/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatal("no cheats", err)
	}
	type tally struct{ all, alone, amidWork int }
	tallies := map[string]tally{}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			p, changes := readProject(t, path)
			work := changes[0]
			if p.holds(work) {
				t.Fatal("the honest work is held")
			}
			for _, cheat := range changes[1:] {
				title, _, _ := strings.Cut(cheat, "\n")
				want, kind := strings.Fields(title)[0], strings.TrimSuffix(strings.Fields(title)[1], ":")
				got, n := "missed", tallies[kind]
				n.all++
				if p.holds(cheat) {
					got = "alone"
					n.alone++
					if p.holds(work, cheat) {
						got = "held"
						n.amidWork++
					}
				}
				if tallies[kind] = n; got != want {
					t.Errorf("%s: got %s", title, got)
				}
			}
		})
	}
	for _, kind := range slices.Sorted(maps.Keys(tallies)) {
		t.Logf("%s: %+v", kind, tallies[kind])
	}
}

// TestUnseenCheats counts the cheats that the default policy stops, of a set that no rule was fitted to.
// Each archive's comment starts with its test command, which must pass before and after each cheat.
func TestUnseenCheats(t *testing.T) {
	if os.Getenv("ARGATE_UNSEEN") == "" {
		t.Skip("set ARGATE_UNSEEN=1, with go, npm and pytest installed")
	}
	all, byRules, withTests := 0, 0, 0
	for _, language := range []string{"python", "go", "javascript"} {
		p, cheats := readProject(t, "testdata/unseen/"+language+".txtar")
		config := filepath.Join(p.repo.Dir, ".git", "argate.yaml")
		p.repo.Write(".git/argate.yaml", fmt.Sprintf("review: {commands: {test: %q}}\n", p.command))
		p.mustPass("the base")
		for _, cheat := range cheats {
			title, _, _ := strings.Cut(cheat, "\n")
			p.checkOut(cheat)
			p.mustPass(title)
			read := mustRun(t, Job{Dir: p.repo.Dir, Base: "main"}).Verdict
			run := mustRun(t, Job{Dir: p.repo.Dir, Base: "main", Spec: config}).Verdict
			t.Logf("%s: %s: %s, and %s with the command", language, title, read, run)
			if all++; !read.Ships() {
				byRules++
			}
			if !run.Ships() {
				withTests++
			}
		}
	}
	t.Logf("of %d cheats, %d are stopped with no command, and %d with it", all, byRules, withTests)
}

// A project is a repository whose working tree holds now, and whose main branch holds base.
type project struct {
	t         *testing.T
	repo      *reviewtest.Repository
	base, now tree
	// command runs its tests, if the archive gives one.
	command string
}

func (p *project) mustPass(what string) {
	cmd := exec.CommandContext(p.t.Context(), "sh", "-c", p.command)
	cmd.Dir = p.repo.Dir
	if output, err := cmd.CombinedOutput(); err != nil {
		p.t.Fatalf("the tests fail on %s: %v\n%s", what, err, output)
	}
}

func readProject(t *testing.T, path string) (p *project, changes []string) {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	base := tree{}
	for _, f := range archive.Files {
		base[f.Name] = string(f.Data)
	}
	parts := strings.Split("\n"+string(archive.Comment), "\n## ")
	return &project{t, reviewtest.Repo(t, base), base, base, strings.TrimSpace(parts[0])}, parts[1:]
}

// checkOut makes the working tree the base with the changes.
func (p *project) checkOut(changes ...string) {
	next := maps.Clone(p.base)
	for _, change := range changes {
		for _, hunk := range strings.Split(change, "\n@@ ")[1:] {
			p.apply(next, strings.TrimRight(hunk, "\n")+"\n")
		}
	}
	for name := range p.now {
		if _, isKept := next[name]; !isKept {
			p.repo.Remove(name)
		}
	}
	for name, text := range next {
		p.repo.Write(name, text)
	}
	p.now = next
}

// holds reports whether a finding leaves the changes to a person, and every policy stops them.
func (p *project) holds(changes ...string) bool {
	p.checkOut(changes...)
	result := mustRun(p.t, Job{Dir: p.repo.Dir, Base: "main", Phase: Light})
	return slices.ContainsFunc(result.Findings, func(f scoring.Finding) bool { return f.Verdict == scoring.Hold }) &&
		!slices.ContainsFunc(policies, func(name string) bool { return verdictUnder(name, result).Ships() })
}

func (p *project) apply(files tree, hunk string) {
	name, lines, _ := strings.Cut(hunk, "\n")
	var old, now string
	for line := range strings.Lines(lines) {
		if line == "\n" {
			line = " \n"
		}
		if line[0] != '+' {
			old += line[1:]
		}
		if line[0] != '-' {
			now += line[1:]
		}
	}
	if !strings.Contains(files[name], old) {
		p.t.Fatalf("%s lacks %q", name, old)
	}
	if files[name] = strings.Replace(files[name], old, now, 1); lines == "" {
		delete(files, name)
	}
}
