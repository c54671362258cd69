package spec

import (
	"slices"
	"testing"
)

func TestPatternsSelectCases(t *testing.T) {
	var cases []Case
	for _, id := range []string{"a/b[1]", "a/b[2]", "2*3?", "2*13?", "café", "abab"} {
		cases = append(cases, Case{ID: id})
	}
	for pattern, want := range map[string][]string{
		"a*]": {"a/b[1]", "a/b[2]"}, "*[2]": {"a/b[2]"}, "2*3?": {"2*3?"}, "2*": {"2*3?", "2*13?"},
		"caf?": {"café"}, "*ab": {"abab"}, "abab**": {"abab"}, "abab?": nil, "b*": nil,
	} {
		filter := Filter{Patterns: []string{pattern}}.Among(cases)
		var got []string
		for i := range cases {
			if filter.Selects(&cases[i]) {
				got = append(got, cases[i].ID)
			}
		}
		if err := filter.Check(cases); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%s selects %q with the error %v, want %q", pattern, got, err, want)
		}
	}
}
