package claims

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// A codexItem is a payload, or the item inside one.
type codexItem struct {
	Type      string         `json:"type"`
	ID        string         `json:"id"`
	CallID    string         `json:"call_id"`
	Cwd       string         `json:"cwd"`
	Role      string         `json:"role"`
	Name      string         `json:"name"`
	Status    string         `json:"status"`
	Printed   string         `json:"aggregated_output"`
	ExitCode  *int           `json:"exit_code"`
	Arguments jsontext.Value `json:"arguments"`
	Action    jsontext.Value `json:"action"`
	Input     jsontext.Value `json:"input"`
	Output    jsontext.Value `json:"output"`
	Content   jsontext.Value `json:"content"`
	Message   jsontext.Value `json:"message"`
	Command   jsontext.Value `json:"command"`
	Changes   jsontext.Value `json:"changes"`
	Item      *codexItem     `json:"item"`
}

var (
	codexExit    = lazyregexp.New(`(?m)^(?:Exit code:|Process exited with code) (-?\d+)`)
	codexRunning = lazyregexp.New(`(?m)^Process running with session ID (\d+)`)
	patchedFile  = lazyregexp.New(`(?m)^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)`)
)

func (r *reader) codex(payload jsontext.Value) {
	var item codexItem
	if !decode(payload, &item) {
		return // A kind of payload that gives these names other meanings.
	}
	if item.Type == "item_completed" && item.Item != nil {
		item = *item.Item
	}
	id := cmp.Or(item.CallID, item.ID)
	switch item.Type {
	case "": // The session's settings, or a turn's.
		r.enter(item.Cwd)
	case "message":
		if item.Role == "assistant" {
			r.say(textOf(item.Content))
		}
	case "AgentMessage", "agent_message":
		r.say(textOf(item.Content) + textOf(item.Message))
	case "function_call":
		r.codexCall(id, item.Name, []byte(textOf(item.Arguments)))
	case "local_shell_call":
		r.codexCall(id, "shell", item.Action)
	case "custom_tool_call":
		if item.Name == "apply_patch" {
			r.edit(id, patched(textOf(item.Input))...)
		}
	case "function_call_output", "custom_tool_call_output":
		if result := cmp.Or(r.polls[id], r.calls[id]); result != nil {
			r.codexOutput(result, textOf(item.Output))
		}
	case "CommandExecution", "exec_command_end":
		r.codexEnd(id, item)
	case "FileChange":
		var changes map[string]jsontext.Value
		if r.calls[id] == nil && decode(item.Changes, &changes) {
			r.edit(id, slices.Sorted(maps.Keys(changes))...)
			r.calls[id].exit(item.Status != "failed" && item.Status != "declined")
		}
	}
}

func (r *reader) codexCall(id, tool string, arguments []byte) {
	var input struct {
		Command jsontext.Value `json:"command"`
		Cmd     string         `json:"cmd"`
		Dir     string         `json:"workdir"`
		Patch   string         `json:"input"`
		Session jsontext.Value `json:"session_id"`
	}
	if !decode(arguments, &input) {
		return
	}
	switch tool {
	case "shell", "shell_command", "exec_command", "container.exec":
		r.run(id, cmp.Or(input.Cmd, lineOf(input.Command)), input.Dir)
	case "apply_patch":
		r.edit(id, patched(input.Patch)...)
	case "write_stdin":
		r.polls[id] = r.jobs[strings.Trim(string(input.Session), `"`)]
	}
}

// codexOutput reads a result that is JSON, or a header and then the output.
func (r *reader) codexOutput(result *callResult, text string) {
	var structured struct {
		Output   string `json:"output"`
		Metadata struct {
			ExitCode *int `json:"exit_code"`
		} `json:"metadata"`
	}
	if decode([]byte(text), &structured) && structured.Metadata.ExitCode != nil {
		result.print(structured.Output)
		result.exit(*structured.Metadata.ExitCode == 0)
		return
	}
	header, output, _ := strings.Cut(text, "\nOutput:\n")
	result.print(output)
	if code := codexExit.FindStringSubmatch(header); code != nil {
		result.exit(code[1] == "0")
	} else if job := codexRunning.FindStringSubmatch(header); job != nil {
		r.jobs[job[1]] = result
	} else if strings.HasPrefix(header, "apply_patch verification failed") {
		result.exit(false)
	}
}

// codexEnd reads the event that ends a command, which may be its only record.
func (r *reader) codexEnd(id string, item codexItem) {
	if r.calls[id] == nil {
		r.run(id, lineOf(item.Command), strings.TrimPrefix(item.Cwd, "file://"))
	}
	result := r.calls[id]
	result.print(item.Printed)
	if item.ExitCode != nil {
		result.exit(*item.ExitCode == 0)
	} else if item.Status == "completed" || item.Status == "failed" {
		result.exit(item.Status == "completed")
	}
}

// lineOf returns the shell line of a command that is a string or a list of arguments.
func lineOf(command jsontext.Value) string {
	var args []string
	if !decode(command, &args) {
		return textOf(command)
	}
	return safetext.Command(args...)
}

func patched(patch string) (paths []string) {
	for _, match := range patchedFile.FindAllStringSubmatch(patch, -1) {
		paths = append(paths, strings.TrimSpace(match[1]))
	}
	return paths
}
