package trend

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestASuiteKeepsItsRuns(t *testing.T) {
	// A run is its spec, its name, its branch and the number of the run that it follows.
	tests := []struct{ name, runs, suite, want string }{
		{"through a move", "a,,main, a,,main,1 b,,main,2", "", `3 of "b"`},
		{"asked for by its old path", "a,,main, b,,main,1 c,,main,2 d,,main,", "a", `3 of "c"`},
		{"and back", "a,,main, b,,main,1 a,,main,2", "", `3 of "a"`},
		{"through a new name", "a,,main, a,shop,main,1 b,,main,", "shop", `2 of "shop"`},
		{"asked for by its path", "a,,main, a,shop,main,1 b,,main,", "a", `2 of "shop"`},
		{"a move that is not merged", "a,,main, a,,main,1 b,,x,2", "", `2 of "a"`},
		{"a copy", "a,,main, b,,main,1 a,,main,1", "", `2 of "a"`},
		{"a copy of its name", "a,shop,main, b,shop,main, a,shop,main,1", "", `2 of "a"`},
	}
	for _, test := range tests {
		dir := t.TempDir()
		for i, run := range strings.Fields(test.runs) {
			part := strings.Split(run, ",")
			write(t, filepath.Join(dir, fmt.Sprint(i+1, ".json")), fmt.Sprintf(
				`{"pass_rate": 1, "suite": {"spec": %q, "name": %q}, "branch": %q, "follows": %q}`,
				part[0], part[1], part[2], part[3]))
		}
		h, err := load(t, dir).Follow(Line{Suite: test.suite})
		if err != nil {
			t.Errorf("%s: %v", test.name, err)
		} else if got := fmt.Sprint(len(h.Runs), " ", Line{Suite: h.Line.Suite}); got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

func TestADetachedRunIsOffANamedTrunk(t *testing.T) {
	runs := []Run{{Branch: "main", Commit: "a"}, {Commit: "b"}, {}, {Branch: "x", Commit: "c"}}
	if got := where(runs, onTrunk(runs)); len(got) != 2 || got[1].Commit != "" {
		t.Errorf("got %+v", got)
	}
	if got := where(runs[1:], onTrunk(runs[1:])); len(got) != 2 || got[0].Commit != "b" {
		t.Errorf("with a trunk that is built detached, got %+v", got)
	}
}
