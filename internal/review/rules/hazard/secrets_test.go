package hazard

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

type tree = map[string]string

const (
	random = "Zq8Lm3Xv7R" + "t1Kp9Wd4Hn" + "6Bs2Jc5Yf0" + "GuEaTi"
	github = "ghp" + "_" + random
	npm    = "npm" + "_" + random
)

func pem(body string) string {
	return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat(body+"\n", 4) + "-----END RSA PRIVATE" +
		" KEY-----\n"
}

func url(password, host string) string { return "postgres://app:" + password + "@" + host + "/db\n" }

func jwt(claims string) string {
	encode := base64.RawURLEncoding.EncodeToString
	return "token = '" + encode([]byte(`{"alg":"HS256","typ":"JWT"}`)) + "." + encode([]byte(claims)) + "." + random +
		"'\n"
}

// find returns each hit as "file:line message".
func find(t *testing.T, d *change.Delivery) []string {
	t.Helper()
	outcome, err := FindSecrets(t.Context(), d, 0)
	if err != nil {
		t.Fatal(err)
	}
	if strings.Contains(fmt.Sprint(outcome), random[:10]) {
		t.Errorf("the secret is shown: %v", outcome)
	}
	var hits []string
	for _, hit := range outcome.Hits {
		hits = append(hits, fmt.Sprintf("%s:%d %s", hit.File, hit.Line, hit.Message))
	}
	return hits
}

func expect(t *testing.T, hits []string, want string) {
	t.Helper()
	if want == "" && len(hits) > 0 || want != "" && (len(hits) != 1 || !strings.HasPrefix(hits[0], want)) {
		t.Errorf("got %q, want %q", hits, want)
	}
}

func TestFind(t *testing.T) {
	for name, test := range map[string]struct {
		before, after tree
		want          string
	}{
		"first line":    {nil, tree{"a": github}, "a:1 A secret (github-pat)"},
		"last line":     {tree{"a": "x\n"}, tree{"a": "x\ny\n\n" + github}, "a:4 A secret (github-pat)"},
		"twice":         {nil, tree{"a": "\ntoken = '" + github + "'\n", "b": github}, "a:2 A secret (github-pat)"},
		"allow comment": {nil, tree{"a": npm + " # gitleaks:allow\n"}, "a:1 A secret (npm-access-token)"},
		"too large":     {nil, tree{"a": strings.Repeat("....\n", 1<<20) + github}, "a:1048577 A secret"},
		"replaced key": {tree{"a": pem(strings.ToLower(random))}, tree{"a": pem(random)},
			"a:1 A secret (private-key)"},
		"URL": {nil, tree{"a": "\n" + url(random[:10], "db.acme.io")}, "a:2 A secret (password-in-url)"},
		"placeholders": {nil,
			tree{"a": url("${DB_PW}", "acme.io") + url("password", "acme.io") + url(random[:10], "localhost")}, ""},
		"compose":         {nil, tree{"docker-compose.yml": url("shop_dev1", "db")}, ""},
		"compose, random": {nil, tree{"compose.yml": url(random[:10], "db")}, "compose.yml:1 A secret"},
		"compose, remote": {nil, tree{"compose.yml": url("shop_dev1", "db.acme.io")}, "compose.yml:1 A secret"},
		"a map's key":     {nil, tree{"a.go": `key := "float32-slice"`}, ""},
		"sample JWT":      {nil, tree{"a": jwt(`{"sub":"1234567890","name":"John Doe","iat":1516239022}`)}, ""},
		"JWT":             {nil, tree{"a": jwt(`{"sub":"81723","name":"deploy","iat":1516239022}`)}, "a:1 A secret"},
		"moved":           {tree{"a": "x\n" + github + "\n"}, tree{"a": "x\n", "b": "t = " + github + "\n"}, ""},
		"beside a key":    {tree{"a": pem(random)}, tree{"a": pem(random) + "x\n"}, ""},
		"lock file": {nil, tree{"web/yarn.lock": `resolved "https://` + github + `@github.com/a/b"`},
			"web/yarn.lock:1 A secret (github-pat)"},
		"image": {nil, tree{"logo.svg": "<!-- " + github + " -->"}, "logo.svg:1 A secret (github-pat)"},
		"library name": {nil, tree{"src/bootstrap.js": `login("` + github + `")`},
			"src/bootstrap.js:1 A secret (github-pat)"},
		"checksums": {nil, tree{"yarn.lock": "api-key: " + random + "\nsourcegraph.tgz#" +
			strings.Repeat("0f1e2d3c4b5a69788796", 2) + "\n"}, ""},
		"environment": {nil, tree{"a.py": "token = os.environ['GITHUB_TOKEN']\n"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, find(t, reviewtest.Delivery(t, test.before, test.after)), test.want)
		})
	}
}

func TestFindInHistory(t *testing.T) {
	r := reviewtest.Repo(t, tree{"old": npm})
	r.Write("a", github+"\n")
	r.Remove("old")
	commit := r.Commit("Add")
	r.Write("old", npm)
	r.Write("a", "\n\n"+github+"\n")
	expect(t, find(t, r.Delivery()), "a:3 A secret (github-pat) is added")
	r.Remove("a")
	r.Commit("Remove")
	expect(t, find(t, r.Delivery()), "a:1 A secret (github-pat) was added in commit "+commit[:12])
}

func TestHide(t *testing.T) {
	for text, want := range map[string]string{
		"eval(x) // " + npm:                       "eval(x) // [redacted]",
		fmt.Sprintf("%q", `f("`+npm+`")`):         `"f(\"[redacted]\")"`,
		"failed:\n" + pem(random):                 "failed:\n[redacted]\n",
		url("pw", "localhost"):                    url(redacted, "localhost"),
		"The token is read from the environment.": "The token is read from the environment.",
	} {
		if got := HideSecrets(text); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func BenchmarkFirstUse(b *testing.B) {
	for b.Loop() {
		if _, err := detect.NewDetectorDefaultConfig(); err != nil {
			b.Fatal(err)
		}
	}
}

func BenchmarkHide(b *testing.B) {
	detectorFor("")
	for b.Loop() {
		HideSecrets(`The function "loadToken" has 90 lines; split it`)
	}
}

func TestEveryRuleOfGitleaksIsCompiledOnceItsKeywordIsSeen(t *testing.T) {
	want, err := detect.NewDetectorDefaultConfig()
	if err != nil {
		t.Fatal(err)
	}
	for keyword := range want.Config.Keywords {
		detectorFor(strings.ToUpper(keyword))
	}
	describe := func(c config.Config) (all []string) {
		lists := slices.Clone(c.Allowlists)
		for _, id := range slices.Sorted(maps.Keys(c.Rules)) {
			r := c.Rules[id]
			all = append(all, fmt.Sprint(id, r.Regex, r.Path, r.Entropy, r.SecretGroup, r.Keywords))
			lists = append(lists, r.Allowlists...)
		}
		for _, l := range lists {
			all = append(all, fmt.Sprint(l.MatchCondition, l.Paths, l.RegexTarget, l.Regexes, len(l.StopWords)))
		}
		return append(all, slices.Sorted(maps.Keys(c.Keywords))...)
	}
	if got := describe(detectorFor("").Config); !slices.Equal(got, describe(want.Config)) {
		t.Errorf("the rules differ from those of gitleaks: %q", got)
	}
}
