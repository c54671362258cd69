package scoring

import (
	"strings"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// checkTagSpellings refuses a tag that escapes a limit by its spelling alone:
// in another letter case, or joined to other tags in one text.
func checkTagSpellings(s *spec.Spec, groups map[string]*caseGroup) error {
	if len(s.Tags) == 0 {
		return nil
	}
	fold := func(tag string) string { return strings.ToLower(spec.Key(strings.TrimSpace(tag))) }
	isLimited, limitedAs := map[string]bool{}, map[string]string{}
	for _, limits := range s.Tags {
		isLimited[limits.Tag], limitedAs[fold(limits.Tag)] = true, limits.Tag
	}
	for _, tag := range sortedKeys(groups) {
		for part := range strings.FieldsFuncSeq(tag, func(r rune) bool { return strings.ContainsRune(`,;|[]'"“”‘’`, r) }) {
			meant, resembles := limitedAs[fold(part)]
			if !resembles || isLimited[tag] {
				continue
			}
			c := groups[tag].cases[0]
			place := c.Place
			if place.File == "" {
				place.File = s.File
			}
			return problem.At(place.File, place.Line, "the case %s has the tag %s, which the limits on %s would miss; spell the tag one way, and write several as a list",
				problem.Quote(c.ID), problem.Quote(tag), problem.Quote(meant))
		}
	}
	return nil
}
