package check

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/santhosh-tekuri/jsonschema/v6"
	schemakind "github.com/santhosh-tekuri/jsonschema/v6/kind"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

type schema struct {
	*jsonschema.Schema
	digest string
}

func readSchema(r *Reader, v yamldoc.Value, in entry) Check {
	s, err := r.schema(v, in.dir)
	if err != nil {
		v.Fail("json_schema: %v", err)
		return Check{}
	}
	return Check{Settings: s.digest, Test: onJSON(func(value any) string {
		if err := s.Validate(value); err != nil {
			return "expected JSON that fits the schema, got " + firstViolation(err)
		}
		return ""
	})}
}

func (r *Reader) schema(v yamldoc.Value, dir string) (*schema, error) {
	if !v.IsScalar() {
		return r.schemas.get(string(v.JSON()), compileSchema)
	}
	path := strings.TrimSpace(v.Text())
	if path == "" || path[0] == '{' {
		return nil, errors.New("this text is not a file name; name a file, " +
			"or write the schema without quotes around it")
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	if !slices.Contains(r.Files, path) {
		r.Files = append(r.Files, path)
	}
	return r.schemaFiles.get(path, loadSchema)
}

func loadSchema(path string) (*schema, error) {
	text, err := files.ReadText(path, yamldoc.MaxBytes)
	if err != nil {
		return nil, err
	}
	if !json.Valid(text) { // The YAML parser refuses some of JSON's escapes.
		var decoder yamldoc.Decoder
		document, _ := decoder.Parse(path, text)
		if text = document.JSON(); decoder.Failed() {
			return nil, decoder.Err()
		}
	}
	return compileSchema(string(text))
}

func compileSchema(source string) (*schema, error) {
	const location = "argate:///schema"
	document, err := decodeJSON([]byte(source))
	if err != nil {
		return nil, err
	}
	if err := checkKeywords(document, ""); err != nil {
		return nil, err
	}
	compiler := jsonschema.NewCompiler()
	compiler.UseLoader(jsonschema.SchemeURLLoader{}) // no files and no network
	compiler.DefaultDraft(jsonschema.Draft2020)
	compiler.AssertFormat()
	if err := compiler.AddResource(location, document); err != nil {
		return nil, err
	}

	result, err := compiler.Compile(location)
	var outside *jsonschema.LoadURLError
	var invalid *jsonschema.SchemaValidationError
	switch {
	case errors.As(err, &outside):
		return nil, fmt.Errorf("it refers to %s, but no other file or address is read; copy that schema under $defs",
			problem.Quote(strings.TrimPrefix(outside.URL, "argate:///")))
	case errors.As(err, &invalid):
		return nil, fmt.Errorf("the schema has %s; correct it", firstViolation(invalid.Err))
	case err != nil:
		return nil, fmt.Errorf("%w; correct the schema", err)
	}
	canonical, err := json.Marshal(document)
	return &schema{result, fmt.Sprintf("%x", sha256.Sum256(canonical))}, err
}

// firstViolation words the same violation on every run, though the validator
// finds them in any order.
func firstViolation(err error) string {
	var invalid *jsonschema.ValidationError
	if !errors.As(err, &invalid) {
		return problem.Quote(err.Error())
	}
	all := violations(nil, invalid, message.NewPrinter(language.English))
	if len(all) > 1 {
		return fmt.Sprintf("%s, and %d more", slices.Min(all), len(all)-1)
	}
	return all[0]
}

func violations(all []string, err *jsonschema.ValidationError, printer *message.Printer) []string {
	switch k := err.ErrorKind.(type) {
	case *schemakind.Schema, *schemakind.Group, *schemakind.Reference, *schemakind.AllOf:
		for _, cause := range err.Causes {
			all = violations(all, cause, printer)
		}
		if len(err.Causes) > 0 {
			return all
		}
	case *schemakind.AdditionalProperties:
		slices.Sort(k.Properties)
	}
	place := "/" + strings.Join(err.InstanceLocation, "/")
	return append(all, fmt.Sprintf("a mismatch at %s: %s", problem.Quote(place),
		problem.Quote(err.ErrorKind.LocalizedString(printer))))
}
