package evaluate

import (
	"github.com/argate/argate/internal/latest"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// keep makes a test's answers the latest. e is nil if the test ended with an error, which is then all that it reports.
func keep(answers *latest.Run, e *scoring.Evaluation, filter spec.Filter) {
	if warnings := answers.Keep(e, e != nil && filter.IsZero()); e != nil {
		e.Warnings = append(e.Warnings, warnings...)
	}
}
