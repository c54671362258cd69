// Package template fills {{name}} placeholders with a case's vars. It fills in
// one pass, so a placeholder inside a value stays text. There are no filters,
// loops or conditions. Doubled braces are the escape: {{{{name}}}} gives {{name}}.
package template

import (
	"bytes"
	"iter"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// Mark opens a placeholder.
const Mark = "{{"

// IsIn reports whether any text inside a value holds a placeholder.
func IsIn(v yamldoc.Value) bool {
	for scalar := range v.ScalarsWith(Mark) {
		for range Placeholders(scalar.Text()) {
			return true
		}
	}
	return false
}

// IsEscape reports whether a placeholder's name is that of an escape, which stands for itself.
func IsEscape(name string) bool { return strings.HasPrefix(name, Mark) }

// A Placeholder is the range of {{Name}} in a text. The Name of an escape keeps its inner braces.
type Placeholder struct {
	Name       string
	Start, End int
}

// Placeholders yields those of a text in order. A name starts with a letter or
// "_", so the braces of JSON and of Go's templates make none.
func Placeholders(text string) iter.Seq[Placeholder] {
	return func(yield func(Placeholder) bool) {
		for from := 0; ; {
			open := strings.Index(text[from:], Mark)
			if open < 0 {
				return
			}
			start := from + open
			length := strings.IndexAny(text[start+2:], "{}\n")
			if length < 0 {
				return
			}
			end := start + 2 + length
			name := strings.TrimSpace(text[start+2 : end])
			first, _ := utf8.DecodeRuneInString(name)
			if !strings.HasPrefix(text[end:], "}}") || first != '_' && !unicode.IsLetter(first) {
				from = start + 1
				continue
			}
			p := Placeholder{name, start, end + 2}
			if strings.HasSuffix(text[:start], Mark) && strings.HasPrefix(text[p.End:], "}}") {
				p = Placeholder{text[start:p.End], start - 2, p.End + 2}
			}
			if from = p.End; !yield(p) {
				return
			}
		}
	}
}

// Whole returns the value of a text that is one known placeholder and nothing else.
func Whole(text string, vars Vars) (Value, bool) {
	for p := range Placeholders(text) {
		if p.Start == 0 && p.End == len(text) {
			return vars.Lookup(p.Name)
		}
	}
	return Value{}, false
}

// IsBlank reports whether a value names vars, and each of them is a blank cell.
func IsBlank(v yamldoc.Value, vars Vars) (isBlank bool) {
	for scalar := range v.ScalarsWith(Mark) {
		for p := range Placeholders(scalar.Text()) {
			if IsEscape(p.Name) {
				continue
			}
			if value, _ := vars.Lookup(p.Name); !value.IsBlank {
				return false
			}
			isBlank = true
		}
	}
	return isBlank
}

// Fill replaces each placeholder with its value, through escape if that is not
// nil. An unknown placeholder stays as it was typed.
func Fill(text string, vars Vars, escape func(string) string) string {
	if value, ok := Whole(text, vars); ok && escape == nil {
		return value.Text // It may be large, and needs no copy.
	}
	var filled strings.Builder
	done := 0
	for p := range Placeholders(text) {
		value, ok := vars.Lookup(p.Name)
		if !ok {
			continue
		}
		if escape != nil {
			value.Text = escape(value.Text)
		}
		filled.WriteString(text[done:p.Start])
		filled.WriteString(value.Text)
		done = p.End
	}
	if done == 0 {
		return text
	}
	filled.WriteString(text[done:])
	return filled.String()
}

// jsonString takes the colon too when the string is a key.
var jsonString = lazyregexp.New(`"(?:[^"\\]|\\.)*":?`)

// FillJSON fills the strings of compact JSON. A string that is one placeholder
// becomes the value itself, which may be a number, a list or a mapping.
func FillJSON(source []byte, vars Vars) []byte { return fillJSON(source, vars, true) }

// FillStrings is like [FillJSON], but every string stays a string.
func FillStrings(source []byte, vars Vars) []byte { return fillJSON(source, vars, false) }

func fillJSON(source []byte, vars Vars, takesTypes bool) []byte {
	return jsonString.Compiled().ReplaceAllFunc(source, func(literal []byte) []byte {
		if !bytes.Contains(literal, []byte(Mark)) {
			return literal
		}
		literal, isKey := bytes.CutSuffix(literal, []byte(":"))
		text := rows.Text(literal)
		if isKey {
			return append(rows.Quote(Fill(text, vars, nil)), ':')
		}
		if value, ok := Whole(text, vars); ok && takesTypes {
			return value.JSON()
		}
		return rows.Quote(Fill(text, vars, nil))
	})
}

// Variable matches ${NAME}, by which a spec reads the environment. Its group is the name.
var Variable = lazyregexp.New(`\$\{([A-Za-z_]\w*)\}`)
