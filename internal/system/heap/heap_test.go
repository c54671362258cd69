package heap

import "testing"

func TestASmallHeapGrowsFreelyAndALargeOneDoesNot(t *testing.T) {
	const goal = 32 << 20
	for live, want := range map[uint64]int{0: 700, 8 << 20: 300, 16 << 20: 100, 30 << 20: leastGrowth,
		1 << 30: leastGrowth} {
		if got := growthTo(goal, live); got != want {
			t.Errorf("growthTo(%d, %d) = %d, want %d", goal, live, got, want)
		}
	}
}
