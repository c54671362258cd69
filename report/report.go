// Package report writes a verdict for programs and for people.
//
// Start with [FromEvaluation] for a run of package scoring, or [FromTrend] for an
// analysis of package trend. Then call [Report.Write] with a [Format].
//
// Users' and models' text stays text in every format. It cannot become markup,
// steer a terminal or run as a command in a CI log.
package report

import (
	"io"

	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/trend"
)

// A Report is ready to be written in any Format. It is safe for concurrent use.
type Report struct{ document *report.Report }

// FromEvaluation returns the report of an evaluation, which must not change afterwards.
func FromEvaluation(e *scoring.Evaluation) *Report { return &Report{report.FromEvaluation(e)} }

// FromTrend returns the report of an analysis, which must not change afterwards.
func FromTrend(a *trend.Analysis) *Report { return &Report{report.FromTrend(a)} }

// A Format is a value of the command line's --format.
type Format string

// The formats.
const (
	JSON        = Format(report.JSON)        // Everything, for programs.
	Table       = Format(report.Table)       // For a terminal. It leaves out warnings.
	Markdown    = Format(report.Markdown)    // For a pull request or a job summary.
	JUnit       = Format(report.JUnit)       // For a CI system's test view.
	Summary     = Format(report.Summary)     // The verdict and its reasons. It leaves out warnings.
	HTML        = Format(report.HTML)        // One self-contained page, for a browser.
	SARIF       = Format(report.SARIF)       // What is wrong at places in files, for code scanning.
	Annotations = Format(report.Annotations) // GitHub Actions log commands that mark failing cases.
)

// Options fit a report to where it is shown. The zero value suits most places.
type Options struct {
	// Color lets Table use ANSI colours.
	Color bool
	// Width is how many terminal columns Table may fill. Zero means 100.
	Width int
	// MaxBytes bounds Markdown, which shortens its lists to fit. Zero means a
	// size that fits a GitHub comment.
	MaxBytes int
}

// Write writes the report to w.
func (r *Report) Write(w io.Writer, f Format, o Options) error {
	return r.document.Write(w, report.Format(f), report.Options{Color: o.Color, Width: o.Width, MaxBytes: o.MaxBytes})
}
