package simulated

import (
	"os"
	"strings"
	"testing"
)

// isFull says that the simulations run at the size that the manual's figures
// come from. Otherwise they run a fifth of it, with the same seeds.
var isFull = os.Getenv("ARGATE_FULL_SIMULATION") != ""

// Size returns how many of a simulation's suites to run.
func Size(full int) int {
	if isFull {
		return full
	}
	return full / 5
}

// Slack is what a bound on a rate allows for a small run's sampling error.
func Slack(share float64) float64 {
	if isFull {
		return 0
	}
	return share
}

// WantInManual logs a figure, and in a full run checks that a reference page of the manual has it.
func WantInManual(t *testing.T, page, figure string) {
	t.Helper()
	t.Log(figure)
	if !isFull {
		return
	}
	if manual, err := os.ReadFile("../../docs/reference/" + page); err != nil ||
		!strings.Contains(string(manual), figure) {
		t.Errorf("docs/reference/%s lacks %s", page, figure)
	}
}
