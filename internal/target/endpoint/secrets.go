package endpoint

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/text/safetext"
)

const longestExcerpt = 500

// An environment reads variables, and keeps their values out of errors, which would otherwise
// repeat a private address. It does not change once its client is built.
type environment struct {
	getenv func(string) string
	values safetext.Values
	// missingKey says which variable the headers lack. A target that replays is refused only at its first live call.
	missingKey error
}

// lookup returns a variable without the line break that a pasted key often has.
func (e *environment) lookup(name string) string {
	value := strings.TrimSpace(e.getenv(name))
	e.values = e.values.With(value)
	return value
}

func (e *environment) require(name string) (string, error) {
	value := e.lookup(name)
	if value == "" {
		return "", fmt.Errorf("the environment variable %s is not set or is empty; export it, "+
			"or in CI pass it from a secret", name)
	}
	return value, nil
}

// expand replaces each ${NAME} in text.
func (e *environment) expand(text string) (string, error) {
	var missing error
	text = template.Variable.ReplaceAllStringFunc(text, func(reference string) string {
		value, err := e.require(strings.Trim(reference, "${}"))
		missing = cmp.Or(missing, err)
		return value
	})
	return text, missing
}

func (e *environment) redact(text string) string { return e.values.Mask(text) }

// excerpt returns the start of text on one line. It redacts before it cuts,
// since half a key could not be found afterwards.
func (e *environment) excerpt(text string) string {
	text = e.redact(text)
	if len(text) > longestExcerpt {
		text = text[:longestExcerpt] + "…"
	}
	return cmp.Or(strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " "), "(empty)")
}
