package dashboard

import (
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report/browsertest"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

func keepsARejection(t *testing.T, tab *browsertest.Tab) {
	dir := t.TempDir()
	first := recordHold(t, dir, "topic", "a")
	other, _, err := ledger.Update(filepath.Join(dir, ledger.DefaultPath),
		func(iter.Seq[ledger.Record]) (ledger.Record, error) {
			return ledger.Record{
				Time: time.Now(), Gate: review.Gate, Verdict: scoring.Hold, Subject: "topic", EvidenceHash: "a",
				SpecHash: "other",
			}, nil
		})
	must(t, err)
	home := start(t, dir) + "projects/1"
	tab.Open(home + "/record?id=" + first)
	tab.Click("textarea")
	tab.Press("Split it")
	tab.Follow("[value=reject]")
	tab.Open(home + "/record?id=" + other.ID())
	tab.Await(`rejected by "ann"`)
	tab.Expect(visible("form")+".length", "0")
	tab.Open(home)
	tab.Expect(`document.body.innerText.includes("Waiting for a person")`, "false")
}

func showsAnOldRunAsItWas(t *testing.T, tab *browsertest.Tab) {
	dir, answer := t.TempDir(), strings.Repeat("Oslo is in Norway. ", 40)
	results := fmt.Sprintf(`{"id": "a", "response": %q}`+"\n"+`{"id": "stray", "response": "x"}`, answer)
	first := recordFiles(t, dir, "argate.yaml", "cases: [{id: a, input: Which city, expected_all: [Oslo]}]", results)
	home := start(t, dir) + "projects/1"
	tab.Open(home + "/case?id=a&run=1")
	tab.Await("Which city")
	tab.Expect(visible("mark")+"[0]", "Oslo")

	recordFiles(t, dir, "argate.yaml", "cases: [{id: a, input: Which country, expected_all: [Norway]}]", results)
	tab.Open(home + "/case?id=a&run=1")
	tab.Await("input was edited after this run")
	tab.Await("checks were edited after this run")
	tab.Expect(`document.body.innerText.includes("Which country")`, "false")
	tab.Expect(visible("mark")+".length", "0")

	if !strings.Contains(fmt.Sprint(first.Warnings), "stray") {
		t.Fatalf("the gate's warnings are %q", first.Warnings)
	}
	tab.Open(home + "/run?id=1")
	tab.Await("stray")

	run := (&suite{t: t, dir: dir}).runs()[0]
	answers := filepath.Join(filepath.Dir(run.File), ".answers", run.ID+".jsonl.zst")
	whole, err := os.ReadFile(answers)
	must(t, err)
	for _, damaged := range [][]byte{nil, whole[:len(whole)/2], []byte("not packed")} {
		must(t, os.WriteFile(answers, damaged, 0o666))
		home := start(t, dir) + "projects/1"
		for _, path := range []string{"", "/run?id=1", "/case?id=a&run=1", "/compare?before=1&after=2"} {
			tab.Open(home + path)
			tab.Await(filepath.Base(answers))
		}
	}
}

func keepsToALine(t *testing.T, tab *browsertest.Tab) {
	home := start(t, tangledProject(t)) + "projects/1"
	const current = ".choices [aria-current]"
	tab.Open(home + "/trend")
	tab.Expect(visible(current), "argate.yaml, new on main,Last 30")
	tab.Follow(`.choices a[href*="old+on+main"]`)
	tab.Follow(`.choices a[href$="window=10"]`)
	tab.Expect(visible(current), "argate.yaml, old on main,Last 10")
	tab.Await(`target "old", on "main"`)
	tab.Await("--target old --branch main")
	tab.Follow(`nav a[href*="/grid"]`)
	tab.Expect(visible(current), "argate.yaml, old on main")

	tab.Open(home + "/case?id=steady&run=1")
	tab.Follow(".choices a")
	tab.Expect(visible(".about a"), "Run 21")
	tab.Expect(visible(".choices a")+".length", "0")
	tab.Follow(`nav a[href*="/trend"]`)
	tab.Expect(visible(current), "argate.yaml, old on main,Last 30")

	tab.Open(home + "/run?id=2") // The first of its variant.
	tab.Follow(".choices a")
	tab.Expect(visible(".about a"), "Run 1")
}

func drawsAnOutageAsAGap(t *testing.T, tab *browsertest.Tab) {
	dir := t.TempDir()
	for run, lost := range []int{0, 0, 3, 0, 1, 0} {
		var results string
		for i, id := range []string{"a", "b", "c"} {
			key := "response"
			if i < lost {
				key = "error"
			}
			results += fmt.Sprintf(`{"id": %q, %q: "ok %d"}`+"\n", id, key, run)
		}
		recordFiles(t, dir, "argate.yaml", "defaults: {expected_all: [ok]}\ncases: [{id: a}, {id: b}, {id: c}]",
			results)
	}
	home := start(t, dir) + "projects/1"
	for _, path := range []string{"", "/trend"} {
		tab.Open(home + path)
		tab.Expect(`[...document.querySelector(".chart").querySelectorAll("path")].some(
			p => p.getAttribute("d") == "M0,0 20,0M60,0M100,0")`, "true")
	}
	tab.Open(home)
	tab.Expect(visible(".runs tr:has(.hold) a"), "Incomplete run,Incomplete run")
}

func advisesOnAFirstRun(t *testing.T, tab *browsertest.Tab) {
	const cases = "\ncases: [{id: a, input: hi, expected_all: [hi]}]"
	for text, want := range map[string]string{
		"target: {command: cat}":                                  "argate test --record",
		"targets: {only: {command: cat}}":                         "argate test --record",
		"targets: {the old: {command: cat}, new: {command: cat}}": "argate test --target 'the old' --record",
		"": "argate evaluate --results results.jsonl --record",
	} {
		dir := t.TempDir()
		must(t, files.Write(filepath.Join(dir, "argate.yaml"), []byte(text+cases)))
		tab.Open(start(t, dir))
		tab.Expect(`document.querySelector("pre").textContent.split("\n")[1]`, want)
	}
}
