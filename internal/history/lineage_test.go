package history

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/scoring"
)

func TestVariantInService(t *testing.T) {
	// Each run is a variant's letter, then its commit if it has one.
	for _, test := range []struct{ name, runs, next, want string }{
		{"a new one", "a1 a2", "b3", "a"},
		{"a return", "b1 a2 a3 a4", "b5", "a"},
		{"a return, tried on the trunk's commit", "b1 a2 a3 a4", "b4", "a"},
		{"a revert", "a1 a2 b3", "a4", "b"},
		{"a return with no commits", "b a a a", "b", "a"},
		{"a return after running side by side", "a1 b1 a2 a3 a4", "b5", "a"},
		{"side by side", "a1 b1 a2 b2", "a3", "a"},
		{"side by side in any order", "a1 b1 b2 a2 a3", "b3", "b"},
		{"side by side with no commits", "a b b", "a", "a"},
		{"side by side from now on", "a1 a2 b3", "a3", "a"},
		{"side by side with a lost job", "a1 b1 b2", "a3", "a"},
		{"a nightly job", "a1 b1 a2 a3 a4 a5", "b5", "b"},
		{"after nightly jobs", "a1 b1 b1 b1 b1", "a2", "a"},
		{"after nightly jobs, on their commit", "a1 b1 a2 b2 b2 b2", "a2", "a"},
	} {
		var runs []Head
		for run := range strings.FieldsSeq(test.runs) {
			runs = append(runs, Head{Suite: &Suite{Variant: run[:1]}, Commit: run[1:]})
		}
		if got, _ := (Lineage{Variant: test.next[:1], Commit: test.next[1:]}).variantInService(runs); got != test.want {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestRunsOfAncestorsCount(t *testing.T) {
	top := t.TempDir()
	t.Chdir(top)
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	git := func(args string) string {
		t.Helper()
		const user = "-c user.name=a -c user.email=a@example.com "
		output, err := exec.Command("git", strings.Fields(user+args)...).Output()
		if err != nil {
			t.Fatalf("git %s: %v", args, err)
		}
		return strings.TrimSpace(string(output))
	}
	git("init -b main")
	dates := map[string]time.Time{}
	ids := map[string]string{"unknown": strings.Repeat("f", 40), "short": "abc"}
	tree := git("write-tree")
	// The trunk is m1 to m6, side forks at m3, and merge is what GitHub would make of it at m5.
	for i, commit := range []string{
		"m1", "m2 m1", "m3 m2", "amended m3", "m4 m3", "s1 m3", "side s1", "m5 m4", "m6 m5", "merge m5 side",
	} {
		name, parents, _ := strings.Cut(commit, " ")
		dates[name] = time.Unix(int64(1e9+i), 0)
		t.Setenv("GIT_COMMITTER_DATE", dates[name].Format(time.RFC3339))
		args := "commit-tree " + tree + " -m " + name
		for parent := range strings.FieldsSeq(parents) {
			args += " -p " + ids[parent]
		}
		ids[name] = git(args)
		git("branch " + name + " " + ids[name])
	}
	const all = "m1 m2 m3 m4 m5 m6"
	for _, test := range []struct {
		name, at, branch string
		depth            int
		runs, want       string
	}{
		{"behind", "side", "side", 0, all, "m1 m2 m3"},
		{"behind, in a shallow clone", "side", "side", 2, all, "m1 m2 m3"},
		{"too shallow for all but the dates", "side", "side", 1, all, "m1 m2 m3 m4"},
		{"older than the kept runs, in a shallow clone", "side", "side", 1, "m5 m6", "m5"},
		{"an old commit of the trunk, whose parent has no run", "m4", "main", 1, "m1 m2 m5 m6", "m1 m2"},
		{"a commit of the trunk from before the kept runs", "m2", "main", 0, "m4 m5 m6", "m4"},
		{"a trunk that was rewritten", "m6", "main", 0, "amended s1 side", "amended s1 side"},
		{"a merge commit", "merge", "side", 1, all, "m1 m2 m3 m4 m5"},
		{"commits with no run", "merge", "side", 0, "m1 m3 m6", "m1 m3"},
		{"older than the kept runs", "side", "side", 0, "m4 m4 m5 m6", "m4 m4"},
		{"in the gap that a prune left", "side", "side", 0, "m1 pruned m5 m6", "m1 m5"},
		{"just before that gap", "m1", "main", 0, "m1 pruned m5 m6", "m1"},
		{"the trunk", "m6", "main", 1, all, all},
		{"an old commit of the trunk", "m4", "main", 1, all, "m1 m2 m3 m4"},
		{"an amended commit", "m6", "main", 0, "m3 amended m4", "m3 m4"},
		{"another repository's runs", "side", "side", 0, "unknown short", "unknown short"},
		{"a commit that git lacks", "unknown", "side", 0, all, all},
		{"another tool's commits", "side", "side", 0, "short m3 m4", "short m3"},
	} {
		t.Run(test.name, func(t *testing.T) {
			if test.depth > 0 {
				t.Chdir(t.TempDir())
				git(fmt.Sprintf("clone --depth=%d -b %s file://%s .", test.depth, test.at, top))
			}
			var runs []Head
			for name := range strings.FieldsSeq(strings.ReplaceAll(test.runs, "pruned ", "")) {
				runs = append(runs, Head{ID: name, Commit: ids[name], Branch: "main", committed: dates[name],
					followsPruned: strings.Contains(test.runs, "pruned "+name)})
			}
			kept, _ := Lineage{Commit: ids[test.at], Branch: test.branch}.descended(top, runs)
			var got []string
			for _, run := range kept {
				got = append(got, run.ID)
			}
			if strings.Join(got, " ") != test.want {
				t.Errorf("got %v, want %s", got, test.want)
			}
		})
	}
}

func TestRunsStandInTheOrderOfTheirCommits(t *testing.T) {
	// Each run is its id, its commit's number and date, and the run that it follows.
	for _, test := range []struct{ name, runs, want string }{
		{"a repeated job", "a11. b22a c33b d11a e44c", "adbce"},
		{"within one second", "a10. b20a c30b d10a", "adbc"},
		{"across commits with no run", "a11. b55a c33a", "acb"},
		{"parallel jobs in order", "a11. b22a c33a", "abc"},
		{"a commit dated in the future", "a11. b29a c33b d44c", "abcd"},
		{"a parent with a wrong date", "a11. b29a c33a", "abc"},
	} {
		l, got := &Listing{}, ""
		for run := range strings.FieldsSeq(test.runs) {
			l.Runs = append(l.Runs, Head{
				ID: run[:1], Commit: run[1:2], parent: string(run[1] - 1), committed: time.Unix(int64(run[2]), 0),
				Follows: run[3:], Suite: &Suite{},
			})
		}
		l.placeOlderCommits()
		for _, run := range l.Runs {
			got += run.ID
		}
		if got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestANewVariantIsHeldToTheMainOneOfThoseSideBySide(t *testing.T) {
	run := func(variant, commit string, passRate float64) Head {
		return Head{Suite: &Suite{Variant: variant}, Commit: commit, Figures: scoring.Figures{PassRate: passRate}}
	}
	for want, runs := range map[string][]Head{
		"first":  {run("first", "1", 1), run("cheap", "1", 0.8)},
		"second": {run("cheap", "1", 0.8), run("second", "1", 1)},
		"busy":   {run("busy", "1", 0.8), run("busy", "2", 0.8), run("nightly", "2", 1)},
		"later":  {run("best", "1", 1), run("later", "2", 0.8)},
	} {
		if got, _ := (Lineage{Variant: "new", Commit: "3"}).variantInService(runs); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
