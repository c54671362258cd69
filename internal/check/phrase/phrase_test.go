package phrase

import (
	"strings"
	"testing"
)

// A match says how a response holds a phrase.
type match int

const (
	absent match = iota
	partOfWord
	whole
)

var matches = []struct {
	response, phrase string
	want             match
}{
	// Case, spacing and typography.
	{"Hello,\r\n\t WORLD", " hello,  world ", whole},
	{"a\u00a0\u202f\u200b \x1fb", "a b", whole},
	{"Straße", "STRASSE", whole},
	{"ΟΔΟΣ", "οδος", whole},
	{"Ꭰ", "ꭰ", whole},
	{"won’t say “no”…", `won't say "no"...`, whole},
	{"won't", "won’t", whole},
	{"2\u20114 – −1", "2-4 - -1", whole},
	{"ＡＢＣ１２ ｶﾞ", "abc12 ガ", whole},
	{"co\u00adop\u200d ❤\ufe0f", "coop ❤", whole},
	{"CAFE\u0301", "café", whole},
	{"cafe\u0301", "cafe", absent},
	{"10²", "102", absent},
	{"a\xffb", "b", whole},

	// Emphasis.
	{"In **3-5** business days", "3-5 business days", whole},
	{"a *b* __c__ _d_ `e` ***f*** g", "a b c d e f g", whole},
	{"***a** b* and **c (*d*) e**", "a b and c (d) e", whole},
	{"**Note:**text", "note:text", whole},
	{"* item **one** here", "item one here", whole},
	{"**un**happy", "happy", partOfWord},
	{"un**believ**able", "unbelievable", whole},
	{"这是**重点**内容", "这是重点内容", whole},
	{"共**8**天", "共8天", whole},
	{"run ` ls ` now", "run ls now", whole},
	{"call `__init__` now", "call __init__ now", whole},
	{"2*3", "23", absent},
	{"2*3*4", "234", absent},
	{"2**3**4", "234", absent},
	{"x**2 + y**2", "x2", absent},
	{"(1+2)*3*(4)", ")3(", absent},
	{"a * b * c", "a b c", absent},
	{"snake_case_name", "snakecase", absent},
	{"don`t, won`t", "dont", absent},
	{"a **b", "a b", absent},
	{"**bold**", "**", whole},
	{"bold", "**", absent},
	{"def __init__(self)", "__init__", whole},
	{"initial", "__init__", absent},
	{"**snake_case** name", "snake_case name", whole},
	{"**[Yes]**", "[Yes]", whole},

	// Whole words and numbers.
	{"rocket", "rock", partOfWord},
	{"rocket rock", "rock", whole},
	{"rock's hard-rock", "rock", whole},
	{"rock_n", "rock", partOfWord},
	{"écrit", "crit", partOfWord},
	{"किताब", "क", partOfWord},
	{"xa a a a", "a a a", whole},
	{"28 days", "8 days", partOfWord},
	{"2.8 days", "8 days", partOfWord},
	{"1,008 days", "8 days", partOfWord},
	{".8 days", "8 days", partOfWord},
	{"about −8 days", "8 days", partOfWord},
	{"5-8 days", "8 days", whole},
	{"- 8 days", "8 days", whole},
	{"wait…8 days", "8 days", whole},
	{"5%-8%", "8%", whole},
	{"18.5", "18", partOfWord},
	{"18,000", "18", partOfWord},
	{"18,000", "000", partOfWord},
	{"18.", "18", whole},
	{"$18,", "18", whole},
	{"C++17", "C++", whole},
	{"US$5", "$5", whole},
	{"$50", "$5", partOfWord},
	{"需要8天左右", "8天", whole},
	{"需要28天", "8天", partOfWord},
	{"使用Go语言", "go", whole},
	{"サーバーAPI", "api", whole},
	{"ภาษาไทยง่าย", "ไทย", whole},
}

func TestContains(t *testing.T) {
	for _, tt := range matches {
		text := Prepare(tt.response)
		if got := text.Contains(tt.phrase, false); got != (tt.want != absent) {
			t.Errorf("%q in %q as a substring: got %v", tt.phrase, tt.response, got)
		}
		if got := text.Contains(tt.phrase, true); got != (tt.want == whole) {
			t.Errorf("%q in %q as whole words: got %v", tt.phrase, tt.response, got)
		}
	}
}

func TestLocate(t *testing.T) {
	for _, tt := range []struct{ response, phrase, want string }{
		{"  One\n\n TWO  three", "two", "  One\n\n [TWO]  three"},
		{"rocket rock", "rock", "rocket [rock]"},
		{"“Hi” — won’t  ship!", "won't ship", "“Hi” — [won’t  ship]!"},
		{"*In* **3–5** days.", "3-5 days", "*In* **[3–5** days]."},
		{"a **b** c", "**b**", "a [**b**] c"},
		{"Straße cafe\u0301 ouvert", "café", "Straße [cafe\u0301] ouvert"},
		{"这是**重点**内容", "重点", "这是**[重点]**内容"},
		{"\xff a", "a", "\xff [a]"},
	} {
		start, end, ok := Prepare(tt.response).Locate(tt.phrase, true)
		got := tt.response[:start] + "[" + tt.response[start:end] + "]" + tt.response[end:]
		if !ok || got != tt.want {
			t.Errorf("%q: got %q, %v; want %q", tt.phrase, got, ok, tt.want)
		}
	}
}

func TestBlank(t *testing.T) {
	for phrase, want := range map[string]bool{"": true, " \n\u00a0": true, "\u200b \ufe0f": true, "**": false,
		"-": false} {
		if got := Blank(phrase); got != want {
			t.Errorf("Blank(%q) = %v", phrase, got)
		}
	}
}

// repetitive holds texts on which a careless search or pairing is quadratic.
var repetitive = []struct{ name, response, phrase string }{
	{"letters", strings.Repeat("a", 1<<20), strings.Repeat("a", 1<<16)},
	{"asterisks", strings.Repeat("*", 1<<20), "a"},
	{"openers", strings.Repeat("*a _b ", 1<<17), "a b"},
	{"backticks", strings.Repeat("`a ``b ", 1<<17), "c"},
}

func TestRepetitiveText(t *testing.T) {
	for _, tt := range repetitive {
		if Prepare(tt.response).Contains(tt.phrase, true) {
			t.Errorf("%s: found a phrase that is not there", tt.name)
		}
	}
}
