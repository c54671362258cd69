package claims

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/review/shell"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

type eventKind int

const (
	commandEvent eventKind = iota
	editEvent
	messageEvent
)

// An event is one thing that the agent did. A shell line gives an event for each
// command in it, and one for each file that it writes.
type event struct {
	Kind eventKind
	// Line is the line of the transcript, or of the file that Subagent names.
	Line     int
	Subagent string
	// Text is a command's whole shell line, an edit's path, or a message. A path
	// has forward slashes, and is absolute if the transcript says where it starts.
	Text string
	// Args and Position describe a command.
	Args []string
	shell.Position
	// Result is that of the whole shell line or tool call. It is nil for a message,
	// and for an edit made by the shell.
	Result *callResult

	began time.Time
	// call is the result of the call that gave the event.
	call *callResult
}

// An outcome is how a call, or a run of tests inside one, ended.
type outcome int

const (
	unfinished outcome = iota
	passed
	failed
	// refused is a call that never ran. It leaves no events.
	refused
	// unclear is a run of tests whose exit code and summary are both out of sight.
	unclear
)

// A callResult is a call's outcome, with what it printed.
type callResult struct {
	Outcome outcome
	// output is the end of what the transcript holds, and saved the file that has all of it.
	output, saved string
}

// Output returns what the call printed. isWhole is false when that was saved to a file that cannot be read.
func (r *callResult) Output() (text string, isWhole bool) {
	const longest = 64 << 20
	// Reading a pipe or a device could wait for ever.
	if info, err := os.Stat(r.saved); err != nil || !info.Mode().IsRegular() {
		return r.output, r.saved == ""
	}
	saved, err := files.ReadText(r.saved, longest)
	return r.output + "\n" + string(saved), err == nil
}

// keptOutput bounds the memory for each call. Summaries come last.
const keptOutput = 32 << 10

func (r *callResult) print(text string) {
	r.output += text
	if extra := len(r.output) - keptOutput; extra > 0 {
		r.output = strings.Clone(r.output[extra:])
	}
}

func (r *callResult) exit(success bool) {
	r.Outcome = failed
	if success {
		r.Outcome = passed
	}
}

// A session is a transcript's events, in the order that they began.
type session struct {
	// Dir is the folder that the agent started in, if known.
	Dir    string
	Events []event
}

// A record is a line of either format.
type record struct {
	Type      string         `json:"type"`
	Cwd       string         `json:"cwd"`
	SessionID string         `json:"sessionId"`
	Sidechain bool           `json:"isSidechain"`
	Message   jsontext.Value `json:"message"`
	Payload   jsontext.Value `json:"payload"`
	Timestamp jsontext.Value `json:"timestamp"`
	// The rest are Claude Code's, and their shapes vary.
	Content    jsontext.Value `json:"content"`
	Attachment jsontext.Value `json:"attachment"`
	ToolResult jsontext.Value `json:"toolUseResult"`
}

type reader struct {
	session
	line          int
	cwd, subagent string
	now           time.Time
	recognised    bool
	// calls is by call id. jobs is by the id under which a running command is
	// polled, and polls by the id of the call that polls it.
	calls, jobs, polls map[string]*callResult
	// notices tell of the end of background commands, which another file may have started.
	notices []string
}

const fix = "give the .jsonl file of a Claude Code or Codex session"

// readSession streams a transcript, and merges in those of its subagents by time.
func readSession(name string) (*session, error) {
	r := reader{jobs: map[string]*callResult{}}
	if err := r.readFile(name); err != nil {
		return nil, err
	}
	if !r.recognised {
		return nil, problem.At(name, 1, "this is not a transcript; %s", fix)
	}
	if err := r.readSubagents(filepath.Join(strings.TrimSuffix(name, ".jsonl"), "subagents")); err != nil {
		return nil, err
	}
	r.finishJobs()
	r.Events = slices.DeleteFunc(r.Events, func(e event) bool { return e.call != nil && e.call.Outcome == refused })
	slices.SortStableFunc(r.Events, func(a, b event) int { return a.began.Compare(b.began) })
	return &r.session, nil
}

func (r *reader) readSubagents(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if entry == nil { // There is no such folder.
			return nil
		}
		if isSubagent, _ := path.Match("agent-*.jsonl", entry.Name()); err != nil || !isSubagent {
			return err
		}
		r.subagent = entry.Name()
		return r.readFile(name)
	})
}

// readFile lets the last line be torn, as the agent may still be writing.
func (r *reader) readFile(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return files.Problem(name, 0, err)
	}
	defer file.Close()

	r.line, r.now, r.cwd = 0, time.Time{}, r.Dir
	r.calls, r.polls = map[string]*callResult{}, map[string]*callResult{}
	lines := bufio.NewReader(files.Text(file))
	for last := false; !last; {
		r.line++
		text, err := lines.ReadBytes('\n')
		if last = errors.Is(err, io.EOF); err != nil && !last {
			return files.Problem(name, r.line, err)
		}
		if len(bytes.TrimSpace(text)) > 0 && !r.read(text) && !last {
			return problem.At(name, r.line, "this line is not a record of a transcript; %s", fix)
		}
	}
	return nil
}

// read reports whether a line is well formed. Kinds of record that it does not
// know are passed over, as both agents keep adding them.
func (r *reader) read(text []byte) bool {
	var line record
	if !decode(text, &line) {
		return false
	}
	r.enter(line.Cwd)
	if stamp, err := time.Parse(time.RFC3339, textOf(line.Timestamp)); err == nil && stamp.After(r.now) {
		r.now = stamp
	}
	switch line.Type {
	case "attachment", "queue-operation":
		r.claudeQueue(line)
	case "user", "assistant":
		return len(line.Message) == 0 || r.claude(line)
	case "session_meta", "turn_context", "response_item", "event_msg":
		r.recognised = r.recognised || len(line.Payload) > 0
		r.codex(line.Payload)
	}
	r.recognised = r.recognised || line.Type != "" && line.SessionID != ""
	return true
}

func decode(text []byte, into any) bool {
	return json.Unmarshal(text, into, rows.Lenient) == nil
}

func (r *reader) enter(dir string) {
	if dir != "" {
		r.cwd = resolve("", dir)
		r.Dir = cmp.Or(r.Dir, r.cwd)
	}
}

func (r *reader) add(call *callResult, events ...event) {
	for _, event := range events {
		event.Line, event.Subagent, event.began, event.call = r.line, r.subagent, r.now, call
		r.Events = append(r.Events, event)
	}
}

func (r *reader) say(text string) {
	if strings.TrimSpace(text) != "" {
		r.add(nil, event{Kind: messageEvent, Text: text})
	}
}

func (r *reader) run(id, line, dir string) {
	r.calls[id] = &callResult{}
	r.add(r.calls[id], eventsOf(line, resolve(r.cwd, dir), r.calls[id])...)
}

func (r *reader) edit(id string, paths ...string) {
	r.calls[id] = &callResult{}
	for _, name := range paths {
		r.add(r.calls[id], event{Kind: editEvent, Text: resolve(r.cwd, name), Result: r.calls[id]})
	}
}

// resolve joins paths as the agent's machine would, which need not be this one.
func resolve(dir, name string) string {
	name = strings.ReplaceAll(name, `\`, "/")
	if name != "" && strings.ContainsAny(name[:1], "/~$") || strings.Index(name, ":/") == 1 {
		dir = ""
	}
	return path.Join(dir, name)
}

// textOf reads content that is a string, or a list of blocks with text.
func textOf(content jsontext.Value) string {
	var text string
	if decode(content, &text) {
		return text
	}
	var blocks []struct {
		Text string `json:"text"`
	}
	decode(content, &blocks)
	texts := make([]string, len(blocks))
	for i, block := range blocks {
		texts[i] = block.Text
	}
	return strings.Join(texts, "\n")
}

var inPlace = lazyregexp.New(`^(-[Ernp0]*i|--in-place)`)

// eventsOf gives an event for each command of a shell line, and for each file that it writes.
// What only running the line would tell stands as "$".
func eventsOf(line, dir string, result *callResult) (events []event) {
	known := strings.NewReplacer(shell.Unknown, "$").Replace
	shell.Retrace(line, dir, func(call shell.Call) {
		args := make([]string, len(call.Args))
		for i, arg := range call.Args {
			args[i] = known(arg)
		}
		events = append(events,
			event{Kind: commandEvent, Text: line, Args: args, Position: call.Position, Result: result})
		for _, name := range writtenBy(call) {
			edit := event{Kind: editEvent, Text: resolve(known(call.Dir), known(name))}
			if call.Program() == "apply_patch" { // It changes nothing when it fails.
				edit.Result = result
			}
			events = append(events, edit)
		}
	}, func(path string) { events = append(events, event{Kind: editEvent, Text: resolve("", known(path))}) })
	return events
}

// writtenBy returns the files that a program's arguments tell it to write.
func writtenBy(call shell.Call) []string {
	isFlag := func(arg string) bool { return arg == "" || arg[0] == '-' }
	operands := slices.DeleteFunc(slices.Clone(call.Args[1:]), isFlag)
	switch call.Program() {
	case "tee":
		return operands
	case "sed", "gsed", "perl":
		if len(operands) > 1 && slices.ContainsFunc(call.Args, inPlace.MatchString) {
			return operands[1:] // The first is the script.
		}
	case "cp", "mv":
		return operands[max(len(operands)-1, 0):]
	case "apply_patch":
		return patched(strings.Join(append(operands, call.Stdin), "\n"))
	}
	return nil
}

func firstGroup(pattern *lazyregexp.Regexp, text string) string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}
