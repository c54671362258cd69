package results

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/check"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
)

// roles maps each tool's word for a speaker to ours.
var roles = map[string]string{
	"system": "system", "developer": "system",
	"user": "user", "human": "user", "customer": "user",
	"assistant": "assistant", "ai": "assistant", "model": "assistant",
	"tool": "tool", "function": "tool", "observation": "tool", "environment": "tool", "ipython": "tool",
	"tool_result": "tool", "tool_response": "tool", "function_response": "tool",
}

// An entry is an item of a transcript, or a block in one, as OpenAI's two APIs,
// Anthropic, Gemini, Bedrock, LangChain, Vercel's AI SDK or argate write it.
type entry struct {
	Role    string         `json:"role"`
	Type    string         `json:"type"`
	Name    string         `json:"name"`
	Content jsontext.Value `json:"content"`
	Parts   jsontext.Value `json:"parts"`
	Refusal string         `json:"refusal"`
	Output  jsontext.Value `json:"output"`

	ToolCalls    jsontext.Value `json:"tool_calls,case:ignore"`
	FunctionCall jsontext.Value `json:"function_call,case:ignore"`
	ToolName     string         `json:"toolName"`

	ID         jsontext.Value `json:"id"`
	CallID     jsontext.Value `json:"call_id"`
	ToolCallID jsontext.Value `json:"tool_call_id,case:ignore"`
	ToolUseID  jsontext.Value `json:"tool_use_id"`

	// LangChain wraps a message in one of these.
	Data   jsontext.Value `json:"data"`
	Kwargs jsontext.Value `json:"kwargs"`

	check.EncodedExtras
}

// A transcript collects messages. Its methods report whether they could read a value.
type transcript struct {
	messages []scoring.Message
	// toolOf names the tool of each call, by the call's id.
	toolOf map[string]string
}

// readMessages returns nil for a value that is not a list of messages throughout.
func readMessages(value jsontext.Value) []scoring.Message {
	var items []jsontext.Value
	if value.Kind() != '[' || decode(value, &items) != nil {
		return nil
	}
	t := transcript{toolOf: map[string]string{}}
	for _, item := range items {
		if !t.add(item) {
			return nil
		}
	}
	return t.messages
}

func (t *transcript) add(item jsontext.Value) bool {
	var e entry
	if decode(item, &e) != nil {
		return false
	}
	if inner := firstSet(e.Data, e.Kwargs); e.Content == nil && inner.Kind() == '{' && decode(inner, &e) != nil {
		return false
	}
	switch role := e.speaker(); {
	case role == "tool", strings.HasSuffix(e.Type, "_call_output"):
		t.addResults(e)
	case role != "" && e.Content == nil && e.Parts != nil:
		return t.addParts(role, e.Parts)
	case role != "" && isBedrockContent(e.Content):
		return t.addParts(role, e.Content)
	case role != "":
		return t.addMessage(role, e, item)
	case isCall(e.Type):
		if len(t.messages) == 0 || t.messages[len(t.messages)-1].Role != "assistant" {
			t.messages = append(t.messages, scoring.Message{Role: "assistant"})
		}
		return t.addCalls(item)
	default:
		return e.Type == "reasoning" || e.Type == "mcp_list_tools"
	}
	return true
}

// speaker takes a role that it does not know for an agent's name, so that nothing said goes unchecked.
func (e entry) speaker() string {
	if e.Role == "" {
		return roles[strings.ToLower(e.Type)]
	}
	return cmp.Or(roles[strings.ToLower(e.Role)], "assistant")
}

func (t *transcript) addMessage(role string, e entry, item jsontext.Value) bool {
	var blocks, calls []jsontext.Value
	_ = decode(e.Content, &blocks) // Content of any other shape has no blocks.
	hasResults := false
	for _, raw := range blocks {
		var b entry
		switch {
		case decode(raw, &b) != nil:
		case b.Type == "tool_result":
			t.addResult(b)
			hasResults = true
		case isCall(b.Type):
			calls = append(calls, raw)
		}
	}
	if hasResults && role == "user" {
		// Anthropic's tool results come in the user's name, and start no turn.
		var said reply
		if said.add(e.Content, 0); len(said.answer) == 0 {
			return true
		}
	}
	t.messages = append(t.messages, scoring.Message{
		Role: role, Content: cmp.Or(ContentText(e.Content), e.Refusal),
		Extras: scoring.Extras{Context: extra(e.Context), State: extra(e.State), Metadata: extra(e.Metadata)},
	})
	// LangChain lists the calls of the blocks again.
	var listed []jsontext.Value
	if own := firstSet(e.ToolCalls, e.FunctionCall); own.Kind() == '{' {
		calls = []jsontext.Value{own}
	} else if own != nil && decode(own, &listed) != nil {
		return false
	} else if len(listed) > 0 {
		calls = listed
	}
	if calls == nil && role == "assistant" { // Frameworks have other places for them.
		t.messages[len(t.messages)-1].ToolCalls = callsWithin(item, 0)
	}
	return t.addCalls(calls...)
}

// addParts reads a message that is made of parts, whose tool results start no turn.
func (t *transcript) addParts(role string, list jsontext.Value) bool {
	said, results, ok := readParts(list)
	for _, result := range results {
		t.addResult(result)
	}
	if role != "user" || said.answer != nil {
		t.messages = append(t.messages,
			scoring.Message{Role: role, Content: JoinText(said.answer), ToolCalls: said.calls})
	}
	return ok
}

// addCalls gives calls to the last message.
func (t *transcript) addCalls(calls ...jsontext.Value) bool {
	last := &t.messages[len(t.messages)-1]
	for _, raw := range calls {
		call, err := ToolCall(raw)
		if err != nil {
			return false
		}
		last.ToolCalls = append(last.ToolCalls, call)
		var e entry
		if decode(raw, &e) == nil && firstSet(e.CallID, e.ID) != nil {
			t.toolOf[string(firstSet(e.CallID, e.ID))] = call.Name
		}
	}
	return true
}

// addResults reads a tool's message, in which Vercel's AI SDK lists several results.
func (t *transcript) addResults(e entry) {
	var results []entry
	if decode(e.Content, &results) != nil || len(results) == 0 || results[0].Type != "tool-result" {
		results = []entry{e}
	}
	for _, result := range results {
		t.addResult(result)
	}
}

func (t *transcript) addResult(e entry) {
	tool := cmp.Or(e.Name, e.ToolName, t.toolOf[string(firstSet(e.ToolCallID, e.ToolUseID, e.CallID))])
	t.messages = append(t.messages,
		scoring.Message{Role: "tool", Tool: tool, Content: ContentText(firstSet(e.Content, e.Output))})
}

// ContentText returns the words of a message's content, without its reasoning,
// images and tool traffic. Content that is ordinary data is its JSON.
func ContentText(content jsontext.Value) string {
	switch content.Kind() {
	case 0, 'n':
		return ""
	case '[', '{':
		if said, ok := readReply(content); ok || !said.unknown && string(content) != "[]" {
			return JoinText(said.answer)
		}
		text, _ := jsonText(content) // It was valid when it was read.
		return text
	}
	return scalarText(content)
}

// extra returns a copy of a context, a state or metadata, in which NaN is null.
func extra(value jsontext.Value) []byte {
	if bytes.Contains(value, []byte(rows.NaN)) {
		text, _ := jsonText(value) // It was valid when it was read.
		value = jsontext.Value(text)
	}
	return bytes.Clone(firstSet(value))
}

// lastAnswer returns the assistant's last message, or nil if the user spoke after it.
func lastAnswer(messages []scoring.Message) *scoring.Message {
	for i, m := range slices.Backward(messages) {
		switch m.Role {
		case "assistant":
			return &messages[i]
		case "user":
			return nil
		}
	}
	return nil
}

// isConversation reports whether messages hold more than an input and a response.
func isConversation(messages []scoring.Message) bool {
	spoken := slices.DeleteFunc(slices.Clone(messages), func(m scoring.Message) bool { return m.Role == "system" })
	return len(spoken) > 2
}

// CallsIn returns the tool calls of a transcript in order, and never nil.
func CallsIn(messages []scoring.Message) []scoring.ToolCall {
	calls := []scoring.ToolCall{}
	for _, m := range messages {
		calls = append(calls, m.ToolCalls...)
	}
	return calls
}

// EndTurn makes the last answer in a result's transcript that result's response,
// with its extras. The result then has the latest extras of the transcript.
func EndTurn(r *scoring.Result) {
	if last := lastAnswer(r.Messages); r.Response != nil && (last == nil || last.Content != *r.Response) {
		r.Messages = append(r.Messages, scoring.Message{Role: "assistant", Content: *r.Response})
	}
	if last := lastAnswer(r.Messages); last != nil {
		last.Extras = last.UpdatedBy(r.Extras)
	}
	for _, m := range slices.Backward(r.Messages) {
		if m.Role == "assistant" {
			r.Extras = m.UpdatedBy(r.Extras)
		}
	}
}

// completeFromMessages takes what a row leaves out from its transcript. If the user speaks last, no earlier
// answer is the response. The list is then a prompt, with calls that are only examples, if the row answers it anew.
func (r *rowReader) completeFromMessages() {
	result, hasResponse := &r.result, r.record.Fields.Has("response")
	last, calls := lastAnswer(result.Messages), CallsIn(result.Messages)
	if last != nil && !hasResponse && result.Error == "" {
		result.Response = new(last.Content)
	}
	isPrompt := hasResponse && !holdsAnswer(result.Messages, result.Response)
	if result.ToolCalls == nil && (last != nil || !isPrompt && len(calls) > 0) {
		result.ToolCalls = calls
	}
	EndTurn(result)
}

// holdsAnswer reports whether a transcript has the response, or ends amid the calls that led to it.
func holdsAnswer(messages []scoring.Message, response *string) bool {
	if n := len(messages); n > 1 && messages[n-2].Role == "tool" {
		return true
	}
	return response != nil && slices.ContainsFunc(messages, func(m scoring.Message) bool {
		return m.Role == "assistant" && strings.TrimSpace(m.Content) == strings.TrimSpace(*response)
	})
}
