package report

import (
	"fmt"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"github.com/argate/argate/scoring"
)

func reviewOutline() Outline {
	detail := func(rule string, verdict scoring.Verdict, severity scoring.Severity, message, evidence, file string,
		line int) scoring.Finding {
		return scoring.Finding{Rule: rule, Verdict: verdict, Severity: severity, Message: message, Evidence: evidence,
			Place: scoring.Place{File: file, Line: line}}
	}
	return Outline{
		Gate: "review", Verdict: scoring.Fail, Headline: "4 findings in 3 files",
		Findings: []scoring.Finding{{Rule: "blockers", Subject: "Blockers", Verdict: scoring.Fail, Evidence: "1",
			Limit: "none", Message: "One finding blocks"}},
		Details: []scoring.Finding{
			detail("focused-test", scoring.Fail, scoring.Critical, "Only this test runs", "it.only('adds', adds)",
				"test/sum.js", 4),
			detail("long-file", scoring.Warn, scoring.Medium, "The file is too long", "", "src/my app.js", 0),
			detail("title-convention", scoring.Warn, scoring.Medium, `The title "[a](b) {0}" breaks the convention`, "",
				"", 0),
			detail("todo", scoring.Warn, scoring.Low, "Work is left to do", "// TODO: carry", "src/sum.js", 9),
		},
	}
}

func outlined(t *testing.T, o Outline, f Format) string {
	t.Helper()
	var out strings.Builder
	if err := FromOutline(nil, o).Write(&out, f, Options{}); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func sarifOf(t *testing.T, o Outline) *sarifRun {
	t.Helper()
	var log sarifLog
	if err := json.Unmarshal([]byte(outlined(t, o, SARIF)), &log); err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestDetailsGolden(t *testing.T) {
	t.Setenv("GITHUB_WORKSPACE", "..") // Details are named from the root, wherever the gate runs.
	for _, f := range []Format{Table, Markdown, JUnit, Annotations, SARIF} {
		checkGolden(t, "review."+string(f), outlined(t, reviewOutline(), f))
	}
	page := outlined(t, reviewOutline(), HTML)
	for _, want := range []string{"Blocking findings", "focused-test", "critical", "// TODO: carry", "src/sum.js:9"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
}

func TestAReviewThatShipsHasNoErrors(t *testing.T) {
	o := reviewOutline()
	o.Verdict, o.Findings, o.Details = scoring.Pass, nil, o.Details[1:]
	for f, want := range map[Format]string{JUnit: `tests="3" failures="0" errors="0"`,
		Annotations: "::warning file=src/sum.js,line=9", SARIF: `"warning"`} {
		if out := outlined(t, o, f); !strings.Contains(out, want) || strings.Contains(out, "::error") ||
			strings.Contains(out, `"error"`) {
			t.Errorf("%s:\n%s", f, out)
		}
	}
}

func TestManyBlockersLeaveRoomForWarnings(t *testing.T) {
	o := reviewOutline()
	o.Details = append(slices.Repeat(o.Details[:1], 30), o.Details[3])
	if out := outlined(t, o, Annotations); strings.Count(out, "::error ") != mostAnnotations ||
		strings.Count(out, "::warning ") != 1 {
		t.Errorf("got:\n%s", out)
	}
}

func TestSARIFNamesFilesByRelativeURIs(t *testing.T) {
	for _, file := range []string{"a b.go", "c:d.go", "100%.go", "a#b?c.go", "日本/[id].ts", "a\n\xff.go"} {
		o := reviewOutline()
		o.Details[0].Place.File = file
		uri := sarifOf(t, o).Results[0].Locations[0].Physical.Artifact.URI
		parsed, err := url.Parse(uri)
		if err != nil || parsed.IsAbs() || parsed.Path != file || strings.ContainsAny(uri, " []日") {
			t.Errorf("%q became %q (%v)", file, uri, err)
		}
	}
}

func TestSARIFCountsWhatItLeavesOut(t *testing.T) {
	o := reviewOutline()
	o.Findings, o.Details = nil, append(slices.Repeat(o.Details[3:], mostResults+6), o.Details[0])
	run := sarifOf(t, o)
	notices := fmt.Sprint(run.Invocations[0].Notifications)
	if len(run.Results) != mostResults || run.Results[0].Level != "error" || len(run.Tool.Driver.Rules) != 2 ||
		!strings.Contains(notices, "and 7 more") {
		t.Errorf("%d results, led by %+v, and %s", len(run.Results), run.Results[0], notices)
	}
}
