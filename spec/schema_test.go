package spec

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/mapping"
)

type schemaObject struct {
	Properties  map[string]json.RawMessage
	Definitions map[string]schemaObject
}

func TestSchemaAndManualListEveryKey(t *testing.T) {
	var schema schemaObject
	if err := json.Unmarshal(JSONSchema(), &schema); err != nil {
		t.Fatal(err)
	}
	schema.Definitions["top"] = schema
	manual := strings.Join(readAll(t, "../docs/reference/*.md"), "")
	for definition, keys := range map[string][]string{
		"top": topSection.Names(), "global": globalSection.Names(), "tag": tagSection.Names(),
		"case":   caseSection.Names(),
		"target": targetSection.Names(), "reply": replySection.Names(), "judge": judgeSection.Names(),
		"price": priceSection.Names(), "check": check.Keys(),
		"metrics": metricsSection.Names(), "value": valueSection.Names(), "limit": limitSection.Names(),
		"watch":      regressionSection.Names(),
		"embeddings": embeddingsSection.Names(), "score": scoreSection.Names(), "tool": toolSection.Names(),
		"turn":   turnSection.Names(),
		"replay": replaySection.Names(), "results": mapping.Section.Names(), "review": reviewSection.Names(),
		"rule": ruleSection.Names(), "analyser": analyserSection.Names(),
	} {
		slices.Sort(keys)
		if got := slices.Sorted(maps.Keys(schema.Definitions[definition].Properties)); !slices.Equal(got, keys) {
			t.Errorf("%s: the schema has %q, and the loader %q", definition, got, keys)
		}
		for _, key := range keys {
			if !strings.Contains(manual, key+"`") && !strings.Contains(manual, key+":") {
				t.Errorf("the manual never names %s", key)
			}
		}
	}
}

func TestSchemaAgreesWithTheLoader(t *testing.T) {
	document, err := jsonschema.UnmarshalJSON(bytes.NewReader(JSONSchema()))
	compiler := jsonschema.NewCompiler()
	if err != nil || compiler.AddResource("argate.json", document) != nil {
		t.Fatal(err)
	}
	schema := compiler.MustCompile("argate.json")
	paths, _ := filepath.Glob("../examples/*/argate.yaml")
	paths = append(paths, "../examples/spec.yaml", "../internal/forge/starter/argate.yaml")
	var valid []string
	for _, path := range paths {
		valid = append(valid, readAll(t, path)...)
	}
	valid = append(valid,
		"{x-a: 1, global: {confidence: 95%, max_avg_cost_usd: ~}, cases: [{id: 7, forbidden: 2.50}, {input: q}]}")
	invalid := []string{
		"global: {minimum_pass_rate: 80}", "global: {confidence: 1}", "global: {max_broken_cases: 1.5}",
		"tags: {t: {min: 1}}",
		"cases: [{id: a, forbiden: x}]", "cases: [{id: a, match: regex}]", `cases: [{id: a, forbidden: [""]}]`,
	}
	for i, text := range append(valid, invalid...) {
		var value any
		if err := yaml.Unmarshal([]byte(text), &value); err != nil {
			t.Fatal(err)
		}
		_, loadErr := Parse(paths[min(i, len(paths)-1)], []byte(text))
		if schemaErr, isValid := schema.Validate(value), i < len(valid); (loadErr == nil) != isValid ||
			(schemaErr == nil) != isValid {
			t.Errorf("%s\nloader: %v\nschema: %v", text, loadErr, schemaErr)
		}
	}
}

func readAll(t *testing.T, pattern string) []string {
	paths, _ := filepath.Glob(pattern)
	if len(paths) == 0 {
		t.Fatalf("nothing matches %s", pattern)
	}
	var texts []string
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		texts = append(texts, string(text))
	}
	return texts
}
