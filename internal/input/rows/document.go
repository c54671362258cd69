package rows

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/transform"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

// Document reads a file that is one JSON value, no larger than a record. NaN
// and Infinity become null.
func Document(name string, text io.Reader) (jsontext.Value, error) {
	input := &meter{r: transform.NewReader(files.Text(text), &wordRewriter{})}
	r := &jsonReader{file: name, input: input, decoder: jsontext.NewDecoder(input, jsontext.AllowInvalidUTF8(true))}
	var document bytes.Buffer
	encoder := jsontext.NewEncoder(&document, Lenient)
	for {
		isComplete := encoder.OutputOffset() > 0 && encoder.StackDepth() == 0
		token, err := r.decoder.ReadToken()
		switch {
		case errors.Is(err, io.EOF) && isComplete:
			return document.Bytes(), nil
		case errors.Is(err, io.EOF):
			return nil, problem.At(name, 0, "the file is empty; check that the step that writes it has finished")
		case err != nil:
			return nil, r.explain(err)
		case isComplete:
			return nil, problem.At(name, r.currentLine(),
				"a second JSON value starts here; keep one, or put [ and ] around them")
		}
		if err := encoder.WriteToken(Finite(token)); err != nil {
			return nil, err
		}
	}
}

// Finite turns a token that stands for NaN or Infinity into null.
func Finite(token jsontext.Token) jsontext.Token {
	if token.Kind() == '0' {
		if number := strings.TrimPrefix(token.String(), "-"); number == NaN || number == Infinity {
			return jsontext.Null
		}
	}
	return token
}
