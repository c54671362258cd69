package scoring

import (
	"slices"
	"strings"
	"testing"
)

func TestDiffRequests(t *testing.T) {
	tests := []struct {
		name, recorded, now string
		want                []RequestChange
	}{
		{"only the layout", `{"a": 1, "b": "x"}`, `{"b":"x","a":1}`, nil},
		{"a line of the prompt", `{"m": [{"content": "a\nb\nc"}]}`, `{"m": [{"content": "a\nB\nc"}]}`,
			[]RequestChange{{"m[0].content", "b", "B"}}},
		{"a message before the others", `{"m": ["b", "c"]}`, `{"m": ["a", "b", "c"]}`,
			[]RequestChange{{"m[0]", "", "a"}}},
		{"a tool and the model", `{"model": "a", "tools": [{"name": "x"}]}`, `{"model": "b", "tools": []}`,
			[]RequestChange{{"model", "a", "b"}, {"tools[0].name", "x", ""}}},
		{"not JSON", "a=1", "a=2", []RequestChange{{"body", "a=1", "a=2"}}},
	}
	for _, test := range tests {
		if got := DiffRequests([]byte(test.recorded), []byte(test.now)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestALongLineIsCutAroundItsChange(t *testing.T) {
	long := strings.Repeat("é ", 5000)
	got := DiffRequests([]byte(`"`+long+"Monday"+long+`"`), []byte(`"`+long+"Friday"+long+`"`))
	if len(got) != 1 || !strings.Contains(got[0].Recorded, "Monday") || !strings.Contains(got[0].Now, "Friday") ||
		len(got[0].Now) > mostChangedBytes+len("…") {
		t.Errorf("got %q", got)
	}
}
