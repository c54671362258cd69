package check

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/problem"
)

// The keywords of JSON Schema, from draft 4 to 2020-12, by what their value holds.
var (
	schemaKeywords = strings.Fields(`additionalItems additionalProperties allOf anyOf contains contentSchema else if
		items not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties`)
	namedSchemaKeywords = strings.Fields(`$defs definitions dependencies dependentSchemas patternProperties properties`)
	valueKeywords       = strings.Fields(`$anchor $comment $dynamicAnchor $dynamicRef $id $recursiveAnchor $recursiveRef
		$ref $schema $vocabulary const contentEncoding contentMediaType default dependentRequired deprecated description
		enum examples exclusiveMaximum exclusiveMinimum format id maxContains maxItems maxLength maxProperties maximum
		minContains minItems minLength minProperties minimum multipleOf pattern readOnly required title type uniqueItems
		writeOnly`)
	keywords = slices.Concat(schemaKeywords, namedSchemaKeywords, valueKeywords)

	// otherAnnotations are those of OpenAPI, editors and providers. None of them would refuse a value.
	otherAnnotations = strings.Fields(`defaultSnippets deprecationMessage discriminator enumDescriptions enumNames
		errorMessage example externalDocs markdownDescription markdownEnumDescriptions nullable propertyOrdering xml`)

	// formats are those of the standard and of the validator.
	formats = strings.Fields(`date date-time duration email hostname idn-email idn-hostname ipv4 ipv6 iri iri-reference
		json-pointer period regex relative-json-pointer semver time uri uri-reference uri-template uuid`)
)

// checkKeywords refuses a keyword that a validator would ignore, so that it could never fail an answer.
// It takes a schema or a list of them, and the place of that.
func checkKeywords(schema any, place string) error {
	list, _ := schema.([]any)
	for i, item := range list {
		if err := checkKeywords(item, place+"/"+strconv.Itoa(i)); err != nil {
			return err
		}
	}
	object, _ := schema.(map[string]any)
	for _, keyword := range slices.Sorted(maps.Keys(object)) {
		if err := checkKeyword(keyword, object[keyword], place+"/"+keyword); err != nil {
			return err
		}
	}
	return nil
}

func checkKeyword(keyword string, value any, place string) error {
	switch {
	case slices.Contains(schemaKeywords, keyword):
		return checkKeywords(value, place)
	case slices.Contains(namedSchemaKeywords, keyword):
		schemas, _ := value.(map[string]any)
		for _, name := range slices.Sorted(maps.Keys(schemas)) {
			if err := checkKeywords(schemas[name], place+"/"+name); err != nil {
				return err
			}
		}
		return nil
	case keyword == "format":
		name, _ := value.(string)
		return checkFormat(name, place)
	case slices.Contains(valueKeywords, keyword), slices.Contains(otherAnnotations, keyword),
		strings.HasPrefix(keyword, "x-"):
		return nil
	}
	fix := `put a field under "properties", or start a note of your own with "x-"`
	if meant := problem.Closest(keyword, keywords); meant != "" {
		fix = "did you mean " + problem.Quote(meant) + "?"
	}
	return fmt.Errorf("%s at %s is not a keyword of JSON Schema, so it would check nothing; %s",
		problem.Quote(keyword), problem.Quote(place), fix)
}

// checkFormat refuses a slip for a known format. Any other is a note, such as OpenAPI's int64 or Pydantic's uuid4.
func checkFormat(name, place string) error {
	meant := problem.Closest(name, formats)
	if meant == "" || slices.Contains(formats, name) || strings.TrimRight(name, "0123456789") == meant {
		return nil
	}
	return fmt.Errorf("%s at %s is not a format of JSON Schema, so it would check nothing; did you mean %s?",
		problem.Quote(name), problem.Quote(place), problem.Quote(meant))
}
