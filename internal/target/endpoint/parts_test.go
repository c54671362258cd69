package endpoint

import (
	"errors"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/spec"
)

// requestOf returns the request of a case, which may name a few small files.
func requestOf(t *testing.T, keys string) Request {
	t.Helper()
	dir := t.TempDir()
	contents := map[string]string{"a.gif": "GIF89a", "b.pdf": "%PDF-1", "c.md": "# Hi\r\n", "d.mp3": "ID3"}
	for name, content := range contents {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s, err := spec.Parse(filepath.Join(dir, "argate.yaml"), []byte("cases: [{id: a, "+keys+"}]"))
	if err != nil {
		t.Fatal(err)
	}
	r := s.Request(&s.Cases[0], nil)
	return Request{ID: "a", Trial: 1, Input: r.Input, FollowUps: r.FollowUps}
}

const (
	messagesAnswer = `{"type":"message","role":"assistant","content":[{"type":"text","text":"ok"}],` +
		`"stop_reason":"end_turn"}`
	gifPart = `{"image_url":{"url":"data:image/gif;base64,R0lGODlh"},"type":"image_url"}`
)

func TestFilesTakeEachAPIsForm(t *testing.T) {
	const three, document = "input: q, files: [a.gif, b.pdf, c.md]", `"<document name=\"c.md\">\n# Hi\n</document>"`
	for name, test := range map[string]struct {
		endpoint          spec.Endpoint
		keys, reply, want string
	}{
		"chat": {chatModel(), three, chatAnswer("ok"), `"content":[` + gifPart +
			`,{"file":{"file_data":"data:application/pdf;base64,JVBERi0x","filename":"b.pdf"},"type":"file"},` +
			`{"text":` + document + `,"type":"text"},{"text":"q","type":"text"}]`},
		"responses": {
			spec.Endpoint{Type: spec.OpenAIEndpoint, URL: "/responses"}, three,
			`{"object":"response","output":[{"type":"message","role":"assistant",` +
				`"content":[{"type":"output_text","text":"ok"}]}]}`,
			`"content":[{"detail":"auto","image_url":"data:image/gif;base64,R0lGODlh","type":"input_image"},` +
				`{"file_data":"data:application/pdf;base64,JVBERi0x","filename":"b.pdf","type":"input_file"},` +
				`{"text":` + document + `,"type":"input_text"},{"text":"q","type":"input_text"}]`,
		},
		"messages": {
			spec.Endpoint{Type: spec.AnthropicEndpoint}, three, messagesAnswer,
			`"content":[{"source":{"data":"R0lGODlh","media_type":"image/gif","type":"base64"},"type":"image"},` +
				`{"source":{"data":"JVBERi0x","media_type":"application/pdf","type":"base64"},"title":"b.pdf",` +
				`"type":"document"},` +
				`{"source":{"data":"# Hi\n","media_type":"text/plain","type":"text"},"title":"c.md",` +
				`"type":"document"},` +
				`{"text":"q","type":"text"}]`,
		},
		"a recording alone": {
			chatModel(), "files: d.mp3", chatAnswer("ok"),
			`"content":[{"input_audio":{"data":"SUQz","format":"mp3"},"type":"input_audio"}]`,
		},
		"messages with parts": {
			chatModel(), "files: a.gif, input: [{role: user, content: x}, {role: user, content: [{text: y}]}]",
			chatAnswer("ok"), `{"role":"user","content":"x"},{"role":"user","content":[` + gifPart + `,{"text":"y"}]}`,
		},
		"a later turn repeats them": {
			chatModel(), "turns: [{files: a.gif}, more]", chatAnswer("ok"),
			`[` + gifPart + `]},{"role":"assistant","content":"ok"},{"role":"user","content":"more"}]`,
		},
		"http": {spec.Endpoint{Type: spec.HTTPEndpoint}, "input: q, files: a.gif", "ok", `{"input":"q","files":["/`},
	} {
		t.Run(name, func(t *testing.T) {
			client, sent := script(t, test.endpoint, test.reply)
			result := mustCall(t, client, requestOf(t, test.keys))
			if got := lastOf(sent); !strings.Contains(got, test.want) {
				t.Errorf("sent %s\nwant %s", got, test.want)
			}
			if result.Error != "" || strings.Contains(outline(result), "R0lGODlh") {
				t.Errorf("recorded %+v", result)
			}
		})
	}
}

func TestAnErrorDoesNotQuoteAFile(t *testing.T) {
	client, _ := serve(t, chatModel(), reply(http.StatusBadRequest, `{"error":"bad data:image/gif;base64,R0lGODlh"}`))
	if got := mustCall(t, client, requestOf(t, "files: a.gif")).Error; !strings.Contains(got, "bad data:image/gif;…") {
		t.Errorf("got %s", got)
	}
}

func TestAFileEditedDuringARunStopsIt(t *testing.T) {
	client, _ := script(t, chatModel(), chatAnswer("ok"))
	r := requestOf(t, "files: a.gif")
	mustCall(t, client, r)
	if err := os.WriteFile(r.Input.Files[0].Path, []byte("GIF89a, edited"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := client.Call(t.Context(), r); !errors.Is(err, errRejected) {
		t.Errorf("got %v", err)
	}
}
