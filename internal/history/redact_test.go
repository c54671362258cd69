package history

import (
	"os"
	"path/filepath"
	"testing"
)

func TestForSharing(t *testing.T) {
	const ours = `{"schema_version":1,"pass_rate":1,`
	for text, want := range map[string]string{
		ours + `"cases":[{"input":"x","notes":["x"],"id":"a","control":{"excerpt":"x"}}]}`: ours +
			`"cases":[{"id":"a","control":{}}]}`,
		ours + `"cases":[{"scores":{"answer":1},"before":{"excerpt":"x","trials":1}}]}`: ours +
			`"cases":[{"scores":{"answer":1},"before":{"trials":1}}]}`,
		ours + `"as_compared":{"before":{"input":{"trials":1,"excerpt":"x"}}}}`: ours +
			`"as_compared":{"before":{"input":{"trials":1}}}}`,
		ours + `"shares_answers":true,"cases":[{"input":"x"}]}`: ours +
			`"shares_answers":true,"cases":[{"input":"x"}]}`,
		"{\n \"log\": \"x\"\n , \"pass_rate\": \"1\",\n \"own\": [\"x\"]\n}": "{ \"pass_rate\": \"1\"\n}",
	} {
		path := filepath.Join(t.TempDir(), "run.json")
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		head, err := readHead(path)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := sharedRun(head); string(got) != want {
			t.Errorf("got %s, %v; want %s", got, err, want)
		}
	}
}
