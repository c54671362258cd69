package main

import (
	"bufio"
	"context"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// Each step waits for the line that ends a test, so nothing here depends on time.
func TestWatchCallsOnlyWhatChanged(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the target is a shell script")
	}
	const (
		head = "target: {command: sh bot.sh}\ncase_files: ['cases/*.yaml']\n"
		bot  = "echo $ARGATE_CASE_ID >> calls; cat\n"
	)
	enter(t, map[string]string{
		"argate.yaml": head, "bot.sh": bot, "lib.sh": "",
		"cases/1.yaml": "[{id: a, input: one, expected_all: one}, {id: b, input: two, expected_all: two}]",
	})
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	reader, writer := io.Pipe()
	exit := make(chan int, 1)
	go func() {
		exit <- run(ctx, []string{"argate", "test", "--watch", "--output", "report.json"}, nil, io.Discard, writer)
		writer.Close()
	}()
	lines := bufio.NewScanner(reader)
	for _, step := range []struct{ name, file, text, says, calls string }{
		{"the start", "", "", "PASS: 2 of 2", "a b"},
		{"a check", "argate.yaml", head + "defaults: {forbidden: two}", "FAIL: 1 of 2", ""},
		{"a broken spec", "argate.yaml", head + "defaults: [", "error: argate.yaml", ""},
		{"a missing schema", "argate.yaml", head + "defaults: {checks: [json_schema: s.json]}", "no such file", ""},
		{"the schema", "s.json", "{}", "FAIL: 0 of 2", ""},
		{"the first spec", "argate.yaml", head, "PASS: 2 of 2", ""},
		{"a new match", "cases/2.yaml", "[{id: c, input: x, expected_all: x}]", "PASS: 3 of 3", "c"},
		{"an input", "cases/2.yaml", "[{id: c, input: x y, expected_all: x}]", "PASS: 3 of 3", "c"},
		{"the script", "bot.sh", bot + ". ./lib.sh\n", "PASS: 3 of 3", "a b c"},
		{"a library", "lib.sh", "true\n", "PASS: 3 of 3", "a b c"},
		{"a missing prompt", "argate.yaml", head + "prompt: {file: p.txt}", "no such file", ""},
		{"the prompt", "p.txt", "Say {{input}}", "PASS: 3 of 3", "a b c"},
	} {
		if step.file != "" { // As an editor saves.
			must(t, os.WriteFile("saved.tmp", []byte(step.text), 0o666))
			must(t, os.Rename("saved.tmp", step.file))
		}
		said := ""
		for lines.Scan() && !strings.HasPrefix(lines.Text(), "Watching") {
			said += lines.Text() + "\n"
		}
		calls := strings.Join(slices.Sorted(slices.Values(strings.Fields(readFile(t, "calls")))), " ")
		if !strings.Contains(said, step.says) || calls != step.calls {
			t.Fatalf("after %s it called %q, want %q, and said:\n%s\nwant %q", step.name, calls, step.calls, said,
				step.says)
		}
		must(t, os.WriteFile("calls", nil, 0o666))
	}
	interrupt()
	if rest, _ := io.ReadAll(reader); <-exit != exitShip || len(rest) > 0 {
		t.Errorf("it did not end cleanly: %s", rest)
	}
}
