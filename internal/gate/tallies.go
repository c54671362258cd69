package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/stats"
)

// weaker returns the tally that passes less often, of those that have trials.
func weaker(a, b stats.Tally) stats.Tally {
	if b.Trials > 0 && (a.Trials == 0 || b.Share() < a.Share()) {
		return b
	}
	return a
}

func hasFailure(t stats.Tally) bool { return t.Failures() > 0 }

func hasPass(t stats.Tally) bool { return t.Passes > 0 }

// Tallies has a tally for each of several runs, oldest first.
type Tallies []stats.Tally

func (runs Tallies) sum() (total stats.Tally) {
	for _, run := range runs {
		total = total.Plus(run)
	}
	return total
}

func (runs Tallies) latest(most int) Tallies { return latest(runs, most) }

// with returns a new list.
func (runs Tallies) with(run stats.Tally) Tallies { return append(slices.Clip(runs), run) }

// streak counts the latest runs in a row that are alike in some way.
func (runs Tallies) streak(isAlike func(stats.Tally) bool) int {
	n := 0
	for n < len(runs) && isAlike(runs[len(runs)-1-n]) {
		n++
	}
	return n
}

// transitions counts the runs whose trials disagree, and the falls and rises from one of the others to the next.
func (runs Tallies) transitions() (mixed, falls, rises int) {
	var previous stats.Tally
	for _, run := range runs {
		switch {
		case run.IsMixed():
			mixed++
			continue
		case previous.Passes > 0 && run.Passes == 0:
			falls++
		case previous.Failures() > 0 && run.Passes > 0:
			rises++
		}
		previous = run
	}
	return mixed, falls, rises
}

// MarshalText writes a word for each run: 1 or 0 for one trial, and otherwise
// passes and trials, as in 2/3.
func (runs Tallies) MarshalText() ([]byte, error) {
	text := make([]byte, 0, 2*len(runs))
	for i, run := range runs {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendInt(text, int64(run.Passes), 10)
		if run.Trials != 1 {
			text = strconv.AppendInt(append(text, '/'), int64(run.Trials), 10)
		}
	}
	return text, nil
}

// UnmarshalText reads what MarshalText wrote.
func (runs *Tallies) UnmarshalText(text []byte) error {
	*runs = make(Tallies, 0, len(text)/2+2)
	for word := range strings.FieldsSeq(string(text)) {
		passesText, trialsText, hasTrials := strings.Cut(word, "/")
		if !hasTrials {
			trialsText = "1"
		}
		passes, passesErr := strconv.ParseUint(passesText, 10, 30)
		trials, trialsErr := strconv.ParseUint(trialsText, 10, 30)
		if passesErr != nil || trialsErr != nil || trials == 0 || passes > trials {
			return fmt.Errorf("%q is not a count of passes and trials", word)
		}
		*runs = append(*runs, stats.Tally{Trials: int(trials), Passes: int(passes)})
	}
	return nil
}
