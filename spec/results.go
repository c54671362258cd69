package spec

import (
	"strings"

	"github.com/argate/argate/internal/input/mapping"
	"github.com/argate/argate/internal/input/yamldoc"
)

// A Mapping says how the rows of another tool's files become results. It is opaque:
// its fields may change in any release.
type Mapping = mapping.Mapping

// holdsExpressions tells a mapping from a user's own notes, such as {path: ./out.json}.
func holdsExpressions(results yamldoc.Value) bool {
	if !results.IsMapping() {
		return false
	}
	for _, v := range results.Entries() {
		if !v.IsScalar() || v.IsNull() {
			continue
		}
		if rest, ok := strings.CutPrefix(v.Text(), "."); ok && !strings.Contains(rest, "/") {
			return true
		}
	}
	return hasKeyOf("rows", "id", "response", "passed", "scores")(results)
}

func (l *loader) readMapping(v yamldoc.Value) { l.Results = mapping.Read(v) }
