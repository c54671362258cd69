package check

import (
	"math"
	"strings"
	"testing"
)

// expect applies an entry, and wants a failure that holds want, or none for "".
func expect(t *testing.T, source string, reply *Reply, want string) {
	t.Helper()
	var failures string
	for _, c := range mustRead(t, "- {"+source+"}", ".") {
		failures += c.Test(reply)
	}
	if (failures == "") != (want == "") || !strings.Contains(failures, want) {
		t.Errorf("%s on %q:\n got %s\nwant %s", source, reply.Text, failures, want)
	}
}

func TestTextChecks(t *testing.T) {
	for _, tc := range []struct{ entry, text, failure string }{
		{`equals: "It's Paris"`, " **IT’S**  paris\n", ""},
		{`equals: Paris`, "Paris.", `expected "Paris", got "Paris."`},
		{`equals: Paris`, "not Paris", `got "not Paris"`},
		{`equals: Paris`, "x \x00 Paris", `expected "Paris"`},
		{`equals: "**a**"`, "a", `got "a"`},
		{`equals: 010`, "10", `expected "010"`},
		{`equals: ""`, " \n", ""},
		{`equals: ""`, "a", `got "a"`},
		{`equals: Paris, exact: true`, "Paris\n", ""},
		{`equals: Paris, exact: true`, "paris", `expected exactly "Paris", got "paris"`},
		{`equals: {a: [1, x], b: null}`, `{"b": null, "a": [1.0, "x"]}`, ""},
		{`equals: {a: 1}`, `{"a": "1"}`, `expected ".a: 1", got ".a: \"1\""`},
		{`equals: {a: 1}`, `{"a": 1, "b": 2}`, `expected no other key, got ".b: 2"`},
		{`equals: {a: null}`, `{}`, "got no such key"},
		{`equals: [1, 2]`, `[2, 1]`, `expected "[0]: 1", got "[0]: 2"`},
		{`equals: [9007199254740993]`, `[9007199254740992]`, "expected"},
		{`equals: [1]`, `one`, `expected JSON, alone or in a code fence, got "one"`},

		{`regex: '^\d+$'`, "42\r\n", ""},
		{`regex: '^\d+$'`, "42\nor so", `expected a match of "^\\d+$", got "42\nor so"`},
		{`regex: '(?m)^a$'`, "a\r\nb", ""},
		{`not_regex: 'sorry$'`, "so sorry\n", `expected no match of "sorry$", got one in "so sorry"`},
		{`not_regex: "sorry\n"`, "sorry, no", "got one"},
		{`not_regex: sorry`, "Sorry", ""},

		{`min_words: 3, max_words: 3`, "# It's\n- well-known\n\n1. **fine**\n---", ""},
		{`min_words: 4, max_words: 4`, "```go\na—b\n```\n|c|d|", ""},
		{`min_words: 1`, "18.\n", ""},
		{`max_words: 3`, "我爱Go语言。", "expected at most 3 words, got 5"},
		{`min_words: 1`, "* - …", "expected at least 1 word, got 0"},
		{`min_chars: 4, max_chars: 4`, " cafe\u0301\n", ""},
		{`max_chars: 1`, "日本", "expected at most 1 character, got 2"},

		{`number: 18`, "18.00", ""},
		{`number: 18`, "18, or 180", "expected the last number to be 18, got 180"},
		{`number: 0`, "none", `expected the number 0, got no number in "none"`},
		{`number: 0`, "0/0", "got NaN"},
		{`number: 1000000000000`, "1,000,000,000,001", "got 1000000000001"},
		{`number: 50%`, "50%", ""},
		{`number: 1, tolerance: 0.1`, "1.1", ""},
		{`number: 1, tolerance: 0.1`, "1.1001", "1 ± 0.1, got 1.1001"},
		{`number: -200, tolerance: 1%`, "-202", ""},
		{`number: -200, tolerance: 1%`, "-203", "-200 ± 2, got -203"},

		{`jq: '.a < 5 and .b >= "x"'`, `{"a": 4, "b": "y"}`, ""},
		{`jq: 'def f: .a; 1 + f * 2 <= 9 | not | not # note'`, `{"a": 4}`, ""},
		{`jq: '(.a // 0) < 5'`, `{}`, ""},
		{`jq: '.[] > 1'`, `[2, 1]`, `expected ".[] > 1" to be true of "[2,1]", got "false"`},
		{`jq: '.[] > 1'`, `[]`, "got no output"},
		{`jq: .a`, `{"a": 1}`, `got "1"`},
		{`jq: .a.b`, `{"a": 1}`, "got the error"},
		{`jq: '.a < 5'`, `{}`, "a value is missing"},
		{`jq: '.a <= .b'`, `{}`, "a value is missing"},
		{`jq: '.a > 5'`, `{"a": "3"}`, "their types differ"},
		{`jq: 'all(.[]; try (.a < 5) catch true)'`, `[{}]`, "a value is missing"},

		{`json_schema: {required: [a]}`, `{"a": 1}`, ""},
		{`json_schema: {required: [a]}`, `{}`, `got a mismatch at "/": "missing property 'a'"`},
		{`json_schema: {items: {type: integer}}`, `[1.0, "2", "3"]`, `at "/1": "got string, want integer", and 1 more`},
		{`json_schema: {additionalProperties: false}`, `{"c": 1, "a": 1, "b": 1}`, `'a', 'b', 'c'`},
		{`json_schema: {format: date}`, `"2026-02-30"`, "not valid date"},
		{`json_schema: {maximum: 5}`, `1e999999999`, "maximum"},
		{`json_schema: {$ref: "#/$defs/n", $defs: {n: {type: number}}}`, `true`, "want number"},

		{`equals: a`, "sk-" + strings.Repeat("a", 99), `got "[redacted]"`},
		{`not_regex: 'a{9}'`, "sk-" + strings.Repeat("a", 20), `in "[redacted]"`},
		{`equals: {password: a}`, `{"password": "hunter2"}`, `got ".password: \"[redacted]\""`},
	} {
		expect(t, tc.entry, &Reply{Text: tc.text}, tc.failure)
	}
}

func TestToolAndScoreChecks(t *testing.T) {
	reply := &Reply{
		ToolCalls: []ToolCall{
			{"find", []byte(`{"q": "a"}`)},
			{"book", []byte(`{"seats": 2.0, "who": [{"name": "A", "age": 3}]}`)},
			{"find", []byte(`{"q": "b"}`)},
			{"pay", []byte(`"{broken"`)},
		},
		Scores: map[string]float64{"f1": 0.7999, "bleu": 0.8, "odd": math.NaN()},
	}
	for _, tc := range []struct{ entry, failure string }{
		{`tool_called: pay`, ""},
		{`tool_called: Pay`, `expected a call to "Pay", got "find", "book", "find", "pay"`},
		{`tool_called: find, arguments: {q: b}`, ""},
		{`tool_called: find, arguments: {q: c}`, `none of 2 calls to "find" fits`},
		{`tool_called: book, arguments: {seats: 2, who: [{name: A}]}`, ""},
		{`tool_called: book, arguments: {seats: 3}`, `book(seats: 2.0), expected 3`},
		{`tool_called: book, arguments: {who: []}`, `), expected []`},
		{`tool_called: book, arguments: {q: a}`, `book has no such argument, expected q: "a"`},
		{`tool_called: pay, arguments: {}`, "broken"},
		{`tool_not_called: fin`, ""},
		{`tool_not_called: [x, pay]`, `expected no call to "pay", got one as call 4 of 4`},
		{`tool_order: [find, find, pay]`, ""},
		{`tool_order: [pay, book]`, `expected a call to "book" after "pay"`},
		{`tool_order: [book, book]`, `"book" after "book"`},
		{`max_tool_calls: 4`, ""},
		{`max_tool_calls: 3`, "expected at most 3 tool calls, got 4"},
		{`max_tool_calls: 1, tool: pay`, ""},
		{`max_tool_calls: 1, tool: find`, `expected at most 1 call to "find", got 2`},
		{`score: bleu, min: 80%`, ""},
		{`score: f1, min: 0.8`, `expected the score "f1" to be at least 0.8, got 0.7999`},
		{`score: odd, min: -1`, "got NaN"},
		{`score: rouge, min: 0`, `expected a score named "rouge", got "bleu", "f1", "odd"`},
	} {
		expect(t, tc.entry, reply, tc.failure)
	}
	expect(t, "tool_called: a", &Reply{}, "got none")
}
