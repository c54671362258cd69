package spec

import (
	"bytes"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
)

// A prompt is the template of what a target is asked first.
type prompt struct {
	// text is JSON when the prompt is a list of messages.
	text       string
	isMessages bool
	uses       []use
	// takesInput says that the prompt has a place for the case's input.
	takesInput bool
	// note is set when the prompt may be a user's own note under that name: text
	// with no placeholder. It is a mistake for a case that has an input.
	note yamldoc.Value
}

func holdsMessages(v yamldoc.Value) bool {
	items := v.Items()
	return v.IsList() && len(items) > 0 && !slices.ContainsFunc(items, func(m yamldoc.Value) bool {
		return m.Get("role").IsNull()
	})
}

func (l *loader) readPrompt(v yamldoc.Value) *prompt {
	p := &prompt{}
	switch source := l.resolve(v); {
	case source.isFile && source.value.IsNull():
		p.text, p.uses = source.text, usesInFile(source.path, source.text)
	case holdsMessages(source.value):
		p.text, p.isMessages, p.uses = string(source.value.JSON()), true, usesIn(source.value)
	case source.value.IsScalar():
		p.text, p.uses = source.value.Text(), usesIn(source.value)
	default:
		source.value.Fail("a prompt is text, a list of messages that each have a role, or {file: PATH}; " +
			"write it as one of those")
	}
	if strings.Contains(p.text, "{% ") && strings.Contains(p.text, " %}") {
		v.Warn("the prompt holds a {%% tag %%}, which is sent as it stands, since only {{name}} is filled; " +
			"move that logic into vars")
	}
	p.takesInput = slices.ContainsFunc(p.uses, func(u use) bool { return u.name == "input" })
	if v.IsScalar() && len(p.uses) == 0 {
		p.note = v
	} else {
		l.usesTemplates = true
	}
	return p
}

// fill returns the prompt for one case. An input that has no place in it follows it.
func (p *prompt) fill(input Input, vars Vars) Input {
	follows := !p.takesInput && !input.isEmpty()
	if !p.isMessages {
		text := template.Fill(p.text, vars, nil)
		switch {
		case !follows:
			return Input{Text: text}
		case input.isMessages():
			return Input{Text: input.Text, JSON: joinLists(messageList("system", text), input.JSON)}
		}
		return Input{Text: text + "\n\n" + input.value().Text}
	}
	messages := template.FillStrings([]byte(p.text), vars)
	switch {
	case follows && input.isMessages():
		messages = joinLists(messages, input.JSON)
	case follows:
		messages = joinLists(messages, messageList("user", input.value().Text))
	}
	return structuredInput(messages)
}

func messageList(role, content string) []byte {
	return slices.Concat([]byte(`[{"role":"`+role+`","content":`), template.Value{Text: content}.JSON(), []byte("}]"))
}

func joinLists(first, second []byte) []byte {
	return slices.Concat(first[:len(first)-1], []byte(","), second[1:])
}

// A source is a value as it is written, or else the file that {file: PATH} names.
type source struct {
	isFile     bool
	path, text string
	// value is null for a file that is not JSON or YAML.
	value yamldoc.Value
}

func namesFile(v yamldoc.Value) bool {
	if !v.Get("file").IsScalar() {
		return false
	}
	for name := range v.Entries() {
		if name != "file" {
			return false
		}
	}
	return true
}

// resolve finds a file from the folder of the one that names it, and reads each once.
func (l *loader) resolve(v yamldoc.Value) source {
	if !namesFile(v) {
		if path, ok := strings.CutPrefix(scalarText(v), "file://"); ok {
			v.Warn("%s starts with file://, and is used as that text; to read the file, write {file: %s}", v.Name(),
				path)
		}
		return source{value: v}
	}
	path := v.Get("file").Text()
	if from, _ := v.Place(); !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(from), path)
	}
	if known, ok := l.sources[path]; ok {
		return known
	}
	l.noteFile(path)
	s := source{isFile: true, path: path}
	text, err := files.ReadText(path, yamldoc.MaxBytes)
	// A checkout's line endings and an editor's last one must not make results stale.
	s.text = strings.TrimRight(string(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))), "\n")
	switch extension := strings.ToLower(filepath.Ext(path)); {
	case err != nil:
		v.Fail("%s: %v", v.Name(), err)
	case extension == ".json" && jsontext.Value(text).IsValid():
		s.value = l.decoder.FromJSON(path, text)
	case extension == ".json", extension == ".yaml", extension == ".yml":
		s.value, _ = l.decoder.Parse(path, text)
	}
	l.sources[path] = s
	return s
}

func scalarText(v yamldoc.Value) string {
	if !v.IsScalar() {
		return ""
	}
	return v.Text()
}
