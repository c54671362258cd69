package results

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// maxFigure keeps sums finite, and whole numbers exact.
const maxFigure = 1e15

type column struct {
	name string
	// read is given any value but null. Its error is the cause, then the fix.
	read func(*rowReader, jsontext.Value) error
}

// columns lists the fields that are read. The id must come first.
var columns = [...]column{
	{"id", (*rowReader).id},
	{"response", (*rowReader).response},
	{"latency_ms", (*rowReader).latency},
	{"first_token_ms", (*rowReader).firstToken},
	{"cost_usd", (*rowReader).cost},
	{"error", (*rowReader).failure},
	{"passed", (*rowReader).passed},
	{"trial", (*rowReader).trial},
	{"planned_trials", (*rowReader).plannedTrials},
	{"tool_calls", (*rowReader).toolCalls},
	{"scores", (*rowReader).scores},
	{"input_tokens", (*rowReader).inputTokens},
	{"output_tokens", (*rowReader).outputTokens},
	{"cache_read_tokens", (*rowReader).cacheReadTokens},
	{"cache_write_tokens", (*rowReader).cacheWriteTokens},
	{"usage", (*rowReader).usage},
	{"model", (*rowReader).model},
	{"thinking", (*rowReader).thinking},
	{"input", (*rowReader).input},
	{"tags", (*rowReader).tags},
	{"earlier_cost_usd", (*rowReader).earlierCost},
	{"variant", (*rowReader).variant},
	{"round", (*rowReader).round},
	{"retried", (*rowReader).retried},
	{"control", (*rowReader).control},
	{"fingerprint", (*rowReader).fingerprint},
	{"messages", (*rowReader).messages},
	{"context", (*rowReader).context},
	{"state", (*rowReader).state},
	{"metadata", (*rowReader).metadata},
	{"reasons", (*rowReader).reasons},
	{"argate_grades", (*rowReader).grades},
	{"argate_reuse", (*rowReader).reuse},
	{"seal", (*rowReader).seal},
}

// tolerant lists the columns that are never refused, as rows may well use these
// names for data of their own.
var tolerant = []string{
	"seal", "argate_grades", "argate_reuse",
	"usage", "model", "thinking", "input", "tags", "earlier_cost_usd", "variant", "round", "retried", "control",
	"fingerprint",
	"messages", "context", "state", "metadata", "reasons", "cache_read_tokens", "cache_write_tokens",
}

// Row reads one result from a JSON object, which needs no id. The error's text
// is the cause, then the fix.
func Row(object []byte) (scoring.Result, error) {
	record, err := rows.Object(object)
	if err != nil {
		return scoring.Result{}, err
	}
	var rows rowReader
	if err := rows.fill(record); err != nil {
		return scoring.Result{}, err
	}
	return rows.result, nil
}

func columnNames() []string {
	var names []string
	for _, column := range columns {
		names = append(names, column.name)
	}
	return names
}

// A rowReader turns the records of one file into results.
type rowReader struct {
	record   rows.Record
	result   scoring.Result
	notation rows.Notation
	// columnOf remembers the column that a key spells, or "" for none.
	columnOf map[string]string
	// hasStopKey says that a row has had one of stopKeys. It spares other files the search.
	hasStopKey bool
	// sealText is what the row has under "seal".
	sealText string
}

func (r *rowReader) read(record rows.Record) (scoring.Result, error) {
	if err := r.fill(record); err != nil {
		return r.refuse("%v", err)
	}
	if strings.TrimSpace(r.result.ID) == "" {
		return r.refuseUnnamed()
	}
	return r.result, nil
}

// fill sets r.result from the fields of a record.
func (r *rowReader) fill(record rows.Record) error {
	r.record, r.result, r.sealText = record, scoring.Result{}, ""
	r.respell(record.Fields)
	var seen [len(columns)]bool
	for _, field := range record.Fields {
		var err error
		switch i := slices.IndexFunc(columns[:], func(c column) bool { return c.name == field.Name }); {
		case i < 0:
			if isScore(field.Name) {
				err = r.score(field.Name[len(scorePrefix):], field.Value)
			}
		case seen[i] && !slices.Contains(tolerant, field.Name):
			return fmt.Errorf("the key %s is written twice; keep one", problem.Quote(field.Name))
		default:
			if seen[i] = true; field.Value.Kind() != 'n' {
				err = columns[i].read(r, field.Value)
			}
		}
		if err != nil {
			return fmt.Errorf("%s: %w", field.Name, err)
		}
	}
	r.unseal()
	if r.result.Fingerprint == "" { // Only argate gives these keys its meaning.
		r.result.Round, r.result.Retried, r.result.Control, r.result.Reasons = 0, false, "", nil
		if r.result.Messages != nil { // And its own rows leave nothing out.
			r.completeFromMessages()
		} else if r.result.ToolCalls == nil { // A list that is no transcript throughout may still show calls.
			r.result.ToolCalls = callsWithin(record.Fields.Get("messages"), 0)
		}
	}
	if r.hasStopKey {
		r.result.Error = cmp.Or(r.result.Error, explainStopFields(record.Fields))
	}
	dropZeroUsage(&r.result)
	if r.result.Scores == nil && !slices.ContainsFunc(record.Fields, isOutcome) && holdsOnlyScores(record) {
		r.result.Scores = map[string]float64{}
	}
	if r.result.ToolCalls == nil && r.result.Scores == nil && !slices.ContainsFunc(record.Fields, isOutcome) {
		r.result.Fields = r.record.Fields.Names()
	}
	return nil
}

// holdsOnlyScores reports whether a row has a place for scores, and none for a
// response or a verdict. If they are all blank, they were not measured.
func holdsOnlyScores(record rows.Record) bool {
	hasScores := record.Names("scores") || slices.ContainsFunc(record.Header, isScore) ||
		slices.ContainsFunc(record.Fields.Names(), isScore)
	return hasScores && !record.Names("response") && !record.Names("passed")
}

func isScore(name string) bool {
	return len(name) > len(scorePrefix) && strings.EqualFold(name[:len(scorePrefix)], scorePrefix)
}

// respell reads a key such as "Error" or "toolCalls" as a CSV header is read,
// unless the row also has the key as it should be written.
func (r *rowReader) respell(fields []rows.Field) {
	const mostKeys = 256
	if r.columnOf == nil || len(r.columnOf) > mostKeys {
		r.columnOf = map[string]string{}
	}
	for i, field := range fields {
		name, isKnown := r.columnOf[field.Name]
		if !isKnown {
			name = columnBySquashedName[problem.Squash(field.Name)]
			r.columnOf[field.Name] = name
			r.hasStopKey = r.hasStopKey || isStopKey(field.Name)
		}
		if name != "" && name != field.Name &&
			!slices.ContainsFunc(fields, func(f rows.Field) bool { return f.Name == name }) {
			fields[i].Name = name
		}
	}
}

var columnBySquashedName = func() map[string]string {
	names := map[string]string{}
	for _, name := range columnNames() {
		names[problem.Squash(name)] = name
	}
	return names
}()

// isOutcome reports whether a field is a response, a verdict or an error. A
// null response is one: it was looked for under the right name.
func isOutcome(field rows.Field) bool {
	switch field.Name {
	case "response":
		return true
	case "passed":
		return !isBlank(field.Value)
	case "error":
		return errorText(field.Value) != ""
	}
	return false
}

func (r *rowReader) refuse(format string, args ...any) (scoring.Result, error) {
	return scoring.Result{}, problem.At(r.record.File, r.record.Line, format, args...)
}

func (r *rowReader) refuseUnnamed() (scoring.Result, error) {
	names := r.record.Fields.Names()
	found := "it has no fields"
	if len(names) > 0 {
		found = "its fields are " + problem.QuoteSome(names)
	}
	switch {
	case r.record.CSV:
		return r.refuse("this row has no id (%s); fill it in, or remove the row if it holds totals or units", found)
	case slices.Contains(names, "id"):
		return r.refuse("this result's id is empty (%s); give it the id of its case", found)
	}
	for _, format := range formatsToMap {
		if r.record.Fields.Has(format.keys...) {
			return r.refuse("this result has no id, and the file looks like %s; %s", format.what, format.fix)
		}
	}
	return r.refuse(`this result has no id (%s); give each result an "id", and put a list of results under "cases", `+
		`or %s`, found, mapIt)
}

func (r *rowReader) id(value jsontext.Value) error {
	if kind := value.Kind(); kind != '"' && kind != '0' {
		return fmt.Errorf("%s is not text or a number; use the id of a case", problem.Quote(string(value)))
	}
	if string(value) != rows.NaN {
		r.result.ID = rows.Text(value)
	}
	return nil
}

func (r *rowReader) response(value jsontext.Value) error {
	if r.record.CSV {
		if inner := embedded(value); inner.Kind() != '"' {
			if _, isReply := readAnyReply(inner); isReply {
				value = inner
			}
		}
	}
	return readResponse(value, &r.result)
}

func (r *rowReader) failure(value jsontext.Value) error {
	text := errorText(value)
	if text == "" { // The response may have shown an error.
		return nil
	}
	// CSV has no types, so these are how its writers spell "no error".
	if !r.record.CSV || !isBlank(value) &&
		!slices.Contains([]string{"false", "no", "0", "0.0", "-", "nan", "{}", "[]"}, strings.ToLower(text)) {
		r.result.Error = text
		r.result.NotRun = text == NotRunError
	}
	return nil
}

func (r *rowReader) passed(value jsontext.Value) error {
	if isBlank(value) {
		return nil
	}
	text := rows.Text(value)
	passed, ok := rows.ParseBool(text)
	if !ok {
		return fmt.Errorf("%s is not a verdict; write true or false",
			problem.Quote(strings.Replace(text, rows.NaN, "NaN", 1)))
	}
	r.result.Passed = &passed
	return nil
}

func (r *rowReader) trial(value jsontext.Value) error {
	number, err := r.figure(value)
	if err != nil || number != nil && *number != math.Trunc(*number) {
		return fmt.Errorf("%s is not a whole number; number the trials 1, 2, 3", problem.Quote(rows.Text(value)))
	}
	if number == nil {
		return nil
	}
	r.result.Trial = new(int(*number))
	return nil
}

func (r *rowReader) plannedTrials(value jsontext.Value) error {
	number, err := r.figure(value)
	if number != nil {
		r.result.PlannedTrials = int(*number)
	}
	return err
}

func (r *rowReader) firstToken(value jsontext.Value) (err error) {
	r.result.FirstTokenMS, err = r.figure(value, "ms")
	return err
}

func (r *rowReader) latency(value jsontext.Value) (err error) {
	r.result.LatencyMS, err = r.figure(value, "ms")
	return err
}

func (r *rowReader) cost(value jsontext.Value) (err error) {
	r.result.CostUSD, err = r.figure(value, "USD", "US$", "$")
	return err
}

func (r *rowReader) earlierCost(value jsontext.Value) error {
	var cost float64
	if decode(value, &cost) == nil && cost > 0 && cost <= maxFigure {
		r.result.EarlierCostUSD = cost
	}
	return nil
}

// figure reads a measurement, which is nil if it was not recorded.
func (r *rowReader) figure(value jsontext.Value, units ...string) (*float64, error) {
	if isBlank(value) {
		return nil, nil
	}
	text := rows.Text(value)
	number, err := rows.ParseNumber(text, units...)
	switch {
	case err != nil:
		return nil, err
	case number < 0:
		return nil, fmt.Errorf("%s is negative; leave it out if it was not measured", problem.Quote(text))
	case number > maxFigure:
		return nil, fmt.Errorf("%s is over the limit of 1e15; check its unit", problem.Quote(text))
	case value.Kind() == '"':
		err = r.notation.Check(text)
	}
	return new(math.Abs(number)), err // Abs turns -0 into 0.
}

// isBlank reports whether a figure or a verdict is marked as not recorded.
func isBlank(value jsontext.Value) bool {
	if value.Kind() != '"' {
		return value.Kind() == 'n'
	}
	if '0' <= value[1] && value[1] <= '9' { // Most cells; this spares a copy.
		return false
	}
	switch strings.ToLower(strings.TrimSpace(rows.Text(value))) {
	case "", "null", "none", "na", "n/a", "#n/a", "<na>", `\n`:
		return true
	}
	return false
}
