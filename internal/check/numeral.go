package check

import (
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A number is one that was read from text.
type number struct {
	value float64
	// exact is set for one in plain digits that is too large for value to hold them all.
	exact *big.Rat
}

// plainNumber reads digits that may have a point and an exponent.
func plainNumber(text string) number {
	n := number{value: toFloat(text)}
	if size := math.Abs(n.value); size >= 1e15 && !math.IsInf(size, 0) && len(text) < 400 {
		n.exact, _ = new(big.Rat).SetString(text)
	}
	return n
}

func (n number) String() string {
	if n.exact != nil && n.exact.IsInt() && math.Abs(n.value) < 1e40 {
		return n.exact.RatString()
	}
	return plain(n.value)
}

// lastNumber returns the last number in text, as people write numbers. It reads
// one stretch at a time from the end, and none twice. docs/reference/checks.md has the rules.
func lastNumber(text string) (number, bool) {
	for text != "" {
		start := stretchStart(text)
		if stretch := text[start:]; strings.ContainsFunc(stretch, unicode.IsNumber) {
			if n, ok := lastInStretch(respell(stretch)); ok {
				return n, true
			}
		}
		text = text[:max(start-1, 0)]
	}
	return number{}, false
}

// stretchStart returns the offset after the last space that no number can span.
func stretchStart(text string) int {
	for {
		at := strings.LastIndexAny(text, " \n")
		if at < 0 || text[at] == '\n' || !maySpanSpace(text[:at]) {
			return at + 1
		}
		text = text[:at]
	}
}

// maySpanSpace is true of the beginnings of "1 1/2", "2 × 10^3" and "-$ 5".
func maySpanSpace(before string) bool {
	last, _ := utf8.DecodeLastRuneInString(before)
	return unicode.IsDigit(last) || unicode.Is(unicode.Sc, last) || strings.ContainsRune("×x*·", last) ||
		strings.HasSuffix(before, `\times`) || strings.HasSuffix(before, `\cdot`)
}

var (
	typography = strings.NewReplacer(
		"−", "-", "–", "-", "‑", "-", "⁄", "/", "’", "'", "\u00a0", " ", "\u2009", " ", "\u202f", " ",
		"٫", ".", "٬", "'", "，", "; ",
		"{,}", ",", `,\!`, ",", `\,`, "'", `\$`, "$", `\times`, "×", `\cdot`, "×", `\dfrac`, `\frac`, `\tfrac`, `\frac`,
	)
	groupingSpace  = lazyregexp.New(`(\d)[\x{a0}\x{2009}\x{202f}](\d\d)`)
	vulgarFraction = lazyregexp.New(`[¼-¾⅐-⅞]`)
	latexFraction  = lazyregexp.New(`\\frac\{(-?)([\d.,]+)\}\{([\d.,]+)\}`)
	superscript    = lazyregexp.New(`⁻?[⁰¹²³⁴-⁹]+`)
	lowered        = strings.NewReplacer("⁻", "-", "⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6",
		"⁷", "7", "⁸", "8", "⁹", "9")
	// spareSpace drops the space given to a fraction that follows a sign or a space.
	spareSpace = lazyregexp.New(`([- ]) (-?[\d.,]+/)`)
)

// respell writes typeset numbers as they would be typed. A space that may mark
// thousands becomes an apostrophe, the mark that the Swiss use.
func respell(text string) string {
	text = groupingSpace.ReplaceAllString(strings.Map(asciiDigit, text), "$1'$2")
	text = vulgarFraction.ReplaceAllStringFunc(text, func(glyph string) string { return " " + norm.NFKD.String(glyph) })
	text = width.Fold.String(typography.Replace(text))
	text = latexFraction.ReplaceAllString(text, " $1$2/$3")
	text = superscript.ReplaceAllStringFunc(text, func(raised string) string { return "^" + lowered.Replace(raised) })
	return spareSpace.ReplaceAllString(text, "$1$2")
}

// asciiDigit relies on Unicode keeping each script's digits in order from zero.
func asciiDigit(r rune) rune {
	if !unicode.IsDigit(r) {
		return r
	}
	first := r
	for unicode.IsDigit(first - 1) {
		first--
	}
	return '0' + (r-first)%10
}

const (
	digits   = `\d+(?:[.,']\d+)*`
	exponent = `\^[{(]?([-+]?\d+)`
)

// numeral's groups are the digits, then what may follow them.
var numeral = lazyregexp.New(`(` + digits + `)(?:` +
	`[eE]([-+]?\d+)|` + // 1e3
	` ?[×x*·] ?10` + exponent + `|` + // 1 × 10^3
	exponent + `|` + // 2^10
	`((?:/` + digits + `)+)|` + // 3/4
	` (\d{1,2})/(\d{1,2})\b)?`) // 1 1/2

var (
	// inName ends the text before the digits of H2O, x_1, m^2 and COVID-19.
	inName = lazyregexp.New(`(?:[\p{Latin}\p{Greek}\p{Cyrillic}](?:_\{?)?|\p{Lu}-|\^[{(]?-?)$`)
	// currencyCode is the exception, as in USD18.
	currencyCode = lazyregexp.New(`\b(?:USD|EUR|GBP|CHF|JPY|CNY|INR|Rs)$`)
	// barePoint is the point of .5, and not of "No.5" or "...5".
	barePoint = lazyregexp.New(`(?:^|[^\pL\d.)])\.$`)
	// minus is a sign, and not the dash of 10-12 or 5%-6%.
	minus = lazyregexp.New(`(?:^|[^\p{Latin}\p{Greek}\p{Cyrillic}\d)\]}%°-])-\**(?:\p{Sc} ?)?\**$`)
)

func lastInStretch(text string) (number, bool) {
	const context = 16 // bytes, enough for any of the patterns above
	for _, at := range slices.Backward(numeral.FindAllStringSubmatchIndex(text, -1)) {
		before := text[max(at[0]-context, 0):at[0]]
		if inName.MatchString(before) && !currencyCode.MatchString(before) {
			continue
		}
		parts := numeral.FindStringSubmatch(text[at[0]:at[1]])
		if barePoint.MatchString(before) {
			before, parts[1] = strings.TrimSuffix(before, "."), "0."+parts[1]
		}
		if n, ok := valueOf(parts, minus.MatchString(before)); ok {
			return n, true
		}
	}
	return number{}, false
}

// valueOf computes a match of numeral. One too large to hold is infinite, and
// so equal to nothing.
func valueOf(parts []string, negative bool) (number, bool) {
	text, isList, ok := plainDigits(parts[1])
	tens, power, divisors, numerator, denominator := parts[2]+parts[3], parts[4], parts[5], parts[6], parts[7]
	value, sign := toFloat(text), ""
	if negative && !isList {
		sign = "-"
	}
	switch {
	case tens != "":
		return plainNumber(sign + text + "e" + tens), ok
	case power != "":
		value = math.Pow(value, toFloat(power))
	case divisors != "":
		slash := strings.LastIndexByte(divisors, '/')
		last, endsList, isNumber := plainDigits(divisors[slash+1:])
		if slash > 0 || endsList { // a date, or a list such as 1/2,3,4
			return plainNumber(last), isNumber
		}
		value, ok = value/toFloat(last), ok && isNumber
	case numerator != "":
		fraction := toFloat(numerator) / toFloat(denominator)
		if fraction >= 1 || value != math.Trunc(value) {
			return number{value: fraction}, true
		}
		value += fraction
	default:
		return plainNumber(sign + text), ok
	}
	if sign != "" {
		value = -value
	}
	return number{value: value}, ok
}

var (
	grouped   = lazyregexp.New(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:'\d{3})+)(?:\.\d+)?$`)
	ungrouped = strings.NewReplacer(",", "", "'", "")
	decimal   = lazyregexp.New(`^\d+(?:\.\d+)?$`)
)

// plainDigits drops the thousands marks between digits, or returns the last of a
// list of them. It reports false for a version or an address, such as 1.2.3.
func plainDigits(text string) (digits string, isList, ok bool) {
	if decimal.MatchString(text) || grouped.MatchString(text) {
		return ungrouped.Replace(text), false, true
	}
	if value, err := rows.ParseNumber(text); err == nil {
		return strconv.FormatFloat(value, 'f', -1, 64), false, true
	}
	last := text[strings.LastIndexAny(text, ",'")+1:]
	return last, true, decimal.MatchString(last)
}

func toFloat(text string) float64 {
	value, _ := strconv.ParseFloat(text, 64) // Out of range, it is infinite.
	return value
}
