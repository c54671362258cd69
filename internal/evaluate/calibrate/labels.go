package calibrate

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const (
	idColumn      = "id"
	passedColumn  = "passed"
	trialColumn   = "trial"
	variantColumn = "variant"
	answerColumn  = "answer"
)

var labelLayout = rows.Layout{Columns: []string{idColumn, passedColumn, trialColumn, variantColumn, answerColumn}}

// A label is a person's verdict on one answer.
type label struct {
	passed bool
	place  scoring.Place
}

// A labelReader gives the rows of a file to the answers that they name.
type labelReader struct {
	suite *Suite
	// byID also has each id as a sample writes it.
	byID map[string]*Case
	// changed are the ids whose row shows another answer than the results have.
	changed   []string
	ofAnother int
}

// ReadLabels puts a file's labels on the suite's answers. A row with an empty
// "passed" is not labelled yet.
func ReadLabels(path string, s *Suite) error {
	file, err := os.Open(path)
	if err != nil {
		return files.Problem(path, 0, err)
	}
	defer file.Close()
	reader := labelReader{suite: s, byID: map[string]*Case{}}
	for _, c := range s.Cases {
		reader.byID[spec.Key(cell(c.id()))] = c
	}
	for key, c := range s.byID {
		reader.byID[key] = c
	}
	const mostMistakes = 5
	var mistakes []error
	for record, err := range rows.Read(path, file, labelLayout) {
		if err != nil {
			return err
		}
		if err := reader.add(record); err != nil {
			mistakes = append(mistakes, problem.At(path, record.Line, "%v", err))
		}
	}
	if more := len(mistakes) - mostMistakes; more > 0 {
		mistakes = append(mistakes[:mostMistakes], problem.At(path, 0, "and %s", figure.Count(more, "more mistake")))
	}
	if len(mistakes) > 0 {
		return errors.Join(mistakes...)
	}
	return reader.finish(path)
}

func (r *labelReader) finish(path string) error {
	s := r.suite
	if len(r.changed) > 0 {
		s.Warnings = append(s.Warnings, fmt.Sprintf("%s shows other answers than the results have, for %s; "+
			"a label holds only for the answer that was read, so use the results that the sample came from",
			problem.Quote(path), problem.QuoteSome(r.changed)))
	}
	labelled := 0
	for _, c := range s.Cases {
		if slices.ContainsFunc(c.Answers, func(a *Answer) bool { return a.label != nil }) {
			labelled++
		}
	}
	switch {
	case labelled >= fewestLabels:
		return nil
	case r.ofAnother > 0:
		return problem.At(path, 0,
			"there are labels for %s of the variant %s, and at least %d are needed; check --target",
			figure.Count(labelled, "case"), problem.Quote(s.Variant), fewestLabels)
	}
	return problem.At(path, 0,
		`there are labels for %s, and at least %d are needed; write yes or no in a column named "passed"`,
		figure.Count(labelled, "case"), fewestLabels)
}

func (r *labelReader) add(record rows.Record) error {
	get := func(column string) string {
		if value := record.Fields.Get(column); value != nil && value.Kind() != 'n' {
			return strings.TrimSpace(rows.Text(value))
		}
		return ""
	}
	id, variant := get(idColumn), get(variantColumn)
	isVariant := func(name string) bool {
		return name == "" || variant == "" || variant == name || variant == cell(name)
	}
	if get(passedColumn) == "" {
		return nil
	}
	if !isVariant(r.suite.Variant) {
		r.ofAnother++
		return nil
	}
	passed, ok := rows.ParseBool(get(passedColumn))
	c := r.byID[spec.Key(id)]
	switch {
	case !ok:
		return fmt.Errorf(`"passed" cannot be %s; write yes or no, or leave it empty`, problem.Quote(get(passedColumn)))
	case id == "":
		return errors.New(`this label has no "id"; add it`)
	case c == nil:
		return r.unknown(id)
	case !isVariant(c.variant()):
		return fmt.Errorf("this label is for the variant %s, and the result is of %s; pick one with --target",
			problem.Quote(variant), problem.Quote(c.variant()))
	}
	answer, err := c.answerOf(get(trialColumn))
	if err != nil {
		return err
	}
	if was := answer.label; was != nil && was.passed != passed {
		return fmt.Errorf("%s has the opposite label on line %d; keep one", problem.Quote(id), was.place.Line)
	}
	answer.label = &label{passed, scoring.Place{File: record.File, Line: record.Line}}
	if shown, text := get(answerColumn), answer.text(); shown != "" && text != "" && !isSameText(shown, text) {
		r.changed = append(r.changed, id)
	}
	return nil
}

// isSameText allows for what a spreadsheet does to line breaks and to a leading apostrophe.
func isSameText(shown, text string) bool {
	tidy := func(s string) string { return strings.TrimLeft(strings.Join(strings.Fields(cell(s)), " "), "'") }
	return tidy(shown) == tidy(text)
}

func (r *labelReader) unknown(id string) error {
	var ids []string
	for _, c := range r.suite.Cases {
		ids = append(ids, c.id())
	}
	return fmt.Errorf("no result has the id %s; correct or remove this label (the ids are %s)", problem.Quote(id),
		problem.QuoteSome(ids))
}

// answerOf needs no trial where the case has one answer, or the same one every time.
func (c *Case) answerOf(trial string) (*Answer, error) {
	trials := c.trials()
	if trial == "" {
		first := c.Answers[0].text()
		if slices.ContainsFunc(c.Answers[1:], func(a *Answer) bool { return first == "" || a.text() != first }) {
			return nil, fmt.Errorf(`%s has %d trials, and a label is for one answer; say which in a column named `+
				`"trial"`,
				problem.Quote(c.id()), len(trials))
		}
		return c.Answers[0], nil
	}
	number, err := rows.ParseNumber(trial)
	if at := slices.IndexFunc(trials, func(t int) bool { return float64(t) == number }); err == nil && at >= 0 {
		return c.Answers[at], nil
	}
	return nil, fmt.Errorf("%s has no trial %s; its trials go from %d to %d",
		problem.Quote(c.id()), problem.Quote(trial), slices.Min(trials), slices.Max(trials))
}
