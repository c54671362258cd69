// Package checkid names each phrase, cap and check of a case by a digest of what it
// asks, so that a later run can tell which of them an edit touched.
//
// [Conditions] give a case's ids, and [Results] says which of them its trials met.
package checkid

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// An ID identifies one condition of a case by a digest of what it asks. An
// edit makes it another check.
type ID uint32

// OwnVerdict is the check that every case has: the result is not marked as
// failed. No edit of the spec can excuse failing it.
const OwnVerdict ID = 0

// digest returns the check that a key and its settings make. Histories hold
// these digests, so the way they are made must not change.
func digest(key, settings string) ID {
	return ID(xxhash.Sum64String(key+"="+settings)>>40) | 1<<24
}

// String returns the digest in base 36.
func (id ID) String() string { return strconv.FormatUint(uint64(id), 36) }

// A Set is in order, with no repeats.
type Set []ID

// SetOf sorts checks in place and drops the repeats.
func SetOf(checks []ID) Set {
	slices.Sort(checks)
	return slices.Compact(checks)
}

// Union returns a new set, unless other adds nothing.
func (s Set) Union(other Set) Set {
	if !slices.ContainsFunc(other, func(c ID) bool { return !s.Has(c) }) {
		return s
	}
	return SetOf(slices.Concat(s, other))
}

// Has reports whether the set holds c.
func (s Set) Has(c ID) bool {
	_, found := slices.BinarySearch(s, c)
	return found
}

// Without returns a new set of the checks that other lacks.
func (s Set) Without(other Set) Set { return slices.DeleteFunc(slices.Clone(s), other.Has) }

// Within returns a new set of the checks that other has too.
func (s Set) Within(other Set) Set {
	return slices.DeleteFunc(slices.Clone(s), func(c ID) bool { return !other.Has(c) })
}

// MarshalText writes the digests in base 36, with a space between them.
func (s Set) MarshalText() ([]byte, error) { return s.appendTo(nil), nil }

func (s Set) appendTo(text []byte) []byte {
	for i, c := range s {
		if i > 0 {
			text = append(text, ' ')
		}
		text = strconv.AppendUint(text, uint64(c), 36)
	}
	return text
}

// UnmarshalText reads what MarshalText wrote.
func (s *Set) UnmarshalText(text []byte) error { return s.parse(string(text)) }

func (s *Set) parse(text string) error {
	var checks []ID
	for word := range strings.FieldsSeq(text) {
		if checks == nil {
			checks = make([]ID, 0, 1+strings.Count(text, " "))
		}
		id, err := strconv.ParseUint(word, 36, 32)
		if err != nil {
			return fmt.Errorf("%q is not the digest of a check", word)
		}
		checks = append(checks, ID(id))
	}
	*s = SetOf(checks)
	return nil
}

// Results says which of a case's checks its trials met.
type Results struct {
	All Set
	// Tolerated were not met by a trial that passed all the same, as when three
	// of four phrases are enough.
	Tolerated Set
	Failures  []Failure
}

// A Failure counts the failed trials that left the same checks unmet.
type Failure struct {
	Unmet  Set
	Trials int
}

// Add counts a trial, and keeps the failures in an order that does not depend
// on that of the trials.
func (r *Results) Add(unmet Set, passed bool) {
	if passed {
		r.Tolerated = r.Tolerated.Union(unmet)
		return
	}
	byUnmet := func(f Failure, unmet Set) int { return slices.Compare(f.Unmet, unmet) }
	at, found := slices.BinarySearchFunc(r.Failures, unmet, byUnmet)
	if !found {
		r.Failures = slices.Insert(r.Failures, at, Failure{Unmet: unmet})
	}
	r.Failures[at].Trials++
}

// String returns one short line, since every case of a report has one: all
// the checks, the tolerated ones, then each failure, as in "0 a b c;c;2:a b".
func (r Results) String() string {
	text := r.Tolerated.appendTo(append(r.All.appendTo(make([]byte, 0, 128)), ';'))
	for _, f := range r.Failures {
		text = strconv.AppendInt(append(text, ';'), int64(f.Trials), 10)
		text = f.Unmet.appendTo(append(text, ':'))
	}
	return string(text)
}

// Parse reads what [Results.String] wrote. Any other text gives the zero Results, as
// does a run that did not record its checks.
func Parse(text string) (r Results) {
	all, rest, _ := strings.Cut(text, ";")
	tolerated, failures, _ := strings.Cut(rest, ";")
	err := cmp.Or(r.All.parse(all), r.Tolerated.parse(tolerated))
	for failure := range strings.FieldsFuncSeq(failures, func(r rune) bool { return r == ';' }) {
		count, unmet, _ := strings.Cut(failure, ":")
		trials, countErr := strconv.ParseUint(count, 10, 30)
		f := Failure{Trials: int(trials)}
		err = cmp.Or(err, countErr, f.Unmet.parse(unmet))
		r.Failures = append(r.Failures, f)
	}
	if err != nil {
		return Results{}
	}
	return r
}
