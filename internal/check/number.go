package check

import (
	"fmt"
	"math"
	"math/big"
	"strconv"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/safetext"
)

// roundoff is the relative error of a few floating-point operations.
const roundoff = 0x1p-51

func readNumber(_ *Reader, v yamldoc.Value, in entry) Check {
	var units []string
	if v.IsPercent() {
		units = []string{"%"}
	}
	want, tolerance := number{value: v.Number(units...)}, 0.0
	if typed, _ := lastNumber(v.Text()); typed.value == want.value {
		want = typed
	}
	expected := want.String()
	if t, ok := in.values["tolerance"]; ok {
		tolerance = t.Fraction()
		if t.IsPercent() {
			tolerance *= math.Abs(want.value)
		}
		expected += " ± " + strconv.FormatFloat(tolerance, 'g', 12, 64)
	}
	return Check{Test: func(r *Reply) string {
		text, which := r.Text, "last number"
		if marked, ok := markedAnswer(text); ok {
			if isExpression(marked) {
				return fmt.Sprintf("expected the number %s, got the expression %q", expected, safetext.Head(marked))
			}
			text, which = marked, "marked answer"
		}
		got, ok := lastNumber(text)
		switch {
		case !ok:
			return fmt.Sprintf("expected the number %s, got no number in %q", expected, safetext.Head(text))
		case got.isWithin(tolerance, want):
			return ""
		}
		if shown, _ := lastNumber(safetext.Mask(text)); shown.String() != got.String() {
			return fmt.Sprintf("expected the %s to be %s, got a part of a secret", which, expected)
		}
		return fmt.Sprintf("expected the %s to be %s, got %s", which, expected, got)
	}}
}

func (n number) isWithin(tolerance float64, want number) bool {
	if limit := new(big.Rat).SetFloat64(tolerance); n.exact != nil && want.exact != nil && limit != nil {
		gap := new(big.Rat).Sub(n.exact, want.exact)
		return gap.Abs(gap).Cmp(limit) <= 0
	}
	return math.Abs(n.value-want.value) <= tolerance+roundoff*(math.Abs(want.value)+tolerance)
}

// plain prints every digit of a number, with an exponent only if it is extreme.
func plain(value float64) string {
	if size := math.Abs(value); size >= 1e21 || 0 < size && size < 1e-9 {
		return strconv.FormatFloat(value, 'g', -1, 64)
	}
	return strconv.FormatFloat(value, 'f', -1, 64)
}
