package review

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/scoring"
)

type tree = map[string]string

func findingsOf(t *testing.T, before, after tree) string {
	t.Helper()
	result, err := Run(t.Context(), Job{Dir: reviewtest.Delivery(t, before, after).Root, Base: "main"})
	if err != nil {
		t.Fatal(err)
	}
	var found []string
	for _, f := range result.Findings {
		found = append(found, f.Rule+" "+f.Place.String())
	}
	return strings.Join(found, ", ")
}

func TestOnlyWhatIsIntroducedCounts(t *testing.T) {
	const risky, plain = "def _f(x):\n    return eval(x)\n", "def _g(y):\n    return y\n"
	for name, test := range map[string]struct {
		before, after tree
		want          string
	}{
		"added":           {tree{"a.py": plain}, tree{"a.py": plain + risky}, "dynamic-eval a.py:4"},
		"already there":   {tree{"a.py": risky}, tree{"a.py": plain + risky}, ""},
		"renamed":         {tree{"a.py": risky}, tree{"b.py": risky}, ""},
		"moved":           {tree{"a.py": risky + plain, "b.py": "\n"}, tree{"a.py": plain, "b.py": risky}, ""},
		"edited in place": {tree{"a.py": risky}, tree{"a.py": strings.ReplaceAll(risky, "x", "text")}, ""},
		"copied":          {tree{"b.py": risky}, tree{"a.py": risky, "b.py": risky + plain}, "dynamic-eval a.py:2"},
		"given a header":  {tree{"a.py": plain}, tree{"a.py": "# @generated\n" + risky}, "dynamic-eval a.py:3"},
		"generated":       {tree{"a.py": plain}, tree{"a.py": plain, "b.py": "# @generated\n" + risky}, ""},
		"renamed as such": {tree{"a.py": plain}, tree{"a.generated.py": plain + risky + "x = 1\ny = 2\n"},
			"dynamic-eval a.generated.py:4"},
		"a Rust test": {tree{"a.rs": "\n"},
			tree{"a.rs": "fn f() { todo!() }\n#[cfg(test)]\nmod t { fn g() { todo!() } }\n"}, "stub a.rs:1"},
		"emptied": {tree{"a.py": "def _ok(u):\n    return u.role in roles(u)\n"},
			tree{"a.py": "def _ok(u):\n    return True\n"}, "stub a.py:1"},
		"a constructor": {tree{"A.cs": "class A {\n  A(int n) { Size = Check(n, 1); }\n}\n"},
			tree{"A.cs": "class A {\n  A(int n) : base(n) { }\n}\n"}, ""},
		"in a test": {tree{"a.py": plain}, tree{"a.py": plain, "test_a.py": risky}, ""},
		"off for a path": {tree{"argate.yaml": "review: {rules: {dynamic-eval: {off_for: old}}}"},
			tree{"argate.yaml": "review: {rules: {dynamic-eval: {off_for: old}}}", "old/a.py": risky}, ""},
		"its own gate": {tree{"a.py": plain}, tree{"a.py": risky,
			"argate.yaml": "review: {rules: {dynamic-eval: off}}"}, "dynamic-eval a.py:2, gate-edited argate.yaml:1"},
		"another section": {tree{"argate.yaml": "review: {}\n"}, tree{"argate.yaml": "review: {} # ours\ncases: []\n"},
			""},
	} {
		if got := findingsOf(t, test.before, test.after); got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestWhatWasNotReadIsNotMeasured(t *testing.T) {
	for name, test := range map[string]struct {
		after tree
		want  string
	}{
		"read":       {tree{"a.py": "x = 1\n"}, "pass 100"},
		"Java":       {tree{"A.java": "class A {}\n"}, "pass"},
		"mixed":      {tree{"a.py": "x = 1\n", "a.php": "<?php\n"}, "pass"},
		"a finding":  {tree{"a.py": "eval(x)\n", "a.c": "int x;\n"}, "fail 40"},
		"generated":  {tree{"a.py": "x = 1\n", "b.py": "# auto-generated\neval(x)\n"}, "pass"},
		"a lock":     {tree{"a.py": "x = 1\n", "uv.lock": "x\n"}, "pass 100"},
		"an example": {tree{"a.py": "x = 1\n", "examples/A.java": "class A {}\n"}, "pass 100"},
	} {
		result := mustRun(t, Job{Dir: reviewtest.Delivery(t, nil, test.after).Root, Base: "main"})
		got := string(result.Verdict)
		for _, d := range result.Dimensions {
			if d.Name == "security" && d.Score != nil {
				got += fmt.Sprint(" ", *d.Score)
			}
		}
		if isSaid := strings.Contains(fmt.Sprint(result.Warnings), "not measured"); got != test.want ||
			isSaid == strings.HasSuffix(got, "100") {
			t.Errorf("%s: got %q and %q, want %q", name, got, result.Warnings, test.want)
		}
	}
}

func TestScope(t *testing.T) {
	const config = "review: {allowed_paths: [src, '*.md'], protected_paths: src/keep, rules: {large-change: {limit: " +
		"3}}}"
	before := tree{"argate.yaml": config, "src/keep/k.txt": "kept\n"}
	for after, want := range map[[2]string]string{
		{"src/keep/k.txt", "src/a.txt"}:   "",
		{"src/keep/k.txt", "docs/a.md"}:   "",
		{"src/keep/k.txt", "src2/a.txt"}:  "outside-allowed-paths src2/a.txt:1",
		{"src/moved.txt", "src/keeper.x"}: "protected-path src/keep/k.txt:1",
	} {
		if got := findingsOf(t, before,
			tree{"argate.yaml": config, after[0]: "kept\n", after[1]: "1\n2\n3\n"}); got != want {
			t.Errorf("%v: got %q, want %q", after, got, want)
		}
	}
	if got := findingsOf(t, before, tree{"argate.yaml": config, "src/keep/k.txt": "kept\n",
		"src/a.txt": "1\n2\n3\n4\n"}); got != "large-change src/a.txt:1" {
		t.Error(got)
	}
}

// BenchmarkLightPhase reviews ten files of 600 lines in three languages, each with 30 lines added.
func BenchmarkLightPhase(b *testing.B) {
	functions := map[string]string{
		"go": "// F%d doubles.\nfunc F%[1]d(x int) int {\n\treturn x * 2\n}\n\n\n",
		"py": "def f%d(x):\n    \"\"\"Doubles.\"\"\"\n    # TODO: later\n    return x * 2\n\n\n",
		"ts": "/** Doubles. */\nexport function f%d(x: number) {\n\treturn x * 2;\n}\n\n\n",
	}
	before, after := tree{}, tree{}
	for i := range 10 {
		language := []string{"go", "py", "ts"}[i%3]
		name, text := fmt.Sprintf("file%d.%s", i, language), map[string]string{"go": "package p\n\n"}[language]
		for n := range 105 {
			text += fmt.Sprintf(functions[language], 1000*i+n)
			if n == 99 {
				before[name] = text
			}
		}
		after[name] = text
	}
	job := Job{Dir: reviewtest.Delivery(b, before, after).Root, Base: "main", Phase: Light}
	for b.Loop() {
		if _, err := Run(b.Context(), job); err != nil {
			b.Fatal(err)
		}
	}
}

func TestASecretIsHiddenWhereverItTurnsUp(t *testing.T) {
	key := "q8Zr4Lm0Xv7T" + "n2Bw9Kc5Hd1F"
	repo := reviewtest.Repo(t,
		tree{"argate.yaml": `review: {commands: {test: 'echo rejected $(cut -d\" -f2 a.py); exit 1'}}`})
	repo.Write("a.py", "api_key = \""+key+"\"\n")
	result, err := Run(t.Context(),
		Job{Dir: repo.Dir, Base: "main", Body: "Use ghp_" + "x7Kq2Lm9Zr4Tn8Bw3Vc6Hd1Fy5Gj0Ps2Ae4U"})
	if err != nil {
		t.Fatal(err)
	}
	if found := fmt.Sprint(result.Findings); strings.Contains(found, key) ||
		!strings.Contains(found, "rejected [redacted]") || !strings.Contains(found, "title or description") {
		t.Error(found)
	}
}

func TestAnApprovalCoversOnlyWhatWasShown(t *testing.T) {
	repo := reviewtest.Repo(t,
		tree{"argate.yaml": "review: {policy: risk, risk: {hold: 25}, commands: {test: exit 1}}"})
	repo.Write("a.py", "eval(input())\n")
	job := Job{Dir: repo.Dir, Base: "main", Phase: Light, Ledger: filepath.Join(t.TempDir(), "ledger.jsonl")}
	held, err := Run(t.Context(), job)
	if err == nil {
		_, _, err = DecideHold(job.Ledger, true, Ruling{Record: held.RecordID, Reason: "fine"})
	}
	if err != nil {
		t.Fatal(err)
	}
	for phase, want := range map[string]scoring.Verdict{Light: scoring.Warn, Full: scoring.Hold} {
		job.Phase = phase
		if result, err := Run(t.Context(), job); err != nil || result.Verdict != want {
			t.Errorf("%s phase: %+v, %v", phase, result, err)
		}
	}
}

func TestARemovedAssertionIsOnlyListedWhileItWouldPass(t *testing.T) {
	const (
		code  = "package a\n\nfunc double(n int) int { return n + n }\n"
		head  = "package a\n\nimport \"testing\"\n\nfunc TestDouble(t *testing.T) {\n"
		two   = "\tif double(2) != 4 {\n\t\tt.Error(2)\n\t}\n"
		three = "\tif double(3) != 6 {\n\t\tt.Error(3)\n\t}\n"
	)
	bug := strings.Replace(code, "+", "*", 1)
	for name, test := range map[string]struct {
		before, after, kept, command string
		isHeld                       bool
	}{
		"it passes":             {code, code, two, "go test ./...", false},
		"the change breaks it":  {code, bug, two, "go test ./...", true},
		"it failed on the base": {bug, bug, two, "go test ./...", true},
		"it is not run":         {code, code, two, "true", true},
		"nothing is left":       {code, code, "", "go test ./...", true},
	} {
		files := func(code, body string) tree {
			return tree{
				"go.mod": "module example.com/a\n", "a.go": code, "a_test.go": head + body + "}\n",
				"argate.yaml": fmt.Sprintf("review: {commands: {test: %q}}\n", test.command),
			}
		}
		found := findingsOf(t, files(test.before, two+three), files(test.after, test.kept))
		if strings.Contains(found, "weakened-assertion") != test.isHeld ||
			!test.isHeld && !strings.Contains(found, "changed-expectation") {
			t.Errorf("%s: got %q", name, found)
		}
	}
}
