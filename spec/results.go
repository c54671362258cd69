package spec

import (
	"strings"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/yamldoc"
)

// A Mapping says how the rows of another tool's files become results.
type Mapping struct {
	// Rows selects the rows in each JSON value of a file. It may be nil.
	Rows *jq.Query
	// Fields holds an expression for each field of a result that is mapped. One
	// score's is under "scores.NAME". All may use $file.
	Fields map[string]*jq.Query
}

var mappingSection = func() yamldoc.Section[Mapping] {
	section := yamldoc.Section[Mapping]{Where: "under results", Closed: true, Keys: []yamldoc.Key[Mapping]{
		{Name: "rows", Set: func(m *Mapping, v yamldoc.Value) { m.Rows = jq.Read(v, "$file") }},
		{Name: "scores", Set: (*Mapping).readScores},
	}}
	for _, name := range []string{
		"id", "trial", "response", "passed", "reasons", "error", "latency_ms", "cost_usd", "input_tokens", "output_tokens", "usage",
		"cache_read_tokens", "cache_write_tokens",
		"model", "tool_calls", "thinking", "messages", "context", "state", "metadata", "input", "tags", "variant", "planned_trials",
	} {
		section.Keys = append(section.Keys, yamldoc.Key[Mapping]{Name: name, Set: func(m *Mapping, v yamldoc.Value) { m.read(name, v) }})
	}
	return section
}()

func (m *Mapping) read(field string, v yamldoc.Value) { m.Fields[field] = jq.Read(v, "$file") }

func (m *Mapping) readScores(scores yamldoc.Value) {
	if !scores.IsMapping() {
		m.read("scores", scores)
		return
	}
	for name, v := range scores.Entries() {
		m.read("scores."+name, v)
	}
}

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

func (l *loader) readMapping(v yamldoc.Value) {
	l.Results = &Mapping{Fields: map[string]*jq.Query{}}
	mappingSection.Decode(v, l.Results)
}
