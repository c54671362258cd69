package process

import (
	"os"
	"path/filepath"
	"testing"
)

func TestScriptDigestFollowsTheScriptsThatALineNames(t *testing.T) {
	for _, c := range []struct {
		line, edited string
		changes      bool
	}{
		{"sh judge.sh", "judge.sh", true},
		{"sh judge", "judge", true},
		{`python3 "my judge.py"|cat`, "my judge.py", true},
		{"python3 -m evals.judge", "evals/judge.py", true},
		{"cd evals && node judge.js", "evals/judge.js", true},
		{"bash -c 'python3 judge.py'", "judge.py", true},
		{"llm --template=prompt.md", "prompt.md", true},
		{"sh judge.sh", "other.sh", false},
		{"tee -a calls.log", "calls.log", false},
		{"cat >> asked.md", "asked.md", false},
	} {
		dir := t.TempDir()
		digestWith := func(content string) string {
			path := filepath.Join(dir, c.edited)
			if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
				t.Fatal(err)
			}
			if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
			return ScriptDigest(c.line, dir)
		}
		first := digestWith("a\n")
		if changed := first != digestWith("b\n"); changed != c.changes || first != digestWith("a\r\n") {
			t.Errorf("%s: an edit to %s changes the digest: %v", c.line, c.edited, changed)
		}
	}
}
