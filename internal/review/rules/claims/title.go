// Package claims checks what is said about a change against what was done, as an agent's transcript shows it.
package claims

import (
	"context"
	"fmt"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var placeholder = lazyregexp.New(`(?i)^[\pP\s]*(wip|work in progress|draft|todo|tbd|te?mp|test|untitled|title|pr|` +
	`pull request|misc|stuff|updates?|changes?|fix(es)?)?[\pP\s]*$`)

// Title finds a title that breaks the spec's pattern or, with no pattern, says nothing.
func Title(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	title, pattern := strings.TrimSpace(d.Title), d.Config.TitlePattern
	var message string
	switch {
	case d.Title == "":
		return change.Outcome{Skipped: true}, nil
	case pattern != nil && !pattern.MatchString(title):
		message = fmt.Sprintf("The title does not match the pattern %q; reword it", pattern)
	case pattern == nil && placeholder.MatchString(title):
		message = fmt.Sprintf("The title %s is a placeholder; say what the change does", problem.Quote(title))
	default:
		return change.Outcome{}, nil
	}
	return change.Outcome{Hits: []change.Hit{{Message: message, Evidence: title}}}, nil
}
