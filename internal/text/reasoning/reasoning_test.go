package reasoning

import (
	"strings"
	"testing"
)

const analysis = "<|channel|>analysis<|message|>Lisbon?<|end|><|start|>assistant"

func TestOnlyTheFinalAnswerIsRead(t *testing.T) {
	for _, text := range []string{
		"<think>Lisbon?</think>Porto", " <THINKING>Lisbon?</thinking>\nPorto",
		"Lisbon?\n</think>\n\nPorto", "Lisbon, or not.</think>Porto", "Lisbon, or not </think> Porto",
		analysis + "<|channel|>final<|message|>Porto<|return|>",
		analysis + "<|channel|>final <|constrain|>json<|message|>Porto<|end|>\n",
		"Lisbon?<|end|><|start|>assistant<|channel|>final<|message|>Porto",
		"<|channel|>final<|message|>Porto",
		"analysisCould be Lisbon.assistantfinalPorto", "analysis1 + 1assistantfinalPorto",
	} {
		if got, exists := Answer(text); !exists || strings.TrimSpace(got) != "Porto" {
			t.Errorf("%q gives %q, %v", text, got, exists)
		}
	}
}

func TestReasoningAloneIsNoAnswer(t *testing.T) {
	for _, text := range []string{
		"<think>Lisbon", "Lisbon</think>\n", analysis, analysis + "<|channel|>final<|message|><|return|>",
		"analysisWe need to",
	} {
		if got, exists := Answer(text); exists || got != text {
			t.Errorf("%q gives %q, %v", text, got, exists)
		}
	}
}

func TestAnAnswerMayTalkAboutReasoning(t *testing.T) {
	for _, text := range []string{
		"", "analysis shows a rise", "analysisResult = run()", "Close it with `</think>` first.",
		"The </think> tag ends it.",
		"Write <think>x</think>y", `{"reason": "it said x</think>y"}`,
	} {
		if got, exists := Answer(text); !exists || got != text {
			t.Errorf("%q gives %q, %v", text, got, exists)
		}
	}
}
