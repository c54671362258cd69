package jq

import (
	"strings"
	"testing"
)

func TestNeeds(t *testing.T) {
	for source, want := range map[string]string{
		`.a == 1 and .b > -.c`: "a b c",
		`"\(.a)/\(.b)"`:        "a b",
		`[.a[0], .b] | length`: "a b",
		`.a // length`:         "",
		`.a[keys[0]]`:          "",
		`.a as $x | keys`:      "",
		`.a = 1`:               "",
		`"\(.a)\(.)"`:          "",
	} {
		q, err := Compile(source)
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(q.Needs(), " "); got != want {
			t.Errorf("%s: got %q, want %q", source, got, want)
		}
	}
}

func TestWhatMayLoopKeepsItsTimeLimit(t *testing.T) {
	for source, want := range map[string]bool{".a * 2 == 1": true, "[repeat(1)]": false, "[.[] + .[]]": false,
		"[..]": false, "[(1, 2)]": false} {
		if q, err := Compile(source); err != nil || q.isQuick != want {
			t.Errorf("%s: got %+v, %v", source, q, err)
		}
	}
}
