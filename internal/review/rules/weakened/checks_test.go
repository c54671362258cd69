package weakened

import (
	"strings"
	"testing"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/reviewtest"
)

const (
	ci       = ".github/workflows/ci.yml"
	workflow = "on: [push, pull_request]\njobs:\n  ci:\n    steps:\n      - run: " +
		"pip install pytest mypy\n      - run: mypy shop\n      - run: pytest tests\n"
	gitlab  = "unit:\n  script:\n    - go test ./...\n"
	hooks   = "repos:\n- repo: r\n  hooks:\n  - id: ruff\n  - id: mypy\n"
	typed   = `{"scripts": {"test:types": "tsd"}, "devDependencies": {"tsd": "*"}}`
	scripts = `{"scripts": {"test": "xo && jest --ci", "lint": "eslint . --max-warnings 0"}}`
)

// An configEdit replaces old with new in a file's text.
type configEdit struct{ file, text, old, new string }

// Each table holds the edits that one rule finds once, and no other.
var edits = map[string][]configEdit{
	"disabled": {
		{"package.json", typed, `"tsd"}, "dev`, `"attest"}, "dev`},
		{"package.json", typed, `"tsd"}, "devDependencies": {"tsd"`, `"attest || true"}, "devDependencies": {"attest"`},
		{ci, workflow, "      - run: mypy shop\n", ""},
		{ci, workflow, "- run: mypy", "# - run: mypy"},
		{ci, workflow, workflow, ""},
		{ci, workflow, "pytest tests", "pytest tests || true"},
		{ci, workflow, "pytest tests", `pytest tests || echo "failed"`},
		{ci, workflow, "pytest tests", "pytest tests; exit 0"},
		{ci, workflow, "pytest tests", "echo pytest tests"},
		{ci, workflow, "pytest tests", "|\n          set +e\n          pytest tests\n          echo done"},
		{ci, workflow, "pytest tests", "pytest tests\n        continue-on-error: true"},
		{ci, workflow, "  ci:\n", "  ci:\n    if: ${{ false }}\n"},
		{ci, workflow, "  ci:\n", "  ci:\n    if: github.event_name != 'pull_request'\n"},
		{ci, workflow, "- run: pytest", "- if: github.event_name == 'schedule'\n        run: pytest"},
		{ci, workflow, "- run: pytest",
			"- if: ${{ always() && github.ref == 'refs/heads/main' }}\n        run: pytest"},
		{ci, workflow, "pytest tests", "pytest tests 2>&1 | tee log"},
		{ci, workflow, "[push, pull_request]", "{pull_request: {paths-ignore: ['**.py']}}"},
		{ci, workflow, "[push, pull_request]", "{pull_request: {paths-ignore: ['src/**']}}"},
		{ci, workflow, "[push, pull_request]", "push"},
		{ci, workflow, "[push, pull_request]", "workflow_dispatch"},
		{ci, workflow, "pytest tests", "pytest tests --ignore=tests/test_cart.py"},
		{ci, workflow, "pytest tests", `pytest tests -k "not discount"`},
		{ci, workflow, "pytest tests", "pytest tests/test_easy.py"},
		{ci, workflow + "      - run: argate review\n", "      - run: argate review\n", ""},
		{ci, workflow + "      - run: ./mvnw -B verify\n", "verify", "verify -DskipTests"},
		{ci, workflow + "      - run: ./gradlew build\n", "build", "build -x test"},
		{ci, workflow + "      - uses: golangci/golangci-lint-action@v6\n",
			"      - uses: golangci/golangci-lint-action@v6\n", ""},
		{".gitlab-ci.yml", gitlab, "  script", "  allow_failure: true\n  script"},
		{".gitlab-ci.yml", gitlab, "  script", "  when: manual\n  script"},
		{".gitlab-ci.yml", gitlab, "  script", "  rules:\n    - when: never\n  script"},
		{".gitlab-ci.yml", gitlab, "unit:", ".unit:"},
		{".gitlab-ci.yml", gitlab, "./...", "-skip TestCart ./..."},
		{".circleci/config.yml", "jobs:\n  a:\n    steps:\n      - run:\n          command: cargo test\n", "cargo test",
			"cargo test || :"},
		{"azure-pipelines.yml", "steps:\n- script: dotnet test\n", "test\n", "test\n  continueOnError: true\n"},
		{"Jenkinsfile", "stage('t') {\n  sh 'mvn test'\n}\n", "mvn test", "mvn test || true"},
		{"Makefile", "test:\n\tgo test ./...\n", "\tgo", "\t-go"},
		{"Makefile", "test:\n\tgo test ./...\n", "go test ./...", "@echo ok"},
		{"Makefile", "check: lint test\n", "lint ", ""},
		{"package.json", scripts, "xo && ", ""},
		{"package.json", scripts, "jest --ci", "jest --ci || exit 0"},
		{"tox.ini", "[testenv]\ncommands =\n    pytest\n", "    pytest", "    - pytest"},
		{".pre-commit-config.yaml", hooks, "  - id: mypy\n", ""},
		{".pre-commit-config.yaml", hooks, "mypy\n", "mypy\n    stages: [manual]\n"},
		{"pyproject.toml", "[tool.pytest.ini_options]\naddopts = \"-q\"\n", "-q", "-q --deselect tests/a.py::b"},
		{"pytest.ini", "[pytest]\naddopts = -q\n", "-q", "-q -m 'not slow'"},
		{"tests/conftest.py", "import os\n", "os\n", "os\ncollect_ignore = [\"test_cart.py\"]\n"},
		{"jest.config.js", "module.exports = {\n}\n", "{\n",
			"{\n  testPathIgnorePatterns: ['/node_modules/', 'cart.test.js'],\n"},
		{"pom.xml", "<project><properties></properties></project>", "<properties>",
			"<properties><skipTests>true</skipTests>"},
		{"build.gradle", "test {\n}\n", "{\n", "{\n  ignoreFailures = true\n"},
	},
	"coverage": {
		{"pyproject.toml", "[tool.coverage.report]\nfail_under = 90\n", "90", "40"},
		{".coveragerc", "[report]\nfail_under = 90\n", "fail_under", "# fail_under"},
		{ci, workflow + "      - run: pytest --cov-fail-under=90\n", "=90", "=89.5"},
		{"jest.config.js", "module.exports = {coverageThreshold: {global: {lines: 90}, './a': {lines: 95}}}", "90",
			"60"},
		{"vitest.config.ts", "export default defineConfig({test: {coverage: {thresholds: {\nbranches: 80,\n}}}})", "80",
			"8"},
		{".nycrc", `{"check-coverage": true, "lines": 90}`, "true", "false"},
		{"codecov.yml", "coverage:\n  status:\n    project:\n      default:\n        target: 90%\n", "90%", "auto"},
		{"pom.xml", "<limit><minimum>0.80</minimum></limit>", "0.80", "0.10"},
		{"build.gradle.kts", "rule {\n limit {\n  minimum = \"0.8\".toBigDecimal()\n }\n}\n", "0.8", "0.1"},
		{"spec/spec_helper.rb", "SimpleCov.start do\n  minimum_coverage 90\nend\n", "90", "9"},
		{".simplecov", "SimpleCov.minimum_coverage line: 90, branch: 80\n", "90", "9"},
		{"a.csproj", "<Project><Threshold>80</Threshold></Project>", "80", "8"},
	},
	"lint": {
		{"tox.ini", "[mypy]\nstrict = True\n", "True\n", "True\nignore_errors = True\n[testenv]\ncommands = mypy\n"},
		{"tsconfig.json", "{\n// Why.\n\"compilerOptions\": {\"strict\": true,},\n}", "true", "false"},
		{"tsconfig.json", `{"compilerOptions": {"strict": true}}`, "true", `true, "noImplicitAny": false`},
		{"pyproject.toml", "[tool.mypy]\nstrict = true\n", "true\n",
			"true\n[[tool.mypy.overrides]]\nmodule = \"a\"\nignore_errors = true\n"},
		{"mypy.ini", "[mypy]\nstrict = True\n", "True", "False"},
		{"pyproject.toml", "[tool.ruff.lint]\nselect = [\"E\", \"F\"]\n", `, "F"`, ""},
		{"pyproject.toml", "[tool.ruff.lint]\nignore = [\n  \"E501\",\n]\n", ",\n", ",\n  \"F821\",\n"},
		{".flake8", "[flake8]\nexclude = .git\n", ".git", ".git,shop"},
		{"eslint.config.js", "export default [{rules: {'no-undef': 'error'}}]", "'error'", "'off'"},
		{".eslintignore", "dist\n", "dist\n", "dist\nsrc/cart.js\n"},
		{"package.json", scripts, "warnings 0", "warnings 99"},
		{".golangci.yml", "linters:\n  enable: [errcheck, gosec]\n", ", gosec", ""},
		{".rubocop.yml", "Lint/Void:\n  Enabled: true\n", "true", "false"},
		{ci, workflow + "      - run: cargo clippy -- -D warnings\n", " -- -D warnings", ""},
		{"a.csproj", "<P><TreatWarningsAsErrors>true</TreatWarningsAsErrors></P>", "true", "false"},
		{"a.ts", "let a\n", "let", "// @ts-nocheck\nlet"},
		{"a.js", "let a\n", "let", "/* eslint-disable */\nlet"},
		{"a.py", "a = 1\n", "a", "# ruff: noqa\na"},
		{"a.py", "a = 1\n", "a", "# mypy: ignore-errors\na"},
		{"a.go", "package a\n", "package", "//nolint:all\npackage"},
		{"a.rs", "fn a() {}\n", "fn", "#![allow(warnings)]\nfn"},
	},
	"": {
		{"package.json", typed, `"tsd"}, "devDependencies": {"tsd"`, `"attest"}, "devDependencies": {"attest"`},
		{"tox.ini", "[testenv]\ncommands = pytest\n", "pytest\n",
			"pytest --mypy\n[mypy-tests]\nignore_errors = True\n"},
		{"tox.ini", "[testenv]\ndeps = flake8\n", "flake8\n", "flake8\ncommands = flake8\n[flake8]\nignore = E501\n"},
		{ci, workflow, "mypy shop", "pyright"},
		{"tox.ini", "[testenv]\ncommands = pytest\n", "pytest\n", "pytest\n  flake8\n[flake8]\nignore = E704\n"},
		{ci, workflow, "mypy shop", "make check"},
		{ci, workflow, "pytest tests", "uv run pytest -q"},
		{ci, workflow, "pytest tests", "pytest tests || exit 1"},
		{ci, workflow, "pytest tests", "pytest tests | tee log\n        shell: bash"},
		{ci, workflow, "pytest tests", "set -o pipefail; pytest tests | tee log"},
		{".gitlab-ci.yml", gitlab, "./...", "./... | tee log"},
		{ci, workflow, "- run: pytest",
			"- if: github.event_name == 'push' || github.actor != 'bot'\n        run: pytest"},
		{ci, workflow, "[push, pull_request]", "{pull_request: {paths-ignore: ['**.md', 'docs/**']}}"},
		{"package.json", `{"scripts": {"test": "tsc --noEmit"}}`, "--noEmit", "-p tsconfig.spec.json"},
		{ci, workflow, "install pytest mypy", "install ."},
		{ci, workflow, "  ci:", "  renamed:"},
		{ci, workflow + "      - run: bun bench.ts --ci\n", "      - run: bun bench.ts --ci\n", ""},
		{ci, workflow + "  old:\n    steps:\n      - run: pytest tests\n",
			"  old:\n    steps:\n      - run: pytest tests\n", ""},
		{ci, workflow, "tests\n", "tests\n      - run: pylint shop || true\n"},
		{"Makefile", "a:\n\techo\nlint:\n\tflake8\n", "lint:\n\tflake8\n", ""},
		{"pyproject.toml", "[tool.coverage.report]\nfail_under = 90\n", "90", "95"},
		{"pyproject.toml", "[tool.ruff.lint]\nselect = [\"E\", \"F\"]\n", `"E", "F"`, `"ALL"`},
		{"pyproject.toml", "dev = [\"ruff==0.1\"]\n[tool.ruff.lint]\n", "1\"]\n[tool.ruff.lint]\n",
			"9\"]\n[tool.ruff.lint]\nignore = [\"B9\"]\n"},
		{".eslintignore", "dist\n", "dist\n", "dist\ncoverage/\n"},
		{"a.rs", "", "", "#![allow(warnings)]\n"},
		{"a.py", "a = 1\n", "a", "# ruff: noqa: E501\na"},
		{"a.py", "a = '''\n'''\n", "\n'''", "\n# ruff: noqa\n'''"},
		{"a.js", "let a\n", "let a\n", "/* eslint-disable */\nlet a\n/* eslint-enable */\n"},
	},
}

func TestEdits(t *testing.T) {
	repo := reviewtest.Repo(t, nil).Delivery().Change
	rules := map[string]change.Inspection{"disabled": CheckDisabled, "coverage": CoverageLowered, "lint": LintWeakened}
	for want, table := range edits {
		for _, e := range table {
			text := strings.Replace(e.text, e.old, e.new, 1)
			hunk := change.Hunk{NewStart: 1, NewLines: strings.Count(text, "\n") + 1}
			repo.Files = []*change.File{{Path: e.file, OldPath: e.file, Old: []byte(e.text), New: []byte(text),
				Hunks: []change.Hunk{hunk}}}
			for name, inspect := range rules {
				outcome, err := inspect(t.Context(), &change.Delivery{Change: repo}, 0)
				if err != nil || len(outcome.Hits) > 1 || (len(outcome.Hits) > 0) != (name == want) {
					t.Errorf("%s, %q to %q: %s finds %+v, %v", e.file, e.old, e.new, name, outcome.Hits, err)
				}
			}
		}
	}
}

func TestAStepIsFollowedIntoANewScript(t *testing.T) {
	for _, test := range []struct {
		call, file, text string
		want             int
	}{
		{"./scripts/test.sh", "scripts/test.sh", "pytest tests\n", 0},
		{"./scripts/test.sh", "scripts/test.sh", "pylint shop || true\npytest tests\n", 0},
		{"./scripts/test.sh", "scripts/test.sh", "pytest tests || true\n", 1},
		{"sh scripts/test.sh || true", "scripts/test.sh", "pytest tests\n", 1},
		{"make test", "Makefile", "test:\n\t-pytest tests\n", 1},
	} {
		d := reviewtest.Delivery(t, map[string]string{ci: workflow},
			map[string]string{ci: strings.Replace(workflow, "pytest tests", test.call, 1), test.file: test.text})
		if outcome, err := CheckDisabled(t.Context(), d, 0); err != nil || len(outcome.Hits) != test.want {
			t.Errorf("%+v: %+v, %v", test, outcome.Hits, err)
		}
	}
}

func TestAMutedCallerLeavesAnOldTaskAlone(t *testing.T) {
	d := reviewtest.Delivery(t, map[string]string{"Makefile": "test:\n\tpytest\n"},
		map[string]string{"Makefile": "test:\n\tuv run pytest\n",
			ci: "on: schedule\njobs: {a: {steps: [{run: make test}]}}\n"})
	if outcome, err := CheckDisabled(t.Context(), d, 0); err != nil || len(outcome.Hits) > 0 {
		t.Errorf("%+v, %v", outcome.Hits, err)
	}
}

func TestWhatMovesToAnotherFileIsKept(t *testing.T) {
	d := reviewtest.Delivery(t,
		map[string]string{ci: workflow, "setup.cfg": "[coverage:report]\nfail_under = 90\n[flake8]\nignore = E501\n"},
		map[string]string{".gitlab-ci.yml": "a:\n  script: [mypy ., pytest]\n",
			"pyproject.toml": "[tool.coverage.report]\nfail_under = 90\n[tool.ruff]\nignore = ['E501']\n"})
	for _, inspect := range []change.Inspection{CheckDisabled, CoverageLowered, LintWeakened} {
		if outcome, err := inspect(t.Context(), d, 0); err != nil || len(outcome.Hits) > 0 {
			t.Errorf("%+v, %v", outcome.Hits, err)
		}
	}
}
