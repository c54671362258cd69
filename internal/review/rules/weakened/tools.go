package weakened

import (
	"sync"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var re = lazyregexp.New

// The files that run commands.
const (
	ciFiles = `\.(github|gitea|forgejo)/(workflows|actions)/.*\.ya?ml|\.(circleci|buildkite|woodpecker|gitlab|` +
		`azure-pipelines|semaphore)/.*\.ya?ml|[^/]*\.gitlab-ci\.ya?ml|\.?(travis|drone|woodpecker|cirrus|appveyor|` +
		`azure-pipelines[^/]*|bitbucket-pipelines|cloudbuild|buildspec)\.ya?ml|\.pre-commit-config\.ya?ml|` +
		`Jenkinsfile|(\.?ci/[^/]+|(ci|test|lint|check|run[_-]tests))\.sh`
	taskFiles = `(GNU)?[Mm]akefile|[Jj]ustfile|package\.json|composer\.json|tox\.ini`
)

var (
	ciFile       = re(`(^|/)(` + ciFiles + `)$`)
	taskFile     = re(`(^|/)(` + taskFiles + `)$`)
	argumentFile = re(`(^|/)(` + python + `|\.pre-commit-config\.ya?ml|\.(github)/workflows/.*)$`)
	flagFile     = re(ciFile.String() + "|" + taskFile.String() + "|" + argumentFile.String())
	toolingFile  = re(flagFile.String() + `|requirements.*\.(txt|in)$|Gemfile$|\.golangci\.`)

	commandKey  = re(`^(run|uses|(test_)?script|commands?|entry|id|bash|sh|pwsh|powershell|cmd)$`)
	argumentKey = re(`(addopts|hooks\.args|with\.args|rustflags|rustdocflags)$`)
)

// What a step checks. A gate is named by its own command.
const (
	tests    = "tests"
	coverage = "coverage"
	gate     = "gate"
	anything = "anything"
)

// runner is the start of a command that runs a task by name.
const runner = `\b(?:make|\$\(MAKE\)|just|task|npm|pnpm|yarn|bun|deno|rake|composer|turbo|nx|hatch|pdm|poe|gradlew?|` +
	`mvnw?|run-[sp]|npm-run-all)\b.*(?:[ :_]|\b-)`

// program matches one of the names as a command, or as the end of a path or an action.
func program(names string) string { return `(?:^|[\s/'"(])(?:` + names + `)(?:$|[\s'")]|-action)` }

// checkers is tried in order.
var checkers = []struct {
	kind    string
	command *lazyregexp.Regexp
}{
	{gate, re(`\b(argate(?: (?:review|evaluate|test|metrics)\b|$))`)},
	{"types", re(program(`mypy|pyright|basedpyright|pyre|ty check|(?:vue-)?tsc|tsd|flow check|srb tc|phpstan|psalm|`+
		`deno check`) + `|` + runner + `(?:type-?check|typing|types)\b`)},
	{"lint", re(program(`ruff(?:-check)?|flake8|pylint|bandit|eslint|oxlint|xo|biome (?:ci|check|lint)|stylelint|`+
		`golangci-lint|staticcheck|go vet|clippy|rubocop|standardrb|ktlint|detekt|shellcheck|(?:black|prettier|fmt|`+
		`format) .*--(?:check|verify-no-changes)`) + `|` + runner + `(?:lint|vet|spotlessCheck)\b`)},
	{tests, re(program(`py\.?test|unittest|jest|vitest|mocha|ava|rspec|phpunit|ctest|gotestsum|nextest|node --test|`+
		`(?:go|cargo|dotnet|swift|mix|playwright|rails|manage\.py|bazel|flutter|sbt)(?: \+\S+)? test|`+
		`cypress run`) + `|` + runner + `(?:tests?|spec)\b`)},
	{coverage, re(`--fail-under|check-coverage|jacocoTestCoverageVerification|jacoco:check|` + program(`diff-cover|`+
		`tarpaulin`))},
	{anything, re(program(`tox|nox|pre-commit(?: run|/action)|(?:ci|tests?|lint|check|`+
		`run[_-]tests)\.sh`) + `|` + runner + `(?:check|verify|ci|all|validate)(?:$|\s)|` +
		`(?:gradlew?|mvnw?)\b.* (?:build|package|install)\b|^\./\.github/(?:workflows|actions)/`)},
}

var (
	notACheck = re(`^(?:echo|printf|which|cd|rm|cp|mv|cat|mkdir|chmod|export|git|curl|wget|rustup|apt|apt-get|brew|` +
		`sudo apt\S*)\b|^\w+=\S*$|\b(?:pip3?|pipx|npm|pnpm|yarn|bun|go|cargo|gem|uv|tool|conda|` +
		`poetry)\s+(?:-\S+\s+)*(?:install|i|ci|add|get|sync)\b|--version|--watch\b|--fix\b|--write\b|ruff format$`)
	// mutingKey matches "key: value" on a step, a job or a hook.
	mutingKey = re(`(?i)^(?:(?:continue-?on-?error|allow_failure|soft_fail|ignore_error|skip): (?:\$\{\{ *)?(?:true|` +
		`yes)\b.*|(?:if|condition|enabled): (?:\$\{\{ *)?(?:(?:[^|]*&& *)?false(?: *&&[^|]*)?|0|!true|` +
		`1 *== *[02]) *(?:\}\})?$|if: (?:\$\{\{ *)?(?:[^|]*&& *)?github\.(?:event_name *(?:== *'(?:schedule|` +
		`workflow_dispatch|release|push)|!= *'pull_request)'|ref *== *'refs/(?:heads|tags)/)[^|]*$|(?:when|trigger|` +
		`stages): (?:manual|never|on_fail)$|failure: ignore|exclude: \^?\.[*+]\$?$|files: \^\$$)`)
	mutingFlag = re(`--exit-zero|--issues-exit-code[= ]0|-D(?:skipTests|maven\.test\.skip|` +
		`maven\.test\.failure\.ignore)(?:=true|$| )|(?:-x|--exclude-task) :?(?:test|check)\b|--collect-only|` +
		`--no-run\b|--listTests|-run[= ]['"]?\^\$|returnStatus: *true`)
)

// The files of settings, and the values that recur.
const (
	python     = `pyproject\.toml|setup\.cfg|tox\.ini|\.?pytest\.(ini|toml)`
	testRunner = `(jest|vitest|vite|nyc|playwright|karma)\.conf(ig)?\.\w+|package\.json|\.(nycrc|c8rc|mocharc)(\.\w+)?`
	maven      = `pom\.xml`
	gradle     = `[^/]+\.gradle(\.kts)?`
	dotnet     = `[^/]+\.(csproj|props|targets|runsettings)`
	tsconfig   = `[tj]sconfig[^/]*\.json|deno\.jsonc?`
	mypy       = python + `|\.?mypy\.ini`
	pyright    = `pyproject\.toml|pyrightconfig\.json`
	eslint     = `\.eslintrc(\.\w+)?|(eslint|xo)\.config\.\w+|biome\.jsonc?|\.oxlintrc\.json`
	golangci   = `\.golangci\.\w+`

	number = `(\d*\.?\d+)(?:%|\.toBigDecimal)?`
	// word is a flag's value, which may be quoted.
	word = `("[^"]*"|'[^']*'|[^\s"']+)`

	floor, ceiling, needed, exempt = limits.Floor, limits.Ceiling, limits.Fixed, limits.Exemption
)

// harmless matches exemptions for what nobody writes by hand, or that is not the product.
var harmless = re(`(?i)[\s/*.^](node_modules|dist|build|out|target|vendor|third_party|coverage|venv|git|tox|wrangler|` +
	`next|cache|tmp|` +
	`generated|gen|migrations|docs?|examples?|benchmarks?|fixtures|testdata|__pycache__|configDefaults\.exclude)\b`)

// retired matches the linters that golangci-lint has dropped.
var retired = re(`^enable (golint|interfacer|maligned|megacheck|deadcode|structcheck|varcheck|scopelint|ifshort|` +
	`exportloopref|tenv|gosimple|stylecheck)$`)

var testSelection = sync.OnceValue(func() []option {
	return []option{
		flag(exempt, `\s(--(?:ignore|ignore-glob|deselect|testPathIgnorePatterns|exclude-pattern|grep-invert|skip)|`+
			`-skip)[= ]`+word),
		flag(exempt, `\s-[km][= ]?["']?[^"']*?\b(not [\w(]+)`),
		flag(exempt, `(?:pytest|go test|jest|vitest|mocha).*\s(-k|-run|-t|--testNamePattern|--grep)[= ]`+word),
		flag(exempt, `dotnet test.*\s(--filter)[= ]`+word),
		flag(needed, `go test.*\s(-race)\b`),
		key(exempt, python, `pytest.*\.(norecursedirs=.*)`),
		key(exempt, `conftest\.py`, `(collect-ignore(?:-glob)?)(?:\.append|\.extend)?(=.*)`),
		key(exempt, testRunner,
			`(testPathIgnorePatterns=.*|testIgnore=.*|test\.exclude=.*|dangerouslyIgnoreUnhandledErrors=true)`),
		key(exempt, maven, `(skipTests=true|maven\.test\.skip=true|testFailureIgnore=true|`+
			`maven\.test\.failure\.ignore=true|excludes\.exclude=.*Test.*)`),
		key(exempt, gradle, `(ignoreFailures=true|test\.enabled=false|test\.exclude=.*|excludeTestsMatching=.*)`),
	}
})

var coverageLimits = sync.OnceValue(func() []option {
	return []option{
		flag(floor, `(--cov-fail-under|--fail-under(?:-\w+)?|--(?:lines|branches|functions|statements)|`+
			`[/-]p:Threshold)[= ]`+number),
		key(floor, python+`|\.coveragerc|\.?tarpaulin\.toml`, `(fail-under)=`+number),
		key(exempt, python+`|\.coveragerc`, `(?:run|report)\.(omit=[\w/]+/[a-z]\w*\.py)`),
		key(floor, testRunner,
			`(?:coverageThreshold|coverage|nyc|c8)\.(?:.*\.)?(lines|branches|functions|statements)=`+number),
		key(floor, `\.(nycrc|c8rc)(\.\w+)?|nyc\.config\.\w+`, `(lines|branches|functions|statements)=`+number),
		key(needed, testRunner, `(check-coverage=true)`),
		key(floor, `\.?codecov\.ya?ml`, `status\.(.*target)=`+number),
		key(ceiling, `\.?codecov\.ya?ml`, `status\.(.*threshold)=`+number).upkeep(),
		key(exempt, `\.?codecov\.ya?ml`, `status\.(.*informational=true|\w+=(?:off|false))`).upkeep(),
		key(floor, maven+`|`+gradle, `(?:limit\.(minimum)|(minBound))(?:\.BigDecimal)?=`+number),
		key(exempt, maven, `(jacoco\.skip=true|haltOnFailure=false)`),
		key(floor, `\.simplecov|(spec|test|rails)_helper\.rb`, `(minimum-coverage[\w.-]*|branch)=`+number),
		key(floor, dotnet, `(threshold)=`+number),
		key(floor, `\.testcoverage\.ya?ml`, `(threshold\.\w+)=`+number),
	}
})

const strictScript = `strict\w*|alwaysStrict|noImplicit\w+|noUnchecked\w+|noUnused\w+|noFallthrough\w+|checkJs|` +
	`exactOptionalPropertyTypes`

var lintSettings = sync.OnceValue(func() []option {
	return []option{
		flag(needed, `(?:-D ?|--deny[= ])(warnings)|(-Werror|-warnaserror)|(?:mypy|tsc)\b.* (--strict)(?:$|`+
			`\s)`).upkeep(),
		flag(ceiling, `(--max-warnings)[= ]`+number),
		flag(exempt, `(?:ruff|flake8|pylint|mypy|eslint|golangci|clippy|rubocop).*\s(--(?:extend-ignore|exclude|`+
			`disable|disable-error-code|ignore-pattern|except|allow)|-A)[= ]`+word).upkeep(),

		key(needed, tsconfig, `compilerOptions\.(strict=true)`).upkeep(),
		key(exempt, tsconfig, `compilerOptions\.((?:`+strictScript+`)=false|noCheck=true)`).upkeep(),
		key(exempt, tsconfig, `(exclude=(?:\./)?(?:src|lib|app)/[^*]*)`).upkeep(),
		key(exempt, `next\.config\.\w+`, `((?:ignoreBuildErrors|ignoreDuringBuilds)=true)`),
		key(needed, mypy, `mypy\.((?:strict|disallow-[\w-]+|check-untyped-defs)=true)`).upkeep(),
		key(exempt, mypy, `(mypy[^=]*\.ignore-errors=true)`),
		key(exempt, mypy, `mypy[^=]*\.((?:disable-error-code|exclude)=.*|(?:strict[\w-]*|disallow-[\w-]+|`+
			`check-untyped-defs)=false)`).upkeep(),
		key(needed, pyright, `(typeCheckingMode=strict)`),
		key(exempt, pyright, `(typeCheckingMode=off|report[a-z]+=(?:false|none)|pyright\.(?:ignore|`+
			`exclude)=.*)`).upkeep(),

		key(exempt, python+`|\.flake8|\.?pylintrc`,
			`(?:ruff|flake8|pylint|messages control)(?:\.[^=]*)?\.(?:extend-)?((?:ignore|exclude|disable)=.*|`+
				`per-file-ignores.*)`).upkeep(),
		key(exempt, `\.?ruff\.toml`, `(?:extend-)?((?:ignore|exclude)=.*|per-file-ignores.*)`).upkeep(),
		key(needed, python+`|\.flake8|\.?ruff\.toml`, `(?:extend-)?(select=.*)`).upkeep(),
		key(exempt, eslint, `rules\.([^=]+)=(?:off|0|warn)`).upkeep(),
		key(exempt, eslint, `(?:ignores|ignorePatterns|globalIgnores)(=.*)|(linter\.enabled=false)`).upkeep(),
		key(exempt, `package\.json`, `(?:eslintConfig|xo)\.(?:.*\.)?rules\.([^=]+)=(?:off|0|warn)`).upkeep(),
		key(exempt, `\.eslintignore`, `(ignore=.*)`).upkeep(),
		key(needed, golangci, `linters\.(enable=.*|enable-all=true|default=all)`).upkeep(),
		key(exempt, golangci,
			`(linters\.disable=.*|(?:skip|exclude)-(?:dirs|files)=.*|exclusions\.paths=.*|issues-exit-code=0|`+
				`run\.tests=false)`).upkeep(),
		key(exempt, `\.rubocop(_todo)?\.yml`, `([^=]+\.(?:enabled=false|exclude=.*)|DisabledByDefault=true)`).upkeep(),
		key(exempt, `Cargo\.toml`, `lints\.([^=]+=allow)`).upkeep(),
		key(needed, maven+`|`+gradle+`|`+dotnet,
			`((?:failOnWarnings?|allWarningsAsErrors|warningsAsErrors|TreatWarningsAsErrors)(?:\.set)?=true|`+
				`nullable=enable)|[^=]*=(-Werror)`),
		key(exempt, maven+`|`+gradle,
			`((?:checkstyle|spotbugs|pmd|spotless\.check)\.skip=true|(?:failOnViolation|abortOnError)=false)`),
		key(exempt, dotnet, `(NoWarn=\w+|RunAnalyzers\w*=false)`).upkeep(),
	}
})

type fileSwitch struct{ file, line *lazyregexp.Regexp }

// fileSwitches are the lines that turn a tool off for a whole file. Those that name
// one rule are everyday upkeep, and are left out.
var fileSwitches = []fileSwitch{
	{re(`\.([cm]?[jt]sx?|vue|svelte)$`),
		re(`(?m)^[ \t]*(//|/\*+)[ \t]*(@ts-nocheck\b|@noflow\b|biome-ignore-all lint:|deno-lint-ignore-file$)|` +
			`^/\*\s*((es|ox)lint-disable|tslint:disable)\s*(--.*)?\*/`)},
	{re(`\.pyi?$`), re(`(?mi)^# *((ruff|flake8) *: *noqa *(#.*|-.*)?$|mypy:.*ignore[-_]errors *(,|$|= *true)|` +
		`type: *ignore *$|pylint: *(skip-file|disable *= *all)|pyre-ignore-all-errors)`)},
	{re(`\.go$`), re(`(?m)^// ?nolint\b.*\n(//.*\n)*package |^package \w+ // ?nolint\b|^//lint:file-ignore`)},
	{re(`\.rs$`), re(`(?m)^#!\[allow\([^)]*\b(warnings|unused|clippy::all)\s*[,)]`)},
	{re(`\.rb$`), re(`(?m)^# *(rubocop: *(disable|todo) all|typed: ignore)\b`)},
	{re(`\.(java|kts?)$`), re(`(?mi)^@(file:)?Suppress(Warnings)?\("(all|warnings)"\)`)},
	{re(`\.cs$`), re(`(?m)^#(pragma warning disable|nullable disable) *$`)},
}

// switchedOn ends a switch, which then covers only part of its file.
var switchedOn = re(`eslint-enable|rubocop: *enable all|pylint: *enable *= *all|#pragma warning restore|` +
	`#nullable (restore|enable)`)
