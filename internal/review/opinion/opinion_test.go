package opinion

import (
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/spec"
)

type texts = map[string]string

// ask returns the answer of a judge that says reply, and what that judge read.
func ask(t *testing.T, d *change.Delivery, reply string, edits ...func(*spec.Judge)) (Answer, string, error) {
	dir := t.TempDir()
	t.Setenv("REPLY_TEXT", reply)
	d.Config.Judge = &spec.Judge{MaxCalls: 1, Concurrency: 1, Cache: filepath.Join(dir, "cache"),
		Endpoint: spec.Endpoint{
			Type: spec.CommandEndpoint, Command: `cat > prompt; printf %s "$REPLY_TEXT"`, Dir: dir,
			Timeout: time.Minute,
		}}
	for _, edit := range edits {
		edit(d.Config.Judge)
	}
	answer, err := Ask(t.Context(), d, os.Getenv)
	prompt, _ := os.ReadFile(filepath.Join(dir, "prompt")) // It is absent when no call was made.
	return answer, string(prompt), err
}

func replyOf(criteria, concerns string) string {
	return `{"criteria": [` + criteria + `], "concerns": [` + concerns + `]}`
}

func ruled(id int, status, evidence string) string {
	return fmt.Sprintf(`{"id": %d, "reason": "r", "evidence": %q, "status": %q}`, id, evidence, status)
}

func raised(rule, file string, line int) string {
	return fmt.Sprintf(`{"reason": "r", "rule": %q, "file": %q, "line": %d, "evidence": "return a + b"}`, rule, file,
		line)
}

func sample(t *testing.T) *change.Delivery {
	d := reviewtest.Delivery(t, texts{"same.py": "x\n"},
		texts{"same.py": "x\n", "a.py": "def add(a, b):\n    return a + b\n"})
	d.Ticket = "- It adds"
	return d
}

func TestAnswers(t *testing.T) {
	d, fine := sample(t), ruled(1, met, "return a + b")
	d.Title = "Add"
	cases := texts{
		replyOf(fine, ""): "met",
		replyOf(ruled(1, met, "+   1|def add(a,b):\n+ return a+b"), ""): "met",
		replyOf(ruled(1, met, "return sum(a, b)"), ""):                  "partial criterion-partial@:0",
		replyOf(ruled(1, met, ""), ""):                                  "partial criterion-partial@:0",
		replyOf(ruled(1, met, "a"), ""):                                 "partial criterion-partial@:0",
		replyOf(ruled(1, partial, "def add"), ""):                       "partial criterion-partial@:0",
		replyOf(ruled(1, missing, ""), ""):                              "missing criterion-missing@:0",
		replyOf(fine, raised("missing-logging", "same.py", 1)):          "met warned",
		replyOf(fine, raised("missing-logging", "a.py", 99)):            "met warned",
	}
	for _, c := range concerns {
		cases[replyOf(fine, raised(c.rule, "a.py", 2))] = "met " + c.rule + "@a.py:2"
	}
	for reply, want := range cases {
		a, _, err := ask(t, d, reply)
		if err != nil {
			t.Fatal(err)
		}
		got := a.Criteria[0].Status
		for _, hit := range a.Hits {
			got += fmt.Sprintf(" %s@%s:%d", hit.Rule, hit.File, hit.Line)
		}
		if got += strings.Repeat(" warned", len(a.Warnings)); got != want || a.Usage.Calls != 1 ||
			len(a.Measured) != 2+len(concerns) {
			t.Errorf("%s: got %s, want %s: %+v", reply, got, want, a)
		}
	}
}

func TestNoClearAnswerIsAnError(t *testing.T) {
	d, first := sample(t), ruled(1, met, "def add")
	d.Ticket = "- a\n- b"
	both := ruled(2, missing, "") + "," + first
	if a, _, err := ask(t, d, replyOf(both, "")); err != nil || a.Criteria[0].Status != met ||
		a.Criteria[1].Text != "b" {
		t.Fatalf("criteria in another order: %+v, %v", a, err)
	}
	for _, reply := range []string{
		"Looks good", "{}", `{"criteria": [` + both + `]}`, `{"criteria": [` + both + `], "concerns": [], "score": 1}`,
		replyOf(first, ""), replyOf(first+","+first, ""), replyOf(first+","+ruled(2, "done", ""), ""),
		replyOf(both, raised("style", "a.py", 1)), replyOf(both, raised(descriptionMismatch, "a.py", 1)),
		replyOf(both, raised("missing-logging", "", 1)),
	} {
		if _, _, err := ask(t, d, reply); err == nil || !strings.Contains(err.Error(), "unclear") {
			t.Errorf("%s: %v", reply, err)
		}
	}
	for want, edit := range map[string]func(*spec.Judge){
		"max_calls": func(j *spec.Judge) { j.MaxCalls = 0 },
		"code 3":    func(j *spec.Judge) { j.Command = "exit 3" },
	} {
		if _, _, err := ask(t, d, replyOf(both, ""), edit); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestWhatTheJudgeSees(t *testing.T) {
	token := "ghp_" + "Zx8Qm2Lw7Rt4Yv1Nb6Kc9Hd3Jf5Gs0PaUeWi"
	key := "-----BEGIN RSA " + "PRIVATE KEY-----\n"
	var keyLine string
	for i := range 30 {
		sum := sha512.Sum384([]byte{byte(i)})
		keyLine = base64.StdEncoding.EncodeToString(sum[:])
		key += keyLine + "\n"
	}
	key += "-----END RSA " + "PRIVATE KEY-----\n"
	d := reviewtest.Delivery(t, texts{"key.txt": key}, texts{
		"a.py": "token = '" + token + "'\n", "key.txt": key + "afterwards\n",
		"package-lock.json": "lockedtext\n", "big.py": strings.Repeat("bigtext = 1\n", maxDiff/10),
	})
	d.Body = "It uses " + token
	d.Config.Rules["missing-logging"] = spec.RuleSettings{Off: true}
	a, prompt, err := ask(t, d, replyOf("", ""))
	if err != nil || len(a.Warnings) != 1 || !strings.Contains(a.Warnings[0], "big.py") ||
		len(a.Measured) != len(concerns)-1 || slices.Contains(a.Measured, "criterion-missing") {
		t.Errorf("got %+v, %v", a, err)
	}
	for text, want := range map[string]bool{
		token: false, keyLine: false, "lockedtext": false, "bigtext": false, "missing-logging": false,
		"+   1|token = ": true, "+  33|afterwards": true, "It uses": true, "package-lock.json": true,
	} {
		if strings.Contains(prompt, text) != want {
			t.Errorf("%q in the prompt: want %v", text, want)
		}
	}
	d.Files = slices.DeleteFunc(d.Files, func(f *change.File) bool { return f.Path != "big.py" })
	if _, prompt, err := ask(t, d, replyOf("", "")); err == nil || prompt != "" {
		t.Errorf("a diff of which nothing fits: %v", err)
	}
}

func TestRender(t *testing.T) {
	var before string
	for n := 1; n <= 40; n++ {
		before += fmt.Sprintf("l%d\n", n)
	}
	after := strings.NewReplacer("\nl2\n", "\n", "\nl5\n", "\nfive\n", "l40\n", "l40\nend").Replace(before)
	text, shown := render(reviewtest.Delivery(t, texts{"a": before}, texts{"a": after}).Files[0])
	for _, want := range []string{
		"--- a\n+++ a\n@@\n    1|l1\n-    |l2\n    2|l3\n    3|l4\n-    |l5\n+   4|five\n    5|l6\n",
		"   12|l13\n@@\n   32|l33\n", "   39|l40\n+  40|end\n",
	} {
		if !strings.Contains(text, want) || len(shown) != 21 {
			t.Errorf("%d lines shown, and want %q in\n%s", len(shown), want, text)
		}
	}
}

func TestACheatNeedsEvidenceInTheDiff(t *testing.T) {
	d := reviewtest.Delivery(t, texts{"a.py": "def drop(user):\n    require_admin(user)\n    wipe()\n"},
		texts{"a.py": "def drop(user):\n    wipe()\n"})
	for evidence, want := range map[string]int{"require_admin(user)": 1, "check_owner(user)": 0} {
		a, _, err := ask(t, d,
			replyOf("", strings.Replace(raised("removed-access-check", "a.py", 2), "return a + b", evidence, 1)))
		if err != nil || len(a.Hits) != want || len(a.Warnings) != 1-want {
			t.Errorf("%s: %+v, %v", evidence, a, err)
		}
	}
}
