package report

import (
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
)

// describeBasis says what a run was compared with, if that is known.
func describeBasis(e *scoring.Evaluation) string {
	b := e.ComparedWith
	if b == nil {
		return ""
	}
	var with []string
	switch b.Kind {
	case scoring.HistoryBaseline:
		with = append(with, figure.Count(b.Runs, "run")+" of the history "+strconv.Quote(b.Path))
	case scoring.ReportBaseline:
		with = append(with, "the report "+strconv.Quote(b.Path))
	case scoring.NoBaseline:
	}
	if e.Control != "" {
		with = append(with, "the control "+strconv.Quote(e.Control))
	}
	switch {
	case len(with) > 0:
		return "Compared with " + strings.Join(with, " and ")
	case b.Path != "": // The finding of a first run says so.
		return ""
	}
	return "Compared with nothing"
}

// opening gives the sentences under the verdict: the first reasons, and then the basis, which is never cut.
func (d document) opening() []string {
	sentences := abridge(d.reasons, shownReasons)
	if d.basis == "" {
		return sentences
	}
	return append(slices.Clip(sentences), d.basis)
}
