package calibrate

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
)

// A pick is the answer of a case that is to be labelled.
type pick struct {
	*Case
	answer *Answer
	trial  int
}

// sampleColumns leave the verdict out, since it would sway the labeller.
var sampleColumns = []struct {
	name string
	// isOptional leaves the column out when it is empty.
	isOptional bool
	of         func(pick) string
}{
	{idColumn, false, pick.id},
	{variantColumn, true, pick.variant},
	{trialColumn, true, func(p pick) string {
		if len(p.Answers) == 1 {
			return ""
		}
		return strconv.Itoa(p.trial)
	}},
	{"input", false, func(p pick) string { return p.input(p.answer) }},
	{"context", true, func(p pick) string { return string(p.answer.Context) }},
	{"reference", true, func(p pick) string {
		if p.Spec == nil {
			return ""
		}
		return p.Spec.Reference
	}},
	{answerColumn, false, func(p pick) string { return p.answer.text() }},
	{passedColumn, false, func(pick) string { return "" }},
}

// WriteSample writes a new CSV file with one answer each of up to size cases, and
// returns how many. Hashes pick and order them, so the top of the file is a random
// sample too, and a larger sample of the same results starts with the smaller.
func WriteSample(path string, s *Suite, size int) (int, error) {
	if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() > 0 {
		return 0, problem.At(path, 0, "this file exists, and may hold labels; name another, or delete it")
	}
	picks := s.shuffle()
	if picks = picks[:min(size, len(picks))]; len(picks) == 0 {
		return 0, errors.New("no result has an answer to label; check --results")
	}
	if !slices.ContainsFunc(picks, func(p pick) bool { return p.answer.text() != "" }) {
		s.Warnings = append(s.Warnings,
			`the results have no "response", so the labeller must look each answer up by its id`)
	}
	table := make([][]string, 1+len(picks))
	for _, column := range sampleColumns {
		if column.isOptional && !slices.ContainsFunc(picks, func(p pick) bool { return column.of(p) != "" }) {
			continue
		}
		table[0] = append(table[0], column.name)
		for i, p := range picks {
			table[i+1] = append(table[i+1], cell(column.of(p)))
		}
	}
	text := bytes.NewBufferString("\uFEFF") // Excel needs this to read UTF-8.
	if err := csv.NewWriter(text).WriteAll(table); err != nil {
		return 0, err
	}
	return len(picks), files.Write(path, text.Bytes())
}

// shuffle picks one answer of each case that has any.
func (s *Suite) shuffle() []pick {
	var picks []pick
	for _, c := range s.Cases {
		var answered []pick
		for i, trial := range c.trials() {
			if c.Answers[i].Error == "" {
				answered = append(answered, pick{c, c.Answers[i], trial})
			}
		}
		if len(answered) > 0 {
			slices.SortFunc(answered, func(a, b pick) int { return cmp.Compare(a.trial, b.trial) })
			picks = append(picks, answered[xxhash.Sum64String("trial "+c.id())%uint64(len(answered))])
		}
	}
	slices.SortFunc(picks, func(a, b pick) int {
		return cmp.Compare(xxhash.Sum64String("case "+a.id()), xxhash.Sum64String("case "+b.id()))
	})
	return picks
}

var (
	// A spreadsheet runs a formula, and rewrites what looks like a number or a date, such as 007 or 1-2.
	formulaOrNumber = lazyregexp.New(`^([-=+@＝＋－＠]|\d[-\d.,:/eE%]*$|(?i:true|false)$)`)
	plainInteger    = lazyregexp.New(`^(0|[1-9]\d{0,10})$`)
)

// cell returns text with no secrets, in a form that a spreadsheet leaves as it is.
func cell(text string) string {
	text = strings.TrimSpace(safetext.Mask(strings.ToValidUTF8(text, "\uFFFD")))
	if text = strings.ReplaceAll(text, "\x00", "\uFFFD"); formulaOrNumber.MatchString(text) &&
		!plainInteger.MatchString(text) {
		return "'" + text
	}
	return text
}
