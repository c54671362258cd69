package report

import (
	"io"
	"strings"

	"github.com/argate/argate/internal/text/safetext"
)

func writeSummary(w io.Writer, r *Report, o Options) error {
	doc := r.document()
	var out strings.Builder
	out.WriteString(shout(doc.verdict) + ": " + plain(doc.headline) + "\n")
	for _, reason := range append(doc.leadSentences(), doc.opening()...) {
		out.WriteString("  - " + plain(reason) + "\n")
	}
	if doc.next.line != "" {
		out.WriteString(doc.next.lead + "\n  " + safetext.Line(doc.next.line) + "\n")
	}
	if doc.only != nil {
		t := newTerminal(doc, o)
		t.wholes(*doc.only)
		out.WriteString(t.out.String())
	}
	_, err := io.WriteString(w, out.String())
	return err
}
