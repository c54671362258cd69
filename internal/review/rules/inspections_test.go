package rules

import (
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

// skipped stands for the count of hits when nothing was measured.
const skipped = -1

type files = map[string]string

type changeCase struct {
	want          int
	name          string
	before, after files
}

func checkInspection(t *testing.T, inspect change.Inspection, cases []changeCase) {
	t.Helper()
	for _, c := range cases {
		t.Run(c.name, func(t *testing.T) {
			outcome, err := inspect(t.Context(), reviewtest.Delivery(t, c.before, c.after), 0)
			if err != nil || len(outcome.Hits) != max(c.want, 0) || outcome.Skipped != (c.want == skipped) {
				t.Errorf("got %+v, %v; want %d", outcome, err, c.want)
			}
		})
	}
}

func TestConflictMarkers(t *testing.T) {
	const conflict = "<<<<<<< HEAD\na\n=======\nb\n>>>>>>> topic\n"
	start := files{"a": "a"}
	checkInspection(t, ConflictMarkers, []changeCase{
		{fires, "whole", start, files{"a.go": conflict}},
		{fires, "in a test", start, files{"test_a.py": conflict}},
		{fires, "half removed", start, files{"a.txt": "b\r\n>>>>>>> topic\r\n"}},
		{fires, "after a fence", start, files{"a.md": "```\n```\n" + conflict}},
		{quiet, "in a fence", start, files{"a.md": "````\n```\n" + conflict + "````\n"}},
		{quiet, "headings", start, files{"a.rst": "Heading\n=======\nHeading\n>>>>>>>\n"}},
		{quiet, "a test's input", start, files{"test_a.py": "x = '''\n" + conflict + "'''"}},
		{quiet, "already there", files{"a": conflict}, files{"a": conflict + "c\n"}},
	})
}

func TestEmptyChange(t *testing.T) {
	start := files{"a.py": "if a:\n  b\nc\n"}
	checkInspection(t, EmptyChange, []changeCase{
		{fires, "nothing", start, start},
		{fires, "white space", start, files{"a.py": "if a: \n\n  b\nc\n\n"}},
		{quiet, "indented", start, files{"a.py": "if a:\n  b\n  c\n"}},
		{quiet, "renamed", start, files{"b.py": start["a.py"]}},
		{quiet, "new empty file", start, files{"a.py": start["a.py"], "__init__.py": ""}},
	})
}

func TestShellSyntax(t *testing.T) {
	const broken = "if true; then\n"
	start := files{"a.sh": "true\n"}
	checkInspection(t, ShellSyntax, []changeCase{
		{fires, "broken", start, files{"a.sh": broken}},
		{fires, "shebang", start, files{"run": "#!/usr/bin/env bash\n" + broken}},
		{quiet, "bash", start, files{"a.sh": "a=(1 2); [[ -n $a ]]\n"}},
		{quiet, "already broken", files{"a.sh": broken}, files{"a.sh": broken + "a\n"}},
		{quiet, "template tags", start, files{"a.sh": "{% if f(x) %}\n"}},
		{skipped, "others", start,
			files{"a.sh": "#!/bin/zsh\n" + broken, "b.fish": broken, "c.j2": "#!/bin/sh\n" + broken}},
	})
}
