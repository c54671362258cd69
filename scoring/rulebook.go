package scoring

import (
	"fmt"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/spec"
)

// A rulebook is all that judges the trials of one case.
type rulebook struct {
	checkid.Book
	// gatesScores says that the spec has limits on named scores.
	gatesScores bool
}

func (s *Scorer) rulebook(c *spec.Case) rulebook {
	return rulebook{checkid.Book{Case: c, JudgeHash: s.judgeHash}, len(s.spec.Scores) > 0}
}

// judgeHashOf digests what decides a judge's verdicts. Keys, addresses and time limits do not.
func judgeHashOf(j *spec.Judge) string {
	if j == nil {
		return ""
	}
	settings := fmt.Sprintf("%q", []any{j.Type, j.Command, j.Model, j.System, j.Parameters, j.Body, j.Reply})
	return strconv.FormatUint(uint64(checkid.Of("judge", settings)), 36)
}

// unmetIDs returns the conditions that a trial left unmet. One that was judged
// with its reasoning shows nothing about the answer alone: it does not fail
// those conditions, and does not prove them either.
func (b rulebook) unmetIDs(t *trial, r *Result) checkid.Set {
	if !b.KeepThinking {
		return checkid.SetOf(t.unmet)
	}
	ids := checkid.WithReasoning(t.unmet)
	if alone, _ := answerText(r, false); alone == t.answer.original {
		ids = append(ids, t.unmet...)
	} else if t.status == StatusPassed {
		ids = append(ids, b.Own()...)
	}
	return checkid.SetOf(ids)
}

// digest is empty for no text. Histories hold these, so the way they are made must not change.
func digest(text string) string {
	if text == "" {
		return ""
	}
	return strconv.FormatUint(xxhash.Sum64String(text)>>16, 36)
}

// promptHash digests what a variant is sent for a case. It is empty if that is just the case's input.
func (s *Scorer) promptHash(c *spec.Case, variant string) string {
	target := s.spec.Target
	for _, named := range s.spec.Targets {
		if named.Name == variant {
			target = named
		}
	}
	own, sent := c.Input, s.spec.Request(c, target)
	if len(c.Turns) > 0 {
		own = c.Turns[0].Input
	}
	if sent.Input.Text == own.Text && len(sent.Input.JSON) == len(own.JSON) && sent.System == "" {
		return ""
	}
	return digest(sent.Input.Text + string(sent.Input.JSON) + sent.System)
}
