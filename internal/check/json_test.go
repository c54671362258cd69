package check

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/argate/argate/internal/input/jq"
)

// In these replies ' stands for a backtick. One with no JSON maps to "".
var jsonReplies = map[string]string{
	" {\"a\": 1}\n":                             `{"a":1}`,
	"\ufeff[1]":                                 `[1]`,
	"Here:\n'''json\n[1]\n'''\nDone.":           `[1]`,
	"'''JSON\r\n[1]\r\n'''\r\n":                 `[1]`,
	"'''\n[1]\n''' as asked":                    `[1]`,
	"  ~~~json\n  [1]\n  ~~~":                   `[1]`,
	"So: '''json [1]'''":                        `[1]`,
	"'''json\n[1]":                              `[1]`,
	"'''json\n[\"'''x'''\"]\n'''":               "[\"```x```\"]",
	"'''json\n[1]\n'''\nNo:\n'''json\n[2]\n'''": `[2]`,
	"'''json\n[1]\n'''\nRun\n'''\nls\n'''":      `[1]`,
	"'''python\nx\n'''\n[3]\n'''\n[1]\n'''":     `[1]`,
	"'''json\n[1]\n'''\nNo:\n'''json\n[2,\n'''": "",
	"'''python\n[1]\n'''":                       "",
	"It is [1]":                                 "",
	"[1] [2]":                                   "",
	"":                                          "",
}

func TestReplyJSON(t *testing.T) {
	for text, want := range jsonReplies {
		text = strings.ReplaceAll(text, "'", "`")
		got := ""
		if value, err := replyJSON(text); err == nil {
			got = jq.Show(value)
		}
		if got != want {
			t.Errorf("replyJSON(%q) = %s; want %s", text, got, want)
		}
	}
}

func FuzzReplyJSON(f *testing.F) {
	for text := range jsonReplies {
		f.Add(strings.ReplaceAll(text, "'", "`"))
	}
	f.Fuzz(func(t *testing.T, text string) {
		want, err := replyJSON(text)
		if !json.Valid([]byte(text)) {
			return
		}
		got, fencedErr := replyJSON("Here:\n```json\n" + text + "\n```\nDone.")
		if err != nil || fencedErr != nil || (comparison{}).first(want, got, "") != nil {
			t.Errorf("%q is %v, %v alone, but %v, %v in a fence", text, want, err, got, fencedErr)
		}
	})
}
