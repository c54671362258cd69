// Package report turns each gate's result into one document, and writes that in
// every format.
//
// Start with a From function, such as [FromEvaluation], and then [Report.Write].
// No format lets users' or models' text become markup or a command.
package report

import (
	"fmt"
	"io"
	"sync"
)

// A Report is a gate's result, ready to be written in any Format. It is safe
// for concurrent use.
type Report struct {
	// data is marshalled as the JSON report.
	data     any
	document func() document
}

// newReport calls build at most once, and not at all for JSON.
func newReport(data any, build func() document) *Report {
	return &Report{data: data, document: sync.OnceValue(build)}
}

// A Format is a way to write a Report.
type Format string

// The formats.
const (
	JSON        Format = "json"        // Everything, for programs.
	Table       Format = "table"       // For a terminal. It leaves out warnings.
	Markdown    Format = "markdown"    // For a pull request or a job summary.
	JUnit       Format = "junit"       // For a CI system's test view.
	Summary     Format = "summary"     // The verdict and its reasons. It leaves out warnings.
	HTML        Format = "html"        // One self-contained page, for a browser.
	SARIF       Format = "sarif"       // What is wrong at places in files, for code scanning.
	Annotations Format = "annotations" // GitHub Actions log commands that mark failing cases.
)

var writers = []struct {
	format Format
	write  func(io.Writer, *Report, Options) error
}{
	{JSON, writeJSON},
	{Table, writeTable},
	{Markdown, writeMarkdown},
	{JUnit, writeJUnit},
	{Summary, writeSummary},
	{HTML, writeHTML},
	{SARIF, writeSARIF},
	{Annotations, writeAnnotations},
}

// Formats lists every format that Write accepts.
func Formats() []Format {
	formats := make([]Format, len(writers))
	for i, writer := range writers {
		formats[i] = writer.format
	}
	return formats
}

// Options fit a report to where it is shown. The zero value suits most places.
type Options struct {
	// Color lets Table use ANSI colours.
	Color bool
	// Width is how many terminal columns Table may fill. Zero means 100.
	Width int
	// MaxBytes bounds Markdown, which shortens its lists to fit. Zero means a
	// size that fits a GitHub comment.
	MaxBytes int
	// Fragment makes HTML only what goes inside the page's main element.
	Fragment bool
	// Links, if set, lets HTML link cases and runs to pages of their own.
	Links Links
}

// Links gives the addresses of pages. An empty address makes no link.
type Links interface {
	// Case is the page of a case in the run that is reported on.
	Case(id string) string
	// Run is the page of a history's run, or of a ledger's record.
	Run(id string) string
}

// Write writes the report to w.
func (r *Report) Write(w io.Writer, f Format, o Options) error {
	for _, writer := range writers {
		if writer.format == f {
			return writer.write(w, r, o)
		}
	}
	return fmt.Errorf("unknown report format %q; use one of %v", f, Formats())
}
