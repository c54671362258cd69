package history_test

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/report/wording"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// recordAt records a run of commit c<number>, in which six of twenty cases pass (P), fail (F), have
// no answer (E), fail under new names (R), fail on unchanged requests (D), or pass on a replay (p).
func (p *project) recordAt(number int, how byte) (*scoring.Evaluation, string) {
	scorer := scoring.NewScorer(spec.Default(), scoring.Options{})
	for i := range 6 {
		result := scoring.Result{ID: fmt.Sprint("a", i), Passed: new(how == 'P' || how == 'p')}
		switch how {
		case 'E':
			result = scoring.Result{ID: result.ID, Error: "timeout"}
		case 'R':
			result.ID += "-renamed"
		case 'D':
			result.Reuse = &scoring.Reuse{Calls: 1, Requests: &scoring.Requests{Same: true}}
		case 'p':
			result.Reuse = &scoring.Reuse{Calls: 1, Reused: 1, Recorded: &scoring.Recorded{Passed: true}}
		}
		scorer.Add(result)
	}
	for i := range 14 {
		scorer.Add(scoring.Result{ID: fmt.Sprint("steady", i), Passed: new(true)})
	}
	run, err := scorer.Score()
	p.must(err)
	for i := range run.Cases {
		run.Cases[i].InputHash = fmt.Sprint("input", i)
	}
	run.Origin = scoring.Origin{
		Commit: fmt.Sprint("c", number), Parent: fmt.Sprint("c", number-1), Committed: time.Unix(int64(number), 0),
	}
	baseline, err := history.LoadBaseline(p.dir, history.Lineage{}, 0)
	p.must(err)
	e := wording.Conclude(gate.Decide(run, baseline))
	p.minute++
	stamp := history.Stamp{Time: time.Unix(p.minute*60, 0), Commit: run.Origin.Commit}
	path, err := history.Record(p.dir, e, stamp, history.Lineage{})
	p.must(err)
	return e, path
}

func TestUncommittedChangesBlameNoCommit(t *testing.T) {
	clean, edited := scoring.Origin{RunID: "a", Commit: "c1"}, scoring.Origin{Commit: "c1", Uncommitted: true}
	later := scoring.Origin{Commit: "c2", Uncommitted: true}
	for want, since := range map[string]scoring.Since{
		"in uncommitted changes":                                    {LastPassed: clean, FirstFailed: edited},
		`in uncommitted changes, or since it passed at commit "c1"`: {LastPassed: clean, FirstFailed: later},
	} {
		if got := wording.Since(since); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestABreakSaysSinceWhen(t *testing.T) {
	// A story follows five runs that pass. A run is of the next commit, unless it has a number.
	// "undo" and "damage" befall the run before the latest.
	for story, want := range map[string]string{
		"F":               `since this run, at commit "c6"`,
		"F F F":           `since commit "c6"`,
		"F E":             `since commit "c6"`,
		"F E E F":         `since commit "c6"`,
		"E F F":           `between commit "c5" and commit "c7"`,
		"F9 F":            `between commit "c5" and commit "c9"`,
		"F F P F F":       `since commit "c9"`,
		"F F P P P P F F": `since commit "c12"`,
		"F R R":           `since commit "c6"`,
		"F7 P6 F8 F":      `since commit "c7"`,
		"F7 F6 F8":        `since commit "c6"`,
		"F9 P6 F10":       `between commit "c6" and commit "c9"`,
		"F6 P4 F7":        `since commit "c6"`,
		"F F undo F":      `between commit "c5" and commit "c7"`,
		"F F damage F":    `between commit "c5" and commit "c7"`,
		"F5 F":            `since 1970-01-01 00:06 UTC, after passing at the same commit "c5"`,
		"p p F F":         `since commit "c8"`,
		"p D F":           "since 1970-01-01 00:07 UTC, on unchanged requests, so no commit is to blame",
		"F P P F P P P P" + strings.Repeat(" F", 9): `commit "c14"`,
		"F" + strings.Repeat(" F prune", 35):        `since commit "c6"`,
	} {
		t.Run(story[:min(len(story), 30)], func(t *testing.T) {
			p, commit := newProject(t), 0
			var last *scoring.Evaluation
			var paths []string
			for word := range strings.FieldsSeq("P P P P P " + story) {
				switch word {
				case "prune":
					p.prune(1)
				case "undo":
					_, err := history.Undo(p.dir, paths[len(paths)-2])
					p.must(err)
				case "damage":
					p.must(os.WriteFile(paths[len(paths)-2], []byte("{"), 0o666))
				default:
					if _, err := fmt.Sscan(word[1:], &commit); err != nil {
						commit++
					}
					e, path := p.recordAt(commit, word[0])
					last, paths = e, append(paths, path)
				}
			}
			since := last.Cases[0].BrokenSince()
			if since == nil || !strings.HasSuffix(wording.Since(*since), want) {
				t.Fatalf("got %+v, want %s", since, want)
			}
			stored, err := history.Read(paths[len(paths)-1])
			p.must(err)
			reported, err := stored.AsReported()
			p.must(err)
			if again := reported.Cases[0].BrokenSince(); again == nil || *again != *since {
				t.Errorf("the stored run says %+v, and its report said %+v", again, since)
			}
		})
	}
}
