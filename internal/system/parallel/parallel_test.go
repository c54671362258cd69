package parallel

import (
	"runtime"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
)

func TestResultsKeepTheirOrder(t *testing.T) {
	var got []int
	for number, err := range Map([]string{"3", "x", "1", "4", "1", "5", "9"}, strconv.Atoi) {
		if err != nil {
			number = -1
		}
		got = append(got, number)
	}
	if want := []int{3, -1, 1, 4, 1, 5, 9}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestALoopThatStopsLeavesTheRestUndone(t *testing.T) {
	var calls atomic.Int64
	for call := range Map(make([]int, 10_000), func(int) (int64, error) { return calls.Add(1), nil }) {
		if call > 0 {
			break
		}
	}
	if most := int64(2 * runtime.GOMAXPROCS(0)); calls.Load() > most {
		t.Errorf("%d items were worked on, want at most %d", calls.Load(), most)
	}
}

func TestEachIndexIsVisitedOnce(t *testing.T) {
	for _, count := range []int{0, 1, 256, 1000} {
		visits := make([]int, count)
		Each(count, func(i int) { visits[i]++ })
		if !slices.Equal(visits, slices.Repeat([]int{1}, count)) {
			t.Errorf("%d indices: %v", count, visits)
		}
	}
}
