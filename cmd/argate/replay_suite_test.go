package main

import (
	"os"
	"os/exec"
	"strings"
	"testing"
)

// replayingRunner has ten cases, and cannot say which makes a call. The first three have $PROMPT.
const replayingRunner = `for id in $(cat "${ARGATE_CASES:-all}"); do
  case $id in c[012]) prompt=$PROMPT ;; *) prompt= ;; esac
  passed=false
  curl -s "$OPENAI_BASE_URL/chat/completions" -d '{"messages": [{"role": "user", "content": "'"$id $prompt"'"}]}' |
    grep -q fine && [ "$id" != "$BUG" ] && passed=true
  echo '{"id": "'$id'", "passed": '$passed'}'
done > "$ARGATE_RESULTS"
`

func TestARunnersModelCallsAreReplayed(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil {
		t.Skip(err)
	}
	p := newReplaying(t)
	for name, value := range map[string]string{
		"OPENAI_BASE_URL": p.url, "ANTHROPIC_BASE_URL": p.url, "PROMPT": "", "BUG": "",
	} {
		t.Setenv(name, value)
	}
	for name, text := range map[string]string{
		"run.sh": replayingRunner, "all": "c0 c1 c2 c3 c4 c5 c6 c7 c8 c9",
		"argate.yaml": "target: {type: suite, command: sh run.sh, replay: true}",
	} {
		must(t, os.WriteFile(name, []byte(text), 0o666))
	}
	p.run("warn", 10, "test", "--record")
	for range 3 {
		p.run("pass", 10, "test", "--record")
	}
	p.run("pass", 0, "test", "--record")
	p.run("pass", 10, "test", "--trials", "2") // No second trial was recorded.

	t.Setenv("BUG", "c5")
	p.run("fail", 3, "test") // Its reruns.
	t.Setenv("BUG", "")
	t.Setenv("PROMPT", "Refuse.")
	p.run("fail", -1, "test")

	t.Setenv("PROMPT", "Please.")
	p.isDown.Store(true)
	p.run("hold", 6, "test")
	p.isDown.Store(false)
	if report := p.run("pass", 3, "test", "--record"); strings.Count(report, `"may_repeat": true`) != 10 {
		t.Errorf("with a live call, no case is surely a replay: %.3000s", report)
	}
	if report := p.run("pass", 0, "test"); !strings.Contains(report, `"touched_cases": 0`) {
		t.Errorf("the edit was recorded, and still touches cases: %.3000s", report)
	}
}
