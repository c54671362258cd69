package check

import (
	"strings"
	"testing"
)

func TestSchemaKeywords(t *testing.T) {
	for schema, refusal := range map[string]string{
		`{"require": ["a"]}`: `did you mean "required"?`,
		`{"properties": {"a": {"anyOf": [{"items": {"maxlength": ` +
			`3}}]}}}`: `"/properties/a/anyOf/0/items/maxlength"`,
		`{"$defs": {"a": {"name": {"type": ` +
			`"string"}}}}`: `under "properties"`,
		`{"x-a": {"b": 1}, "nullable": true, "default": {"c": 1}, "properties": {"typ": {"const": {"d": 1}}}}`: "",
	} {
		_, err := compileSchema(schema)
		if (err == nil) != (refusal == "") || err != nil && !strings.Contains(err.Error(), refusal) {
			t.Errorf("%s: got %v, want %q", schema, err, refusal)
		}
	}
}

func TestASlipForAFormatIsRefused(t *testing.T) {
	for name, meant := range map[string]string{
		"datetime": "date-time", "date_time": "date-time", "emial": "email", "url": "uri", "UUID": "uuid",
		"date-time": "", "ipv6": "", "uuid4": "", "int64": "", "binary": "", "idn-email": "", "idn-hostname": "",
	} {
		_, err := compileSchema(`{"properties": {"format": {"format": "` + name + `"}}}`)
		if (err == nil) != (meant == "") || err != nil && !strings.HasSuffix(err.Error(), `mean "`+meant+`"?`) {
			t.Errorf("format %s: got %v, want the advice %q", name, err, meant)
		}
	}
}
