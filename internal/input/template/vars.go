package template

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
)

// A Value is what a placeholder stands for.
type Value struct {
	// Text is the value as it goes into text. For a mapping or a list it is their JSON.
	Text string
	// IsJSON says that Text is JSON, because the value is not a string.
	IsJSON bool
	// IsCell says that it came from a CSV file, where 17 may be a number or text.
	IsCell bool
	// IsBlank says that a dataset gives no value here, as an empty cell or a null does.
	IsBlank bool
}

// ValueOf returns the value that some JSON holds. Null is empty text.
func ValueOf(value jsontext.Value) Value {
	switch value.Kind() {
	case '"':
		return Value{Text: rows.Text(value)}
	case 'n':
		return Value{IsBlank: true}
	}
	return Value{Text: string(value), IsJSON: true}
}

// JSON returns the value as JSON.
func (v Value) JSON() []byte {
	if v.IsJSON {
		return []byte(v.Text)
	}
	return rows.Quote(v.Text)
}

// Typed reads a cell as the number, truth value, list or mapping that it spells
// in JSON, or as a spreadsheet does: TRUE, or 1,234.50.
func (v Value) Typed() Value {
	if !v.IsCell {
		return v
	}
	if lower := strings.ToLower(v.Text); lower == "true" || lower == "false" {
		v.Text = lower
	} else if strings.Contains(v.Text, ",") {
		if number, err := rows.ParseNumber(v.Text); err == nil {
			v.Text = strconv.FormatFloat(number, 'f', -1, 64)
		}
	}
	cell := jsontext.Value(v.Text)
	v.IsJSON = cell.Kind() != '"' && cell.Kind() != 'n' && cell.IsValid()
	return v
}

// Texts returns the items of a list, and any other value as a list of one.
func (v Value) Texts() []string {
	if !strings.HasPrefix(v.Text, "[") || !v.Typed().IsJSON {
		return []string{v.Text}
	}
	var texts []string
	for _, item := range v.members() {
		texts = append(texts, item.Text)
	}
	return texts
}

// members returns the parts of a mapping by key, and those of a list by index.
// A cell may hold either as JSON.
func (v Value) members() Vars {
	if !v.IsJSON && !v.IsCell {
		return nil
	}
	var members Vars
	var object map[string]jsontext.Value
	var list []jsontext.Value
	if json.Unmarshal([]byte(v.Text), &object, rows.Lenient) == nil {
		for _, key := range slices.Sorted(maps.Keys(object)) {
			members = append(members, Var{key, ValueOf(object[key])})
		}
	} else if json.Unmarshal([]byte(v.Text), &list, rows.Lenient) == nil {
		for i, item := range list {
			members = append(members, Var{strconv.Itoa(i), ValueOf(item)})
		}
	}
	return members
}

// A Var is a value with a name.
type Var struct {
	Name string
	Value
}

// Vars are the values of one case. Of two with one name, the later wins.
type Vars []Var

// Lookup finds a name, or a path into a value such as order.items[0].id.
func (vars Vars) Lookup(path string) (Value, bool) {
	at, rest := vars.Root(path)
	switch {
	case IsEscape(path):
		return Value{Text: path}, true
	case at < 0:
		return Value{}, false
	case rest == "" || vars[at].IsBlank:
		return vars[at].Value, true
	}
	return vars[at].members().Lookup(rest)
}

var bracketsAsDots = strings.NewReplacer("[", ".", "]", "")

// Root returns the index of the var that a path starts with, or -1, and the rest of the path.
func (vars Vars) Root(path string) (at int, rest string) {
	if at := vars.index(path); at >= 0 || !strings.ContainsAny(path, ".[") {
		return at, ""
	}
	first, rest, _ := strings.Cut(bracketsAsDots.Replace(path), ".")
	return vars.index(first), rest
}

// index also takes "Order ID" for order_id, as a spreadsheet's heading may be typed.
func (vars Vars) index(name string) int {
	for i, v := range slices.Backward(vars) {
		if v.Name == name {
			return i
		}
	}
	if strings.ContainsAny(name, ".[|({") {
		return -1
	}
	squashed := problem.Squash(name)
	for i, v := range slices.Backward(vars) {
		if problem.Squash(v.Name) == squashed {
			return i
		}
	}
	return -1
}

// NamedIn returns the values that a text's placeholders read, each under its whole path.
func (vars Vars) NamedIn(text string) (named Vars) {
	for p := range Placeholders(text) {
		if value, ok := vars.Lookup(p.Name); ok {
			named = append(named, Var{p.Name, value})
		}
	}
	return named
}

// Beside returns the paths that exist where an unknown one goes wrong, sorted.
func (vars Vars) Beside(path string) []string {
	var paths []string
	if at, rest := vars.Root(path); at >= 0 {
		for _, inner := range vars[at].members().Beside(rest) {
			paths = append(paths, vars[at].Name+"."+inner)
		}
	}
	if len(paths) > 0 {
		return paths
	}
	for _, v := range vars {
		paths = append(paths, v.Name)
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// JSON returns the vars as one object.
func (vars Vars) JSON() []byte {
	object := map[string]jsontext.Value{}
	for _, v := range vars {
		object[v.Name] = v.JSON()
	}
	text, _ := json.Marshal(object, rows.Lenient, json.Deterministic(true)) // Each value is valid.
	return text
}
