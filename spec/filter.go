package spec

import (
	"fmt"
	"maps"
	"slices"

	"github.com/argate/argate/internal/text/problem"
)

// A Filter selects the cases that have one of its ids and one of its tags. An
// empty list asks for nothing, so the zero Filter selects every case.
type Filter struct {
	IDs  []string `json:"ids"`
	Tags []string `json:"tags"`
	// ExcludedTags leaves out the cases that have any of them.
	ExcludedTags []string `json:"excluded_tags,omitempty"`
}

// IsZero reports whether the filter selects every case.
func (f Filter) IsZero() bool { return len(f.IDs)+len(f.Tags)+len(f.ExcludedTags) == 0 }

// Selects reports whether the filter lets a case through.
func (f Filter) Selects(c *Case) bool {
	has := func(tag string) bool { return slices.Contains(c.Tags, tag) }
	hasID := len(f.IDs) == 0 || slices.Contains(f.IDs, c.ID)
	return hasID && (len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, has)) && !slices.ContainsFunc(f.ExcludedTags, has)
}

// Check refuses a filter that selects none of cases, or names an id or a tag
// that none of them has.
func (f Filter) Check(cases []Case) error {
	if f.IsZero() {
		return nil
	}
	ids, tags, selectsAny := map[string]bool{}, map[string]bool{}, false
	for i := range cases {
		ids[cases[i].ID], selectsAny = true, selectsAny || f.Selects(&cases[i])
		for _, tag := range cases[i].Tags {
			tags[tag] = true
		}
	}
	for _, err := range []error{checkKnown("id", f.IDs, ids), checkKnown("tag", slices.Concat(f.Tags, f.ExcludedTags), tags)} {
		if err != nil {
			return err
		}
	}
	if !selectsAny && len(f.ExcludedTags) > 0 {
		return fmt.Errorf("no case is left once the tags %s are excluded; exclude fewer", problem.QuoteSome(f.ExcludedTags))
	}
	if !selectsAny {
		return fmt.Errorf("no case has both an id of %s and a tag of %s; give --id or --tag alone", problem.QuoteSome(f.IDs), problem.QuoteSome(f.Tags))
	}
	return nil
}

func checkKnown(kind string, wanted []string, known map[string]bool) error {
	for _, name := range wanted {
		if known[name] {
			continue
		}
		names := slices.Sorted(maps.Keys(known))
		fix := "the cases have " + problem.QuoteSome(names)
		if meant := problem.Closest(name, names); meant != "" {
			fix = "did you mean " + problem.Quote(meant) + "?"
		} else if len(names) == 0 {
			fix = "no case has any"
		}
		return fmt.Errorf("no case has the %s %s; %s", kind, problem.Quote(name), fix)
	}
	return nil
}
