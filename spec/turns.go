package spec

import (
	"slices"

	"github.com/argate/argate/internal/input/yamldoc"
)

var turnKeys = []string{"input", "reference", "expected_all", "expected_any", "forbidden", "match", "keep_thinking", "min_score", "checks"}

var turnSection = yamldoc.Section[draft]{Where: "in a turn", Closed: true, Keys: slices.DeleteFunc(
	slices.Clone(caseSection.Keys), func(key yamldoc.Key[draft]) bool { return !slices.Contains(turnKeys, key.Name) },
)}

// holdsTurns tells a conversation from a user's own key, such as a count or a list of messages.
func holdsTurns(v yamldoc.Value) bool {
	items := v.Items()
	return v.IsList() && len(items) > 0 &&
		(slices.ContainsFunc(items, hasKeyOf(turnKeys...)) || !slices.ContainsFunc(items, yamldoc.Value.IsMapping))
}

// readTurns gives each turn the case's way of matching. A turn may be just its input.
func (l *loader) readTurns(d *draft) []draft {
	items := d.turns.Items()
	if !d.Input.isEmpty() && len(items) > 0 {
		if slices.ContainsFunc(items, yamldoc.Value.IsMapping) {
			d.turns.Fail("a case with turns takes its inputs from them; make the case's input the first turn")
		} else {
			d.turns.Warn("turns is ignored, as the case has an input; make that the first turn, or start a key of your own with x-")
		}
		return nil
	}
	turns := make([]draft, len(items))
	for i, item := range items {
		turn := &turns[i]
		turn.Case = Case{
			ID: d.ID, Description: d.Description, Tags: d.Tags, Vars: d.Vars,
			MinScore: d.MinScore, WholeWords: d.WholeWords, KeepThinking: d.KeepThinking,
		}
		turn.File, turn.Line = item.Place()
		if item.IsMapping() {
			turnSection.Decode(item, turn)
		} else {
			turn.Input, turn.uses = input(item), usesIn(item)
		}
	}
	return turns
}
