package source

import (
	"slices"
	"strings"
)

// Tokens can be read past either end, where every token is empty.
type Tokens []Token

// At returns token i.
func (l Tokens) At(i int) Token {
	if i < 0 || i >= len(l) {
		return Token{Kind: Punct, Match: -1}
	}
	return l[i]
}

// Text returns the text of token i.
func (l Tokens) Text(i int) string {
	if i < 0 || i >= len(l) {
		return ""
	}
	return l[i].Text
}

// Is reports whether token i is one of texts.
func (l Tokens) Is(i int, texts ...string) bool { return slices.Contains(texts, l.Text(i)) }

// Reads reports whether the tokens from i on are texts.
func (l Tokens) Reads(i int, texts ...string) bool {
	for n, text := range texts {
		if l.Text(i+n) != text {
			return false
		}
	}
	return true
}

// IsString reports whether token i is a string.
func (l Tokens) IsString(i int) bool { return l.At(i).Kind == String }

// IsMember reports whether a dot leads to token i.
func (l Tokens) IsMember(i int) bool { return l.Is(i-1, ".", "?.") }

// Next returns the index after token i, or after the brackets that it opens.
func (l Tokens) Next(i int) int { return max(i, l.At(i).Match) + 1 }

// LastLine returns the line that the token ends on.
func (t Token) LastLine() int {
	return t.Line + strings.Count(strings.TrimSuffix(t.Text, "\n"), "\n")
}

// Previous returns the index before token i, or before the brackets that it closes.
func (l Tokens) Previous(i int) int {
	if match := l.At(i).Match; match >= 0 {
		i = min(i, match)
	}
	return i - 1
}

// Inside returns what the bracket at token i holds, or nil if it opens none.
func (l Tokens) Inside(i int) Tokens {
	if l.At(i).Match <= i {
		return nil
	}
	return l[i+1 : l[i].Match]
}

// Has reports whether any token is one of texts.
func (l Tokens) Has(texts ...string) bool {
	return slices.ContainsFunc(l, func(t Token) bool { return slices.Contains(texts, t.Text) })
}

// Unquote parts a string into its prefix, in lower case, and its contents.
func (t Token) Unquote() (prefix, contents string) {
	at := strings.IndexAny(t.Text, "\"'`")
	if at < 0 {
		return "", t.Text
	}
	quote := t.Text[at : at+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(t.Text[at:], triple) {
		quote = triple
	}
	return strings.ToLower(t.Text[:at]), strings.TrimSuffix(t.Text[at+len(quote):], quote)
}

// Contents returns the text of a string between its quotes, of a regex between its slashes, and else "".
func (t Token) Contents() (contents string) {
	switch t.Kind {
	case String:
		_, contents = t.Unquote()
	case Regex:
		contents = t.Text[1:max(1, strings.LastIndexByte(t.Text, '/'))]
	}
	return contents
}
