package endpoint

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/scoring"
)

const longestExcerpt = 500

var (
	variable  = regexp.MustCompile(`\$\{[A-Za-z_]\w*\}`)
	keyName   = regexp.MustCompile(`(?i)key|token|secret|pass|auth|cred|cookie|session`)
	keyShape  = regexp.MustCompile(`^[\w+/=-]{20,}$`)
	plainWord = regexp.MustCompile(`^[A-Za-z][a-z]{0,11}$`)
)

// An environment reads variables and remembers their values as secrets. It
// does not change once its client is built.
type environment struct {
	getenv  func(string) string
	secrets process.Secrets
	// keys are the secrets that are hidden even in an answer. Hiding a plain
	// setting there, such as a host or a stage, would change what is scored.
	keys process.Secrets
}

// lookup returns a variable without the line break that a pasted key often has.
func (e *environment) lookup(name string) string {
	value := strings.TrimSpace(e.getenv(name))
	e.secrets = e.secrets.With(value)
	if keyName.MatchString(name) || keyShape.MatchString(value) && strings.ContainsAny(value, "0123456789") {
		e.keys = e.keys.With(value)
	}
	return value
}

// noteInheritedKeys is for commands, which inherit these and may print one in a stack
// trace. A stand-in such as "password" stays in an answer, where a case may forbid it.
func (e *environment) noteInheritedKeys() {
	values := process.InheritedSecrets()
	e.secrets = e.secrets.With(values...)
	e.keys = e.keys.With(slices.DeleteFunc(values, plainWord.MatchString)...)
}

func (e *environment) require(name string) (string, error) {
	value := e.lookup(name)
	if value == "" {
		return "", fmt.Errorf("the environment variable %s is not set or is empty; export it, or in CI pass it from a secret", name)
	}
	return value, nil
}

// expand replaces each ${NAME} in text.
func (e *environment) expand(text string) (string, error) {
	var missing error
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		value, err := e.require(strings.Trim(reference, "${}"))
		missing = cmp.Or(missing, err)
		return value
	})
	return text, missing
}

func (e *environment) redact(text string) string { return e.secrets.Hide(text) }

func (e *environment) redactResult(r *scoring.Result) {
	r.Error = e.redact(r.Error)
	for _, text := range []*string{r.Response, &r.Thinking, &r.Model, &r.Input} {
		if text != nil {
			*text = e.keys.Hide(*text)
		}
	}
	for _, texts := range [][]string{r.Reasons, r.Tags, r.Fields} {
		for i := range texts {
			texts[i] = e.keys.Hide(texts[i])
		}
	}
	e.redactEvidence(r.ToolCalls, &r.Extras)
	for i := range r.Messages {
		m := &r.Messages[i]
		m.Content, m.Tool = e.keys.Hide(m.Content), e.keys.Hide(m.Tool)
		e.redactEvidence(m.ToolCalls, &m.Extras)
	}
}

func (e *environment) redactEvidence(calls []scoring.ToolCall, extras *scoring.Extras) {
	for i := range calls {
		call := &calls[i]
		call.Name, call.Arguments = e.keys.Hide(call.Name), []byte(e.keys.Hide(string(call.Arguments)))
	}
	for _, value := range []*[]byte{&extras.Context, &extras.State, &extras.Metadata} {
		if *value != nil {
			*value = []byte(e.keys.Hide(string(*value)))
		}
	}
}

// excerpt returns the start of text on one line. It redacts before it cuts,
// since half a key could not be found afterwards.
func (e *environment) excerpt(text string) string {
	text = e.redact(text)
	if len(text) > longestExcerpt {
		text = text[:longestExcerpt] + "…"
	}
	return cmp.Or(strings.Join(strings.Fields(strings.ToValidUTF8(text, "")), " "), "(empty)")
}
