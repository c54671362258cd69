package scoring

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/argate/argate/internal/text/problem"
)

func (s *Scorer) admitsVariant(r *Result) bool {
	wanted := s.options.Variant
	isWanted := wanted == "" || r.Variant == "" || r.Variant == wanted
	if r.IsOfControl() {
		return r.Variant != wanted
	}
	if r.Variant != "" {
		s.variants[r.Variant] = isWanted
	}
	return isWanted
}

// noteVariant looks out for a case that several systems answer.
func (s *Scorer) noteVariant(t *tally, r *Result) {
	s.control = max(s.control, r.Control)
	if t == nil || r.Variant == "" {
		return
	}
	t.variant = cmp.Or(t.variant, r.Variant)
	if t.variant != r.Variant && (s.clash == "" || r.ID < s.clash) {
		s.clash = r.ID
	}
}

// variant names the one system that answered, if there is one. It refuses
// results in which two systems would read as one flaky one.
func (s *Scorer) variant() (string, error) {
	names, wanted := slices.Sorted(maps.Keys(s.variants)), s.options.Variant
	switch {
	case s.clash != "":
		return "", fmt.Errorf("the results are of the variants %s, several of which answer %s; pick one with --target, or use argate compare",
			problem.QuoteSome(names), problem.Quote(s.clash))
	case wanted != "" && len(names) > 0 && !s.variants[wanted]:
		return "", fmt.Errorf("no result is of the variant %s; they are of %s", problem.Quote(wanted), problem.QuoteSome(names))
	case len(names) == 1:
		return names[0], nil
	}
	return wanted, nil
}
