// Package heap paces the garbage collector for a short command: a small run is
// spared all collection, and a large one stays near the memory that it needs.
// Importing it takes over the collector's setting for the process, unless GOGC is set.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// leastGoal is how large the heap may get before it is worth collecting.
	leastGoal = 44 << 20
	// leastGrowth is the GOGC of a larger heap. Most of what a large run allocates
	// stays alive, so Go's 100 would only double its peak.
	leastGrowth = 40
	// goMinimumHeap is the runtime's least goal at GOGC 100. It scales with GOGC.
	goMinimumHeap = 4 << 20
)

// The pace is set here and not in main, since other packages' tables would set off a collection before it.
func init() {
	if os.Getenv("GOGC") == "" {
		paceTo(leastGoal)
	}
}

// paceTo runs again after each collection. The goal rises to the most that was ever live,
// since using that much again adds nothing to the peak.
func paceTo(goal uint64) {
	sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(sample)
	live := sample[0].Value.Uint64()
	goal = max(goal, live)
	debug.SetGCPercent(growthTo(goal, live))
	runtime.AddCleanup(new([32]byte), paceTo, goal) // The next collection frees this.
}

// growthTo returns the GOGC that takes a live heap to goal.
func growthTo(goal, live uint64) int {
	return max(leastGrowth, int(100*goal/max(live, goMinimumHeap))-100)
}
