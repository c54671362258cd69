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
	// Lenient marks a name that users may already have for notes of their own.
	// A key that resembles it, or is it in another place, is then only a warning.
	Lenient bool
	// Claims, if set, tells our use of a lenient name from a user's by the shape
	// of the value. A value that it refuses is ignored with a warning.
	Claims func(Value) bool
}

// A Section lists the keys that one kind of mapping may hold.
type Section[T any] struct {
	// Where names the section in messages: "under global", "on a case".
	Where string
	Keys  []Key[T]
	// Closed sections have no room for users' own keys, other than x- keys.
	Closed bool
}

// Names returns the names of the section's keys.
func (s *Section[T]) Names() []string {
	names := make([]string, len(s.Keys))
	for i, key := range s.Keys {
		names[i] = key.Name
	}
	return names
}

// AddHomes enters the section as the home of its keys, bar the lenient ones.
func (s *Section[T]) AddHomes(homes map[string]string) {
	for _, key := range s.Keys {
		if !key.Lenient && homes[key.Name] == "" {
			homes[key.Name] = s.Where
		}
	}
}

// Decode reads a mapping into target. A misspelt or misplaced key is a mistake.
// Any other unknown key is ignored with a warning, and returned.
func (s *Section[T]) Decode(mapping Value, target *T) (ignored []Value) {
	for name, value := range mapping.Entries() {
		at := slices.IndexFunc(s.Keys, func(key Key[T]) bool { return key.Name == name })
		switch {
		case at < 0:
			if !strings.HasPrefix(strings.ToLower(name), "x-") && !s.refuse(value) {
				ignored = append(ignored, value)
			}
		case value.IsNull():
		case s.Keys[at].Claims != nil && !s.Keys[at].Claims(value):
			value.Warn("%s is ignored, as it is not in the form that argate reads; see the manual, or start a key of your own with x-", name)
			ignored = append(ignored, value)
		default:
			s.Keys[at].Set(target, value)
		}
	}
	return ignored
}

// RefuseSlip records a mistake at a mapping if a name, which is no key of the section, is a slip for one.
func (s *Section[T]) RefuseSlip(mapping Value, name string) {
	if verdict := s.judgeUnknown(mapping.decoder, name); verdict.isMistake {
		mapping.Fail("%s", verdict.message)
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
	message   string
	isMistake bool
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

func (s *Section[T]) explain(name string, homes map[string]string) keyVerdict {
	quoted, names := problem.Quote(name), s.Names()
	unknown := "unknown key " + quoted + " " + s.Where
	meant := problem.Closest(name, names)
	didYouMean := "did you mean " + problem.Quote(meant) + "?"
	isStrict := meant != "" && (s.Closed || !s.Keys[slices.Index(names, meant)].Lenient)
	elsewhere := problem.Closest(name, slices.Sorted(maps.Keys(homes)))

	switch {
	case s.Closed && meant == "":
		return keyVerdict{unknown + "; the keys here are " + strings.Join(names, ", "), true}
	case homes[name] != "" && meant != "":
		return keyVerdict{quoted + " belongs " + homes[name] + ", not " + s.Where + "; move it, or " + didYouMean, true}
	case homes[name] != "":
		return keyVerdict{quoted + " belongs " + homes[name] + ", not " + s.Where + "; move it, or check its indentation", true}
	case isStrict:
		return keyVerdict{unknown + "; " + didYouMean, true}
	case meant != "":
		return keyVerdict{unknown + " is ignored; " + didYouMean, false}
	case strings.Contains(elsewhere, "_"):
		return keyVerdict{unknown + "; did you mean " + problem.Quote(elsewhere) + ", which belongs " + homes[elsewhere] + "?", true}
	}
	return keyVerdict{unknown + " is ignored; start a key of your own with x- to silence this", false}
}
