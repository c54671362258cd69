package weakened

import (
	"strconv"
	"strings"
	"sync"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/text/lazyregexp"
)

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
