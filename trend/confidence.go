package trend

import (
	"fmt"
	"slices"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/stats"
)

// Off is the [Options.Confidence] that makes no allowance for noise, whatever the history shows.
const Off = -1.0

// mostAskedForFlake bounds the search for a run whose cases can be read.
const mostAskedForFlake = 10

// A Reason says why an analysis allows for noise, or why it does not.
type Reason string

// The reasons. The first two give a confidence, and the others the plain limits.
const (
	Given     Reason = "given"    // The options gave one.
	Flake     Reason = "flake"    // The history shows a flaky case.
	TurnedOff Reason = "off"      // The options said Off.
	NoFlake   Reason = "no_flake" // No case has flaked.
	NoCases   Reason = "no_cases" // The history does not record each case.
)

// CheckConfidence says what is wrong with a level of confidence.
func CheckConfidence(confidence float64) error {
	if confidence >= 0.5 && confidence < 1 {
		return nil
	}
	return fmt.Errorf("--confidence is %g, and must be at least 0.5 and below 1; write 0.95 for 95%%, or off",
		confidence)
}

func (a *Analysis) chooseConfidence(asked float64, runs []Run) {
	switch err := CheckConfidence(asked); {
	case err == nil:
		a.Confidence, a.ConfidenceReason = asked, Given
		return
	case asked == Off:
		a.ConfidenceReason = TurnedOff
		return
	case asked != 0:
		a.Warnings = append(a.Warnings, err.Error())
	}
	if a.ConfidenceReason = noiseSeen(runs); a.ConfidenceReason == Flake {
		a.Confidence = stats.Default().Confidence
	}
}

// noiseSeen asks the newest run that lists its cases, whose file remembers those
// before it. So the answer is the gate's, and does not depend on the window.
func noiseSeen(runs []Run) Reason {
	for _, run := range slices.Backward(runs[max(0, len(runs)-mostAskedForFlake):]) {
		stored, err := history.Read(run.file)
		if err != nil || len(stored.Cases) == 0 {
			continue
		}
		known, err := stored.Recall()
		if err != nil {
			continue
		}
		if known.Learn(stored.Evaluation); known.ShowsFlake() {
			return Flake
		}
		return NoFlake
	}
	return NoCases
}
