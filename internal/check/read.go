package check

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// A kind is one key that makes a check.
type kind struct {
	name    string
	options []string
	reads   Part
	// read is given the key's value and the entry that holds it. It may leave in
	// Settings what the check depends on outside the entry.
	read func(r *Reader, value yamldoc.Value, in entry) Check
}

var kinds = []kind{
	{"equals", []string{"exact", "of"}, Text, readEquals},
	{"regex", []string{"of"}, Text, readRegex},
	{"not_regex", []string{"of"}, Text, readNotRegex},
	{"min_words", []string{"of"}, Text, words.readMin},
	{"max_words", []string{"of"}, Text, words.readMax},
	{"min_chars", []string{"of"}, Text, characters.readMin},
	{"max_chars", []string{"of"}, Text, characters.readMax},
	{"number", []string{"tolerance", "of"}, Text, readNumber},
	{"json_schema", []string{"of"}, Text, readSchema},
	{"jq", []string{"of"}, Text, readJQ},
	{"tool_called", []string{"arguments"}, ToolCalls, readToolCalled},
	{"tool_not_called", nil, ToolCalls, readToolNotCalled},
	{"tool_order", nil, ToolCalls, readToolOrder},
	{"max_tool_calls", []string{"tool"}, ToolCalls, readMaxToolCalls},
	{"score", []string{"min"}, Scores, readScore},
	{"command", []string{"timeout"}, Whole, readCommand},
	{program.Python, []string{"interpreter", "timeout"}, Whole, readFunction},
	{program.Node, []string{"interpreter", "timeout"}, Whole, readFunction},
	{"worker", []string{"timeout"}, Whole, readWorker},
	{"judge", []string{"sees", "score_name"}, Text, readJudge},
	{"rubric", []string{"score_name"}, Text, readRubric},
	{"similar", []string{"min", "score_name"}, Text, readSimilar},
}

// Kinds returns the keys that make a check.
func Kinds() []string {
	names := make([]string, len(kinds))
	for i, k := range kinds {
		names[i] = k.name
	}
	return names
}

// Keys returns every key that an entry of a checks list may hold.
func Keys() []string {
	var keys []string
	for _, k := range kinds {
		keys = append(append(keys, k.name), k.options...)
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}

// An entry is one mapping of a checks list.
type entry struct {
	values map[string]yamldoc.Value // known keys only, none of them null
	dir    string
	vars   template.Vars
	// hasCells says that a value came from a CSV cell, whose type is a guess.
	hasCells bool
}

var entrySection = func() yamldoc.Section[entry] {
	section := yamldoc.Section[entry]{Where: "in a check", Closed: true}
	for _, name := range Keys() {
		section.Keys = append(section.Keys, yamldoc.Key[entry]{Name: name, Set: func(e *entry, v yamldoc.Value) {
			e.values[name] = v
		}})
	}
	return section
}()

// A Reader reads many lists, and compiles once each pattern, schema and
// expression that they repeat. The zero Reader is ready for one goroutine.
type Reader struct {
	// Tools are those that a check may name.
	Tools Toolset
	// Files gathers the paths of the files that checks name, whether or not they could be read.
	Files []string

	patterns    cache[*regexp.Regexp]
	queries     cache[*jq.Query]
	schemas     cache[*schema]
	schemaFiles cache[*schema]
}

// Read returns the checks of one list, and records its mistakes. Files that
// they name are found from dir. After a mistake, the checks must not be run.
func (r *Reader) Read(list yamldoc.Value, dir string, scope Scope) []Check {
	var checks []Check
	for _, item := range list.Items() {
		in := readEntry(item, dir)
		if scope.Vars != nil {
			in.fill(scope)
		}
		for _, k := range kinds {
			if value, ok := in.values[k.name]; ok {
				c := k.read(r, value, in)
				c.Kind, c.Reads, c.Settings = k.name, k.reads, k.settings(in)+c.Settings
				if of, ok := in.values["of"]; ok && slices.Contains(k.options, "of") {
					retarget(&c, of)
				}
				checks = append(checks, c)
			}
		}
	}
	return checks
}

// readEntry refuses whatever would make a check vanish without a word.
func readEntry(item yamldoc.Value, dir string) entry {
	in := entry{values: map[string]yamldoc.Value{}, dir: dir}
	if !item.IsMapping() {
		item.Fail(`a check must be a mapping, not %s; write it as "- equals: yes" or the like`, item.Describe())
		return in
	}
	entrySection.Decode(item, &in)

	isEmpty := true
	for name, value := range item.Entries() {
		isEmpty = isEmpty && yamldoc.IsNote(name)
		owners := ownersOf(name)
		switch {
		case len(owners) == 0:
		case value.IsNull():
			value.Fail("%s has no value; give it one, and put null or text that starts with # in quotes", name)
		case !slices.ContainsFunc(owners, func(owner string) bool { return !in.values[owner].IsNull() }):
			value.Fail(`%s is an option of %s, which this entry lacks; put both under the same "-"`, name,
				strings.Join(owners, " or "))
		}
	}
	if isEmpty {
		item.Fail("this entry checks nothing; add a key such as equals or regex, or remove it")
	}
	return in
}

// ownersOf returns the kinds that take a key.
func ownersOf(key string) (names []string) {
	for _, k := range kinds {
		if k.name == key || slices.Contains(k.options, key) {
			names = append(names, k.name)
		}
	}
	return names
}

// settings spells out the kind's keys in an entry, whatever their order there.
func (k kind) settings(in entry) string {
	var text strings.Builder
	for _, name := range append([]string{k.name}, k.options...) {
		if value, ok := in.values[name]; ok {
			text.WriteString(name + "=" + typed(value) + ";")
		}
	}
	return text.String()
}

// typed tells True from true, which JSON alone would not.
func typed(v yamldoc.Value) string {
	if v.IsScalar() {
		return strconv.Quote(v.Text())
	}
	return string(v.JSON())
}

// A cache keeps what has been compiled, by its source.
type cache[T any] map[string]compiled[T]

type compiled[T any] struct {
	value T
	err   error
}

func (c *cache[T]) get(source string, compile func(string) (T, error)) (T, error) {
	known, ok := (*c)[source]
	if !ok {
		if *c == nil {
			*c = cache[T]{}
		}
		known.value, known.err = compile(source)
		(*c)[source] = known
	}
	return known.value, known.err
}

// filled returns a text that is not blank, less the space around it.
func filled(v yamldoc.Value) string {
	text := strings.TrimSpace(v.Text())
	if text == "" && v.IsScalar() {
		v.Fail("%s is empty; fill it in, or remove the key", v.Name())
	}
	return text
}

// quoteSome is [problem.QuoteSome] for a list that may be empty.
func quoteSome(texts []string) string {
	if len(texts) == 0 {
		return "none"
	}
	return problem.QuoteSome(texts)
}
