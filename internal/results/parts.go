package results

import (
	"cmp"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
)

// A part is a piece of a message of Gemini, Bedrock or Vercel's UI.
type part struct {
	Type      string `json:"type"`
	Text      string `json:"text"`
	Thought   bool   `json:"thought"`
	Reasoning struct {
		Of struct {
			Text string `json:"text"`
		} `json:"reasoningText"`
	} `json:"reasoningContent"`

	FunctionResponse *struct {
		Name     string         `json:"name"`
		Response jsontext.Value `json:"response"`
	} `json:"functionResponse,case:ignore"`
	ToolResult *entry `json:"toolResult"`
}

// readParts returns what a list of parts says and calls, and the tools' results in it.
func readParts(list jsontext.Value) (said reply, results []entry, ok bool) {
	var parts []part
	if decode(list, &parts) != nil {
		return said, nil, false
	}
	for _, p := range parts {
		switch {
		case p.FunctionResponse != nil:
			results = append(results, entry{Name: p.FunctionResponse.Name, Output: p.FunctionResponse.Response})
		case p.ToolResult != nil:
			results = append(results, *p.ToolResult)
		case p.Thought || p.Type == "reasoning" || p.Reasoning.Of.Text != "":
			said.think(cmp.Or(p.Text, p.Reasoning.Of.Text))
		case p.Text != "":
			said.answer = append(said.answer, p.Text)
		}
	}
	said.calls = callsWithin(list, 0)
	return said, results, true
}

// isBedrockContent reports a list of blocks that each have one key, which names their kind.
func isBedrockContent(content jsontext.Value) bool {
	block := rows.Members(firstItem(content))
	return len(block) == 1 &&
		firstSet(block["text"], block["toolUse"], block["toolResult"], block["reasoningContent"]) != nil
}
