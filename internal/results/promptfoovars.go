package results

import (
	"maps"
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// declaredVars knows the vars that each test of a config has before transformVars adds to them.
// A row's place does not lead to its test, since promptfoo filters, repeats and expands tests.
type declaredVars struct {
	defaults []string
	// all has the vars of every test.
	all           map[string]bool
	byDescription map[string][]*varShape
}

// A varShape stands for the tests that declare the same names. It holds a digest of the values of each.
type varShape struct {
	names  []string
	values map[string]bool
}

func declareVars(tests []promptfooTest, defaults promptfooTest) *declaredVars {
	d := &declaredVars{slices.Collect(maps.Keys(defaults.Vars)), map[string]bool{}, map[string][]*varShape{}}
	addNames(d.all, d.defaults)
	for _, t := range tests {
		names, description := slices.Sorted(maps.Keys(t.Vars)), idText(t.Description)
		addNames(d.all, names)
		if firstSet(t.Options.TransformVars, defaults.Options.TransformVars) == nil {
			continue
		}
		shapes := d.byDescription[description]
		at := slices.IndexFunc(shapes, func(s *varShape) bool { return slices.Equal(s.names, names) })
		if at < 0 {
			at, shapes = len(shapes), append(shapes, &varShape{names, map[string]bool{}})
		}
		shapes[at].values[digestOfVars(t.Vars, names)] = true
		d.byDescription[description] = shapes
	}
	return d
}

// of names the vars that a row's test declares, or those of every test that it may be. It is nil with no config.
func (d *declaredVars) of(t promptfooTest) map[string]bool {
	if d == nil {
		return nil
	}
	shapes := d.byDescription[idText(t.Description)]
	if shapes == nil {
		return d.all
	}
	differs := func(s *varShape) bool { return !s.values[digestOfVars(t.Vars, s.names)] }
	if exact := slices.DeleteFunc(slices.Clone(shapes), differs); len(exact) > 0 {
		shapes = exact
	}
	declared := map[string]bool{}
	addNames(declared, d.defaults)
	for _, shape := range shapes {
		addNames(declared, shape.names)
	}
	return declared
}

func addNames(set map[string]bool, names []string) {
	for _, name := range names {
		set[name] = true
	}
}

func digestOfVars(vars map[string]jsontext.Value, names []string) string {
	values := make([]jsontext.Value, len(names))
	for i, name := range names {
		values[i] = vars[name]
	}
	return digestOf(values)
}
