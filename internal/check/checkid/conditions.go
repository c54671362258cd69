package checkid

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/check/series"
	"github.com/argate/argate/spec"
)

// The spec's keys for phrases.
const (
	ExpectedAll = "expected_all"
	ExpectedAny = "expected_any"
	Forbidden   = "forbidden"
)

// Conditions are those of a case, with the judge that reads its rubrics.
type Conditions struct {
	*spec.Case
	JudgeHash string
}

// JudgeHash digests what decides a judge's verdicts. Keys, addresses and time limits do not.
func JudgeHash(j *spec.Judge) string {
	if j == nil {
		return ""
	}
	settings := fmt.Sprintf("%q", []any{j.Type, j.Command, j.Model, j.System, j.Parameters, j.Body, j.Reply})
	return digest("judge", settings).String()
}

// OfPhrase ignores letter case, as matching does. With match: word a phrase
// is two conditions, so that the one on substrings outlives that edit.
func OfPhrase(key, phrase string, wholeWords bool) ID {
	if wholeWords {
		key += "+word"
	}
	return digest(key, strings.ToLower(phrase))
}

// OfNumber is the id of a cap or a setting.
func OfNumber(key string, value float64) ID {
	return digest(key, strconv.FormatFloat(value, 'g', -1, 64))
}

// CheckID is the id of one entry of the case's checks. How long a command may run is no part of it.
func (c Conditions) CheckID(k *spec.Check) ID {
	settings := k.Settings
	if command, _, hasTimeout := strings.Cut(settings, `;timeout="`); hasTimeout && k.Command != "" {
		settings = command + ";"
	}
	if k.Rubric != "" {
		settings += c.JudgeHash
	}
	if k.SeesReference {
		settings += c.Reference
	}
	return digest(k.Kind, settings)
}

// WithReasoning returns the ids of the same conditions when the reasoning
// counts as part of the answer. With keep_thinking a case has both.
func WithReasoning(ids []ID) []ID { return inSetting("keep_thinking", ids) }

// InTurn returns the ids that conditions have in one turn, so that the same
// phrase in two turns is two conditions.
func InTurn(i int, ids []ID) []ID { return inSetting(TurnName(i), ids) }

// TurnName is "turn 1" for the first turn. Stored ids depend on it.
func TurnName(i int) string { return "turn " + strconv.Itoa(i+1) }

func inSetting(setting string, ids []ID) []ID {
	twins := make([]ID, len(ids))
	for i, id := range ids {
		if id != OwnVerdict {
			twins[i] = digest(setting, strconv.Itoa(int(id)))
		}
	}
	return twins
}

// Turn returns those of one of the case's turns.
func (c Conditions) Turn(i int) Conditions { return Conditions{&c.Turns[i], c.JudgeHash} }

// All returns every id of the case and of its turns.
func (c Conditions) All() Set {
	ids := append(c.Own(), OwnVerdict)
	if c.KeepThinking {
		ids = append(ids, WithReasoning(ids)...)
	}
	for i := range c.Turns {
		ids = append(ids, InTurn(i, c.Turn(i).All())...)
	}
	return SetOf(ids)
}

// Own returns the ids of what the case itself asks. That includes the settings which
// no trial can fail, so that changing one counts as an edit.
func (c Conditions) Own() []ID {
	ids := make([]ID, 0, 8)
	addPhrases := func(key string, phrases []string) {
		for _, phrase := range phrases {
			ids = append(ids, OfPhrase(key, phrase, false))
			if c.WholeWords {
				ids = append(ids, OfPhrase(key, phrase, true))
			}
		}
	}
	addPhrases(ExpectedAll, c.ExpectedAll)
	addPhrases(ExpectedAny, c.ExpectedAny)
	addPhrases(Forbidden, c.Forbidden)
	if c.HasPhrases() {
		ids = append(ids, OfNumber("min_score", c.MinScore))
	}
	if len(c.ExpectedAny) > 0 { // One more alternative loosens the case.
		ids = append(ids, OfNumber("alternatives", float64(len(c.ExpectedAny))))
	}
	for i, limit := range series.CaseCaps(c.Case) {
		if limit != nil {
			ids = append(ids, OfNumber(series.All[i].Name, *limit))
		}
	}
	for i := range c.Checks {
		ids = append(ids, c.CheckID(&c.Checks[i]))
	}
	return ids
}

// Moved finds the added checks that are removed ones in another place: in another turn,
// or as format 1.1 stored them, with a command's timeout in the id.
func (c Conditions) Moved(removed, added Set) (successors Successors) {
	const noTurn, mostTurnsDeleted = -1, 32
	at := func(turn int, id ID) ID {
		if turn == noTurn {
			return id
		}
		return InTurn(turn, []ID{id})[0]
	}
	for turn := noTurn; turn < len(c.Turns); turn++ {
		part := c
		if turn != noTurn {
			part = c.Turn(turn)
		}
		for _, alias := range part.aliases() {
			successor := at(turn, alias.Check)
			for was := noTurn; added.Has(successor) && was < len(c.Turns)+mostTurnsDeleted; was++ {
				if old := at(was, alias.Of); removed.Has(old) {
					successors = append(successors, Successor{Of: old, Check: successor})
					removed, added = removed.Without(Set{old}), added.Without(Set{successor})
				}
			}
		}
	}
	return successors
}

// aliases pairs each of the case's own ids with those that it may have been stored under.
func (c Conditions) aliases() (aliases Successors) {
	for _, id := range slices.Concat(c.Own(), WithReasoning(c.Own())) {
		aliases = append(aliases, Successor{Of: id, Check: id})
	}
	for i := range c.Checks {
		k := &c.Checks[i]
		aliases = append(aliases, Successor{Of: digest(k.Kind, k.Settings), Check: c.CheckID(k)})
	}
	return aliases
}

// A Successor is a check that takes over the record of another.
type Successor struct{ Of, Check ID }

// Successors are those of one case in one run.
type Successors []Successor

// String returns the pairs as in "a>b c>d".
func (successors Successors) String() string {
	words := make([]string, len(successors))
	for i, s := range successors {
		words[i] = s.Of.String() + ">" + s.Check.String()
	}
	return strings.Join(words, " ")
}

// ParseSuccessors reads what [Successors.String] wrote, and skips any other word.
func ParseSuccessors(text string) (successors Successors) {
	for word := range strings.FieldsSeq(text) {
		var of, successor Set
		before, after, _ := strings.Cut(word, ">")
		if of.parse(before) == nil && successor.parse(after) == nil && len(of)*len(successor) == 1 {
			successors = append(successors, Successor{Of: of[0], Check: successor[0]})
		}
	}
	return successors
}
