package dashboard

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/internal/evaluate"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/report/browsertest"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/scoring"
)

var visible = browsertest.Visible

func TestInABrowser(t *testing.T) {
	onBranch(t, "main")
	t.Setenv("GITHUB_ACTOR", "ann")
	tab := browsertest.Start(t)
	tab.Run(t, "page and command agree across an edit of the spec", agreesWithTheCommand)
	tab.Run(t, "a break is followed to its last good answer", followsABreak)
	tab.Run(t, "answers are whole", showsWholeAnswers)
	tab.Run(t, "an open page keeps up, and says when it cannot", keepsUp)
	tab.Run(t, "lists count what they fold away", countsWhatIsFolded)
	tab.Run(t, "a hold is decided once", decidesOnce)
	tab.Run(t, "a rejection stands under another policy", keepsARejection)
	tab.Run(t, "an old run is shown as it was", showsAnOldRunAsItWas)
	tab.Run(t, "pages keep to the chosen line", keepsToALine)
	tab.Run(t, "an outage is a gap", drawsAnOutageAsAGap)
	tab.Run(t, "the empty page's advice fits the spec", advisesOnAFirstRun)
	tab.Run(t, "a review is started, followed and approved", followsAReview)
}

// wholeReport is JavaScript for all the text of a page's report, folded or not.
const wholeReport = `(() => {
	const first = [...document.querySelectorAll("header.verdict")].at(-1)
	return [...first.parentNode.querySelectorAll("header, .card, .chart")].map(e => e.textContent).join("\n")
})()`

func textOfReport(t *testing.T, tab *browsertest.Tab, e *scoring.Evaluation) string {
	e.Accept, e.ComparedWith = "", nil // These are for the change at hand. A page names its own reference.
	for i := range e.Cases {
		if c := &e.Cases[i]; c.Passed { // A history keeps less of these.
			c.Place = scoring.Place{}
			if c.Before != nil {
				c.Before.Excerpt = ""
			}
		}
	}
	var page strings.Builder
	must(t, report.FromEvaluation(e).Write(&page, report.HTML, report.Options{}))
	tab.Show(page.String())
	return tab.Eval(wholeReport)
}

// brokenSuite has twelve good runs, and then four in which three cases are broken.
// In the last two a case that passes by turns is unlucky, and in the last the spec is edited.
func brokenSuite(t *testing.T) (s *suite, lastAnswers map[string]string, last *scoring.Evaluation) {
	s = newSuite(t, "refund-a", "refund-b", "refund-c", "coin", "invoice")
	for run := 1; run <= 16; run++ {
		lastAnswers = map[string]string{"refund-a": fmt.Sprint("ok, refunded in run ", run)}
		if run%2 == 1 || run > 14 {
			lastAnswers["coin"] = "tails"
		}
		if run > 12 {
			lastAnswers["refund-a"], lastAnswers["refund-b"], lastAnswers["refund-c"] = "never refunded", "no", "no"
		}
		if run == 16 {
			s.phrases["invoice"] = []string{"ok", "VAT"}
		}
		last = s.record(lastAnswers)
	}
	return s, lastAnswers, last
}

func agreesWithTheCommand(t *testing.T, tab *browsertest.Tab) {
	s, answers, gated := brokenSuite(t)
	runs, home := s.runs(), start(t, s.dir)+"projects/1"
	if c := gated.Comparison; gated.Verdict != scoring.Fail || len(c.Broken) != 3 ||
		fmt.Sprint(c.Flaky, c.Changed) != "[coin] [invoice]" {
		t.Fatalf("the story went otherwise: %s, %+v", gated.Verdict, c)
	}
	want := textOfReport(t, tab, gated)
	tab.Open(home + "/run?id=" + runs[15].ID)
	tab.Expect(wholeReport, want)

	tab.Open(home + "/grid")
	for kind, ids := range map[string][]string{"broken": gated.Comparison.Broken, "flaky": gated.Comparison.Flaky,
		"changed": gated.Comparison.Changed} {
		tab.Expect(visible("tr:has(.kind."+kind+") th")+".sort()", strings.Join(ids, ","))
	}

	for _, earlier := range []int{11, 14} {
		want := textOfReport(t, tab, s.gate(answers, evaluate.Past{Baseline: runs[earlier].File}))
		tab.Open(home + "/compare?before=" + runs[earlier].ID + "&after=" + runs[15].ID)
		tab.Expect(wholeReport, want)
		tab.Expect(visible("[aria-label=Tags] code")+`.includes("refund")`, "true")
	}

	// Against the run before, nothing is worse. The run failed all the same.
	tab.Open(home)
	tab.Eval(`document.querySelector("[name=before]").value = "13", document.querySelector("[name=after]").value = ` +
		`"#14"`)
	tab.Follow(`[action$="/compare"] button`)
	tab.Await("Below: run 14 against run 13 only.")
	tab.Expect(visible(".verdict h1 .badge"), "fail,PASS")
	tab.Await("broke before this change")
	tab.Expect(`getComputedStyle(document.querySelector(".verdict.pass .badge")).color == `+
		`getComputedStyle(document.querySelector(".quiet")).color`, "true")
}

func followsABreak(t *testing.T, tab *browsertest.Tab) {
	s, _, _ := brokenSuite(t)
	home := start(t, s.dir)
	tab.Open(home)
	tab.Follow(".chart a:last-of-type")
	tab.Await("Run 16")
	tab.Expect(visible(`[data-group="Cases that are still broken"] .name`), "refund-a,refund-b,refund-c")
	tab.Expect(visible(`.entry:has([href*="refund-a"]) :is(.label, .note, .text)`)+`.map(t => t.split(/ \d{4}-/)[0])`,
		"passed 12 of 12 before,Missing expected phrase ok,Broken since,ok, refunded in run 12,never refunded")

	tab.Follow(`nav a[href*="/grid"]`)
	tab.Expect(visible(".column")+`[0].replace(/\w+ \d+ \d+:\d+/, "DATE")`, "#16 DATE c0ffee1")
	tab.Expect(visible(`.since [href$="`+s.runs()[12].ID+`"]`)+".length", "3")
	tab.Follow(".cases tbody tr td.cell:nth-of-type(6) a")
	tab.Await("refund-a\" passed")
	tab.Await("ok, refunded in run 12")
	tab.Follow(".choices a")
	tab.Await("refund-a\" is broken")
	tab.Expect(visible("[aria-label=Checks] td"), `fail,expected_all,"ok"`)
	tab.Expect(visible("ins"), "never")

	tab.Emulate(380, "dark")
	for _, path := range []string{"", "/grid", "/trend", "/case?id=refund-a", "/run?id=16",
		"/compare?before=12&after=16"} {
		tab.Open(home + "projects/1" + path)
		tab.Expect("document.documentElement.scrollWidth <= innerWidth", "true")
	}
}

func showsWholeAnswers(t *testing.T, tab *browsertest.Tab) {
	const long = "a-very-long-id-whose-end-alone-tells-it-from-its-neighbour-in-a-suite-that-was-generated-number-"
	s := newSuite(t, "arabic", "lines", "empty", "long", long+"1", long+"2")
	s.record(nil)
	s.record(browsertest.Answers)
	home := start(t, s.dir) + "projects/1"
	tab.Open(home + "/run?id=" + s.runs()[1].ID)
	tab.ExpectAnswers()

	tab.Open(home + "/grid?search=GENERATED")
	tab.Expect(visible("tbody th"), long+"1,"+long+"2")
	tab.Expect(`[...document.querySelectorAll("tbody th, tbody th a")].some(e => e.scrollWidth > e.clientWidth)`,
		"false")
}

func keepsUp(t *testing.T, tab *browsertest.Tab) {
	s := newSuite(t)
	home, stop := startStoppable(t, s.dir)
	tab.Open(home + "projects/1/grid")
	tab.Await("No run is recorded yet")
	s.record(nil)
	s.record(nil)
	tab.Await("#2")

	tab.Open(home + "projects/1")
	tab.Eval(`document.querySelector("[name=before]").value = ""`)
	tab.Click("[name=before]")
	tab.Press("half typed")
	s.record(nil)
	recordHold(t, s.dir, "topic", "a")
	tab.Until(`document.querySelectorAll(".runs tbody tr").length == 4`)
	tab.Expect("document.activeElement.value", "half typed")
	tab.Expect(`document.querySelector("[name=after]").value`, "#3")

	file := s.runs()[0].File
	text, err := os.ReadFile(file)
	must(t, err)
	must(t, os.WriteFile(file, []byte(strings.Replace(string(text), `"id":"steady-5"`, `"id":steady-5"`, 1)), 0o666))
	tab.Await(filepath.Base(file) + ":")

	tab.Expect(visible("#stopped")+".length", "0")
	stop()
	tab.Await("The server has stopped")
	tab.Expect(`document.querySelector("form button").disabled`, "true")
}

func countsWhatIsFolded(t *testing.T, tab *browsertest.Tab) {
	repo := riskyProject(t)
	for i := range 11 {
		recordHold(t, repo.Dir, fmt.Sprint("topic-", i), fmt.Sprint(i))
	}
	tracker := review.BoardOf(t.Context(), repo.Dir).Track()
	defer tracker.Finish("", "", nil)
	tracker.SetBranch("busy")
	tracker.Step("rules", "", slices.Repeat([]scoring.Finding{{Rule: "rule"}}, 130))

	tab.Open(start(t, repo.Dir))
	tab.Await("Waiting for a person: 11")
	tab.Expect(visible(".rest summary"), "3 more")
	tab.Click(".rest summary")
	tab.Await("topic-0")
	tab.Follow(`a[href*="/review?"]`)
	tab.Await("the first 100 of 130")
}

func decidesOnce(t *testing.T, tab *browsertest.Tab) {
	dir := t.TempDir()
	home := start(t, dir) + "projects/1"
	open := func(branch string) (id string) {
		id = recordHold(t, dir, branch, branch)
		tab.Open(home + "/record?id=" + id)
		tab.Click("textarea")
		tab.Press("Fine")
		return id
	}

	open("twice")
	tab.Eval(`(button => { button.click(); button.click() })(document.querySelector("[value=approve]"))`)
	tab.Await(`approved by "ann"`)
	if got := countRecords(t, dir); got != 2 {
		t.Errorf("a double click left %d records, want 2", got)
	}

	// A tab in the background does not keep up.
	id := open("contested")
	tab.Eval(`Object.defineProperty(document, "hidden", {value: true}), window.fetch = () => new Promise(() => {})`)
	_, _, err := review.DecideHold(filepath.Join(dir, ledger.DefaultPath), false,
		review.Ruling{Record: id, Reason: "Split it", By: "bob"})
	must(t, err)
	tab.Follow("[value=approve]")
	tab.Await(`already rejected by "bob": "Split it"`)
	if got := countRecords(t, dir); got != 4 {
		t.Errorf("an old tab left %d records, want 4", got)
	}

	open("moving")
	recordHold(t, dir, "moving", "a later change")
	tab.Await("was overtaken")
	tab.Expect(visible("form")+".length", "0")
	tab.Open(home)
	tab.Expect(visible(".runs .quiet"),
		`waits for a person,overtaken,rejected by "bob",rejected by "bob",approved by "ann",approved by "ann"`)
}

func followsAReview(t *testing.T, tab *browsertest.Tab) {
	repo := riskyProject(t)
	home := start(t, repo.Dir)
	tab.Open(home)
	tab.Follow("h2 a")
	tab.Follow("button.primary")
	tab.Await("commands: test")
	tab.Await("argate review of work")
	tab.Await("dynamic-eval")
	if _, overview := fetch(t, home, nil); !strings.Contains(overview, `class="badge running"`) ||
		!strings.Contains(overview, ">work</a>") {
		t.Error("the overview does not show the running review and its branch")
	}

	repo.Write("go", "")
	tab.Await("This change waits for a person")
	tab.Await("review.rules.dynamic-eval")
	tab.Click("textarea")
	tab.Press("Our own input and/or config")
	tab.Follow("button[value=approve]")
	tab.Await("Our own input and/or config")
	tab.Press("/b.py:2")
	tab.Expect(visible(".place"), "b.py:2")
	for _, request := range tab.Requests() {
		if !strings.HasPrefix(request, home) {
			t.Errorf("the page asked for %s", request)
		}
	}
}
