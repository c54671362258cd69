// Package figure compares and prints measured numbers.
package figure

import (
	"math"
	"strconv"
	"strings"
)

// Above reports whether value exceeds limit by more than floating-point error,
// so that a value equal to its limit on paper is within it.
func Above(value, limit float64) bool {
	const relativeError = 1e-9
	return value-limit > relativeError*math.Min(math.Abs(value), math.Abs(limit))
}

// IsWorse reports whether a value has moved from its level by more than an allowed
// amount, in the direction that is worse: up for a sign of 1, and down for -1.
func IsWorse(sign, value, level, allowed float64) bool {
	// Either comparison alone has no room for floating-point error when one of its sides is zero.
	return Above(sign*value, sign*level+allowed) && Above(sign*(value-level), allowed)
}

// HasMoved is [IsWorse] in either direction.
func HasMoved(value, level, allowed float64) bool {
	return IsWorse(1, value, level, allowed) || IsWorse(-1, value, level, allowed)
}

// Round rounds to a number of decimals, as printing would.
func Round(value float64, decimals int) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'f', decimals, 64), 64)
	return rounded + 0 // Adding zero turns -0 into 0.
}

// A Unit says how a kind of number is printed.
type Unit struct {
	prefix, suffix string
	scale          float64
	decimals       int
}

// The units of argate's figures. Percent and Points take fractions.
var (
	Plain        = Unit{scale: 1, decimals: 2}
	Percent      = Unit{suffix: "%", scale: 100, decimals: 1}
	Points       = Unit{suffix: " points", scale: 100, decimals: 1}
	Milliseconds = Unit{suffix: " ms", scale: 1}
	Dollars      = Unit{prefix: "$", scale: 1, decimals: 4}
)

const mostDecimals = 15

// Format prints a value with at least two significant digits. A share that is
// short of the whole never reads as 100%.
func (u Unit) Format(value float64) string {
	if u == Percent && value < 1 {
		text, _ := u.Apart(value, 1)
		return text
	}
	return u.print(value, u.decimalsFor(value))
}

// Signed prints a change, with its sign.
func (u Unit) Signed(change float64) string {
	if change > 0 {
		return "+" + u.Format(change)
	}
	return u.Format(change)
}

// Apart prints two values with as many digits as it takes to tell them apart,
// so that a verdict never reads "80% is below 80%".
func (u Unit) Apart(a, b float64) (string, string) {
	decimalsA, decimalsB := u.decimalsFor(a), u.decimalsFor(b)
	if Above(a, b) || Above(b, a) {
		for decimals := max(decimalsA, decimalsB); decimals <= mostDecimals; decimals++ {
			if u.print(a, decimals) != u.print(b, decimals) {
				return u.print(a, decimals), u.print(b, decimals)
			}
		}
	}
	return u.print(a, decimalsA), u.print(b, decimalsB)
}

func (u Unit) decimalsFor(value float64) int {
	if value == 0 {
		return u.decimals
	}
	twoDigits := 1 - int(math.Floor(math.Log10(math.Abs(value*u.scale))))
	return min(max(u.decimals, twoDigits), mostDecimals)
}

func (u Unit) print(value float64, decimals int) string {
	digits := strconv.FormatFloat(math.Abs(value*u.scale), 'f', decimals, 64)
	if decimals > 0 {
		digits = strings.TrimSuffix(strings.TrimRight(digits, "0"), ".")
	}
	if _, cents, _ := strings.Cut(digits, "."); u == Dollars && len(cents) == 1 {
		digits += "0"
	}
	sign, suffix := "", u.suffix
	if value < 0 && digits != "0" {
		sign = "-"
	}
	if u == Points && digits == "1" {
		suffix = " point"
	}
	return sign + u.prefix + digits + suffix
}

// Count prints a number of things whose plural ends in "s": "1 case", "2 cases".
func Count(n int, thing string) string {
	if n == 1 {
		return "1 " + thing
	}
	return strconv.Itoa(n) + " " + thing + "s"
}

// PValue prints "p = 0.03", with the digits it takes to tell p from alpha.
func PValue(p, alpha float64) string {
	const smallest = 0.001
	if p < smallest && p < alpha {
		return "p < " + Plain.Format(min(smallest, alpha))
	}
	text, _ := Plain.Apart(p, alpha)
	return "p = " + text
}
