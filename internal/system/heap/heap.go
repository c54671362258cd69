// Package heap paces the garbage collector for a short command: a small run is
// spared all collection, and a large one stays near the memory that it needs.
package heap

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
)

const (
	// leastGoal is how large the heap may get before it is worth collecting.
	leastGoal = 34 << 20
	// leastGrowth is the GOGC of a larger heap. Most of what a large run allocates
	// stays alive, so Go's 100 would only double its peak.
	leastGrowth = 40
	// goMinimumHeap is the runtime's least goal at GOGC 100. It scales with GOGC.
	goMinimumHeap = 4 << 20
)

var pacer struct {
	sync.Mutex
	// goal is 0 until [Pace] is called. It rises to the most that was ever live,
	// since using that much again adds nothing to the peak.
	goal uint64
}

// Pace takes over the collector's setting for the rest of the process, unless GOGC is set.
func Pace() {
	if os.Getenv("GOGC") != "" {
		return
	}
	pacer.Lock()
	pacer.goal = leastGoal
	pacer.Unlock()
	afterCollection(struct{}{})
}

func afterCollection(struct{}) {
	Expect(0)
	runtime.AddCleanup(new([32]byte), afterCollection, struct{}{}) // The next collection frees this.
}

// Expect says that about this many bytes will soon be live, so that collecting
// sooner would free little. It does nothing without [Pace].
func Expect(bytes uint64) {
	pacer.Lock()
	defer pacer.Unlock()
	if pacer.goal > 0 {
		live := read("/gc/heap/live:bytes")
		pacer.goal = max(pacer.goal, bytes, live)
		debug.SetGCPercent(growthTo(pacer.goal, live))
	}
}

// Collect frees what has just become garbage, so that the heap does not grow on top
// of it. It leaves a small heap alone.
func Collect() {
	if read("/memory/classes/heap/objects:bytes") > leastGoal {
		debug.FreeOSMemory() // The freed pages are too scattered for large buffers to reuse.
	}
}

func read(metric string) uint64 {
	sample := []metrics.Sample{{Name: metric}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

// growthTo returns the GOGC that takes a live heap to goal.
func growthTo(goal, live uint64) int {
	return max(leastGrowth, int(100*goal/max(live, goMinimumHeap))-100)
}
