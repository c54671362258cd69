package hook

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"
)

var (
	plain       = installation{seconds: 600}
	testHandler = handler{"command", fmt.Sprintf(launcher, ""), 600}
)

func TestInstallOnlyInserts(t *testing.T) {
	for _, before := range []string{
		"", "{}", `{"z":1.0,"a":"\u00e9"}`, `{"hooks":{},"a":1}`, "{\r\n\t\"hooks\": {\"Stop\": []}\r\n}\r\n",
		`{"hooks":{"PreToolUse":[ ]}}`,
		`{"hooks":{"PreToolUse":[{"matcher":"Edit","hooks":[{"command":"argate hook"}]}],"Stop":[]}}`,
	} {
		after, err := plain.apply("s.json", []byte(before))
		var got settings
		if err != nil || json.Unmarshal(after, &got) != nil ||
			got.Hooks.PreToolUse[len(got.Hooks.PreToolUse)-1].Hooks[0] != testHandler {
			t.Fatalf("%s became %s: %v", before, after, err)
		}
		same := 0
		for same < len(before) && before[same] == after[same] {
			same++
		}
		if !strings.HasSuffix(string(after), before[same:]) {
			t.Errorf("%s was disturbed: %s", before, after)
		}
		if again, err := plain.apply("s.json", after); string(again) != string(after) || err != nil {
			t.Errorf("a second install gave %s, %v", again, err)
		}
	}
}

func TestInstallUpgrades(t *testing.T) {
	const ours = `{"command":"argate hook --phase light || exit 2; grep -Eq 'gh.* pr +(create|new)'","timeout":90}`
	for hooks, want := range map[string]string{ours: "Bash|PowerShell", ours + `,{"command":"other"}`: "PowerShell"} {
		in := installation{seconds: 600, atStop: true}
		after, err := in.apply("s.json", []byte(`{"hooks":{"PreToolUse":[{"matcher":"Bash","hooks":[`+hooks+`]}]}}`))
		var got settings
		if err != nil || json.Unmarshal(after, &got) != nil {
			t.Fatalf("got %s, %v", after, err)
		}
		last, stop := got.Hooks.PreToolUse[len(got.Hooks.PreToolUse)-1], got.Hooks.Stop[0].Hooks[0]
		inherited := handler{"command", fmt.Sprintf(stopLauncher, " --phase light"), 90}
		if last.Matcher != want || !strings.Contains(last.Hooks[0].Command, "merge") || stop != inherited {
			t.Errorf("got %s", after)
		}
		if again, err := in.apply("s.json", after); string(again) != string(after) || err != nil {
			t.Errorf("a second install gave %s, %v", again, err)
		}
	}
}

func TestInstallRefusesWhatItCannotRead(t *testing.T) {
	for _, text := range []string{"{", `{"a":1,}`, "[]", "null", `{"hooks":null}`, `{"hooks":[]}`,
		`{"hooks":{"PreToolUse":{}}}`, `{"a":1,"a":2}`} {
		if after, err := plain.apply("s.json", []byte(text)); after != nil || err == nil ||
			!strings.HasPrefix(err.Error(), "s.json:1") {
			t.Errorf("%s gave %s, %v", text, after, err)
		}
	}
}

func TestLauncherBlocksWhenArgateCannotRun(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip(err)
	}
	const missing, killed = "command() { false; }; ", "argate() { return 137; }; "
	for _, c := range []struct {
		setup, line string
		want        int
	}{{missing, "ls", 0}, {missing, "gh pr create", 2}, {killed, "ls", 2}} {
		sh := exec.CommandContext(t.Context(), "sh", "-c", c.setup+fmt.Sprintf(launcher, ""))
		sh.Stdin = strings.NewReader(c.line)
		if err := sh.Run(); sh.ProcessState.ExitCode() != c.want {
			t.Errorf("%s%s: %v, want exit code %d", c.setup, c.line, err, c.want)
		}
	}
}
