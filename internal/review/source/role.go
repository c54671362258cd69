package source

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// headerBytes is how far into a file a generator's notice is looked for.
const headerBytes = 2048

// generatedNotice wants a comment that says so of the file, not of an id or a column.
var generatedNotice = lazyregexp.New(`(?im)^[\x{FEFF} \t]*(?:[/#*]+|--|<!--|""")[ \t!*=-]*(?:@generated\b|` +
	`<auto-?generated|(?:\w+[:.!] *)?this (?:\w+ )?(?:file|code|module) (?:(?:is|was|has been) auto(?:matically |-|` +
	` )?generated|is generated (?:by|from|auto))|(?:code |file )?(?:auto(?:matically |-|` +
	` )?)?generated\b.*\b(?:do not|don't) (?:edit|modify)|(?:do not|don't) (?:edit|modify)\b.*generated|` +
	`auto(?:matically |-| )?generated(?: (?:file|code)\b| by | from |[ \t.*/=-]*$))`)

// testFolder matches Gradle's sets of test sources, and RSpec's folder, whose name means other things elsewhere.
var testFolder = lazyregexp.New(`(?:^|/)(?:src/[a-z]\w*Test/|spec/.*\.rb$)`)

// rolesByPath is tried in order, on folders' names and patterns of files' names.
var rolesByPath = []struct {
	role           Role
	folders, names []string
}{
	{
		Generated,
		strings.Fields("vendor _vendor third_party node_modules dist __generated__ site-packages .venv .yarn"),
		strings.Fields("*.min.js *.min.mjs *.min.css *.js.map *.pb.go *.pb.gw.go *_pb2.py *_pb2.pyi *_pb2_grpc.py " +
			"*.gen.[jt]s *.gen.[jt]sx *.gen.go *.generated.* *_generated.go *_pb.[jt]s *_pb.d.ts *.g.cs " +
			"*.[Dd]esigner.cs *.lock go.sum go.work.sum package-lock.json npm-shrinkwrap.json pnpm-lock.yaml"),
	},
	{
		Test,
		strings.Fields("test tests __tests__ __mocks__ __snapshots__ __fixtures__ testdata test-d e2e " +
			"*.Test *.Tests *.*Tests *.Tests.* *.Specs Tests UnitTests IntegrationTests testFixtures"),
		strings.Fields("*_test.go test_*.py *_test.py tests.py conftest.py *.test.* *.spec.* *.test-d.ts *.cy.[jt]s " +
			"test.[jt]s *Test.java *Tests.java *[a-z]IT.java *Test.kt *Tests.kt *Test.cs *Tests.cs *_spec.rb " +
			"*_test.rb test_*.rb tests.rs *_test.rs *_tests.rs"),
	},
	{Example, strings.Fields("examples _examples docs bench benches benchmark benchmarks"), nil},
}

// RoleOf tells what a file is for. Its path has forward slashes, and text may be nil.
func RoleOf(name string, text []byte) Role {
	header := text[:min(len(text), headerBytes)]
	if bytes.Contains(bytes.ToLower(header), []byte("generated")) && generatedNotice.Match(header) {
		return Generated
	}
	dir, base := path.Split(name)
	for _, rule := range rolesByPath {
		isListed := func(folder string) bool { return matchesAny(rule.folders, folder) }
		if matchesAny(rule.names, base) || slices.ContainsFunc(strings.Split(dir, "/"), isListed) {
			return rule.role
		}
	}
	if testFolder.MatchString(name) {
		return Test
	}
	return Product
}

var extensions = map[string]Language{
	".go": Go, ".py": Python, ".pyi": Python, ".java": Java, ".kt": Kotlin, ".kts": Kotlin, ".rs": Rust,
	".js": JavaScript, ".jsx": JavaScript, ".mjs": JavaScript, ".cjs": JavaScript, ".rb": Ruby, ".rake": Ruby,
	".ts": TypeScript, ".tsx": TypeScript, ".mts": TypeScript, ".cts": TypeScript, ".cs": CSharp,
}

// LanguageOf tells a file's language from its name.
func LanguageOf(name string) Language { return extensions[strings.ToLower(path.Ext(name))] }

// Stem returns a file's name without its folder and extension.
func Stem(name string) string { return strings.TrimSuffix(path.Base(name), path.Ext(name)) }

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool { return doublestar.MatchUnvalidated(p, name) })
}
