package spec

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func loadTarget(t *testing.T, target string) (*Spec, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "argate.yaml")
	if err := os.WriteFile(path, []byte("target: {"+target+"}\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestReplayMistakes(t *testing.T) {
	for target, want := range map[string]string{
		"type: http, url: 'http://localhost', replay: true":    "name the files that decide its answers",
		"type: pytest, replay: {depends_on: [src]}":            "must run afresh",
		"type: openai, model: m, replay: {variables: [URL]}":   "variables does nothing for type openai",
		"command: x, replay: {depends_on: []}":                 "depends_on needs the files",
		"command: x, replay: {depends_on: [src], ignore: [a]}": "ignore does nothing beside depends_on",
		"command: x, replay: {ignore: ['(']}":                  "is not one",
		"command: x, replay: {ignore: ['.*']}":                 "matches empty text",
		"command: x, replay: {max_age: 7}":                     "such as 7d or 12h",
		"command: x, replay: {max_age: -1d}":                   "such as 7d or 12h",
		"command: x, replay: {variables: ['http://x']}":        "names of environment variables",
		"command: x, replay: {maxage: 1d}":                     "max_age",
		"command: x, replay: sometimes":                        "replay",
	} {
		if _, err := loadTarget(t, target); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", target, err, want)
		}
	}
}

func TestReplayAges(t *testing.T) {
	for replay, want := range map[string]time.Duration{
		"true": 7 * oneDay, "{}": 7 * oneDay, "{max_age: 1.5d}": 36 * time.Hour,
		"{max_age: 2 days}": 2 * oneDay, "{max_age: 12h}": 12 * time.Hour,
	} {
		if s, err := loadTarget(t, "command: x, replay: "+replay); err != nil || s.Target.Replay.MaxAge != want {
			t.Errorf("%s: got %v, want an age of %v", replay, err, want)
		}
	}
}
