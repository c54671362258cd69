//go:build unix

package evaluate

import (
	"fmt"
	"testing"

	"github.com/argate/argate/spec"
)

func TestAJudgeThatIsDownIsNotAskedEverythingTwice(t *testing.T) {
	const answers = 30
	e := examinerWith(t, "exit 3")
	e.spec.Judge.MaxCalls = 2 * answers
	p := newPatientExaminer(e, 1)
	for i := range answers {
		q := question(spec.Check{Rubric: "It is civil."})
		q.Answer = fmt.Sprint("Answer ", i)
		p.start(func() { _, _ = p.Examine(q) })
	}
	if calls := p.JudgeUsage().Calls; calls > answers {
		t.Errorf("%d calls before the round ended", calls)
	}
	if err := p.wait(); err != nil || p.JudgeUsage().Calls != answers+mostFailedRetries {
		t.Errorf("%d calls (%v)", p.JudgeUsage().Calls, err)
	}
}
