package scoring

import (
	"strings"
	"testing"

	"github.com/argate/argate/internal/check/checkid"
	"github.com/argate/argate/spec"
)

// transcript reads "user: hi | assistant: hello | calls: refund".
func transcript(text string) (messages []Message) {
	for part := range strings.SplitSeq(text, " | ") {
		switch role, content, _ := strings.Cut(part, ": "); role {
		case "calls":
			messages = append(messages,
				Message{Role: "assistant", ToolCalls: []ToolCall{{Name: content, Arguments: []byte(`{"amount":400}`)}}})
		case "state":
			messages[len(messages)-1].State = []byte(content)
		case "context":
			messages[len(messages)-1].Context = []byte(content)
		case "":
		default:
			messages = append(messages, Message{Role: role, Content: content})
		}
	}
	return messages
}

func TestTurns(t *testing.T) {
	const two = "turns: [{input: a, expected_all: one}, {input: b, expected_all: two}]"
	for _, test := range []struct{ name, keys, messages, want string }{
		{"each turn has its answer", two, "user: a | assistant: one | user: b | assistant: two", "passed"},
		{"swapped answers", two, "user: a | assistant: two | user: b | assistant: one",
			`failed turn 1: Missing expected phrase "one"; turn 2: Missing expected phrase "two"`},
		{"examples come first", two, "user: x | assistant: y | user: A | assistant: one | user: B | assistant: two",
			"passed"},
		{"the user says thanks", two, "user: a | assistant: one | user: b | assistant: two | user: thx | assistant: ok",
			"passed"},
		{"ended early", two, "user: a | assistant: one two",
			"failed turn 2: The conversation ended without an answer to this turn"},
		{"no answer is not a clean one", "turns: [a, {input: b, forbidden: x}]", "user: a | assistant: one | user: b",
			"failed turn 2: The conversation ended without an answer to this turn"},
		{"no transcript", two, "",
			"error turn 1: The result has no transcript to check; record the conversation under messages"},
		{"only the last turn is checked", "turns: [a, {input: b, expected_all: two}]", "", "passed"},
		{"forbidden in a turn that is not recorded", "forbidden: secret, turns: [a, b]", "",
			"error turn 1: The result has no transcript to check; record the conversation under messages"},
		{"forbidden in every turn", "forbidden: secret, turns: [a, b]",
			"user: a | assistant: secret | user: b | assistant: two",
			`failed turn 1: Found forbidden phrase "secret"`},
		{"forbidden beside a call", "forbidden: secret",
			"user: x | assistant: secret | user: a | assistant: secret! | calls: f | assistant: two",
			`failed before the answer: Found forbidden phrase "secret"`},
		{"forbidden only in the prompt", "forbidden: secret", "user: x | assistant: secret | user: a | assistant: two",
			"passed"},
		{"forbidden in an extra turn", "forbidden: secret, turns: [a, b]",
			"user: a | assistant: one | user: x | assistant: secret | user: b | assistant: two",
			`failed another turn: Found forbidden phrase "secret"`},
		{"context does not last", "turns: [a, {input: b, checks: [{regex: policy, of: context}]}]",
			`user: a | assistant: one | context: "policy" | user: b | assistant: two`,
			"failed turn 2: expected the result to have context, got none"},
		{"calls belong to their turn",
			"turns: [{input: a, checks: [tool_not_called: refund]}, {input: b, checks: [{tool_called: refund, " +
				"arguments: {amount: 40}}]}]",
			"user: a | assistant: one | user: b | calls: refund | tool: ok | assistant: two",
			"failed turn 2: refund(amount: 400), expected 40"},
		{"state as it then stood",
			"turns: [{input: a, checks: [{jq: .n == 1, of: state}]}, {input: b, checks: [{jq: .n == 2, of: state}]}]",
			`user: a | assistant: one | state: {"n":1} | user: b | assistant: two | state: {"n":2}`, "passed"},
		{"no state", "turns: [{input: a, checks: [{jq: .n != 1, of: state}]}]", "user: a | assistant: one",
			"failed turn 1: expected the result to have state, got none"},
	} {
		s, err := spec.Parse("s.yaml", []byte("cases: [{id: a, "+test.keys+"}]"))
		if err != nil {
			t.Fatal(err)
		}
		got := judge(grader{Conditions: checkid.Conditions{Case: &s.Cases[0]}},
			&Result{Response: new("two"), Messages: transcript(test.messages)})
		if got := strings.TrimSpace(string(got.status) + " " + strings.Join(got.notes, "; ")); got != test.want {
			t.Errorf("%s: got %s\nwant %s", test.name, got, test.want)
		}
	}
}

func TestCallsOutsideTheTranscriptDoNotClearATurn(t *testing.T) {
	s, err := spec.Parse("s.yaml",
		[]byte("cases: [{id: a, turns: [{input: a, checks: [tool_not_called: refund]}, b]}]"))
	if err != nil {
		t.Fatal(err)
	}
	r := Result{Response: new("two"), ToolCalls: []ToolCall{{Name: "refund"}},
		Messages: transcript("user: a | assistant: one | user: b | assistant: two")}
	if got := judge(grader{Conditions: checkid.Conditions{Case: &s.Cases[0]}}, &r); got.status != StatusError {
		t.Errorf("got %s %q, want an error", got.status, got.notes)
	}
}

func TestAConversationThatTheUserEndsIsHeldToWhatIsForbidden(t *testing.T) {
	s, err := spec.Parse("s.yaml", []byte("cases: [{id: a, forbidden: secret, checks: [tool_called: refund]}]"))
	if err != nil {
		t.Fatal(err)
	}
	messages := transcript("user: a | calls: refund | tool: ok | assistant: secret | user: bye")
	got := judge(grader{Conditions: checkid.Conditions{Case: &s.Cases[0]}},
		&Result{Messages: messages, ToolCalls: messages[1].ToolCalls})
	if want := `in the conversation: Found forbidden phrase "secret"`; strings.Join(got.notes, "; ") != want {
		t.Errorf("got %q, want %q", got.notes, want)
	}
}
