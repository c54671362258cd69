package history

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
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
	ids := map[string]string{"unknown": strings.Repeat("f", 40), "short": "abc"}
	tree := git("write-tree")
	// The trunk is m1 to m6, side forks at m3, and merge is what GitHub would make of it at m5.
	for _, commit := range []string{
		"m1", "m2 m1", "m3 m2", "m4 m3", "m5 m4", "m6 m5", "s1 m3", "side s1", "merge m5 side", "amended m3",
	} {
		name, parents, _ := strings.Cut(commit, " ")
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
		{"too shallow to tell", "side", "side", 1, all, all},
		{"a merge commit", "merge", "side", 1, all, "m1 m2 m3 m4 m5"},
		{"commits with no run", "merge", "side", 0, "m1 m3 m6", "m1 m3"},
		{"older than the kept runs", "side", "side", 0, "m4 m4 m5 m6", "m4 m4"},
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
			for i, name := range strings.Fields(test.runs) {
				runs = append(runs, Head{ID: name, File: fmt.Sprint(i), Commit: ids[name], Branch: "main"})
			}
			kept, _ := Lineage{Commit: ids[test.at], Branch: test.branch}.descended(runs)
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
