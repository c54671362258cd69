package endpoint

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

// TestRecipes calls each target of the guide, with a mock in place of its host.
func TestRecipes(t *testing.T) {
	const chat = `{"messages":[{"role":"user","content":"q"}],"model":%q}`
	const messages = `{"max_tokens":4096,"messages":[{"role":"user","content":"q"}],"model":%q}`
	wants := []struct{ origin, path, header, key, body, model string }{
		{
			"https://my-resource.openai.azure.com", "/openai/v1/chat/completions",
			"Api-Key", "key-of-AZURE_OPENAI_API_KEY", chat, "my-deployment",
		},
		{
			"https://my-resource.openai.azure.com",
			"/openai/deployments/my-deployment/chat/completions?api-version=2024-10-21",
			"Api-Key", "key-of-AZURE_OPENAI_API_KEY", chat, "my-deployment",
		},
		{
			"https://generativelanguage.googleapis.com", "/v1beta/openai/chat/completions",
			"Authorization", "Bearer key-of-GEMINI_API_KEY", chat, "gemini-2.5-flash",
		},
		{
			"https://bedrock-runtime.us-west-2.amazonaws.com", "/openai/v1/chat/completions",
			"Authorization", "Bearer key-of-AWS_BEARER_TOKEN_BEDROCK", chat, "openai.gpt-oss-20b-1:0",
		},
		{
			"https://bedrock-mantle.us-east-1.api.aws", "/anthropic/v1/messages",
			"X-Api-Key", "key-of-AWS_BEARER_TOKEN_BEDROCK", messages, "anthropic.claude-sonnet-4-6-v1",
		},
		{
			"https://openrouter.ai", "/api/v1/chat/completions",
			"Authorization", "Bearer key-of-OPENROUTER_API_KEY", chat, "meta-llama/llama-3.3-70b-instruct",
		},
		{"http://localhost:11434", "/v1/chat/completions", "Authorization", "", chat, "qwen3-vl:8b"},
	}
	page, err := os.ReadFile("../../../docs/guides/providers.md")
	if err != nil {
		t.Fatal(err)
	}
	recipes := regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllSubmatch(page, -1)
	if len(recipes) != len(wants) {
		t.Fatalf("the page has %d recipes, and this test %d", len(recipes), len(wants))
	}
	for i, want := range wants {
		t.Run(want.model, func(t *testing.T) {
			s, err := spec.Parse("argate.yaml", recipes[i][1])
			if err != nil {
				t.Fatal(err)
			}
			server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
				body, _ := io.ReadAll(r.Body)
				got := [...]string{r.Method, r.URL.RequestURI(), r.Header.Get(want.header), string(body)}
				if want := [...]string{"POST", want.path, want.key, fmt.Sprintf(want.body, want.model)}; got != want {
					t.Errorf("got  %q\nwant %q", got, want)
				}
				_, _ = io.WriteString(w, map[string]string{chat: chatAnswer("ok"), messages: messagesAnswer}[want.body])
			}))
			defer server.Close()
			rest, ok := strings.CutPrefix(s.Target.URL, want.origin+"/")
			if !ok {
				t.Fatalf("%s is not at %s", s.Target.URL, want.origin)
			}
			s.Target.URL = server.URL + "/" + rest
			client, err := New(s.Target, func(name string) string { return "key-of-" + name })
			if err != nil {
				t.Fatal(err)
			}
			if got := mustCall(t, client, Request{Input: spec.Input{Text: "q"}}); got.Response == nil ||
				*got.Response != "ok" {
				t.Errorf("got %+v", got)
			}
		})
	}
}
