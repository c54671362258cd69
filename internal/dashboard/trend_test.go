package dashboard

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/argate/argate/trend"
)

func TestTheTrendIsOfTheProjectsSuiteOnTheTrunk(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	contents := map[string]string{"argate.yaml": ""}
	for i, run := range [][2]string{{"argate.yaml", "main"}, {"argate.yaml", "side"}, {"other.yaml", "main"}} {
		contents[fmt.Sprintf("history/%d.json", i)] = fmt.Sprintf(
			`{"pass_rate": 1, "suite": {"spec": %q}, "branch": %q}`, run[0], run[1])
	}
	for name, text := range contents {
		if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	p, err := newProject(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	got := p.readHistory(p.historyPath()).series
	if got.Line != (trend.Line{Suite: "argate.yaml", Branch: "main"}) || len(got.Runs) != 1 {
		t.Errorf("got %d runs %s", len(got.Runs), got.Line)
	}
}
