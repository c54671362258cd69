package yamldoc

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// Limits on one YAML file.
const (
	MaxBytes    = 32 << 20
	maxDepth    = 100
	maxExpanded = 256 << 20 // bytes, with every alias written out
	nodeBytes   = 32        // what a value counts for, beside its text
)

// Parse returns the one document in a file's text. It reports false after
// recording why the text cannot be read.
func (d *Decoder) Parse(file string, text []byte) (Value, bool) {
	if rest, list := cutLongList(text, d.LongList); list != nil {
		if node, err := parseWithin(file, rest, 0); err == nil {
			root := d.root(file, node)
			if head := root.Get(d.LongList); head.IsList() {
				if d.longLists == nil {
					d.longLists = map[*yaml.Node]*longList{}
				}
				d.longLists[head.node] = list
				return root, true
			}
		}
	}
	return d.parseWhole(file, text)
}

func (d *Decoder) parseWhole(file string, text []byte) (Value, bool) {
	node, err := parseWithin(file, text, 0)
	if err != nil {
		d.Report(err)
		return Value{}, false
	}
	return d.root(file, node), true
}

func (d *Decoder) root(file string, node *yaml.Node) Value {
	return Value{decoder: d, file: file, name: "the file"}.child(node)
}

// parseWithin holds text that stands at some depth of its file to the limits.
func parseWithin(file string, text []byte, depth int) (*yaml.Node, error) {
	root, err := parse(file, text)
	if err == nil {
		_, err = (&measurer{file: file, sizes: map[*yaml.Node]size{}}).measure(root, depth)
	}
	return root, err
}

func parse(file string, text []byte) (*yaml.Node, error) {
	root := &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag, Line: 1}
	for decoder := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		switch err := decoder.Decode(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, syntaxProblem(file, text, err)
		case document.Content[0].Tag == nullTag:
		case root.Tag != nullTag:
			return nil, problem.At(file, document.Line,
				"a second YAML document starts here; remove the ---, or move it to a file of its own")
		default:
			root = document.Content[0]
		}
	}
}

var (
	syntaxError   = lazyregexp.New(`^yaml: (?:line (\d+): )?(.*)`)
	unknownAnchor = lazyregexp.New(`^unknown anchor '(.*)' referenced`)
	// Slips that the parser reports far from their line, or in its own terms.
	commonSlips = []struct {
		cause   string
		pattern *lazyregexp.Regexp
		message string
	}{
		{"cannot start any token", lazyregexp.New("(?m)^```"),
			"a Markdown code fence is not YAML; remove the ``` lines"},
		{"", lazyregexp.New(`(?m)^(<{7}|>{7}) `), "the file holds git conflict markers; resolve the conflict"},
		{"control", lazyregexp.New(`[\x00-\x08\x0b\x0c\x0e-\x1f\x7f]`),
			`YAML allows no control character; remove it, or write it as "\x1b" in double quotes`},
		{"character that", lazyregexp.New(`(?m)^ *\t[ \t]*[\w-]`),
			"this line is indented with a tab; indent with spaces"},
		{"", lazyregexp.New(`(?m)^[ -]*(\w+:)?\x{a0}`),
			"a non-breaking space stands where YAML needs a plain one; retype the space"},
	}
)

func syntaxProblem(file string, text []byte, err error) error {
	for _, slip := range commonSlips {
		if at := slip.pattern.Compiled().FindIndex(text); at != nil && strings.Contains(err.Error(), slip.cause) {
			return problem.At(file, files.LineAt(text, at[0]), "%s", slip.message)
		}
	}
	parts := syntaxError.FindStringSubmatch(err.Error())
	if parts == nil {
		return problem.At(file, 0, "not valid YAML: %v", err)
	}
	line, _ := strconv.Atoi(parts[1])
	cause, fix := parts[2],
		"check the indentation and brackets from this line on, and quote text that holds any of : # ? [ ] { } * &"
	if anchor := unknownAnchor.FindStringSubmatch(cause); anchor != nil {
		line = files.LineAt(text, max(0, bytes.Index(text, []byte("*"+anchor[1]))))
		fix = "define the anchor above its first use, or quote text that starts with *"
	} else if strings.Contains(cause, "max depth") {
		cause, fix = "nested more than "+strconv.Itoa(maxDepth)+" levels deep", "flatten it"
	} else if strings.Contains(cause, "escape") {
		fix = "put text that holds a backslash in 'single quotes'"
	}
	return problem.At(file, max(line, 1), "not valid YAML: %s; %s", cause, fix)
}

// A measurer refuses a document that is too deep or too large once its aliases
// are written out, without writing them out.
type measurer struct {
	file  string
	sizes map[*yaml.Node]size
}

type size struct{ bytes, depth int }

func (m *measurer) measure(node *yaml.Node, level int) (size, error) {
	if node.Kind == yaml.AliasNode {
		target, isComplete := m.sizes[node.Alias]
		if !isComplete {
			return size{}, problem.At(m.file, node.Line, "the alias *%s stands inside its own anchor; move it out",
				node.Value)
		}
		return target, m.checkDepth(node, level+target.depth)
	}
	if err := m.checkDepth(node, level); err != nil {
		return size{}, err
	}
	total := size{bytes: nodeBytes + len(node.Value)}
	for _, child := range node.Content {
		part, err := m.measure(child, level+1)
		if err != nil {
			return size{}, err
		}
		total = size{total.bytes + part.bytes, max(total.depth, part.depth+1)}
		if total.bytes > maxExpanded {
			return size{}, problem.At(m.file, child.Line,
				"with its aliases written out, the file passes the limit of %d MiB; use fewer aliases, or split it",
				maxExpanded>>20)
		}
	}
	if node.Anchor != "" {
		m.sizes[node] = total
	}
	return total, nil
}

func (m *measurer) checkDepth(node *yaml.Node, depth int) error {
	if depth > maxDepth {
		return problem.At(m.file, node.Line, "nested more than %d levels deep; flatten it", maxDepth)
	}
	return nil
}
