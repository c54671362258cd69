// Package parallel spreads a loop's work over every core, and keeps its order.
package parallel

import (
	"iter"
	"runtime"
	"sync"
)

// Map yields what work returns for each item, in the items' order. It works only a
// few items ahead of the loop, so their results are never all in memory.
func Map[T, R any](items []T, work func(T) (R, error)) iter.Seq2[R, error] {
	type result struct {
		value R
		err   error
	}
	return func(yield func(R, error) bool) {
		workers := runtime.GOMAXPROCS(0)
		jobs := make(chan func(), 2*workers)
		defer close(jobs)
		for range min(workers, len(items)) {
			go func() {
				for job := range jobs {
					job()
				}
			}()
		}
		var started []chan result
		for i := range items {
			for _, item := range items[len(started):min(i+cap(jobs), len(items))] {
				done := make(chan result, 1)
				started = append(started, done)
				jobs <- func() {
					value, err := work(item)
					done <- result{value, err}
				}
			}
			if r := <-started[i]; !yield(r.value, r.err) {
				return
			}
		}
	}
}

// Each calls work with every index below count, and waits for it. It suits many small jobs.
func Each(count int, work func(i int)) {
	const batch = 256
	var group sync.WaitGroup
	for first := 0; first < count; first += batch {
		group.Go(func() {
			for i := first; i < min(first+batch, count); i++ {
				work(i)
			}
		})
	}
	group.Wait()
}
