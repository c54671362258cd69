package heap

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

func TestASmallHeapGrowsFreelyAndALargeOneDoesNot(t *testing.T) {
	const goal = 32 << 20
	for live, want := range map[uint64]int{0: 700, 8 << 20: 300, 16 << 20: 100, 30 << 20: leastGrowth,
		1 << 30: leastGrowth} {
		if got := growthTo(goal, live); got != want {
			t.Errorf("growthTo(%d, %d) = %d, want %d", goal, live, got, want)
		}
	}
}

func TestOnlyLargeFilesSetMemoryAside(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux is asked for huge pages")
	}
	path := filepath.Join(t.TempDir(), "results.jsonl")
	if err := os.WriteFile(path, make([]byte, largeInput-1), 0o600); err != nil {
		t.Fatal(err)
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	ExpectFiles(path, "-", "missing.yaml")
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc >= leastGoal {
		t.Error("a small run set memory aside")
	}
	ExpectFiles(path, path)
	if runtime.ReadMemStats(&after); after.TotalAlloc-before.TotalAlloc < leastGoal {
		t.Error("a large run set no memory aside")
	}
}
