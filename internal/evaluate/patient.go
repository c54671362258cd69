package evaluate

import (
	"sync"
	"sync/atomic"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/scoring"
)

// mostFailedRetries in a row show that the judge is down, and end the retrying.
const mostFailedRetries = 10

// A patientExaminer scores the results of a test in the background. When the judge gives
// no verdict on a first trial, it waits for the round to end and asks once more.
type patientExaminer struct {
	*examiner
	// slots bound the results that are being scored. One that waits for the round holds none.
	slots chan struct{}
	// working is read-locked by each result that is being scored, except while it is examined.
	working       sync.RWMutex
	scoring       sync.WaitGroup
	roundEnded    chan struct{}
	endRound      func()
	failedRetries atomic.Int64
}

func newPatientExaminer(e *examiner, workers int) *patientExaminer {
	p := &patientExaminer{examiner: e, slots: make(chan struct{}, workers), roundEnded: make(chan struct{})}
	p.endRound = sync.OnceFunc(func() { close(p.roundEnded) })
	return p
}

// start runs score once there is a slot. Only such a function may call Examine.
func (p *patientExaminer) start(score func()) {
	p.slots <- struct{}{}
	p.scoring.Go(func() {
		defer func() { <-p.slots }()
		p.working.RLock()
		defer p.working.RUnlock()
		score()
	})
}

// pause runs look while no result is changing the scorer. It waits for no judge or command.
func (p *patientExaminer) pause(look func()) {
	p.working.Lock()
	defer p.working.Unlock()
	look()
}

// wait ends the first round, and returns when every result is scored.
func (p *patientExaminer) wait() error {
	p.endRound()
	p.scoring.Wait()
	return p.Err()
}

func (p *patientExaminer) Examine(q scoring.Question) (scoring.Opinion, error) {
	p.working.RUnlock()
	defer p.working.RLock()
	opinion, err := p.examiner.Examine(q)
	if !judge.IsWorthRetrying(err) || q.Result.Round > 1 {
		return opinion, err
	}
	<-p.slots
	select {
	case <-p.roundEnded:
	case <-p.ctx.Done():
	}
	p.slots <- struct{}{}
	if p.failedRetries.Load() >= mostFailedRetries {
		return opinion, err
	}
	retried, retryErr := p.examine(q, judge.Occasion{IsRetry: true})
	if retryErr != nil {
		p.failedRetries.Add(1)
		return opinion, err
	}
	p.failedRetries.Store(0)
	return retried, nil
}
