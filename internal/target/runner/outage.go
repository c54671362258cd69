package runner

import (
	"errors"
	"slices"

	"github.com/argate/argate/scoring"
)

const (
	// firstPatience is how many calls in a row must fail before the target is probed.
	firstPatience = 10
	// mostProbes must all fail too. At most mostRepeats of them are calls that were answered before.
	mostProbes, mostRepeats = 10, 2
)

var errOutage = errors.New("the target has stopped answering")

// A monitor tells a target that is down from cases that crash on their own, which
// often stand side by side. After a row of failures it picks the calls that are
// likeliest to be answered: those that were before, and those from all over the suite.
type monitor struct {
	// failures and probes count from the latest answer.
	failures, probes int
	// falseAlarms each double the patience, so that a long row of crashes costs few repeats.
	falseAlarms int
	answered    []call
	lastError   string
}

// note takes the result of a call that has ended.
func (m *monitor) note(c call, result *scoring.Result) {
	if result.Error != "" {
		m.failures++
		m.lastError = result.Error
		return
	}
	if result.IsReplay() { // It says nothing of the provider, though a repeat of it will.
		m.probes = max(0, m.probes-1)
	} else {
		m.falseAlarms += min(m.probes, 1)
		m.failures, m.probes = 0, 0
	}
	if !c.isRepeat {
		m.answered = append(m.answered, c)
		m.answered = m.answered[max(0, len(m.answered)-mostRepeats):]
	}
}

// isOutOfProbes reports that no call may start unless one under way is answered.
func (m *monitor) isOutOfProbes() bool { return m.probes == mostProbes }

// take returns the call to make next, and those that still wait.
func (m *monitor) take(waiting []call) (next call, rest []call) {
	if m.failures < firstPatience<<m.falseAlarms {
		return waiting[0], waiting[1:]
	}
	probe := m.probes
	m.probes++
	if probe < len(m.answered) {
		next = m.answered[probe]
		next.isRepeat = true
		return next, waiting
	}
	at := (len(waiting) - 1) * (mostProbes - probe) / (mostProbes - len(m.answered))
	next = waiting[at]
	return next, slices.Delete(waiting, at, at+1)
}
