package phrase

import (
	"bytes"
	"unicode"
)

const (
	longestRun = 3    // more delimiters in a row are a rule or a blank to fill in
	erased     = 0xff // marks a paired delimiter; never occurs in UTF-8
)

// A run is a range of one repeated delimiter.
type run struct{ start, end int }

func (r run) size() int { return r.end - r.start }

// withoutEmphasis returns folded text less its paired Markdown delimiters.
// It is stricter than CommonMark, which reads "2*3*4" as emphasis.
// The result is text itself, or lies in scratch.
func withoutEmphasis(text []byte, scratch *[]byte) []byte {
	r := nextRun(text, 0)
	if r.size() == 0 {
		return text
	}
	*scratch = append((*scratch)[:0], text...)
	marked := *scratch
	stars, underscores := make([]run, 0, 8), make([]run, 0, 8)
	var unclosed [longestRun + 1]bool // by size, so that a failed search is not repeated
	for ; r.size() > 0; r = nextRun(text, r.end) {
		switch {
		case r.size() > longestRun:
		case text[r.start] == '*':
			stars = pair(text, marked, stars, r)
		case text[r.start] == '_':
			underscores = pair(text, marked, underscores, r)
		case !unclosed[r.size()] && !joins(lastRune(text[:r.start])):
			closer, ok := closingBackticks(text, r)
			unclosed[r.size()] = !ok
			if ok {
				erase(marked, r, closer)
				r = closer // delimiters inside code are literal
			}
		}
	}
	return compact(marked)
}

// nextDelimiter returns len(text) when none is left. It is bytes.IndexAny, but
// vectorised, and in blocks so that an absent delimiter is not sought far ahead.
func nextDelimiter(text []byte, from int) int {
	const blockSize = 256
	for ; from < len(text); from += blockSize {
		block, found := text[from:min(from+blockSize, len(text))], false
		for _, delimiter := range []byte("*_`") {
			if i := bytes.IndexByte(block, delimiter); i >= 0 {
				block, found = block[:i], true
			}
		}
		if found {
			return from + len(block)
		}
	}
	return len(text)
}

// nextRun returns an empty run when no delimiter is left.
func nextRun(text []byte, from int) run {
	start := nextDelimiter(text, from)
	end := start
	for end < len(text) && text[end] == text[start] {
		end++
	}
	return run{start, end}
}

func closingBackticks(text []byte, opener run) (closer run, ok bool) {
	for r := nextRun(text, opener.end); r.size() > 0; r = nextRun(text, r.end) {
		if text[r.start] == '`' && r.size() == opener.size() {
			return r, true
		}
	}
	return run{}, false
}

// pair erases as much of r as closes the open runs, and returns the runs then open.
func pair(text, marked []byte, open []run, r run) []run {
	opens, closes := flanking(text, r)
	for closes && r.size() > 0 && len(open) > 0 {
		opener := &open[len(open)-1]
		if opens && opener.size()+r.size() == longestRun {
			break // italics starting inside bold, or the reverse
		}
		n := min(opener.size(), r.size())
		erase(marked, run{opener.end - n, opener.end}, run{r.start, r.start + n})
		opener.end -= n
		r.start += n
		if opener.size() == 0 {
			open = open[:len(open)-1]
		}
	}
	if opens && r.size() > 0 {
		open = append(open, r)
	}
	return open
}

// flanking reports whether the neighbours of r let it open and close emphasis.
func flanking(text []byte, r run) (opens, closes bool) {
	before, after := lastRune(text[:r.start]), firstRune(text[r.end:])
	if text[r.start] == '_' {
		return after != ' ' && !joins(before), before != ' ' && !joins(after)
	}
	// Stars after an operand or before a digit are arithmetic: 2*3, (a+b)*c, x**2.
	afterOperand := joins(before) || before == ')' || before == ']'
	boldInWord := r.size() > 1 && unicode.IsLetter(before) && unicode.IsLetter(after)
	opens = after != ' ' && (!afterOperand || boldInWord)
	closes = before != ' ' && (!afterOperand || !unicode.IsDigit(after))
	return opens, closes
}

func erase(marked []byte, runs ...run) {
	for _, r := range runs {
		for i := r.start; i < r.end; i++ {
			marked[i] = erased
		}
	}
}

// compact removes the erased bytes in place, leaving no two spaces together.
func compact(marked []byte) []byte {
	out := marked[:0]
	for len(marked) > 0 {
		var piece []byte
		piece, marked, _ = bytes.Cut(marked, []byte{erased})
		if len(piece) > 0 && piece[0] == ' ' && lastRune(out) == ' ' {
			piece = piece[1:]
		}
		out = append(out, piece...)
	}
	return out
}
