package replay

import (
	"slices"
	"strings"
	"testing"

	"github.com/argate/argate/scoring"
)

func TestDiffRequests(t *testing.T) {
	type change = scoring.RequestChange
	tests := []struct {
		name, recorded, now string
		want                []change
	}{
		{"only the layout", `{"a": 1, "b": "x"}`, `{"b":"x","a":1}`, nil},
		{"a line of the prompt", `{"m": [{"content": "a\nb\nc"}]}`, `{"m": [{"content": "a\nB\nc"}]}`,
			[]change{{Where: "m[0].content", Recorded: "b", Now: "B"}}},
		{"a message before the others", `{"m": ["b", "c"]}`, `{"m": ["a", "b", "c"]}`,
			[]change{{Where: "m[0]", Recorded: "", Now: "a"}}},
		{"a tool and the model", `{"model": "a", "tools": [{"name": "x"}]}`, `{"model": "b", "tools": []}`,
			[]change{{Where: "model", Recorded: "a", Now: "b"},
				{Where: "tools[0].name", Recorded: "x", Now: ""}}},
		{"not JSON", "a=1", "a=2", []change{{Where: "body", Recorded: "a=1", Now: "a=2"}}},
	}
	for _, test := range tests {
		if got := diffRequests([]byte(test.recorded), []byte(test.now)); !slices.Equal(got, test.want) {
			t.Errorf("%s: got %q, want %q", test.name, got, test.want)
		}
	}
}

func TestALongLineIsCutAroundItsChange(t *testing.T) {
	long := strings.Repeat("é ", 5000)
	got := diffRequests([]byte(`"`+long+"Monday"+long+`"`), []byte(`"`+long+"Friday"+long+`"`))
	if len(got) != 1 || !strings.Contains(got[0].Recorded, "Monday") || !strings.Contains(got[0].Now, "Friday") ||
		len(got[0].Now) > mostChangedBytes+len("…") {
		t.Errorf("got %q", got)
	}
}
