package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// maxNameLength is the most characters that an id takes from a prompt's label or
// from a test's vars.
const maxNameLength = 40

// A promptfooTest is a test as a row or the config has it.
type promptfooTest struct {
	Description jsontext.Value            `json:"description"`
	Vars        map[string]jsontext.Value `json:"vars"`
	Assert      jsontext.Value            `json:"assert"`
	// Path is set in a config for tests that a script makes.
	Path     jsontext.Value `json:"path"`
	Metadata struct {
		Tags jsontext.Value `json:"tags"`
	} `json:"metadata"`
	Options struct {
		TransformVars jsontext.Value `json:"transformVars"`
	} `json:"options"`
}

// name is the description, or else the start of the vars, with a digest of the
// vars. Every test has the digest, since its namesake may be in another shard.
func (t promptfooTest) name() string {
	description := strings.TrimSpace(idText(t.Description))
	switch {
	case len(t.Vars) > 0:
		return cmp.Or(description, valuesText(t.Vars), "test") + " #" + digestOf(t.Vars)
	case description != "":
		return description
	}
	return "test #" + digest(t.Assert)
}

// Inline JavaScript sets a var as `name:` or `name,` in an object or as
// `vars.name =`, and reads one as `vars.name`.
var (
	varSetInObject = lazyregexp.New(`[{,]\s*['"]?(\w+)['"]?\s*(?::|\}|\b\s*,)`)
	varAccess      = lazyregexp.New(`\bvars(?:\??\.|\[['"])(\w+)(?:['"]\])?(\s*=[^=])?`)
)

// setByScript returns the vars that a script sets without reading them.
func setByScript(script string) map[string]bool {
	isSet := map[string]bool{}
	// Doubled commas let neighbours such as `a, b` both match.
	for _, match := range varSetInObject.FindAllStringSubmatch(strings.ReplaceAll(script, ",", ",,"), -1) {
		isSet[match[1]] = true
	}
	isRead := map[string]bool{}
	for _, match := range varAccess.FindAllStringSubmatch(script, -1) {
		if match[2] == "" {
			isRead[match[1]] = true
		} else {
			isSet[match[1]] = true
		}
	}
	maps.DeleteFunc(isSet, func(name string, _ bool) bool { return isRead[name] })
	return isSet
}

// asWritten returns the test without the vars that transformVars computed, which
// may differ in each run. declared names the test's own vars, and is nil if the file
// does not list them. It reports false if nothing shows which were computed.
func (t promptfooTest) asWritten(declared map[string]bool) (promptfooTest, bool) {
	script := rows.Text(t.Options.TransformVars)
	var isSet map[string]bool
	if !strings.HasPrefix(script, "file://") {
		isSet = setByScript(script)
	}
	vars := maps.Clone(t.Vars)
	maps.DeleteFunc(vars, func(name string, _ jsontext.Value) bool {
		return isSet[name] || declared != nil && !declared[name]
	})
	if declared == nil && len(isSet) == 0 {
		if idText(t.Description) == "" {
			return t, false
		}
		vars = nil
	}
	t.Vars = vars
	return t, true
}

// assertionDigests returns a digest of each assertion, without its grader.
func (t promptfooTest) assertionDigests() []string {
	var assertions []map[string]jsontext.Value
	_ = decode(t.Assert, &assertions) // A test need have none.
	var digests []string
	for _, assertion := range assertions {
		delete(assertion, "provider")
		digests = append(digests, digestOf(assertion))
	}
	slices.Sort(digests)
	return slices.Compact(digests)
}

// separateNamesakes renames the rows of one column that share a name and are not
// one test. Other rows keep theirs, whatever happens to their assertions.
func separateNamesakes(held []*heldRow) {
	for _, namesakes := range groupByCase(held) {
		if slices.ContainsFunc(namesakes, func(r *heldRow) bool { return r.fullName != namesakes[0].fullName }) {
			for _, r := range namesakes {
				r.result.ID = r.fullName
			}
		}
	}
	for _, namesakes := range groupByCase(held) {
		holders := map[string]int{}
		for _, r := range namesakes {
			for _, assertion := range r.assertions {
				holders[assertion]++
			}
		}
		// Those that all have, such as defaultTest's, can change and rename nothing.
		isShared := func(assertion string) bool { return holders[assertion] == len(namesakes) }
		for _, r := range namesakes {
			if own := slices.DeleteFunc(r.assertions, isShared); len(own) > 0 {
				r.result.ID += " #" + digestOf(own)
			}
		}
	}
}

func groupByCase(held []*heldRow) map[promptfooCase][]*heldRow {
	groups := map[promptfooCase][]*heldRow{}
	for _, r := range held {
		key := promptfooCase{r.result.ID, r.column}
		groups[key] = append(groups[key], r)
	}
	return groups
}

// valuesText returns the start of an object's values, with secrets masked.
func valuesText(object map[string]jsontext.Value) string {
	var words []string
	for _, key := range slices.Sorted(maps.Keys(object)) {
		// Its name may give a secret away.
		value := strings.TrimPrefix(safetext.Mask(key+"="+idText(object[key])), key+"=")
		words = append(words, strings.Fields(clip(value))...)
	}
	return clip(strings.Join(words, " "))
}

func digestOf(decoded any) string {
	value, _ := json.Marshal(decoded, rows.Lenient) // It was just decoded.
	return digest(value)
}

// digest is the same for JSON values that differ in spacing, escapes or key order.
func digest(value jsontext.Value) string {
	_ = value.Format(rows.Lenient, jsontext.ReorderRawObjects(true)) // An absent value stays empty.
	sum := sha256.Sum256(value)
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:5]))
}

func clip(text string) string {
	return fmt.Sprintf("%.*s", maxNameLength, text)
}
