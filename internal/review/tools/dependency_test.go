package tools

import (
	"fmt"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/reviewtest"
	"github.com/argate/argate/spec"
)

func TestBlamesTheLineThatBringsAPackageIn(t *testing.T) {
	pom := func(property, group, version string) string {
		return fmt.Sprintf("<core.version>%s</core.version>\n<dependency>\n <groupId>%s</groupId>\n "+
			"<artifactId>core</artifactId>\n <version>%s</version>\n</dependency>\n",
			property, group, version)
	}
	pipfile := func(hash, version string) string {
		return fmt.Sprintf("\"zope.interface\": {\n \"hashes\": [\n  %q\n ],\n \"markers\": "+
			"\"python_version >= '3'\",\n \"version\": \"==%s\"\n}\n", hash, version)
	}
	npm := func(name, version string) string {
		return fmt.Sprintf("\"node_modules/%s\": {\n \"version\": %q,\n \"dependencies\": {\n  \"debug\": "+
			"\"^4.1.0\"\n }\n},\n", name, version)
	}
	const maven, byProperty = "org.acme:core@1.2", "${core.version}"
	cases := map[string]struct {
		before, after, reported string
		want                    int
	}{
		"pom, added":       {"", pom("0", "org.acme", "1.2"), maven, 4},
		"pom, version":     {pom("0", "org.acme", "2.0"), pom("0", "org.acme", "1.2"), maven, 5},
		"pom, property":    {pom("2.0", "org.acme", byProperty), pom("1.2", "org.acme", byProperty), maven, 1},
		"pom, other edit":  {pom("0", "org.acme", "1.2"), pom("1.2", "org.acme", "1.2"), maven, 0},
		"pom, other group": {"", pom("0", "org.acme.more", "1.2"), maven, 0},
		"pom, version first": {"<version>2</version>\n<g>org.acme</g><a>core</a>\n",
			"<version>1.2</version>\n<g>org.acme</g><a>core</a>\n", maven, 1},
		"gradle":           {"", "org.acme:core:1.2=runtime\n", maven, 1},
		"Pipfile, version": {pipfile("a", "6.0"), pipfile("b", "5.0"), "zope-interface@5.0", 6},
		"Pipfile, hash":    {pipfile("a", "5.0"), pipfile("b", "5.0"), "zope-interface@5.0", 0},
		"npm, types": {npm("debug", "4.1.0"), npm("@types/debug", "4.1.0") + npm("debug", "4.1.0"),
			"debug@4.1.0", 0},
		"npm, beside types": {npm("@types/debug", "4.1.0"), npm("@types/debug", "4.1.0") + npm("debug", "4.1.0"),
			"debug@4.1.0", 7},
		"npm, downgrade": {npm("debug", "4.3.0"), npm("debug", "4.1.0"), "debug@4.1.0", 2},
		"npm, scoped":    {"", npm("@acme/x", "1.0.0"), "@acme/x@1.0.0", 1},
		"yarn": {"debug@^4.1.0:\n  version \"4.3.0\"\n", "debug@^4.1.0:\n  version \"4.1.0\"\n",
			"debug@4.1.0", 2},
		"pnpm": {"", "  /@types/debug@4.1.0:\n  /debug@4.1.0:\n", "debug@4.1.0", 2},
		"NuGet": {"\"A.B\": {\n \"resolved\": \"2.0\"\n", "\"A.B\": {\n \"resolved\": \"1.0\"\n",
			"A.B@1.0", 2},
		"range":  {"", "flask>=0.2\n", "flask@0.2", 1},
		"go.mod": {"", "require a.io/b/v2 v2.0.0\nrequire a.io/b v1.0.0\n", "a.io/b@1.0.0", 2},
	}
	for name, c := range cases {
		d := reviewtest.Delivery(t, texts{"list": c.before}, texts{"list": c.after})
		found := result{place: place{file: "list"}, message: "Package '" + c.reported + "' is vulnerable"}
		if got, _ := newRunner(d).locate(found, vulnerable); got != c.want {
			t.Errorf("%s: got line %d, want %d", name, got, c.want)
		}
	}
}

func TestGovulncheckInASubfolder(t *testing.T) {
	const requires = "require a.io/b v1.0.0\n"
	d := reviewtest.Delivery(t, texts{"svc/go.mod": "module svc\n"}, texts{"svc/go.mod": "module svc\n" + requires})
	d.Config.Analysers = []spec.Analyser{{Name: "govulncheck", Rule: vulnerable, Command: `printf %s "$OUTPUT"`}}
	for more, want := range map[string]string{
		`"level": "warning"`: "svc/go.mod:2",
		`"level": "error", "stacks": [{"frames": [{"module": "svc@"}]}]`:   "svc/go.mod:2",
		`"level": "error", "stacks": [{"frames": [{"module": "other@"}]}]`: "",
		`"level": "note"`: `the analyser "govulncheck" has notes on new dependencies, which do not count: "R1"`,
	} {
		t.Setenv("OUTPUT", sarif(`"uri": "go.mod", "uriBaseId": "%SRCROOT%"`, `"startLine": 1`,
			"in 1 package (a.io/b/c).", ", "+more))
		got, err := run(t, d)
		if said := places(got) + strings.Join(got.Warnings, ""); err != nil || said != want {
			t.Errorf("%s: got %q, %v", more, said, err)
		}
	}
}
