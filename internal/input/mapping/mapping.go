// Package mapping reads the expressions that turn another tool's rows into results.
// Package results applies them.
package mapping

import (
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

// Read reads a spec's results section. Its mistakes go to the document.
func Read(v yamldoc.Value) *Mapping {
	m := &Mapping{Fields: map[string]*jq.Query{}}
	Section.Decode(v, m)
	return m
}

// Section lists the keys of a mapping.
var Section = func() yamldoc.Section[Mapping] {
	s := yamldoc.Section[Mapping]{Where: "under results", Closed: true, Keys: []yamldoc.Key[Mapping]{
		{Name: "rows", Set: func(m *Mapping, v yamldoc.Value) { m.Rows = jq.Read(v, "$file") }},
		{Name: "scores", Set: (*Mapping).readScores},
	}}
	for _, name := range []string{
		"id", "trial", "response", "passed", "reasons", "error", "latency_ms", "first_token_ms", "cost_usd",
		"input_tokens", "output_tokens", "usage", "cache_read_tokens", "cache_write_tokens",
		"model", "tool_calls", "thinking", "messages", "context", "state", "metadata",
		"input", "tags", "variant", "planned_trials",
	} {
		set := func(m *Mapping, v yamldoc.Value) { m.read(name, v) }
		s.Keys = append(s.Keys, yamldoc.Key[Mapping]{Name: name, Set: set})
	}
	return s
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
