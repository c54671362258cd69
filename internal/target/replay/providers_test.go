package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnAddressMayBeInAnEnvFile(t *testing.T) {
	const own, line = "http://localhost:1/v1", "OPENAI_BASE_URL=http://localhost:1/v1\n"
	for _, tt := range []struct {
		files          map[string]string
		exported, want string
	}{
		{map[string]string{".env": line}, "", own},
		{map[string]string{".env": "", ".env.local": line, ".env.test": line}, "", own},
		{map[string]string{".env": "\ufeffOUR_PORT=1\r\nexport OPENAI_BASE_URL=\"http://localhost:${OUR_PORT}/v1\" # " +
			"ours\r\n"}, "", own},
		{map[string]string{".env": "not a variable\nA='open\n" + line}, "", own},
		{map[string]string{".env": line}, "http://localhost:2", "http://localhost:2"},
		{map[string]string{".env.example": line}, "", OpenAIHost},
		{map[string]string{".env": line, ".env.local": "OPENAI_BASE_URL=http://localhost:2"}, "",
			"different addresses"},
		{map[string]string{".env": "OPENAI_BASE_URL=localhost:1"}, "", ".env does not hold a URL"},
	} {
		c := Config{Dir: t.TempDir(), Getenv: func(string) string { return tt.exported }}
		for name, text := range tt.files {
			if err := os.WriteFile(filepath.Join(c.Dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		providers, err := c.providers()
		if got := fmt.Sprint(providers["OPENAI_BASE_URL"], err); !strings.Contains(got, tt.want) {
			t.Errorf("%q: got %s, want %s", tt.files, got, tt.want)
		}
	}
}
