package hook

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"mvdan.cc/sh/v3/syntax"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// launcher makes every failure block, since Claude Code lets a call through on
// any exit code but 2. Without argate it blocks only what looks like a pull
// request, so that a teammate who lacks it can still work.
const launcher = `if command -v argate >/dev/null; then argate hook%s || exit 2; ` +
	`elif grep -Eq 'gh.* pr +(` + reviewed + `)'; then ` +
	`echo 'argate must review this pull request, but is not on PATH; ask a person to install it' >&2; exit 2; fi`

// stopLauncher lets the agent stop where argate cannot run, since nothing would end the loop.
const stopLauncher = `if command -v argate >/dev/null; then argate hook%s; fi`

// shells matches the tools that run a command line.
const shells = "Bash|PowerShell"

var (
	givenFlags  = lazyregexp.New(`argate hook( .*?) \|\| exit 2`)
	runsHook    = lazyregexp.New(`argate(\.exe)?["']? hook\b`)
	firstIndent = lazyregexp.New(`(?m)^[ \t]+`)
)

type settings struct {
	Hooks events `json:"hooks"`
}

type events struct {
	PreToolUse []entry `json:"PreToolUse"`
	Stop       []entry `json:"Stop"`
}

type entry struct {
	Matcher string    `json:"matcher,omitzero"`
	Hooks   []handler `json:"hooks"`
}

type handler struct {
	Type    string  `json:"type"`
	Command string  `json:"command"`
	Seconds float64 `json:"timeout,omitzero"`
}

// Install adds the hook, with flags, to the settings of the repository that
// holds dir, or brings the one that they have up to date. timeout is the hook's own.
func Install(
	ctx context.Context, dir string, flags []string, timeout time.Duration, atStop bool,
) (path string, changed bool, err error) {
	repo, err := openRepository(ctx, dir)
	if err != nil {
		return "", false, err
	}
	path = filepath.Join(repo.root, ".claude", "settings.json")
	var text []byte
	if !files.IsMissing(path) {
		if text, err = files.ReadText(path, 16<<20); err != nil {
			return path, false, err
		}
	}
	var quoted string
	for _, flag := range flags {
		word, err := syntax.Quote(flag, syntax.LangPOSIX)
		if err != nil {
			return path, false, err
		}
		quoted += " " + word
	}
	edited, err := installation{quoted, (timeout + time.Minute).Round(time.Second).Seconds(), atStop}.apply(path, text)
	if err != nil || bytes.Equal(edited, text) {
		return path, false, err
	}
	return path, true, files.Write(path, edited)
}

type installation struct {
	// flags are quoted for a shell, each after a space.
	flags   string
	seconds float64
	atStop  bool
}

// apply returns the settings with what they lack of the hook. An entry that is there keeps its options.
func (in installation) apply(path string, text []byte) (_ []byte, err error) {
	if len(bytes.TrimSpace(text)) == 0 {
		text = []byte("{}\n")
	}
	text = bytes.ReplaceAll(text, []byte(`'gh.* pr +(create|new)'`), []byte(`'gh.* pr +(`+reviewed+`)'`))
	var existing settings
	if err := json.Unmarshal(text, &existing); err != nil {
		return nil, unusable(path, text, err)
	}
	entries := existing.Hooks.PreToolUse
	at, ours := find(entries, "Bash")
	switch powerShell, _ := find(entries, "PowerShell"); {
	case at < 0:
		text, err = withEntry(path, text, "PreToolUse",
			entry{shells, []handler{{"command", fmt.Sprintf(launcher, in.flags), in.seconds}}})
	case powerShell >= 0:
	case len(entries[at].Hooks) == 1:
		end := endOf(text, jsontext.Pointer(fmt.Sprintf("/hooks/PreToolUse/%d/matcher", at)))
		text = slices.Concat(text[:end], []byte("|PowerShell"), text[end:])
	default: // The entry's other hooks are not ours to widen.
		text, err = withEntry(path, text, "PreToolUse", entry{"PowerShell", []handler{ours}})
	}
	if stop, _ := find(existing.Hooks.Stop, ""); err != nil || !in.atStop || stop >= 0 {
		return text, err
	}
	if given := givenFlags.FindStringSubmatch(ours.Command); given != nil && in.flags == "" {
		in.flags, in.seconds = given[1], ours.Seconds
	}
	return withEntry(path, text, "Stop",
		entry{Hooks: []handler{{"command", fmt.Sprintf(stopLauncher, in.flags), in.seconds}}})
}

// find returns the entry that runs the hook for a tool, or for any if tool is empty, with its handler, or -1.
func find(entries []entry, tool string) (int, handler) {
	for i, e := range entries {
		matches, _ := regexp.MatchString(strings.TrimPrefix(e.Matcher, "*"), tool)
		at := slices.IndexFunc(e.Hooks, func(h handler) bool { return runsHook.MatchString(h.Command) })
		if at >= 0 && (matches || tool == "") {
			return i, e.Hooks[at]
		}
	}
	return -1, handler{}
}

// withEntry returns the settings with one insertion.
func withEntry(path string, text []byte, event string, e entry) ([]byte, error) {
	end, key, value, depth := endOf(text, jsontext.Pointer("/hooks/"+event)), "", any(e), 3
	if end < 0 {
		end, key, value, depth = endOf(text, "/hooks"), `"`+event+`": `, []entry{e}, 2
	}
	if end < 0 {
		end, key, value, depth = endOf(text, ""), `"hooks": `, map[string][]entry{event: {e}}, 1
	}
	if text[end] != '}' && text[end] != ']' {
		return nil, problem.At(path, files.LineAt(text, end),
			"null leaves no place for the hook; remove it, and install again")
	}
	return insert(text, end, key, value, depth)
}

// endOf returns the offset of the last byte of a value in valid JSON, or -1.
func endOf(text []byte, pointer jsontext.Pointer) int {
	end := -1
	for decoder := jsontext.NewDecoder(bytes.NewReader(text)); ; {
		if _, err := decoder.ReadToken(); err != nil {
			return end
		}
		if decoder.StackPointer() == pointer {
			end = int(decoder.InputOffset()) - 1
		}
	}
}

// insert adds a last member to the object or array that closes at end, with the
// file's own indentation and line ends.
func insert(text []byte, end int, key string, value any, depth int) ([]byte, error) {
	indent := "  "
	if found := firstIndent.Compiled().Find(text); found != nil {
		indent = string(found)
	}
	margin := strings.Repeat(indent, depth)
	encoded, err := json.Marshal(value, jsontext.WithIndentPrefix(margin), jsontext.WithIndent(indent))
	if err != nil {
		return nil, err
	}
	before := bytes.TrimRight(text[:end], " \t\r\n")
	member := "\n" + margin + key + string(encoded)
	if last := before[len(before)-1]; last != '{' && last != '[' {
		member = "," + member
	}
	if len(before) == end {
		member += "\n" + margin[len(indent):]
	}
	if bytes.Contains(text, []byte("\r\n")) {
		member = strings.ReplaceAll(member, "\n", "\r\n")
	}
	return slices.Concat(before, []byte(member), text[len(before):]), nil
}

func unusable(path string, text []byte, err error) error {
	const fix = "mend it, and install again"
	if bad, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return problem.At(path, files.LineAt(text, int(bad.ByteOffset)), "this is not valid JSON (%v); %s", bad.Err,
			fix)
	}
	if bad, ok := errors.AsType[*json.SemanticError](err); ok {
		return problem.At(path, files.LineAt(text, int(bad.ByteOffset)),
			"this is not the kind of value that Claude Code expects here; %s", fix)
	}
	return problem.At(path, 0, "%v; %s", err, fix)
}
