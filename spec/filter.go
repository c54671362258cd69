package spec

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/problem"
)

// A Filter selects the cases that have one of its ids and one of its tags. An
// empty list asks for nothing, so the zero Filter selects every case.
type Filter struct {
	IDs []string `json:"ids"`
	// Patterns add the ids that they match. A * stands for any text, and a ? for one character.
	Patterns []string `json:"id_patterns,omitempty"`
	Tags     []string `json:"tags"`
	// ExcludedTags leaves out the cases that have any of them.
	ExcludedTags []string `json:"excluded_tags,omitempty"`
	// MayBeGone are those of IDs that no case needs to have.
	MayBeGone []string `json:"-"`
}

// IsZero reports whether the filter selects every case.
func (f Filter) IsZero() bool { return len(f.IDs)+len(f.Patterns)+len(f.Tags)+len(f.ExcludedTags) == 0 }

// Among returns the filter for some cases: a pattern that is the id of one of them selects that one alone.
func (f Filter) Among(cases []Case) Filter {
	patterns := f.Patterns
	f.IDs, f.Patterns = slices.Clip(f.IDs), nil
	for _, pattern := range patterns {
		if slices.ContainsFunc(cases, func(c Case) bool { return c.ID == pattern }) {
			f.IDs = append(f.IDs, pattern)
		} else {
			f.Patterns = append(f.Patterns, pattern)
		}
	}
	return f
}

// IsPattern reports whether an id, as a user typed it, has a wildcard.
func IsPattern(id string) bool { return strings.ContainsAny(id, "*?") }

// matches is not [path.Match], as ids hold slashes and brackets that mean nothing.
func matches(pattern, id string) bool {
	wanted, text := []rune(Key(pattern)), []rune(Key(id))
	w, t := 0, 0
	afterStar, starEnd := -1, 0
	for t < len(text) {
		switch {
		case w < len(wanted) && wanted[w] == '*':
			w++
			afterStar, starEnd = w, t
		case w < len(wanted) && (wanted[w] == '?' || wanted[w] == text[t]):
			w, t = w+1, t+1
		case afterStar >= 0: // The last star takes one more character.
			starEnd++
			w, t = afterStar, starEnd
		default:
			return false
		}
	}
	return strings.Trim(string(wanted[w:]), "*") == ""
}

// Selects reports whether the filter lets a case through.
func (f Filter) Selects(c *Case) bool {
	has := func(tag string) bool { return slices.Contains(c.Tags, tag) }
	hasID := len(f.IDs)+len(f.Patterns) == 0 || slices.Contains(f.IDs, c.ID) ||
		slices.ContainsFunc(f.Patterns, func(pattern string) bool { return matches(pattern, c.ID) })
	return hasID && (len(f.Tags) == 0 || slices.ContainsFunc(f.Tags, has)) && !slices.ContainsFunc(f.ExcludedTags, has)
}

// Check refuses a filter that selects none of cases, or names an id, a pattern or a tag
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
	for _, id := range f.MayBeGone {
		ids[id] = true
	}
	for _, err := range []error{checkKnown("id", f.IDs, ids),
		checkKnown("tag", slices.Concat(f.Tags, f.ExcludedTags), tags)} {
		if err != nil {
			return err
		}
	}
	for _, pattern := range f.Patterns {
		if !slices.ContainsFunc(cases, func(c Case) bool { return matches(pattern, c.ID) }) {
			return fmt.Errorf("no case has an id that matches %s; the cases have %s",
				problem.Quote(pattern), problem.QuoteSome(slices.Sorted(maps.Keys(ids))))
		}
	}
	if !selectsAny && len(f.ExcludedTags) > 0 {
		return fmt.Errorf("no case is left once the tags %s are excluded; exclude fewer",
			problem.QuoteSome(f.ExcludedTags))
	}
	if !selectsAny {
		return fmt.Errorf("no case has both an id of %s and a tag of %s; give --id or --tag alone",
			problem.QuoteSome(slices.Concat(f.IDs, f.Patterns)), problem.QuoteSome(f.Tags))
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
		if meant := cmp.Or(fullName(name, names), problem.Closest(name, names)); meant != "" {
			fix = "did you mean " + problem.Quote(meant) + "?"
		} else if len(names) == 0 {
			fix = "no case has any"
		}
		return fmt.Errorf("no case has the %s %s; %s", kind, problem.Quote(name), fix)
	}
	return nil
}

// fullName finds the id of a test that was typed without its file, class or suite.
func fullName(typed string, ids []string) string {
	for _, id := range ids {
		if strings.HasSuffix(id, "::"+typed) || strings.HasSuffix(id, " > "+typed) {
			return id
		}
	}
	return ""
}
