package claims

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func saved(t *testing.T, text string) string {
	t.Helper()
	name := filepath.Join(t.TempDir(), "session.jsonl")
	if err := os.WriteFile(name, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}

func summary(t *testing.T, name string) string {
	t.Helper()
	session, err := readSession(name)
	if err != nil {
		t.Fatal(err)
	}
	var lines []string
	for _, e := range session.Events {
		line := []string{strings.Join(e.Args, " "), "edit " + e.Text, "say " + e.Text}[e.Kind]
		if e.Result != nil {
			line += []string{" ?", " ok", " failed"}[e.Result.Outcome]
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func use(id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","cwd":"/r","message":{"content":[{"type":"tool_use","id":%q,"name":%q,`+
		`"input":%s}]}}`+"\n", id, tool, input)
}

func result(id, text string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q,`+
		`"content":[{"text":%q}]}]}}`+"\n", id, text)
}

func call(id, tool, arguments string) string {
	return fmt.Sprintf(`{"type":"response_item","payload":{"type":"function_call","call_id":%q,"name":%q,`+
		`"arguments":%q}}`+"\n", id, tool, arguments)
}

func output(id, text string) string {
	return fmt.Sprintf(`{"type":"response_item","payload":{"type":"function_call_output","call_id":%q,`+
		`"output":%q}}`+"\n", id, text)
}

func TestSamples(t *testing.T) {
	for name, want := range map[string]string{
		"claude-transcript": "go test ./... failed; go test ./... ok; tail -2 ok; go test ./... ok; " +
			"say All tests pass.",
		"codex-rollout": "go test ./... failed; go test ./... failed; go test ./... ok; go test -race ./... ?; " +
			"go vet ./... failed; say All tests pass.",
	} {
		if got := summary(t, "testdata/"+name+".jsonl"); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestRead(t *testing.T) {
	tox := use("1", "Bash", `{"command":"tox"}`)
	background := tox + result("1", "Command running in background with ID: b1")
	const notice = `"<task-notification><task-id>b1</task-id><status>failed</status>"`
	stopped := func(text string) string {
		return use("1", "Bash", `{"command":"tox > a.go"}`) +
			strings.Replace(result("1", text), `"tool_use_id"`, `"is_error":true,"tool_use_id"`, 1)
	}
	running := call("1", "exec_command", `{"cmd":"tox"}`) +
		output("1", "Process running with session ID 7\nOutput:\nExit code: 0")
	for name, c := range map[string]struct{ text, want string }{
		"torn":         {tox + `{"type":"us`, "tox ?"},
		"BOM and CRLF": {"\ufeff" + strings.ReplaceAll(tox+"\n"+result("1", ""), "\n", "\r\n"), "tox ok"},
		"huge line":    {tox + result("1", strings.Repeat("x", 2<<20)), "tox ok"},
		"background":   {background, "tox ?"},
		"polled": {background + use("2", "BashOutput", `{"bash_id":"b1"}`) +
			result("2", "<status>completed</status><exit_code>1</exit_code>"), "tox failed"},
		"notified": {background +
			`{"type":"user","message":{"content":"<task-notification><task-id>b1</task-id><status>completed</status>"}}`, "tox ok"},
		"attached": {background + `{"type":"attachment","attachment":{"type":"queued_command","prompt":` + notice +
			`}}`, "tox failed"},
		"queued": {background + `{"type":"queue-operation","content":` + notice + `}`, "tox failed"},
		"timed out": {tox + result("1",
			"a\nCommand did not complete within its 120s timeout and was moved to the background (ID: b1)."), "tox ?"},
		"hook refused":  {stopped("PreToolUse:Bash hook error: no"), ""},
		"user refused":  {stopped("The user doesn't want to proceed with this tool use."), ""},
		"rule refused":  {stopped("Permission to use Bash with command tox has been denied."), ""},
		"not a refusal": {stopped("Exit code 1\nPreToolUse:Bash hook error"), "tox failed; edit /r/a.go"},
		"interrupted":   {stopped("[Request interrupted by user for tool use]"), "tox ?; edit /r/a.go"},
		"PowerShell": {use("1", "PowerShell",
			`{"command":"$env:CI = 1; if ($?) { .\\t.ps1 }; 'x' | Set-Content src\\a.go"}`),
			"./t.ps1 ?; x ?; tee src/a.go ?; edit /r/src/a.go"},
		"notebook": {use("1", "NotebookEdit", `{"notebook_path":"a.ipynb"}`), "edit /r/a.ipynb ?"},
		"redirect": {use("1", "Bash", `{"command":"cd x && cat >a.go <<E\ngo test\nE"}`),
			"cat ?; edit /r/x/a.go"},
		"sed": {use("1", "Bash", `{"command":"sed -i '' s/a/b/ a.go; sed -n 1p b.go"}`),
			"sed -i  s/a/b/ a.go ?; edit /r/a.go; sed -n 1p b.go ?"},
		"codex running": {running, "tox ?"},
		"codex polled": {running + call("2", "write_stdin", `{"session_id":7}`) +
			output("2", "Process exited with code 0\nOutput:\n"), "tox ok"},
		"codex ended": {running +
			`{"type":"event_msg","payload":{"type":"exec_command_end","call_id":"1","exit_code":2}}`, "tox failed"},
		"codex " +
			"patch": {`{"type":"response_item","payload":{"type":"custom_tool_call","name":"apply_patch",` +
			`"input":"*** Begin Patch\n*** Update File: a.go\n"}}`, "edit a.go ?"},
	} {
		if got := summary(t, saved(t, c.text)); got != c.want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, c.want)
		}
	}
}

func TestSubagentsAreMergedByTime(t *testing.T) {
	at := func(second int, record string) string {
		return fmt.Sprintf(`{"timestamp":"2026-01-01T00:00:%02d.000Z",%s`, second, record[1:])
	}
	name := saved(t, at(1, use("1", "Bash", `{"command":"first"}`))+at(3, use("2", "Bash", `{"command":"third"}`)))
	dir := filepath.Join(filepath.Dir(name), "session", "subagents")
	if err := os.MkdirAll(dir, 0o700); err != nil {
		t.Fatal(err)
	}
	for file, text := range map[string]string{
		"agent-a.jsonl": at(4, use("3", "Edit", `{"file_path":"a.go"}`)) +
			`{"type":"assistant","message":{"content":"Done"}}`,
		"agent-b.jsonl":     at(2, use("4", "Bash", `{"command":"second"}`)) + result("4", ""),
		"agent-b.meta.json": "not a transcript\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, file), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	if got, want := summary(t, name), "first ?; second ok; third ?; edit /r/a.go ?"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestReadRefuses(t *testing.T) {
	for name, want := range map[string]string{
		"absent.jsonl":                           "no such file",
		saved(t, ""):                             ":1: this is not a transcript",
		saved(t, `{"id":1}`+"\n"):                ":1: this is not a transcript",
		saved(t, result("1", "")+"not JSON\n{}"): ":2: this line is not a record",
	} {
		if _, err := readSession(name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestCommands(t *testing.T) {
	var got [][]string
	for _, e := range eventsOf(`A=1 bash -lc 'go test "./..."' && echo "$(date)"`, "", nil) {
		got = append(got, e.Args)
	}
	if want := [][]string{{"go", "test", "./..."}, {"date"}, {"echo", "$"}}; !slices.EqualFunc(got, want,
		slices.Equal) {
		t.Errorf("got %q, want %q", got, want)
	}
}
