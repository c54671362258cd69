package claims

import (
	"cmp"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/review/shell"
	"github.com/argate/argate/internal/text/lazyregexp"
)

type claudeBlock struct {
	Type      string         `json:"type"`
	Text      string         `json:"text"`
	ID        string         `json:"id"`
	Name      string         `json:"name"`
	Input     jsontext.Value `json:"input"`
	ToolUseID string         `json:"tool_use_id"`
	Content   jsontext.Value `json:"content"`
	IsError   bool           `json:"is_error"`
}

var (
	backgrounded = lazyregexp.New(`(?m)^Command [^\n]{0,80}background[^\n]{0,40}?ID: ([\w-]+)`)
	// refusal starts the error of a call that a hook, the user or a permission rule stopped.
	refusal = lazyregexp.New(`^\s*(Error: )?(PreToolUse:|Hook PreToolUse:|<tool_use_error>|` +
		`(Blocked|Denied) by (\w+ )?hook|The user (doesn't|does not) want|User rejected|Permission (to use|for this|` +
		`denied by)|Claude requested permissions|This .{0,80}requires? approval)`)
	interruption = lazyregexp.New(`^\[?Request interrupted`)
	savedAside   = lazyregexp.New(`^<persisted-output>\s*.*saved to: (.*\S)`)
	jobOutput    = lazyregexp.New(`<output-file>([^<]+)</output-file>`)
	jobID        = lazyregexp.New(`<task-id>([\w-]+)</task-id>`)
	jobStatus    = lazyregexp.New(`<status>(completed|failed)</status>`)
	jobExit      = lazyregexp.New(`(?:<exit_code>|exit code )(-?\d+)`)
)

func (r *reader) claude(line record) bool {
	var message struct {
		Content jsontext.Value `json:"content"`
	}
	if !decode(line.Message, &message) {
		return false
	}
	r.recognised = true
	var blocks []claudeBlock
	if message.Content.Kind() != '[' {
		blocks = []claudeBlock{{Type: "text", Text: textOf(message.Content)}}
	} else if !decode(message.Content, &blocks) {
		return false
	}
	for _, block := range blocks {
		switch {
		case block.Type == "tool_use":
			r.claudeCall(block)
		case block.Type == "tool_result":
			r.claudeResult(block, line.ToolResult)
		case line.Type == "assistant" && !line.Sidechain && r.subagent == "":
			r.say(block.Text)
		case line.Type == "user":
			r.notice(block.Text)
		}
	}
	return true
}

func (r *reader) claudeCall(block claudeBlock) {
	var input struct {
		Command  string `json:"command"`
		File     string `json:"file_path"`
		Notebook string `json:"notebook_path"`
		Shell    string `json:"bash_id"`
		Task     string `json:"task_id"`
	}
	if !decode(block.Input, &input) {
		return // Another tool's input, or one that the tool refused.
	}
	switch block.Name {
	case "Bash":
		r.run(block.ID, input.Command, "")
	case "PowerShell":
		r.run(block.ID, shell.FromPowerShell(input.Command), "")
	case "Edit", "Write", "MultiEdit", "NotebookEdit":
		r.edit(block.ID, cmp.Or(input.File, input.Notebook))
	case "BashOutput", "TaskOutput":
		r.polls[block.ID] = r.jobs[cmp.Or(input.Shell, input.Task)]
	}
}

func (r *reader) claudeResult(block claudeBlock, details jsontext.Value) {
	if job := r.polls[block.ToolUseID]; job != nil {
		text := textOf(block.Content)
		job.print(text)
		finishJob(job, text)
		return
	}
	result := r.calls[block.ToolUseID]
	if result == nil {
		return
	}
	var detail struct {
		Job   string `json:"backgroundTaskId"`
		Saved string `json:"persistedOutputPath"`
	}
	decode(details, &detail) // An error's details are a string.
	text := textOf(block.Content)
	result.print(text)
	result.saved = cmp.Or(detail.Saved, firstGroup(savedAside, text))
	switch job := cmp.Or(detail.Job, firstGroup(backgrounded, text)); {
	case block.IsError && refusal.MatchString(text):
		result.Outcome = refused
	case job != "":
		r.jobs[job] = result
	case !interruption.MatchString(text):
		result.exit(!block.IsError)
	}
}

// claudeQueue reads what arrived while the agent was busy.
func (r *reader) claudeQueue(line record) {
	var attachment struct {
		Prompt jsontext.Value `json:"prompt"`
	}
	decode(line.Attachment, &attachment)
	r.notice(textOf(attachment.Prompt) + textOf(line.Content))
}

func (r *reader) notice(text string) {
	r.notices = append(r.notices, strings.Split(text, "<task-notification>")[1:]...)
}

func (r *reader) finishJobs() {
	for _, notice := range r.notices {
		if job := r.jobs[firstGroup(jobID, notice)]; job != nil {
			finishJob(job, notice)
			job.saved = cmp.Or(firstGroup(jobOutput, notice), job.saved)
		}
	}
}

// finishJob records the end of a background command, if the report tells of one.
func finishJob(job *callResult, report string) {
	if status := jobStatus.FindStringSubmatch(report); status != nil {
		code := jobExit.FindStringSubmatch(report)
		job.exit(status[1] == "completed" && (code == nil || code[1] == "0"))
	}
}
