package hazard

import (
	"fmt"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// DynamicEval finds text that is run as code and is not a constant.
func DynamicEval(f *source.File, _ int) []change.Hit {
	t := newTracer(f, nil)
	isBuiltIn := map[string]bool{
		"eval":     f.Language != source.Go && !t.declares("eval"),
		"exec":     f.Language == source.Python && !t.declares("exec"),
		"Function": f.Language.IsScript() && !t.declares("Function"),
	}
	return scan(f, func(i int) string {
		isGlobal := !t.IsMember(i) || t.Is(i-2, "window", "globalThis", "global", "builtins")
		if !isBuiltIn[t.Text(i)] || !isGlobal || !t.isCall(i) {
			return ""
		}
		texts := []expr{t.argument(i, 0)}
		if t.Is(i, "Function") {
			texts = t.arguments(i)
		}
		for _, text := range texts {
			if t.trace(text).unknowns() > 0 {
				return fmt.Sprintf("%s runs text that is not a constant as code; parse the data, "+
					"or look the action up in a table", t.Text(i))
			}
		}
		return ""
	})
}
