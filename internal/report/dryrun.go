package report

import (
	"cmp"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/evaluate/dryrun"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
)

// WritePlan writes a dry run as JSON, as a Table of its requests, or as a Summary of its calls.
func WritePlan(w io.Writer, plan *dryrun.Plan, f Format, o Options) error {
	if f == JSON {
		return marshal(w, plan)
	}
	t := newTerminal(document{}, o)
	if f == Table {
		for i := range plan.Requests {
			t.request(&plan.Requests[i])
		}
	}
	t.paragraph("", describePlan(plan), bold)
	_, err := io.WriteString(w, t.out.String())
	return err
}

// request wraps no line, so that what is shown is what is sent.
func (t *terminal) request(r *dryrun.Request) {
	title := problem.Quote(r.ID)
	if r.ID == "" {
		title = "The test runner"
	}
	if r.Variant != "" {
		title += ", target " + problem.Quote(r.Variant)
	}
	t.paragraph("", title, bold)
	lines := []string{cmp.Or(r.Runs, r.Method+" "+r.URL)}
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, name+": "+r.Headers[name])
	}
	if r.System != "" {
		lines = append(lines, "System: "+r.System)
	}
	for _, path := range r.Files {
		lines = append(lines, "File: "+path)
	}
	if body := r.Body.Clone(); body.Kind() == '"' {
		lines = append(lines, "", rows.Text(body))
	} else if len(body) > 0 && body.Indent(rows.Lenient, jsontext.WithIndent(gutter)) == nil {
		lines = append(lines, "", string(body))
	}
	for i, turn := range r.FollowUps {
		lines = append(lines, "Turn "+strconv.Itoa(i+2)+": "+turn)
	}
	for line := range strings.Lines(safeLines(strings.Join(lines, "\n"))) {
		t.line(gutter + line)
	}
	t.line("")
}

func describePlan(plan *dryrun.Plan) string {
	if plan.IsEstimate && plan.Calls == 0 {
		return "Dry run: it would start the test runner, which names its cases only as it runs"
	}
	var more []string
	add := func(count int, noun string) {
		if count > 0 {
			more = append(more, figure.Count(count, noun))
		}
	}
	add(plan.Reruns, "rerun")
	add(plan.ControlCalls, "control call")
	add(plan.JudgeCalls, "judge call")
	text := "Dry run: it would make " + figure.Count(plan.Calls, "call")
	if plan.Replayable > 0 {
		text += ", " + strconv.Itoa(plan.Replayable) + " of them replayed if the requests are as recorded"
	}
	if plan.Reused > 0 {
		text += ", reuse " + figure.Count(plan.Reused, "recorded answer")
	}
	if more != nil {
		text += ", and may add up to " + strings.Join(more, " and ")
	}
	if plan.IsEstimate {
		text += ", going by the test runner's last run"
	}
	return text
}
