package spec

import (
	"github.com/argate/argate/internal/input/mapping"
	"github.com/argate/argate/internal/input/yamldoc"
)

// A Mapping says how the rows of another tool's files become results. It is opaque:
// its fields may change in any release.
type Mapping = mapping.Mapping

func (l *loader) readMapping(v yamldoc.Value) { l.Results = mapping.Read(v) }
