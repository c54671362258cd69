package evaluate

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// retryAdvice gathers what it takes to name the command that makes failed calls again.
type retryAdvice struct {
	mu sync.Mutex
	// fromRun holds the files that argate run wrote.
	fromRun    map[string]bool
	trials     int
	isFromTest bool
}

func (a *retryAdvice) note(r *scoring.Result) {
	if r.Fingerprint == "" {
		return
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.fromRun == nil {
		a.fromRun = map[string]bool{}
	}
	a.fromRun[r.File] = true
	a.isFromTest = a.isFromTest || r.Round > 0
	a.trials = max(a.trials, r.PlannedTrials)
}

// command is empty for results that argate run did not write. Shards each need
// their own --shard, which the rows do not give.
func (a *retryAdvice) command(job Job, variant string) string {
	outputs := slices.Sorted(maps.Keys(a.fromRun))
	if len(outputs) == 0 || a.isFromTest {
		return ""
	}
	words := []string{"argate", "run", "--resume", "--spec", job.Spec}
	if variant != "" {
		words = append(words, "--target", variant)
	}
	if a.trials > 1 {
		words = append(words, "--trials", fmt.Sprint(a.trials))
	}
	for _, id := range slices.Concat(job.Filter.IDs, job.Filter.Patterns) {
		words = append(words, "--id", id)
	}
	for _, tag := range job.Filter.Tags {
		words = append(words, "--tag", tag)
	}
	for _, tag := range job.Filter.ExcludedTags {
		words = append(words, "--exclude-tag", tag)
	}
	if len(outputs) > 1 || !slices.Contains(job.Results, outputs[0]) {
		return safetext.Command(words...) + " --shard PART --output FILE"
	}
	return safetext.Command(append(words, "--output", outputs[0])...)
}
