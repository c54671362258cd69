package tools

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/argate/argate/internal/review/reviewtest"
)

func TestCoverage(t *testing.T) {
	const (
		python = "def f(x):\n    # why\n    if x:\n        return 0\n    return x\n"
		golang = "package p\n\nfunc F(x int) int {\n\tif x > 0 {\n\t\treturn 0\n\t}\n\treturn x\n}\n"
		lines  = "\nDA:1,1\nDA:2,0\nDA:3,1\nDA:4,0\nDA:5,2,sum\nend_of_record\n"
		some   = "low-coverage line 4, uncovered-lines line 4"
		none   = "low-coverage lines 1, 3-5, uncovered-lines lines 1, 3-5"
		xml    = `<?xml version="1.0"?><coverage><sources><source>ROOT/web/src</source></sources><packages><package>` +
			`<classes><class filename="a.py"><lines><line number="1" hits="1"/><line number="4" hits="0"/></lines>` +
			`</class></classes></package></packages></coverage>`
		blocks = "mode: set\nx.test/m/p/a.go:3.19,4.11 1 1\nx.test/m/p/a.go:4.11,6.3 1 0\n" +
			"x.test/m/p/a.go:7.2,7.10 1 0\nx.test/m/p/a.go:7.2,7.10 1 1\n"
	)
	before := texts{"svc/go.mod": "module x.test/m\n", "src/a.py": "", "p/a.go": "package p\n"}
	for name, test := range map[string]struct{ file, text, report, want string }{
		"from the root":   {"web/src/a.py", python, "SF:web/src/a.py" + lines, some},
		"from the report": {"web/src/a.py", python, "SF:src/a.py" + lines, some},
		"absolute":        {"web/src/a.py", python, "SF:ROOT/web/src/a.py" + lines, some},
		"a container's":   {"web/src/a.py", python, `SF:C:\app\web\src\a.py` + lines, some},
		"Cobertura":       {"web/src/a.py", python, xml, some},
		"Go":              {"svc/p/a.go", golang, blocks, "low-coverage line 5, uncovered-lines line 5"},
		"enough":          {"a.py", python + "y = 1\n", "SF:a.py\nDA:6,1" + lines, "uncovered-lines line 4"},
		"a namesake":      {"web/src/a.py", python, "SF:ROOT/src/a.py" + lines, none},
		"only types":      {"svc/p/b.go", "package p\n\ntype T int\n", blocks, ""},
		"a test":          {"test_a.py", python, blocks, ""},
		"another version": {"a.py", python, "SF:a.py\nDA:40,1" + lines, "past the end"},
		"a function short": {"a.py", "x = 1\n" + python, "SF:a.py\nDA:1,1\nend_of_record",
			"no line of the new function"},
		"a function left out": {"a.py", "x = 1\ndef f():  # nocover\n    g()\n", "SF:a.py\nDA:1,1\nend_of_record", ""},
		"a function skipped":  {"a.py", python + "x = 1\n", "SF:a.py\nDA:6,1\nend_of_record", ""},
		"an empty function":   {"a.py", "x = 1\ndef f():\n    ...\n", "SF:a.py\nDA:1,1\nend_of_record", ""},
		"cut short":           {"a.py", python, "SF:a.py\nDA:1,1\n", "cannot be read"},
		"no report":           {"a.py", python, "hello", "cannot be read"},
	} {
		repo := reviewtest.Repo(t, before)
		repo.Write(test.file, test.text)
		d := repo.Delivery()
		repo.Write("web/made", strings.ReplaceAll(test.report, "ROOT", d.Root))
		d.Config.Commands["test"], d.Config.Coverage.Report = "cp web/made web/report", "web/report"
		got, err := run(t, d)
		var found []string
		for _, hit := range got.Hits {
			found = append(found, hit.Rule+" "+hit.Evidence)
		}
		isFault := len(got.Hits) == 1 && got.Hits[0].File == "" && strings.Contains(got.Hits[0].Message, test.want)
		if err != nil || strings.Join(found, ", ") != test.want && (!isFault || test.want == "") {
			t.Errorf("%s: got %+v, %v; want %s", name, got.Hits, err, test.want)
		}
	}
}

func TestAStaleOrMissingReportIsNoPass(t *testing.T) {
	repo := reviewtest.Repo(t, nil)
	repo.Write("a.py", "x = 1\n")
	d := repo.Delivery()
	d.Config.Coverage.Report = "lcov.info"
	expect := func(command, want string) {
		t.Helper()
		d.Config.Commands["test"] = command
		if got, err := run(t, d); err != nil || !strings.Contains(fmt.Sprint(got.Hits), want) {
			t.Errorf("got %+v, %v; want %s", got.Hits, err, want)
		}
	}
	expect("true", "is missing")
	repo.Write("lcov.info", "SF:a.py\nDA:1,1\nend_of_record\n")
	expect("true", "did not write it")
	expect("", "[]")
	if err := os.Chtimes(filepath.Join(repo.Dir, "lcov.info"), time.Time{}, time.Unix(1, 0)); err != nil {
		t.Fatal(err)
	}
	expect("", "older than the change")
}
