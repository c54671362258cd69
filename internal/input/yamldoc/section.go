package yamldoc

import (
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/problem"
)

// A Key is one key of a mapping that is read into a T.
type Key[T any] struct {
	Name string
	// Set is not called for a null, which stands for an unset key.
	Set func(*T, Value)
}

// A Section lists the keys that one kind of mapping may hold.
type Section[T any] struct {
	// Where names the section in messages: "under global", "on a case".
	Where string
	Keys  []Key[T]
	// Closed sections have no room for users' own keys, other than x- keys.
	Closed bool
	// KeyFor, if set, returns the key that means what an unknown one does, or "". Such a key is a mistake.
	KeyFor func(unknown string) string
}

// Names returns the names of the section's keys.
func (s *Section[T]) Names() []string {
	names := make([]string, len(s.Keys))
	for i, key := range s.Keys {
		names[i] = key.Name
	}
	return names
}

// A Home is where a key belongs.
type Home struct {
	// Where is that of the key's [Section].
	Where string
	// IsWord marks an everyday word, such as "target". Outside its home, a key that
	// only resembles it is the user's own, and so is a column of data with that name.
	IsWord bool
}

// Decode reads a mapping into target. A misspelt or misplaced key is a mistake.
// Any other unknown key is ignored with a warning, and returned.
func (s *Section[T]) Decode(mapping Value, target *T) (ignored []Value) {
	for name, value := range mapping.Entries() {
		at := slices.IndexFunc(s.Keys, func(key Key[T]) bool { return key.Name == name })
		switch {
		case at < 0:
			if !IsNote(name) && !s.refuse(value) {
				ignored = append(ignored, value)
			}
		case !value.IsNull():
			s.Keys[at].Set(target, value)
		}
	}
	return ignored
}

// RefuseSlip records a mistake at a row of data if a column, which is no key of the section, is a slip for one.
func (s *Section[T]) RefuseSlip(row Value, column string) {
	if verdict := s.judgeUnknown(row.decoder, column); verdict.isSlip {
		row.Fail("%s", verdict.message)
	}
}

// refuse reports an unknown key, and returns whether it is a mistake.
func (s *Section[T]) refuse(value Value) bool {
	verdict := s.judgeUnknown(value.decoder, value.name)
	if verdict.isMistake {
		value.Fail("%s", verdict.message)
	} else {
		value.Warn("%s", verdict.message)
	}
	return verdict.isMistake
}

type unknownKey struct{ where, name string }

type keyVerdict struct {
	message string
	// isSlip marks the mistakes that are ones even among a dataset's own columns.
	isMistake, isSlip bool
}

// judgeUnknown remembers its answers: a user's key may stand on every case.
func (s *Section[T]) judgeUnknown(d *Decoder, name string) keyVerdict {
	key := unknownKey{s.Where, name}
	if _, ok := d.unknownKeys[key]; !ok {
		if d.unknownKeys == nil {
			d.unknownKeys = map[unknownKey]keyVerdict{}
		}
		d.unknownKeys[key] = s.explain(name, d.Homes)
	}
	return d.unknownKeys[key]
}

func (s *Section[T]) explain(name string, homes map[string]Home) keyVerdict {
	quoted, names := problem.Quote(name), s.Names()
	unknown := "unknown key " + quoted + " " + s.Where
	meant := problem.Closest(name, names)
	if !s.Closed && len(meant) <= len("id") && problem.Squash(name) != meant {
		meant = "" // One more letter makes another name: idx.
	}
	didYouMean := "did you mean " + problem.Quote(meant) + "?"
	home, hasHome := homes[name]
	misplaced := quoted + " belongs " + home.Where + ", not " + s.Where + "; move it, "

	switch {
	case s.Closed && meant == "":
		return keyVerdict{unknown + "; the keys here are " + strings.Join(names, ", "), true, true}
	case hasHome && meant != "":
		return keyVerdict{misplaced + "or " + didYouMean, true, true}
	case hasHome:
		return keyVerdict{misplaced + "check its indentation, or start a key of your own with x-", true, !home.IsWord}
	case meant != "":
		return keyVerdict{unknown + "; " + didYouMean, true, true}
	}
	if s.KeyFor != nil {
		if ours := s.KeyFor(name); ours != "" {
			fix := "did you mean " + problem.Quote(ours) + "? If it is only a note, start it with x-"
			return keyVerdict{unknown + " checks nothing; " + fix, true, true}
		}
	}
	distinct := slices.DeleteFunc(slices.Sorted(maps.Keys(homes)), func(key string) bool { return homes[key].IsWord })
	if meant = problem.Closest(name, distinct); meant != "" {
		fix := "did you mean " + problem.Quote(meant) + ", which belongs " + homes[meant].Where + "?"
		return keyVerdict{message: unknown + "; " + fix, isMistake: true}
	}
	return keyVerdict{message: unknown + " is ignored; start a key of your own with x- to silence this"}
}

// IsNote reports whether a key is the user's own, by starting with x-.
func IsNote(name string) bool { return strings.HasPrefix(strings.ToLower(name), "x-") }
