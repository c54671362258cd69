package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/itchyny/gojq"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/text/problem"
)

// A comparison says how closely one JSON value must match another.
type comparison struct {
	// allowsMore lets the objects that were found hold more keys.
	allowsMore bool
	// allowsText lets "17" match 17, as a CSV cell does not say which it means.
	allowsText bool
}

// A difference is the first place where what was found is not what is wanted.
type difference struct {
	path      string
	want, got any
}

// absent stands in a difference for a key that one side lacks.
type absent struct{}

// first returns nil when got matches want.
func (c comparison) first(want, got any, path string) *difference {
	switch want := want.(type) {
	case map[string]any:
		if got, ok := got.(map[string]any); ok {
			return c.firstInObject(want, got, path)
		}
	case []any:
		if got, ok := got.([]any); ok && len(got) == len(want) {
			for i := range want {
				if d := c.first(want[i], got[i], fmt.Sprintf("%s[%d]", path, i)); d != nil {
					return d
				}
			}
			return nil
		}
	default:
		if gojq.Compare(want, got) == 0 || c.allowsText && got == jq.Show(want) {
			return nil
		}
	}
	return &difference{path, want, got}
}

func (c comparison) firstInObject(want, got map[string]any, path string) *difference {
	for _, key := range slices.Sorted(maps.Keys(want)) {
		found, ok := got[key]
		if !ok {
			return &difference{path + "." + key, want[key], absent{}}
		}
		if d := c.first(want[key], found, path+"."+key); d != nil {
			return d
		}
	}
	for _, key := range slices.Sorted(maps.Keys(got)) {
		if _, ok := want[key]; !ok && !c.allowsMore {
			return &difference{path + "." + key, absent{}, got[key]}
		}
	}
	return nil
}

// String is empty for no difference.
func (d *difference) String() string {
	switch {
	case d == nil:
		return ""
	case d.want == absent{}:
		return "expected no other key, got " + quoteAt(d.path, d.got)
	case d.got == absent{}:
		return fmt.Sprintf("expected %s, got no such key", quoteAt(d.path, d.want))
	}
	return fmt.Sprintf("expected %s, got %s", quoteAt(d.path, d.want), quoteAt(d.path, d.got))
}

// inCall words a difference in a call's arguments: refund(amount: 400), expected 40.
func (d *difference) inCall(tool string) string {
	key := strings.TrimPrefix(d.path, ".")
	if key != "" {
		key += ": "
	}
	// A value is masked beside its key, by which a password is recognised.
	want := problem.Plain(key + jq.Show(d.want))
	if (d.got == absent{}) {
		return fmt.Sprintf("%s has no such argument, expected %s", problem.Plain(tool), want)
	}
	return fmt.Sprintf("%s(%s), expected %s", problem.Plain(tool), problem.Plain(key+jq.Show(d.got)),
		strings.TrimPrefix(want, key))
}
