package results

import (
	"slices"

	"github.com/go-json-experiment/json/jsontext"
)

// readWrapped reads the model's words in a provider's whole reply or in LangChain's messages,
// so that no phrase is found in the wrapping or the prompt. It reports false for ordinary data.
func readWrapped(value jsontext.Value) (said reply, ok bool) {
	outer := membersOf(value)
	if value.Kind() == '[' || isFromLangChain(outer) {
		return readLangChain(value)
	}
	if string(outer["object"]) == `"response"` {
		said.add(outer["output"], 0)
		return said, true
	}
	for _, message := range []jsontext.Value{
		membersOf(firstItem(outer["choices"]))["message"],    // OpenAI chat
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
	return readLangChain(outer["messages"]) // LangGraph's state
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
