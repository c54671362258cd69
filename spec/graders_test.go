package spec

import (
	"fmt"
	"strings"
	"testing"
)

func TestGradersAreRefusedWhenTheyCannotWork(t *testing.T) {
	const judge, embeddings = "judge: {command: x}", "embeddings: {model: m}"
	for _, test := range []struct{ top, check, want string }{
		{"", "rubric: refusal", "needs a judge"},
		{judge, "similar: x", "a similar check needs"},
		{judge, "rubric: faithfullness", `did you mean "faithfulness"`},
		{judge, "{judge: x, sees: [contxt]}", `did you mean "context"`},
		{embeddings, "{similar: x, min: 80}", "from -1 to 1"},
		{embeddings, "similar: x", "<nil>"},
		{"embeddings: {type: OpenAI, model: m}", "similar: x", "<nil>"},
	} {
		_, err := Parse("s.yaml", []byte(test.top+"\ncases: [{id: a, checks: ["+test.check+"]}]"))
		if !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestEmbeddingsOfAnotherShapeAreRefused(t *testing.T) {
	for _, value := range []string{"e5", "[a, b]", "{type: anthropic, model: e5}", "{model: e5, size: 384}",
		"{type: openai}"} {
		if _, err := Parse("s.yaml", []byte("embeddings: "+value)); err == nil {
			t.Errorf("%s was accepted", value)
		}
	}
}
