package endpoint

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// A toolUse is what the model is told about one of its calls.
type toolUse struct {
	id, tool, output string
	// isMistake says that the call was wrong, and no tool ran.
	isMistake bool
	// elapsed is how long the tool's command ran.
	elapsed time.Duration
}

func runsCommands(e *spec.Endpoint) bool {
	return slices.ContainsFunc(e.Tools, func(tool spec.Tool) bool { return tool.Command != "" })
}

// useTool answers a call as the provider wrote it. The error is the tool's own failure.
func useTool(ctx context.Context, e *spec.Endpoint, c *conversation, raw jsontext.Value) (toolUse, error) {
	call, err := results.ToolCall(raw)
	if err != nil {
		return toolUse{}, err
	}
	var ids struct {
		ID     string `json:"id"`
		CallID string `json:"call_id"`
	}
	_ = decode(raw, &ids) // Some compatible servers give none.
	use := toolUse{id: cmp.Or(ids.CallID, ids.ID), tool: call.Name}
	switch at := slices.IndexFunc(e.Tools, func(tool spec.Tool) bool { return tool.Name == call.Name }); {
	case at < 0:
		use.output, use.isMistake = "Error: there is no tool named "+problem.Quote(call.Name)+".", true
	case jsontext.Value(call.Arguments).Kind() != '{':
		use.output, use.isMistake = "Error: the arguments are not a valid JSON object.", true
	case e.Tools[at].Command == "":
		use.output = rows.Text(template.FillJSON(e.Tools[at].Returns, c.Vars))
	default:
		outcome, err := runTool(ctx, e.Tools[at], e.Dir, c, call.Arguments)
		if err != nil {
			return toolUse{}, fmt.Errorf("the tool %s failed: %w", call.Name, err)
		}
		use.output, use.elapsed = printedText(files.Decode(outcome.Stdout)), outcome.Elapsed
	}
	return use, nil
}

func runTool(
	ctx context.Context, tool spec.Tool, dir string, c *conversation, arguments []byte,
) (process.Outcome, error) {
	statePath, err := c.state.path()
	if err != nil {
		return process.Outcome{}, err
	}
	outcome, err := process.Run(ctx, process.Command{
		Line: tool.Command, Dir: dir, Timeout: tool.Timeout, Stdin: arguments,
		Env: append(c.environ(), "ARGATE_TOOL="+tool.Name, "ARGATE_STATE_FILE="+statePath),
	})
	return outcome, commandFailure(outcome, err)
}

// A stateFile is where the commands of tools keep the state of one trial. It is
// made when first needed, in a folder of its own, so that a tool may replace it.
type stateFile struct{ folder string }

const emptyState = "{}"

func (s *stateFile) path() (path string, err error) {
	const name = "state.json"
	if s.folder == "" {
		if s.folder, err = files.TempDir("trial"); err == nil {
			err = os.WriteFile(filepath.Join(s.folder, name), []byte(emptyState), 0o600)
		}
	}
	return filepath.Join(s.folder, name), err
}

// read returns the state as JSON. Any other text becomes a string.
func (s *stateFile) read() ([]byte, error) {
	if s.folder == "" {
		return []byte(emptyState), nil
	}
	path, _ := s.path() // It exists already.
	// A row holds the state twice.
	text, err := files.ReadText(path, rows.MaxSize/4)
	if err != nil {
		return nil, fmt.Errorf("the tools' state cannot be read: %w", err)
	}
	if state := jsontext.Value(text); state.Compact(rows.Lenient) == nil {
		return state, nil
	}
	return quote(printedText(text)), nil
}

func (s *stateFile) remove() {
	if s.folder != "" {
		_ = os.RemoveAll(s.folder) // It is in the temporary folder.
	}
}
