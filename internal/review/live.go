package review

import (
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/gofrs/flock"

	"github.com/argate/argate/internal/system/git"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

const (
	keepFor      = time.Hour
	mostFindings = 100
)

// The states of a review.
const (
	Running  = "running"
	Finished = "finished"
	Died     = "died"
)

// A Status is where one review has got to.
type Status struct {
	ID      string    `json:"id"`
	State   string    `json:"state"`
	Started time.Time `json:"started"`
	// Branch is the commit when there is no branch, and empty until the change is read.
	Branch string `json:"branch,omitzero"`
	Stage  string `json:"stage"`
	Rule   string `json:"rule"`
	// Findings has the first of the Found so far.
	Findings []scoring.Finding `json:"findings"`
	Found    int               `json:"found"`

	// A finished review has a Verdict or an Error.
	Verdict  scoring.Verdict `json:"verdict"`
	RecordID string          `json:"record_id"`
	Error    string          `json:"error"`
}

// A Board is the folder of one repository's reviews. It is empty outside a repository.
type Board string

// BoardOf returns the board of the repository that holds dir.
func BoardOf(ctx context.Context, dir string) Board {
	gitDir, err := git.Ask(ctx, dir, "rev-parse", "--absolute-git-dir")
	if err != nil {
		return ""
	}
	return Board(filepath.Join(gitDir, "argate", "reviews"))
}

// A Tracker publishes one review's progress. Being watched is a courtesy, so no
// failure to publish is reported.
type Tracker struct {
	status Status
	path   string
	lock   *flock.Flock
}

// Track announces a review that is about to start.
func (b Board) Track() *Tracker {
	t := &Tracker{status: Status{ID: strings.ToLower(rand.Text()[:12]), State: Running, Started: time.Now()}}
	if b == "" || os.MkdirAll(string(b), 0o777) != nil {
		return t
	}
	b.sweep()
	path := filepath.Join(string(b), t.status.ID)
	if t.lock = flock.New(path + ".lock"); t.lock.Lock() == nil {
		t.path = path + ".json"
	}
	t.publish()
	return t
}

// ID names the review on its board.
func (t *Tracker) ID() string { return t.status.ID }

// SetBranch says what is reviewed. The next step publishes it.
func (t *Tracker) SetBranch(branch string) { t.status.Branch = branch }

// Step says what is starting, and what has been found so far.
func (t *Tracker) Step(stage, rule string, findings []scoring.Finding) {
	t.status.Stage, t.status.Rule = stage, rule
	t.status.Findings, t.status.Found = findings[:min(len(findings), mostFindings)], len(findings)
	t.publish()
}

// Finish says how the review ended.
func (t *Tracker) Finish(verdict scoring.Verdict, recordID string, err error) {
	t.status.State, t.status.Verdict, t.status.RecordID = Finished, verdict, recordID
	if err != nil {
		t.status.Verdict, t.status.Error = "", safetext.Mask(err.Error())
	}
	t.publish()
	if t.lock != nil {
		_ = t.lock.Unlock()
	}
}

// publish does not sync, as files.Write would: nothing here need outlive a crash.
func (t *Tracker) publish() {
	text, err := json.Marshal(t.status, jsontext.AllowInvalidUTF8(true))
	if t.path != "" && err == nil && os.WriteFile(t.path+".new", text, 0o666) == nil {
		_ = os.Rename(t.path+".new", t.path)
	}
}

// List returns the reviews that are running or ended lately, newest first.
func (b Board) List() []Status { return slices.DeleteFunc(b.all(), Status.isStale) }

func (s Status) isStale() bool { return s.State != Running && time.Since(s.Started) > keepFor }

func (b Board) all() []Status {
	entries, _ := os.ReadDir(string(b))
	var all []Status
	for _, entry := range entries {
		if id, ok := strings.CutSuffix(entry.Name(), ".json"); ok {
			if status, ok := b.read(id); ok {
				all = append(all, status)
			}
		}
	}
	slices.SortFunc(all, func(a, b Status) int { return b.Started.Compare(a.Started) })
	return all
}

// read tries the lock first, so that a review that ends meanwhile is not taken for dead.
func (b Board) read(id string) (status Status, ok bool) {
	path := filepath.Join(string(b), id)
	lock := flock.New(path + ".lock")
	isFree, _ := lock.TryRLock()
	_ = lock.Unlock()
	text, err := os.ReadFile(path + ".json")
	if err != nil || json.Unmarshal(text, &status) != nil || status.ID != id {
		return status, false
	}
	if status.State == Running && isFree {
		status.State = Died
	}
	return status, true
}

// sweep keeps the board short, however many reviews a day brings.
func (b Board) sweep() {
	const mostKept = 20
	for i, status := range b.all() {
		if status.isStale() || status.State != Running && i >= mostKept {
			for _, extension := range []string{".json", ".json.new", ".lock"} {
				_ = os.Remove(filepath.Join(string(b), status.ID+extension))
			}
		}
	}
}
