package claims

import (
	"regexp"
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/spec"
)

func described(body string) *change.Delivery {
	return &change.Delivery{Body: body, Config: spec.DefaultReview(), Change: &change.Change{
		Root: "/repo", Files: []*change.File{
			{Path: "src/page/page.go", New: []byte("package page\n")}, {OldPath: "old.py"},
			{Path: "config.json", New: []byte("{}\n")},
			{Path: ".golangci.yml", New: []byte("version: 2\n")}, {Path: ".gitignore", New: []byte("/local.json\n")},
		},
	}}
}

func inspect(t *testing.T, rule change.Inspection, d *change.Delivery) change.Outcome {
	t.Helper()
	outcome, err := rule(t.Context(), d, 0)
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestTitle(t *testing.T) {
	conventional := regexp.MustCompile(`^fix: `)
	for _, c := range []struct {
		title   string
		pattern *regexp.Regexp
		hits    int
	}{
		{"", conventional, 0}, {"[WIP]", nil, 1}, {"update", nil, 1}, {" ... ", nil, 1}, {"Update the pager", nil, 0},
		{"ページを追加", nil, 0}, {"fix: paging", conventional, 0}, {"Fix paging", conventional, 1},
	} {
		d := described("")
		d.Title, d.Config.TitlePattern = c.title, c.pattern
		if got := inspect(t, Title, d); len(got.Hits) != c.hits || got.Skipped != (c.title == "") {
			t.Errorf("%q: %+v", c.title, got)
		}
	}
}

func TestFiles(t *testing.T) {
	for body, want := range map[string]string{
		"Added `a.go`, b.py and page.go.":           "a.go b.py",
		"- [x] Created **docs/a.md** with examples": "docs/a.md",
		"feat: add a.ts":                            "a.ts",
		"I also wrote tests in a_test.go":           "a_test.go",
		"Added paging and updated README.md":        "README.md",
		"Added a retry helper in `src/retry.go`.":   "src/retry.go",
		"`a.go` was updated.":                       "a.go",
		"Added a.go to hold the pager":              "a.go",
		"Updated docs/":                             "docs",
		"Updated page/page.go and src/":             "",
		"* Add paging\n\n* Update a.go\n":           "",
		"Update golangci.yml":                       "",
		"Add local.json to keep it private":         "",
		"Updated old.py":                            "",
		"See a.go":                                  "",
		"Added https://example.com/a.js":            "",
		"Update Node.js to 20.1":                    "",
		"Update click.echo":                         "",
		"Add a.json to .gitignore":                  "",
		"Add package.json support":                  "",
		"Did not update a.go":                       "",
		"Will add paging and update a.go":           "",
		"The command now creates out.json":          "",
		"Add a command that reads and updates a.md": "",
		"Add support for paths in package.json":     "",
		"- [ ] Updated a.go":                        "",
		"## Next steps\n- Add a.go":                 "",
		"<!--\nUpdate a.go\n-->":                    "",
	} {
		var got []string
		for _, hit := range inspect(t, Files, described(body)).Hits {
			got = append(got, hit.File)
		}
		if strings.Join(got, " ") != want {
			t.Errorf("%q: got %q, want %q", body, got, want)
		}
	}
}

func TestFilesInAReceipt(t *testing.T) {
	d := described("")
	if !inspect(t, Files, d).Skipped {
		t.Error("measured with no claim")
	}
	d.Claimed = []string{"/repo/src/page/page.go", `.\src\page`, "a.go", "./a.go"}
	if hits := inspect(t, Files, d).Hits; len(hits) != 1 || hits[0].File != "a.go" {
		t.Errorf("got %+v", hits)
	}
}
