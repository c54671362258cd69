package spec

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
)

// A Request is what one target is asked for one case, with its placeholders filled.
type Request struct {
	// Input opens the conversation, and FollowUps are the user's later turns.
	Input     Input
	FollowUps []Input
	// System is empty unless filling changed the target's own.
	System string
	// Vars are those that the target's URL, body and tools name. A worker gets all of the case's.
	Vars Vars
	// Roster is all that a test runner is asked: a digest of the cases that it was found to have.
	Roster string
}

// Request returns what a target, which may be nil, is asked for one of the spec's cases.
func (s *Spec) Request(c *Case, target *Endpoint) Request {
	r := Request{Input: c.opening()}
	for i := 1; i < len(c.Turns); i++ {
		r.FollowUps = append(r.FollowUps, c.Turns[i].FilledInput())
	}
	readsEveryVar := target != nil && target.Type == WorkerEndpoint
	if readsEveryVar {
		r.Vars = c.Vars
	}
	p, hasUses := s.promptOf(c, target), target != nil && len(target.uses) > 0
	if p == nil && !hasUses {
		return r
	}
	scope := c.scope()
	if p != nil {
		files := r.Input.Files
		r.Input = p.fill(r.Input, scope)
		r.Input.Files = files
	}
	if !hasUses {
		return r
	}
	if system := template.Fill(target.System, scope, nil); system != target.System {
		r.System = system
	}
	if !readsEveryVar {
		r.Vars = slices.DeleteFunc(scope, func(v template.Var) bool { return !isNamedBy(v, target.uses) })
	}
	return r
}

// IsEmpty reports whether the request holds nothing of its case.
func (r Request) IsEmpty() bool {
	return r.Input.isEmpty() && len(r.Input.Files)+len(r.Vars) == 0 && r.Roster == ""
}

// promptOf returns the case's prompt, or else the target's, or else the spec's.
func (s *Spec) promptOf(c *Case, target *Endpoint) *prompt {
	p := c.prompt
	if target != nil {
		p = cmp.Or(p, target.prompt)
	}
	return cmp.Or(p, s.prompt)
}

// opening returns the input of the case's first turn.
func (c *Case) opening() Input {
	if len(c.Turns) > 0 {
		return c.Turns[0].FilledInput()
	}
	return c.FilledInput()
}

// FilledInput returns the case's input with its files, and its placeholders filled. It is built
// on each call, so that a var which all cases share is in memory once.
func (c *Case) FilledInput() Input {
	input := c.Input
	if strings.Contains(input.Text, template.Mark) || bytes.Contains(input.JSON, []byte(template.Mark)) {
		input = input.fill(c.scopeWith(Input{}))
	}
	input.Files = c.Files
	return input
}

// Asked returns what best shows a reader which question a case asks: its input,
// those of its turns, or the vars that are its own. The names of its files come first.
func (c *Case) Asked() string {
	if len(c.Turns) == 0 {
		return c.afterFileNames(cmp.Or(c.FilledInput().Text, c.summary))
	}
	inputs := make([]string, len(c.Turns))
	for i := range c.Turns {
		inputs[i] = cmp.Or(c.Turns[i].afterFileNames(cmp.Or(c.Turns[i].FilledInput().Text, c.summary)), "…")
	}
	return strings.Join(inputs, " → ")
}

func (c *Case) afterFileNames(text string) string {
	if len(c.Files) == 0 {
		return text
	}
	return strings.TrimSpace("[" + strings.Join(c.Files.Names(), ", ") + "] " + text)
}

// structuredInput shows a conversation by its last message.
func structuredInput(value []byte) Input {
	in := Input{Text: string(value), JSON: value}
	var messages []jsontext.Value
	var last struct {
		Content jsontext.Value `json:"content"`
	}
	if json.Unmarshal(value, &messages, rows.Lenient) != nil || len(messages) == 0 {
		return in
	}
	_ = json.Unmarshal(messages[len(messages)-1], &last, rows.Lenient) // An item that is no message has no content.
	if kind := last.Content.Kind(); kind != 0 && kind != '{' && kind != '[' {
		in.Text = rows.Text(last.Content)
	}
	return in
}

func (in Input) isEmpty() bool { return in.JSON == nil && in.Text == "" }

func (in Input) isMessages() bool { return len(in.JSON) > len("[]") && in.JSON[0] == '[' }

func (in Input) value() template.Value {
	if in.JSON != nil {
		return template.Value{Text: string(in.JSON), IsJSON: true}
	}
	return template.Value{Text: in.Text}
}

// fill keeps the content of messages text. Elsewhere, a placeholder that is a
// whole value may stand for a list or a mapping.
func (in Input) fill(scope Vars) Input {
	switch {
	case in.isMessages():
		return structuredInput(template.FillStrings(in.JSON, scope))
	case in.JSON != nil:
		return structuredInput(template.FillJSON(in.JSON, scope))
	}
	if value, ok := template.Whole(in.Text, scope); ok && value.IsJSON && strings.ContainsAny(value.Text[:1], "{[") {
		return structuredInput(value.JSON())
	}
	return Input{Text: template.Fill(in.Text, scope, nil)}
}
