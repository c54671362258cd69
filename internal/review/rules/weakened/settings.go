package weakened

import (
	"bytes"
	"encoding/xml"
	"path"
	"strconv"
	"strings"
	"sync"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/check/limits"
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

// An option is a family of settings or flags that are looser in the same direction.
type option struct {
	kind limits.Kind
	file *lazyregexp.Regexp
	// pattern matches "key=value", or a command line if isFlag. Its groups name the
	// limit, but for the last group of a Floor or Ceiling, which is the number.
	pattern *lazyregexp.Regexp
	isFlag  bool
	// isUpkeep marks what maintainers routinely change when they adopt or upgrade a tool.
	isUpkeep bool
}

func key(kind limits.Kind, file, pattern string) option {
	return option{kind: kind, file: re(`(?i)(^|/)(` + file + `)$`), pattern: re(`(?i)(?:^|[.:])` + pattern + `$`)}
}

func flag(kind limits.Kind, pattern string) option {
	return option{kind: kind, file: flagFile, pattern: re(pattern), isFlag: true}
}

func (o option) upkeep() option { o.isUpkeep = true; return o }

// A config is one version of a file, read when first asked for.
type config struct {
	name     string
	settings func() []setting
	steps    func() []step
}

func configOf(name string, text []byte) config {
	return config{
		name:     name,
		settings: sync.OnceValue(func() []setting { return settingsOf(name, text) }),
		steps:    sync.OnceValue(func() []step { return stepsOf(name, text) }),
	}
}

var punctuation = strings.NewReplacer("=", " ", `"`, "", "'", "")

const atItsLoosest = ", at its loosest"

// limitsIn keeps the strictest and the loosest of the numbers that share a name.
func (o option) limitsIn(c config) limits.Set {
	if !o.file.MatchString(c.name) {
		return nil
	}
	set := limits.Set{}
	for _, line := range o.linesOf(c) {
		for _, groups := range o.pattern.FindAllStringSubmatch(line.value, -1) {
			l, words := limits.Limit{Kind: o.kind, File: c.name, Line: line.line}, groups[1:]
			isNumber := o.kind == limits.Floor || o.kind == limits.Ceiling
			if isNumber {
				l.Value, _ = strconv.ParseFloat(words[len(words)-1], 64) // The tables match only numbers.
				words = words[:len(words)-1]
			}
			name := strings.ToLower(strings.Join(strings.Fields(punctuation.Replace(strings.Join(words, " "))), " "))
			if o.kind == limits.Exemption && harmless.MatchString(name) || retired.MatchString(name) {
				continue
			}
			set.Keep(name, l)
			if old, ok := set[name+atItsLoosest]; isNumber && (!ok || l.IsLooserThan(old)) {
				set[name+atItsLoosest] = l
			}
		}
	}
	return set
}

// linesOf returns the texts that the pattern is tried on, as the values of settings.
func (o option) linesOf(c config) (lines []setting) {
	if !o.isFlag {
		for _, s := range c.settings() {
			lines = append(lines, setting{value: s.key + "=" + s.value, line: s.line})
		}
		return lines
	}
	for _, s := range c.steps() {
		lines = append(lines, setting{value: s.command, line: s.line})
	}
	if !argumentFile.MatchString(c.name) {
		return lines
	}
	arguments := map[string]int{}
	for _, s := range c.settings() {
		if at, isKnown := arguments[s.key]; isKnown {
			lines[at].value += " " + s.value
		} else if argumentKey.MatchString(s.key) {
			arguments[s.key] = len(lines)
			lines = append(lines, setting{value: s.key + " " + s.value, line: s.line})
		}
	}
	return lines
}
