package check

import "testing"

func TestWrittenReadsAsTheSpecDoes(t *testing.T) {
	for entry, want := range map[string]string{
		`{tool_called: refund, arguments: {id: "17", amount: 40, to: [a b, "true", null]}}`: `refund, arguments: ` +
			`{id: '17', amount: 40, to: [a b, 'true', null]}`,
		`{of: context, regex: return}`:  `return, of: context`,
		`{regex: 'TRK-\d{5};of=x'}`:     `'TRK-\d{5};of=x'`,
		`{number: -1.5, tolerance: 1%}`: `-1.5, tolerance: 1%`,
		`{equals: "it's\nso"}`:          `"it's\nso"`,
		`{tool_order: [a, b]}`:          `[a, b]`,
		`{rubric: faithfulness}`:        `faithfulness`,
		`{tool_called: login, arguments: {password: hunter2hunter2, id: 1}}`: `login, arguments: {password: ` +
			`[redacted], id: 1}`,
	} {
		if got := Written(&mustRead(t, "["+entry+"]", "")[0]); got != want {
			t.Errorf("%s: got %s, want %s", entry, got, want)
		}
	}
}
