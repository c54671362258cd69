// Package yamldoc reads YAML that people type. It keeps scalars as the text
// that was typed, and collects every mistake with its line instead of stopping
// at the first.
package yamldoc

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
)

// A Decoder gathers the mistakes and doubts found in a set of files. The zero
// Decoder is ready to use.
type Decoder struct {
	// Homes says where each well-known key belongs, so that one
	// found elsewhere is reported as misplaced.
	Homes map[string]Home
	// LongList names the top-level key whose list may be too long to hold at once. See [Value.All].
	LongList string

	longLists map[*yaml.Node]*longList
	fileOrder []string
	mistakes  []*problem.Problem
	seen      map[problem.Problem]bool
	doubts    []*doubt
	doubtOf   map[string]*doubt

	notations map[string]*rows.Notation
	// tokens is reused for each value of each record.
	tokens      jsontext.Decoder
	unknownKeys map[unknownKey]keyVerdict
}

// A doubt is a warning, told once however many lines repeat it.
type doubt struct {
	first   *problem.Problem
	repeats int
}

const mostListed = 100

// Report records a mistake. One that an alias repeats is recorded once.
func (d *Decoder) Report(err error) {
	var p *problem.Problem
	if !errors.As(err, &p) {
		p = problem.At("spec", 0, "%v", err)
	}
	if d.seen[*p] {
		return
	}
	if d.seen == nil {
		d.seen = map[problem.Problem]bool{}
	}
	d.seen[*p] = true
	d.mistakes = append(d.mistakes, p)
	if !slices.Contains(d.fileOrder, p.File) {
		d.fileOrder = append(d.fileOrder, p.File)
	}
}

// Warn records a doubt.
func (d *Decoder) Warn(p *problem.Problem) {
	if known := d.doubtOf[p.Message]; known != nil {
		if *known.first != *p {
			known.repeats++
		}
		return
	}
	if d.doubtOf == nil {
		d.doubtOf = map[string]*doubt{}
	}
	d.doubtOf[p.Message] = &doubt{first: p}
	d.doubts = append(d.doubts, d.doubtOf[p.Message])
}

func (d *Decoder) notationOf(file string) *rows.Notation {
	if d.notations == nil {
		d.notations = map[string]*rows.Notation{}
	}
	if d.notations[file] == nil {
		d.notations[file] = &rows.Notation{}
	}
	return d.notations[file]
}

// Failed reports whether a mistake has been recorded.
func (d *Decoder) Failed() bool { return len(d.mistakes) > 0 }

// Mistakes returns how many have been recorded.
func (d *Decoder) Mistakes() int { return len(d.mistakes) }

// Err returns all the mistakes as one error, a line for each, in file order.
func (d *Decoder) Err() error {
	slices.SortStableFunc(d.mistakes, func(a, b *problem.Problem) int {
		return cmp.Or(slices.Index(d.fileOrder, a.File)-slices.Index(d.fileOrder, b.File), a.Line-b.Line)
	})
	var listed []error
	for _, mistake := range d.mistakes[:min(len(d.mistakes), mostListed)] {
		listed = append(listed, mistake)
	}
	if rest := len(d.mistakes) - len(listed); rest > 0 {
		listed = append(listed, fmt.Errorf("and %d more mistakes", rest))
	}
	return errors.Join(listed...)
}

// Warnings returns the doubts, each as "file:line: message".
func (d *Decoder) Warnings() []string {
	var warnings []string
	for _, doubt := range d.doubts[:min(len(d.doubts), mostListed)] {
		text := doubt.first.Error()
		if doubt.repeats > 0 {
			text += fmt.Sprintf(" (and %d more like it)", doubt.repeats)
		}
		warnings = append(warnings, text)
	}
	if rest := len(d.doubts) - len(warnings); rest > 0 {
		warnings = append(warnings, fmt.Sprintf("and %d more warnings", rest))
	}
	return warnings
}
