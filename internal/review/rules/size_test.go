package rules

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/internal/review/source"
)

func TestLongFunction(t *testing.T) {
	for _, c := range []struct{ path, layout, statement string }{
		{"a.go", "package a\nfunc f() {\n\n// Why.\n%s}", "g()\n"},
		{"a.py", "def f():\n  '''What.\n\n  More.\n  '''\n  # Why.\n%s  return", "  g()\n"},
		{"a.js", "function f() {\n/* Why.\n*/\n%s}", "g()\n"},
		{"a.ts", "const f = <T>(): T => {\n\n%s}", "g()\n"},
	} {
		withStatements := func(n int) *source.File {
			return source.Parse(c.path, fmt.Appendf(nil, c.layout, strings.Repeat(c.statement, n)))
		}
		if hits := LongFunctions(withStatements(3), 5); hits != nil {
			t.Errorf("%s at the limit: %v", c.path, hits)
		}
		if hits := LongFunctions(withStatements(4), 5); len(hits) != 1 || hits[0].Key != "f" {
			t.Errorf("%s over the limit: %v", c.path, hits)
		}
	}
}

func TestLongFiles(t *testing.T) {
	type files = map[string]string
	lines := func(name string, n int) (text string) {
		for i := range n {
			text += fmt.Sprintf("%s%d = 1\n", name, i)
		}
		return text
	}
	for _, c := range []struct {
		name          string
		before, after files
		want          int
	}{
		{"pushed past", files{"a.py": lines("a", 10)}, files{"a.py": lines("a", 11)}, 1},
		{"at the limit", files{"a.py": lines("a", 9)}, files{"a.py": lines("a", 10)}, 0},
		{"already long", files{"a.py": lines("a", 11)}, files{"a.py": lines("a", 30)}, 0},
		{"renamed", files{"a.py": lines("a", 11)}, files{"b.py": lines("a", 12)}, 0},
		{"renamed and pushed past", files{"a.py": lines("a", 10)}, files{"b.py": lines("a", 11)}, 1},
		{"new", files{"a.py": "a"}, files{"a.py": "a", "b.py": lines("b", 11)}, 1},
		{"split off", files{"a.py": lines("a", 20) + lines("b", 11)},
			files{"a.py": lines("a", 20), "b.py": lines("b", 13)}, 0},
		{"not product code", files{"a.py": "a"}, files{"test_a.py": lines("a", 11), "a.md": lines("a", 11)}, 0},
	} {
		t.Run(c.name, func(t *testing.T) {
			outcome, err := LongFiles(t.Context(), reviewtest.Delivery(t, c.before, c.after), 10)
			if err != nil || len(outcome.Hits) != c.want {
				t.Errorf("got %v, %v; want %d hits", outcome.Hits, err, c.want)
			}
		})
	}
}
