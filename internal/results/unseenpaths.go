package results

import (
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/problem"
)

// unseenPaths are those that a mapping reads, and that no answered row of a file has had yet.
// jq would read each as null, so a typo could pass every row.
type unseenPaths []unseenPath

type unseenPath struct {
	field string
	keys  []string
	// among names the keys that a row had in its place, and is nil until a row lacks it.
	among []string
}

// requiredPaths returns each path that the verdict, the scores and the response are read from.
func (m *mapper) requiredPaths() (paths unseenPaths) {
	for _, field := range m.fields {
		if isJudgement(field.name) || field.name == "response" {
			for _, keys := range field.query.RequiredPaths() {
				paths = append(paths, unseenPath{field: field.name, keys: keys})
			}
		}
	}
	return paths
}

// note drops the paths that a row has.
func (paths *unseenPaths) note(row *foreignRow) {
	unseen := (*paths)[:0]
	for _, path := range *paths {
		if path.among = row.keysInPlaceOf(path.keys); path.among != nil {
			unseen = append(unseen, path)
		}
	}
	*paths = unseen
}

// check refuses a file that has ended with a path unseen, unless none of its rows was answered.
func (paths unseenPaths) check(file string) error {
	if len(paths) == 0 || paths[0].among == nil {
		return nil
	}
	path := paths[0]
	return problem.At(file, 0, "results.%s: no row has %s (the keys there are %s); correct it in the spec, or add ? to it if it may be absent",
		path.field, problem.Quote("."+strings.Join(path.keys, ".")), problem.QuoteSome(path.among))
}

// keysInPlaceOf returns the keys of the object at which a path breaks off, or nil if it does not.
func (row *foreignRow) keysInPlaceOf(path []string) []string {
	if !row.Names(path[0]) {
		return append([]string{}, slices.Compact(slices.Sorted(slices.Values(append(row.Fields.Names(), row.Header...))))...)
	}
	value := embedded(row.Fields.Get(path[0]))
	for _, key := range path[1:] {
		if value.Kind() != '{' {
			break
		}
		members := membersOf(value)
		if value = members[key]; value == nil {
			return append([]string{}, slices.Sorted(maps.Keys(members))...)
		}
	}
	return nil
}
