package hazard

import (
	"fmt"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var htmlSafe = lazyregexp.New(`(?i:(^|_)saniti[sz]|purif|^(html_?|conditional_|force_)?escape|^trusted|^safe)|` +
	`Saniti[sz]|Escape|` +
	`^(esc|clean|xss|filterXSS|createHTML|encodeURIComponent|format_html|render_to_string|innerHTML|outerHTML)$`)

// HTMLInjection finds values that reach a page as markup, with no escaping.
func HTMLInjection(f *source.File, _ int) []change.Hit {
	t := newTracer(f, htmlSafe)
	return scan(f, func(i int) string {
		if !t.injectsHTML(i) {
			return ""
		}
		return fmt.Sprintf("%s takes a value as markup; escape or sanitise it, or set it as text", t.Text(i))
	})
}

func (t *tracer) injectsHTML(i int) bool {
	switch t.Language {
	case source.Python:
		return t.Is(i, "mark_safe", "Markup") && t.isCall(i) && t.trace(t.argument(i, 0)).isBuilt()
	case source.Go:
		return t.Is(i, "HTML") && t.owner(i) == "template" && t.isCall(i) && t.trace(t.argument(i, 0)).unknowns() > 0
	default:
		return t.trace(t.markupAt(i)).unknowns() > 0
	}
}

// markupAt returns what a script gives to the sink at i. It is empty if i is no sink.
func (c code) markupAt(i int) expr {
	switch {
	case c.Is(i, "innerHTML", "outerHTML") && c.IsMember(i) && c.Is(i+1, "=", "+="):
		return c.exprAt(i + 2)
	case c.Is(i, "insertAdjacentHTML") && c.isCall(i):
		return c.argument(i, 1)
	case c.Is(i, "write", "writeln") && c.owner(i) == "document" && c.isCall(i):
		return c.argument(i, 0)
	case c.Reads(i, "dangerouslySetInnerHTML", "=", "{", "{", "__html", ":"):
		return c.exprAt(i + 6)
	case c.Reads(i, "dangerouslySetInnerHTML", ":", "{", "__html", ":"):
		return c.exprAt(i + 5)
	}
	return expr{code: c}
}
