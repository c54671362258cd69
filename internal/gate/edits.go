package gate

import (
	"slices"
	"strings"

	"github.com/argate/argate/scoring"
)

// edits says what is new in the run's model, prompt and inputs. What either side does not know is not new.
func (g *gate) edits() (edits scoring.Edits) {
	if before, now := g.memory.Setup, g.run.Setup; before != nil && now != nil {
		isNew := func(model string) bool { return !slices.Contains(before.Models, model) }
		if len(before.Models) > 0 && slices.ContainsFunc(now.Models, isNew) {
			edits.Models, edits.ModelsBefore = now.Models, before.Models
		}
		edits.Prompt = differ(before.SystemHash, now.SystemHash)
	}
	for _, c := range g.cases {
		switch {
		case c.known == nil:
		case differ(c.known.InputHash, c.InputHash):
			edits.Inputs++
		case c.known.Asked != "" && !c.wasBroken() && !c.units[0].failedLast(): // So Asked is of the latest run.
			prompt, isSameInput := strings.CutPrefix(c.known.Asked, c.InputHash)
			edits.Prompt = edits.Prompt || isSameInput && c.InputHash != "" && prompt != c.PromptHash
		}
	}
	return edits
}

func differ(a, b string) bool { return a != "" && b != "" && a != b }
