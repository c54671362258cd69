package results

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/scoring"
)

// readAnyReply reads the model's words in a conversation, in blocks or in a provider's whole reply,
// so that no phrase is found in the wrapping or the prompt. It reports false for ordinary data.
func readAnyReply(value jsontext.Value) (reply, bool) {
	list, outer := value, membersOf(value)
	if value.Kind() == '{' {
		list = outer["messages"] // LangGraph's state
	}
	messages := readMessages(list)
	isUser := func(m scoring.Message) bool { return m.Role == "user" }
	said, ok := readReply(value)
	if last := lastAnswer(messages); last != nil && slices.ContainsFunc(messages, isUser) {
		return reply{
			answer: []string{last.Content}, thinking: said.thinking, calls: CallsIn(messages), conversation: messages,
		}, true
	}
	if ok {
		return said, true
	}
	if inner, isWrapped := readWrapped(value, outer); isWrapped {
		return inner, true
	}
	return said, false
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
		value,
	} {
		switch m := membersOf(message); {
		case string(m["role"]) != `"assistant"` && string(m["role"]) != `"model"`:
		case m["parts"] != nil || isBedrockContent(m["content"]):
			said, _, ok = readParts(firstSet(m["parts"], m["content"]))
			return said, ok
		case len(message) < len(value): // A bare message of any other shape is data.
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
