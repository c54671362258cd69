package tools

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/spec"
)

func sarif(uri, region, message, more string) string {
	return fmt.Sprintf(`{"runs": [{"originalUriBaseIds": {"SRC": {"uri": "src/", "uriBaseId": "TOP"},
		"TOP": {"uri": "file://ROOT/"}},
		"artifacts": [{"location": {"uri": "a.py"}}],
		"results": [{"ruleId": "R1", "message": {"text": %q}%s,
		"locations": [{"physicalLocation": {"artifactLocation": {%s},
			"region": {%s}}}]}]}]}`, message, more, uri, region)
}

func TestAnalysers(t *testing.T) {
	d := reviewtest.Delivery(t, texts{
		"a.py": "kept()\nindented()\n", "from.py": "stays = 1\nmoved()\n", "same.py": "x\n",
		"go.mod":      "module m\nrequire golang.org/x/text v0.3.0\n",
		"poetry.lock": "name = \"Flask_Login\"\nversion = \"0.1\"\nname = \"flask\"\nversion = \"0.2\"\n",
	}, texts{
		"a.py": "kept()\nif new:\n    indented()\nmoved()\nmoved()\n", "from.py": "stays = 1\n", "same.py": "x\n",
		"src/b c.py":  "new()\n",
		"go.mod":      "module m\nrequire golang.org/x/text v0.3.0\nrequire golang.org/x/net v0.1.0\n",
		"poetry.lock": "name = \"Flask_Login\"\nversion = \"0.2\"\nname = \"flask\"\nversion = \"0.2\"\n",
	})
	const a, second = `"uri": "a.py"`, `"startLine": 2`
	for _, c := range []struct {
		name, rule, output string
		exit               int
		want, problem      string
	}{
		{name: "only written lines", output: "a.py:1: x\na.py:2: x\na.py:3: x\na.py:4: x\na.py:5: x\nsame.py:1: x",
			exit: 3, want: "a.py:2 a.py:5"},
		{name: "spellings", output: "\x1b[1m./a.py\x1b[0m:2:7: x\r\nROOT/src/b c.py:1: y\nfile://ROOT/a.py:5: " +
			"z\nFound 3", want: "a.py:2 src/b c.py:1 a.py:5"},
		{name: "repeated", output: "a.py:2: x\na.py:2: x", want: "a.py:2"},
		{name: "all old", output: "same.py:1: x", exit: 1},
		{name: "clean", output: "All good"},
		{name: "SARIF", output: "\uFEFF" + sarif(a, second, "m", ""), exit: 1, want: "a.py:2"},
		{name: "file URI", output: sarif(`"uri": "file://ROOT/src/b%20c.py"`, `"startLine": 1`, "m", ""),
			want: "src/b c.py:1"},
		{name: "base", output: sarif(`"uri": "b%20c.py", "uriBaseId": "SRC"`, `"startLine": 1`, "m", ""),
			want: "src/b c.py:1"},
		{name: "undefined base", output: sarif(a+`, "uriBaseId": "%SRCROOT%"`, second, "m", ""), want: "a.py:2"},
		{name: "index", output: sarif(`"index": 0`, second, "m", ""), want: "a.py:2"},
		{name: "no index", output: sarif(a+`, "index": -1`, second, "m", ""), want: "a.py:2"},
		{name: "no index, no URI", output: sarif(`"index": -1`, second, "m", ""), problem: "left out"},
		{name: "note on code", output: sarif(a, second, "m", `, "level": "note"`), want: "a.py:2"},
		{name: "span", output: sarif(a, `"startLine": 1, "endLine": 3`, "m", ""), want: "a.py:2"},
		{name: "suppressed", output: sarif(a, second, "m", `, "suppressions": [{"kind": "inSource"}]`), exit: 1},
		{name: "suppression rejected", output: sarif(a, second, "m", `, "suppressions": [{"status": "rejected"}]`),
			want: "a.py:2"},
		{name: "no line", output: sarif(a, "", "m", ""), want: "a.py:0"},
		{name: "no line, unchanged", output: sarif(`"uri": "same.py"`, "", "m", "")},
		{name: "new module", rule: vulnerable, output: "go.mod:1: in 2 packages (net/http and golang.org/x/net/html).",
			want: "go.mod:3"},
		{name: "old module", rule: vulnerable, output: "go.mod:1: in 1 package (golang.org/x/text/language)."},
		{name: "new version", rule: vulnerable, output: sarif(`"uri": "poetry.lock"`, "",
			"Package 'flask-login@0.2' is vulnerable", ""), want: "poetry.lock:2"},
		{name: "old version", rule: vulnerable,
			output: sarif(`"uri": "poetry.lock"`, "", "Package 'flask@0.2' is vulnerable", "")},
		{name: "stray", output: "b c.py:1: x", problem: "left out"},
		{name: "failed with strays", output: "b c.py:1: x", exit: 1, problem: "paths from the repository's root"},
		{name: "crash", output: "usage: tool", exit: 2, problem: "exited with code 2"},
		{name: "missing", exit: 127, problem: "not found"},
		{name: "cut SARIF", output: `{"runs": [`, problem: "not SARIF"},
		{name: "other JSON", output: `{"results": []}`, problem: "no runs"},
		{name: "banner", output: "> scan\n" + sarif(a, second, "m", ""), problem: "not SARIF"},
		{name: "failed run", output: `{"runs": [{"invocations": [{"executionSuccessful": false}]}]}`,
			problem: "run failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Setenv("OUTPUT", strings.ReplaceAll(c.output, "ROOT/", d.Root+"/"))
			d.Config.Analysers = []spec.Analyser{{Name: "tool", Rule: c.rule,
				Command: fmt.Sprintf(`printf %%s "$OUTPUT"; exit %d`, c.exit)}}
			got, err := run(t, d)
			said := strings.Join(got.Warnings, "")
			if err != nil {
				said = err.Error()
			}
			if places(got) != c.want || !strings.Contains(said, c.problem) ||
				strings.Contains(said, `analyser "tool"`) != (c.problem != "") {
				t.Errorf("got %q, %q; want %q, %q", places(got), said, c.want, c.problem)
			}
		})
	}
}

func TestAnalyserHit(t *testing.T) {
	d := reviewtest.Delivery(t, nil,
		texts{"a.py": "x\n", "log": sarif(`"uri": "a.py"`, `"startLine": 1`, "unused x", "")})
	d.Config.Analysers = []spec.Analyser{{Name: "tool", Rule: "dead-code", Command: "cat log"},
		{Name: "off", Rule: "analyser", Command: "false"}}
	d.Config.Rules["analyser"] = spec.RuleSettings{Off: true}
	got, err := run(t, d)
	const want = `[{dead-code a.py 1 "tool" reports "R1"; fix it, or have a person decide unused x }] [dead-code]`
	if text := fmt.Sprint(got.Hits, got.Measured); err != nil || text != want {
		t.Errorf("got %s, %v", text, err)
	}
}
