package results

import (
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/scoring"
)

// readAnyReply reads the model's words in a conversation, in blocks or in a provider's whole reply,
// so that no phrase is found in the wrapping or the prompt. It reports false for ordinary data.
func readAnyReply(value jsontext.Value) (reply, bool) {
	said, ok := readReply(value)
	outer := membersOf(value)
	if messages := conversationIn(value, outer); messages != nil {
		return said.inConversation(messages), true
	}
	if ok {
		return said, true
	}
	if inner, isWrapped := readWrapped(value, outer); isWrapped {
		return inner, true
	}
	return said, false
}

// conversationIn returns the messages of a user and an assistant who speaks last, from a list or from
// LangGraph's state. It returns nil for data that only resembles them, such as a list of people with roles.
func conversationIn(value jsontext.Value, outer map[string]jsontext.Value) []scoring.Message {
	list := value
	if value.Kind() == '{' {
		list = outer["messages"]
	}
	var entries []entry
	if list.Kind() != '[' || decode(list, &entries) != nil {
		return nil
	}
	for _, e := range entries {
		isSilent := e.speaker() != "" && e.Content == nil && firstSet(e.Parts, e.ToolCalls, e.Data, e.Kwargs) == nil
		isAmongData := e.Role != "" && value.Kind() == '{' && len(outer) > 1
		if isSilent || isAmongData || e.Role != "" && roles[strings.ToLower(e.Role)] == "" {
			return nil
		}
	}
	messages := readMessages(list)
	if lastAnswer(messages) == nil || !slices.ContainsFunc(messages, isOfUser) {
		return nil
	}
	return messages
}

func isOfUser(m scoring.Message) bool { return m.Role == "user" }

// inConversation narrows what the same messages gave as blocks to the last words of their last turn.
func (r reply) inConversation(messages []scoring.Message) reply {
	narrowed, turn := reply{thinking: r.thinking, calls: CallsIn(messages), conversation: messages}, 0
	for i := range messages {
		switch m := &messages[i]; {
		case isOfUser(*m):
			turn = i
		case slices.Contains(r.commentary, m.Content):
			m.Content = ""
		}
	}
	var sinceTool []string
	for _, m := range messages[turn:] {
		if m.Role == "tool" {
			sinceTool = nil
		} else if m.Role == "assistant" && m.Content != "" && m.Content != "[]" {
			sinceTool = append(sinceTool, m.Content)
			narrowed.answer = sinceTool
		}
	}
	return narrowed
}

// readWrapped takes a value with its members, which for a list are those of its last item.
func readWrapped(value jsontext.Value, outer map[string]jsontext.Value) (said reply, ok bool) {
	choice := membersOf(firstItem(outer["choices"]))
	switch {
	case value.Kind() == '[' || isFromLangChain(outer):
		return readLangChain(value)
	case string(outer["object"]) == `"response"`:
		said.add(outer["output"], 0)
		return said, true
	case string(outer["role"]) == `"assistant"` && isBedrockContent(outer["content"]):
		said, _, ok = readParts(outer["content"])
		return said, ok
	case string(outer["object"]) == `"text_completion"`:
		return reply{answer: []string{onlyText(choice["text"])}}, true
	case outer["model"] != nil && outer["done"] != nil && outer["response"].Kind() == '"': // Ollama's /api/generate
		said.answer = []string{onlyText(outer["response"])}
		said.think(onlyText(outer["thinking"]))
		return said, true
	}
	for _, message := range []jsontext.Value{
		choice["message"], // OpenAI chat
		membersOf(firstItem(outer["candidates"]))["content"], // Gemini
		membersOf(outer["output"])["message"],                // Bedrock
		outer["message"],                                     // Ollama
	} {
		switch m := membersOf(message); {
		case string(m["role"]) != `"assistant"` && string(m["role"]) != `"model"`:
		case m["parts"] != nil || isBedrockContent(m["content"]):
			said, _, ok = readParts(firstSet(m["parts"], m["content"]))
			return said, ok
		default:
			said.add(asAssistant(message), 0)
			return said, true
		}
	}
	return readLangChain(outer["messages"])
}

func isFromLangChain(message map[string]jsontext.Value) bool {
	return string(message["type"]) == `"ai"` && firstSet(message["content"], message["data"]) != nil
}

// readLangChain reads a message of the model, or a list that ends with one.
func readLangChain(value jsontext.Value) (said reply, ok bool) {
	if !isFromLangChain(membersOf(value)) {
		return said, false
	}
	if value.Kind() == '{' {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	messages := readMessages(value)
	last := lastAnswer(messages)
	if last == nil {
		return said, false
	}
	return reply{answer: []string{last.Content}, calls: CallsIn(messages)}, true
}
