package weakened

import (
	"bytes"
	"encoding/xml"
	"path"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// A setting is one value in a configuration file. Each item of a list is a setting of its own.
type setting struct {
	// key is the path to it, with dots, in lower case and with dashes for underscores.
	key, value string
	line       int
}

func stepKeyOf(parts ...string) string {
	return strings.ReplaceAll(strings.ToLower(strings.Trim(strings.Join(parts, "."), ".")), "_", "-")
}

// settingsOf reads a file by its name. What does not parse gives no settings.
func settingsOf(name string, text []byte) []setting {
	switch base := path.Base(name); {
	case yamlFile.MatchString(base) || base == ".nycrc" && !bytes.Contains(text, []byte("{")):
		return yamlSettings(text)
	case xmlFile.MatchString(base):
		return xmlSettings(text)
	case iniFile.MatchString(base):
		return iniSettings(text)
	case strings.HasSuffix(base, "ignore"):
		return iniSettings(append([]byte("ignore ="),
			bytes.ReplaceAll(append([]byte("\n"), text...), []byte("\n"), []byte("\n "))...))
	default:
		return bracketSettings(text, strings.HasSuffix(base, ".toml"))
	}
}

var (
	xmlFile = lazyregexp.New(`\.(xml|csproj|props|targets|runsettings)$`)
	iniFile = lazyregexp.New(`\.(ini|cfg|editorconfig|properties)$|^\.?(flake8|coveragerc|pylintrc)$`)
)

func parseYAML(text []byte) *yaml.Node {
	var root yaml.Node
	if yaml.Unmarshal(text, &root) != nil || len(root.Content) == 0 {
		return &yaml.Node{}
	}
	return root.Content[0]
}

func yamlSettings(text []byte) (settings []setting) {
	var walk func(key string, node *yaml.Node)
	walk = func(key string, node *yaml.Node) {
		if node.Kind == yaml.ScalarNode {
			settings = append(settings, setting{key, node.Value, node.Line})
		}
		for i, child := range node.Content {
			if node.Kind != yaml.MappingNode {
				walk(key, child)
			} else if i%2 == 1 {
				walk(stepKeyOf(key, node.Content[i-1].Value), child)
			}
		}
	}
	walk("", parseYAML(text))
	return settings
}

func xmlSettings(text []byte) (settings []setting) {
	var keys []string
	decoder := xml.NewDecoder(bytes.NewReader(text))
	for {
		token, err := decoder.RawToken()
		if err != nil {
			return settings
		}
		switch token := token.(type) {
		case xml.StartElement:
			keys = append(keys, token.Name.Local)
		case xml.EndElement:
			keys = keys[:max(0, len(keys)-1)]
		case xml.CharData:
			line, _ := decoder.InputPos()
			for _, item := range listItem.FindAllString(string(token), -1) {
				settings = append(settings, setting{stepKeyOf(keys[max(0, len(keys)-deepest):]...), item, line})
			}
		}
	}
}

// deepest is how many of the innermost keys name a setting.
const deepest = 12

var (
	listItem   = lazyregexp.New(`[^\s,;]+`)
	iniComment = lazyregexp.New(`(^|\s)[#;].*`)
)

// iniSettings splits lists into items, but leaves lines of arguments whole.
func iniSettings(text []byte) (settings []setting) {
	section, key := "", ""
	for i, line := range strings.Split(string(text), "\n") {
		line = iniComment.ReplaceAllString(line, "")
		if strings.HasPrefix(line, "[") {
			section = strings.Trim(line, "[] \t")
			continue
		}
		if at := strings.IndexAny(line, "=:"); at > 0 && line[0] != ' ' && line[0] != '\t' {
			key, line = stepKeyOf(section, strings.TrimSpace(line[:at])), line[at+1:]
		}
		items := listItem.FindAllString(line, -1)
		if len(items) > 0 && (strings.HasSuffix(key, "addopts") || strings.HasSuffix(key, "commands")) {
			items = []string{strings.TrimSpace(line)}
		}
		for _, item := range items {
			settings = append(settings, setting{key, item, i + 1})
		}
	}
	return settings
}

var bracketToken = lazyregexp.New(`(?s:/\*.*?\*/)|//.*|#.*|(?s:""".*?"""|'''.*?''')|"(?:\\.|[^"\\\n])*"|'[^'\n]*'|` +
	`[\w@$.*-]+|[\[\]{}():=,\n]`)

// bracketSettings reads JSON with comments, TOML, and configuration that is written
// as JavaScript, Gradle, Ruby or Python. A word is a key if a sign or a bracket follows it.
func bracketSettings(text []byte, isTOML bool) (settings []setting) {
	tokens := append(bracketToken.FindAllString(string(text), -1), "\n")
	var open []string
	section, key, line := "", "", 1
	for i := 0; i < len(tokens)-1; i++ {
		token, next := tokens[i], tokens[i+1]
		word := strings.Trim(token, `"'`)
		switch {
		case isTOML && token == "[" && len(open) == 0 && key == "":
			for section = ""; tokens[i+1] != "\n"; i++ {
				if !startsWithAny(tokens[i+1], "[]#") {
					section += strings.Trim(tokens[i+1], `"'`)
				}
			}
		case startsWithAny(token, "[{("):
			open, key = append(open, key), ""
		case startsWithAny(token, "]})"):
			open, key = open[:max(0, len(open)-1)], ""
		case token == "," || token == "\n" && (i == 0 || tokens[i-1] != ":"):
			key = ""
		case startsWithAny(token, ":=\n#/"):
		case startsWithAny(next, ":=({"), key == "" && word == token && !startsWithAny(next, "]}),\n#/"):
			key = stepKeyOf(key, word)
		default:
			parts := append([]string{section}, open[max(0, len(open)-deepest):]...)
			name := strings.Join(strings.FieldsFunc(stepKeyOf(append(parts, key)...),
				func(r rune) bool { return r == '.' }), ".")
			settings = append(settings, setting{name, strings.ReplaceAll(word, `\"`, `"`), line})
		}
		line += strings.Count(token, "\n")
	}
	return settings
}

func startsWithAny(token, signs string) bool { return strings.ContainsAny(token[:1], signs) }
