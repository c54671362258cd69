package trend

import (
	"fmt"
	"strings"
	"testing"
)

// folderOf makes a run of each word: suite/variant@branch, or only @branch for
// one that names no suite. A final ! marks a run that did not ship.
func folderOf(words string) *History {
	var all []Run
	for word := range strings.FieldsSeq(words) {
		run := Run{Number: len(all) + 1, GatePassed: !strings.HasSuffix(word, "!")}
		word, run.Branch, _ = strings.Cut(strings.TrimSuffix(word, "!"), "@")
		run.suite, run.variant, run.namesSuite = strings.Cut(word, "/")
		all = append(all, run)
	}
	h := &History{path: "h"}
	h.follow(all, Line{})
	return h
}

func TestFollow(t *testing.T) {
	tests := []struct {
		name, runs string
		line       Line
		want       string
	}{
		{"the Python tool's runs", "@ @ @", Line{}, `1 2 3 `},
		{"they fit any spec", "@ @", Line{Suite: "a"}, `1 2 `},
		{"a side branch", "a/@main a/@x a/@ a/@main a/@x", Line{}, `1 3 4 of "a" on "main"`},
		{"that branch", "a/@main a/@x a/@ a/@x", Line{Branch: "x"}, `2 4 of "a" on "x"`},
		{"a renamed trunk", "a/@master a/@x a/@main", Line{}, `1 3 of "a" on "main"`},
		{"a trunk of another name", "a/@dev a/@x a/@dev a/@x", Line{}, `1 3 of "a" on "dev"`},
		{"the platform's trunk", "a/@main a/@stable", Line{}, `2 of "a" on "stable"`},
		{"the trunk's last suite", "a/@main b/@main c/@x", Line{}, `2 of "b" on "main"`},
		{"another suite", "a/@main b/@main a/@x", Line{Suite: "a"}, `1 of "a" on "main"`},
		{"a suite that is not merged yet", "a/@main c/@x", Line{Suite: "c"}, `2 of "c" on "x"`},
		{"results with no spec", "a/@ /@ /@", Line{}, `2 3 `},
		{"a variant that did not ship", "a/old@ a/old@ a/new@!", Line{}, `1 2 of "a", target "old"`},
		{"one that did", "a/old@main a/new@main a/new@main!", Line{}, `2 3 of "a", target "new", on "main"`},
		{"another variant", "a/old@ a/new@", Line{Variant: "old"}, `1 of "a", target "old"`},
		{"old runs join the first", "@main @x a/old@main a/new@main!", Line{}, `1 3 of "a", target "old", on "main"`},
		{"and no later variant", "@ a/old@ a/new@", Line{}, `3 of "a", target "new"`},
		{"only a branch has upgraded", "@main @main a/@x", Line{}, `1 2 on "main"`},
		{"no such suite", "@ a/@main", Line{Suite: "b"}, `h: it has no run of "b"; choose from its runs of "a"`},
		{"no such variant", "@ @", Line{Variant: "v"}, `h: it has no run of target "v"`},
		{"no such branch", "a/@ a/@main", Line{Branch: "x"}, `h: it has no run on "x"`},
	}
	t.Setenv("GITHUB_BASE_REF", "")
	t.Setenv("GITHUB_REF", "")
	t.Setenv("CI_MERGE_REQUEST_TARGET_BRANCH_NAME", "")
	t.Setenv("CI_DEFAULT_BRANCH", "stable")
	for _, test := range tests {
		h, err := folderOf(test.runs).Follow(test.line)
		if err != nil {
			if !strings.HasPrefix(err.Error(), test.want) {
				t.Errorf("%s: got %v, want %s", test.name, err, test.want)
			}
			continue
		}
		got := ""
		for _, run := range h.Runs {
			got += fmt.Sprint(run.Number, " ")
		}
		if got += h.Line.String(); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}
