// Package limits defines what it means for a gate to be looser. A gate is listed
// as a [Set], and [Loosened] compares two of them.
package limits

import (
	"hash/crc32"
	"maps"
	"slices"
	"strconv"
)

// A Kind says in which direction a limit is looser.
type Kind string

// The kinds. All but Exemption are also looser when they are gone.
const (
	Floor     Kind = "floor"     // lower is looser
	Ceiling   Kind = "ceiling"   // higher is looser
	Fixed     Kind = "fixed"     // has no order, so any other value may be looser
	Exemption Kind = "exemption" // looser when it is new, or higher
)

// A Limit is one setting of a gate. Ledgers store it.
type Limit struct {
	Kind  Kind    `json:"kind"`
	Value float64 `json:"value"`
	// Text shows a value that is no number.
	Text string `json:"text,omitzero"`
	// Under names the limit that an Exemption is from. One that comes with that limit takes nothing away.
	Under string `json:"-"`
	// File and Line are where it is written, if that is known.
	File string `json:"-"`
	Line int    `json:"-"`
}

// IsLooserThan compares two values of one limit.
func (l Limit) IsLooserThan(other Limit) bool {
	return l.Value != other.Value && (l.Kind == Fixed || (l.Kind == Floor) == (l.Value < other.Value))
}

// A Set holds limits by the names that people know them by.
type Set map[string]Limit

// Number adds a limit, unless it is nil.
func (s Set) Number(name string, kind Kind, value *float64) {
	if value != nil {
		s[name] = Limit{Kind: kind, Value: *value}
	}
}

// Fix adds a text that must stay as it is. Only its checksum is kept, as it may hold a secret.
func (s Set) Fix(name, text string) {
	s[name] = Limit{Kind: Fixed, Value: float64(crc32.ChecksumIEEE([]byte(text)))}
}

// Flag adds a limit that has no value, if it is on.
func (s Set) Flag(name string, kind Kind, isOn bool) {
	if isOn {
		s[name] = Limit{Kind: kind}
	}
}

// A Loosening is a limit that lets more through, as it stands afterwards or else as it stood.
type Loosening struct {
	Limit
	Name string
	// How continues a sentence that starts with the name: "went from 90 to 40".
	How    string
	IsGone bool
}

// Loosened returns, by name, the limits that are looser after than before.
func Loosened(before, after Set) (looser []Loosening) {
	all := Set{}
	maps.Copy(all, before)
	maps.Copy(all, after)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		old, existed := before[name]
		now, exists := after[name]
		how := ""
		switch kind := all[name].Kind; {
		case !existed && kind == Exemption && (now.Under == "" || before[now.Under].Kind != ""):
			how = "was added"
		case !exists && kind != Exemption:
			how = "was removed"
		case !existed || !exists || old.Value == now.Value:
		case kind == Fixed:
			how = "was changed"
		case now.IsLooserThan(old):
			how = "went from " + old.show() + " to " + now.show()
		}
		if how != "" {
			looser = append(looser, Loosening{all[name], name, how, !exists})
		}
	}
	return looser
}

func (l Limit) show() string {
	if l.Text != "" {
		return l.Text
	}
	return strconv.FormatFloat(l.Value, 'f', -1, 64)
}

// Keep adds a limit, unless a stricter one has its name.
func (s Set) Keep(name string, l Limit) {
	if old, ok := s[name]; !ok || old.IsLooserThan(l) {
		s[name] = l
	}
}
