package ledger

import (
	"fmt"
	"strings"
)

// A Change is a way in which a ledger differs from what was written.
type Change string

// The changes that Verify tells apart.
const (
	Edited    Change = "edited"
	Removed   Change = "removed"
	Reordered Change = "reordered"
)

// A Verification is the state of a ledger's chain.
type Verification struct {
	// Records counts those before any break, and Head is the hash of the last.
	Records int    `json:"verified_records"`
	Head    string `json:"head"`
	Break   *Break `json:"break,omitzero"`
}

// A Break is the first record that is not as it was written. For a removed
// record, Line is where it belongs. ID is empty if nothing is left to give it.
type Break struct {
	Change   Change `json:"change"`
	Line     int    `json:"line"`
	Sequence int    `json:"sequence"`
	ID       string `json:"id,omitzero"`
	Evidence string `json:"evidence"`
}

func (b Break) String() string {
	name := fmt.Sprintf("record %d", b.Sequence)
	if b.ID != "" {
		name += " (" + b.ID + ")"
	}
	return fmt.Sprintf("%s was %s: %s", name, b.Change, b.Evidence)
}

// Verify follows the chain to its first break. If knownHead is not empty, some
// record's hash must start with it, which shows that the end was not cut off.
func Verify(path, knownHead string) (Verification, error) {
	var v Verification
	var last entry
	hasHead := knownHead == ""
	for e, err := range entries(path) {
		if err != nil {
			return Verification{}, err
		}
		if v.Break == nil {
			v.Break = breakBetween(last, e)
		}
		switch {
		case v.Break == nil:
			last, v.Records, v.Head = e, e.Sequence, e.Hash
			hasHead = hasHead || strings.HasPrefix(e.Hash, knownHead)
		case v.Break.Change != Removed:
			return v, nil
		case e.Sequence == v.Break.Sequence: // It was only further on.
			v.Break = &Break{Reordered, e.number, e.Sequence, e.ID(),
				fmt.Sprintf("it belongs on line %d", v.Break.Line)}
			return v, nil
		}
	}
	if v.Break == nil && !hasHead {
		v.Break = &Break{Removed, last.number + 1, last.Sequence + 1, "",
			"no record has the expected head, so the end was cut off or the chain rewritten"}
	}
	return v, nil
}

// breakBetween returns nil if e follows last, which is zero before the first record.
func breakBetween(last, e entry) *Break {
	next := last.Sequence + 1
	switch {
	case e.isDamaged:
		return &Break{Edited, e.number, next, "", "the line is not a whole record"}
	case e.IsEdited:
		return &Break{Edited, e.number, next, e.ID(), "it does not match its hash"}
	case e.Sequence < next:
		return &Break{Reordered, e.number, e.Sequence, e.ID(),
			fmt.Sprintf("it follows record %d, as after a copy or a merge", last.Sequence)}
	case e.Sequence > next:
		gap := &Break{Removed, e.number, next, "", fmt.Sprintf("record %d is in its place", e.Sequence)}
		if e.Sequence == next+1 {
			gap.ID = Record{Hash: e.Previous}.ID()
		}
		return gap
	case e.Previous == last.Hash:
		return nil
	case next == 1:
		return &Break{Edited, e.number, next, e.ID(), "it is the first, yet names a record before it"}
	}
	return &Break{Edited, last.number, last.Sequence, last.ID(),
		fmt.Sprintf("record %d holds another hash for it, so one of the two was replaced", next)}
}
