package results

import (
	"fmt"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
)

// numberFilter tells apart the filters of an older lm-evaluation-harness, which logs a document's
// responses once for each filter, in the task's order, and does not name it. seen is the file's count.
func numberFilter(seen map[string]int, record rows.Record, result *scoring.Result) {
	if record.Fields.Has("filter") {
		return
	}
	key := result.ID + " " + digest(record.Fields.Get("resps").Clone())
	if seen[key]++; seen[key] > 1 {
		filter := fmt.Sprint("filter ", seen[key])
		result.ID += " [" + filter + "]"
		result.Tags = append(result.Tags, filter)
	}
}
