package spec

import (
	"slices"

	"github.com/argate/argate/internal/input/yamldoc"
)

var turnKeys = []string{
	"input", filesKey, "reference", "expected_all", "expected_any", "forbidden", "match", "keep_thinking", "min_score",
	"checks",
}

var turnSection = yamldoc.Section[draft]{Where: "in a turn", Closed: true, Keys: slices.DeleteFunc(
	slices.Clone(caseSection.Keys), func(key yamldoc.Key[draft]) bool { return !slices.Contains(turnKeys, key.Name) },
)}

// readTurns gives each turn the case's way of matching. A turn may be just its input.
func (l *loader) readTurns(d *draft) []draft {
	items := d.turns.Items()
	switch {
	case len(items) == 0:
		return nil
	case !d.turns.IsList():
		d.turns.Fail("turns must be a list, not %s; write it like [Hello, {input: Bye, forbidden: sorry}]",
			d.turns.Describe())
		return nil
	case !d.Input.isEmpty():
		d.turns.Fail("a case with turns takes its inputs from them; make the case's input the first turn")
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
