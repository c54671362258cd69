package yamldoc

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// Text returns a scalar as it was typed: 010 is "010" and no is "no".
func (v Value) Text() string {
	if v.node == nil {
		return ""
	}
	if !v.IsScalar() {
		v.Fail(`%s must be text, not %s; put text that holds ": " or starts with [ or { in quotes`, v.name,
			v.Describe())
	}
	if tag := v.node.Tag; v.node.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(tag, "!!") {
		v.Fail("YAML reads %s as a tag, not as text; put the text in quotes", tag)
	}
	if comment := v.node.LineComment; v.node.Style == 0 && len(comment) > 1 && unicode.IsDigit(rune(comment[1])) {
		v.Warn("%s is a comment, not part of %s; if it should be, put the text in quotes", problem.Quote(comment),
			v.Describe())
	}
	return v.node.Value
}

var thousands = lazyregexp.New(`^\d{3}\b`)

// WarnOfSplitNumbers points out a list such as [$1,000], which has two entries.
func (v Value) WarnOfSplitNumbers() {
	for i := 1; v.IsList() && i < len(v.node.Content); i++ {
		left, right := v.node.Content[i-1], v.node.Content[i]
		isAdjacent := left.Line == right.Line && right.Column == left.Column+utf8.RuneCountInString(left.Value)+1
		if isAdjacent && right.Style == 0 && thousands.MatchString(right.Value) {
			v.Warn("%s splits into %s and %s at the comma; if they are one, put it in quotes", v.name,
				problem.Quote(left.Value), problem.Quote(right.Value))
		}
	}
}

// listInText matches text in which a list was typed: a dash with no space after
// it, a dash that was indented too far, or entries on lines of their own.
var listInText = lazyregexp.New(`^-\pL|\pL - \pL|\S\s*\n\s*\S`)

// RefuseJoinedEntries refuses an entry that YAML reads as one text, though it
// looks like several, or as if it were quoted. Straight quotes say that it is meant.
func (v Value) RefuseJoinedEntries() {
	const joined = "%s has %s as one entry; write several as [a, b], or put one in quotes"
	for i := range v.Len() {
		item := v.Item(i)
		if !item.IsScalar() || item.node.Style&(yaml.SingleQuotedStyle|yaml.DoubleQuotedStyle) != 0 {
			continue
		}
		switch text := item.node.Value; {
		case rows.OpensWithCurlyQuote(text):
			item.Fail("%s has %s, whose curly quotes are part of the text; use straight quotes", v.name,
				problem.Quote(text))
		case listInText.MatchString(text):
			item.Fail(joined, v.name, problem.Quote(text))
		case !v.IsList() && strings.Contains(text, ", "): // "Sorry, I cannot" is one phrase.
			item.Warn(joined, v.name, problem.Quote(text))
		}
	}
}

// Texts returns a list of texts, none of them empty.
func (v Value) Texts() []string {
	texts := make([]string, v.Len())
	for i := range texts {
		item := v.Item(i)
		if texts[i] = item.Text(); item.IsScalar() && strings.TrimSpace(texts[i]) == "" {
			item.Fail("%s has an empty entry; remove it", v.name)
		}
	}
	return texts
}

// Choice returns the one of choices that the value spells, in any letter case.
func (v Value) Choice(choices ...string) string {
	typed := strings.ToLower(strings.TrimSpace(v.Text()))
	if slices.Contains(choices, typed) {
		return typed
	}
	if meant := problem.Closest(typed, choices); meant != "" {
		v.Fail("%s cannot be %s; did you mean %q?", v.name, v.Describe(), meant)
	} else if v.IsScalar() {
		v.Fail("%s cannot be %s; use one of %s", v.name, v.Describe(), strings.Join(choices, ", "))
	}
	return ""
}

// Bool returns a truth value, spelt as true, yes, on or the like.
func (v Value) Bool() bool {
	truth, ok := rows.ParseBool(v.node.Value)
	if !ok {
		v.Fail("%s cannot be %s; write true or false", v.name, v.Describe())
	}
	return truth
}

// IsNumber reports whether the value is written as a number or a percentage.
func (v Value) IsNumber() bool {
	_, err := rows.ParseNumber(v.node.Value, "%")
	return err == nil
}

// Number returns a finite number, which may be quoted or carry one of units.
func (v Value) Number(units ...string) float64 {
	if !v.IsScalar() {
		v.Fail("%s must be one number, not %s", v.name, v.Describe())
		return 0
	}
	number, err := rows.ParseNumber(v.node.Value, units...)
	if err == nil {
		err = v.decoder.notationOf(v.file).Check(v.node.Value)
	}
	if err != nil {
		v.Fail("%s: %v", v.name, err)
	}
	return number
}

// Amount returns a number that is not negative.
func (v Value) Amount(units ...string) float64 {
	amount := v.Number(units...)
	if amount < 0 {
		v.Fail("%s is %s, but cannot be negative; use 0 or more, or remove the key", v.name, v.node.Value)
	}
	return amount
}

// Count returns a whole number that is not negative.
func (v Value) Count() int {
	amount := v.Amount()
	if amount != math.Trunc(amount) || amount > math.MaxInt32 {
		v.Fail("%s is %s; use a whole number up to %d", v.name, v.node.Value, math.MaxInt32)
	}
	return int(amount)
}

// IsPercent reports whether the value is written with a percent sign.
func (v Value) IsPercent() bool { return v.IsScalar() && strings.HasSuffix(v.node.Value, "%") }

// Fraction returns an amount written as 0.15 or as 15%.
func (v Value) Fraction() float64 {
	if v.IsPercent() {
		return v.Amount("%") / 100
	}
	return v.Amount()
}

// Share returns a fraction from 0 to 1.
func (v Value) Share() float64 {
	share := v.Fraction()
	switch {
	case share > 1 && share <= 100 && !v.IsPercent():
		v.Fail("%s is %s, but runs from 0 to 1; for %[2]s%% write %s", v.name, v.node.Value,
			strconv.FormatFloat(share/100, 'g', 12, 64))
	case share > 1:
		v.Fail("%s is %s; use a value from 0 to 1", v.name, v.node.Value)
	}
	return share
}

// Duration returns a length of time above zero: 90s, 2m, or a number of seconds.
func (v Value) Duration() time.Duration {
	text := strings.ReplaceAll(v.Text(), " ", "")
	if v.IsNumber() {
		text += "s"
	}
	duration, err := time.ParseDuration(text)
	if v.IsScalar() && (err != nil || duration <= 0) {
		v.Fail("%s cannot be %s; write a length of time such as 30s or 5m", v.name, v.Describe())
	}
	return duration
}
