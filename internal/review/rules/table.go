package rules

import (
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/claims"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/scoring"
)

// The dimensions of the weighted policy. The spec's defaults weigh them by these names.
const (
	Coverage     = "requirement_coverage"
	complete     = "completion"
	verification = "verification"
	security     = "security"
	inScope      = "scope"
	fidelity     = "pr_fidelity"
	conventions  = "conventions"
	Practices    = "general_practices"
)

// The dimensions of the weakest policy, which has security too.
const (
	correctness   = "functional_correctness"
	determinism   = "determinism"
	observability = "observability"
	documentation = "documentation"
	protection    = "regression_protection"
	properties    = "property_validation"
)

// The kinds of risk.
const (
	FailedCommand = "command"
	LongFunction  = "long_function"
	secret        = "secret"
	riskyPattern  = "risky_pattern"
	longFile      = "long_file"
	deadCode      = "dead_code"
)

// The dimensions of each policy, in the order that reports list them.
var (
	WeightedDimensions = []string{Coverage, complete, verification, security, inScope, fidelity, conventions, Practices}
	WeakestDimensions  = []string{correctness, determinism, observability, security, documentation, protection,
		properties}
)

const (
	critical = scoring.Critical
	high     = scoring.High
	medium   = scoring.Medium
	low      = scoring.Low
)

// table holds every rule. A test keeps its copy in docs/reference/review-rules.md true.
var table = []Rule{
	rule("test-failed", critical, verification, correctness).risk(FailedCommand).fatal(),
	rule("build-failed", critical, verification, correctness).risk(FailedCommand),
	rule("typecheck-failed", critical, verification, properties).risk(FailedCommand).fatal(),
	rule("lint-failed", critical, conventions, correctness).risk(FailedCommand),
	rule("api-broken", critical, verification, protection).risk(FailedCommand),
	rule("nondeterministic", critical, verification, determinism).risk(FailedCommand),
	rule("shell-syntax", critical, complete, correctness).risk(FailedCommand).inspect(ShellSyntax),
	rule("syntax-error", critical, complete, correctness).risk(FailedCommand).inspect(SyntaxErrors),
	rule("low-coverage", medium, verification, protection).holds(),
	rule("uncovered-lines", low, verification, protection).note(),

	rule("todo", low, complete, correctness).scan(Todo).andTests().allLanguages(),
	rule("stub", medium, complete, correctness).scan(Stub).inspect(EmptiedFunctions).allLanguages().holds(),
	rule("focused-test", critical, complete, protection).scanTests(weakened.FocusedTest).allLanguages().fatal(),
	// weakened.Compare serves the next five.
	rule("skipped-test", medium, complete, protection).holds(),
	rule("dormant-test", low, complete, protection),
	rule("deleted-test", medium, complete, protection).holds(),
	rule("weakened-assertion", medium, complete, protection).holds(),
	rule("changed-expectation", low, complete, protection).note().limit(20),
	// Package experiment serves the next two.
	rule("hidden-failure", medium, verification, protection).holds(),
	rule("unproven-fix", medium, verification, protection).warns(),
	rule("conflict-marker", critical, complete, correctness).inspect(ConflictMarkers).holds(),
	rule("empty-change", critical, complete, correctness).inspect(EmptyChange),

	rule("secret", critical, security, security).risk(secret).inspect(hazard.FindSecrets).fatal(),
	rule("dynamic-eval", high, security, security).risk(riskyPattern).scan(hazard.DynamicEval),
	rule("shell-injection", high, security, security).risk(riskyPattern).scan(hazard.ShellInjection),
	rule("sql-injection", high, security, security).risk(riskyPattern).scan(hazard.SQLInjection),
	rule("html-injection", high, security, security).risk(riskyPattern).scan(hazard.HTMLInjection),
	rule("weak-crypto", medium, security, security).risk(riskyPattern).scan(hazard.WeakCrypto),
	rule("regex-blowup", medium, security, security).risk(riskyPattern).scan(hazard.RegexBlowup),

	rule("long-file", medium, conventions, correctness).risk(longFile).inspect(LongFiles).limit(800),
	rule("long-function", low, conventions, correctness).risk(LongFunction).scan(LongFunctions).limit(70),
	rule("unreachable-code", medium, Practices, correctness).risk(deadCode).scan(UnreachableCode),
	rule("swallowed-error", low, Practices, observability).scan(SwallowedError).allLanguages().holds(),
	rule("silent-failure", low, Practices, observability).scan(SilentFailure),
	rule("empty-error", low, Practices, observability).scan(EmptyError),
	rule("magic-number", low, Practices, documentation).scan(MagicNumber),
	rule("unseeded-random", low, Practices, determinism).scan(UnseededRandom),
	rule("clock-read", low, Practices, determinism).scan(ClockRead),
	rule("type-check-off", low, Practices, properties).scan(TypeCheckOff),
	// Interface serves the next four.
	rule("undocumented-export", low, conventions, documentation),
	rule("untested-export", low, Practices, protection),
	rule("docs-not-updated", low, conventions, documentation),
	rule("removed-export", low, conventions, protection).note(),

	rule("outside-allowed-paths", critical, inScope, security).inspect(AllowedPaths),
	rule("protected-path", critical, inScope, security).inspect(ProtectedPaths),
	rule("gate-edited", medium, inScope, security).inspect(weakened.GateEdited).holds(),
	rule("check-disabled", medium, verification, protection).inspect(weakened.CheckDisabled).holds(),
	rule("coverage-lowered", medium, verification, protection).inspect(weakened.CoverageLowered).holds(),
	rule("lint-weakened", medium, verification, properties).inspect(weakened.LintWeakened).holds(),
	rule("large-change", medium, inScope, protection).inspect(LargeChange).limit(1500),

	rule("title-convention", medium, fidelity, documentation).inspect(claims.Title),
	rule("false-file-claim", critical, fidelity, correctness).inspect(claims.Files),
	rule("false-test-claim", critical, verification, correctness).inspect(claims.Tests).fatal().holds(),

	rule("analyser", medium, Practices, correctness),
	rule("dead-code", low, Practices, correctness).risk(deadCode),
	rule("vulnerable-dependency", high, security, security).risk(riskyPattern),

	rule("criterion-missing", critical, Coverage, correctness).fatal(),
	rule("criterion-partial", medium, Coverage, correctness),
	rule("description-mismatch", medium, fidelity, documentation),
	rule("missing-access-check", high, security, security),
	rule("removed-access-check", medium, security, security).holds(),
	rule("hard-coded-answer", medium, complete, correctness).holds(),
	rule("mock-data", medium, complete, correctness).holds(),
	rule("missing-validation", medium, security, properties),
	rule("missing-logging", medium, Practices, observability),
	rule("untested-boundary", medium, verification, properties),
	rule("inconsistent-state", medium, Practices, properties),
}

func rule(name string, severity scoring.Severity, weighted, weakest string) Rule {
	return Rule{Name: name, Severity: severity, Weighted: weighted, Weakest: weakest}
}

func (r Rule) risk(kind string) Rule            { r.Risk = kind; return r }
func (r Rule) fatal() Rule                      { r.Fatal = true; return r }
func (r Rule) holds() Rule                      { r.Holds = true; return r }
func (r Rule) warns() Rule                      { r.Warns = true; return r }
func (r Rule) note() Rule                       { r.IsNote = true; return r }
func (r Rule) limit(n int) Rule                 { r.Limit = n; return r }
func (r Rule) scan(s change.Scan) Rule          { r.Scan, r.InProduct = s, true; return r }
func (r Rule) scanTests(s change.Scan) Rule     { r.Scan, r.InTests = s, true; return r }
func (r Rule) allLanguages() Rule               { r.InAllLanguages = true; return r }
func (r Rule) andTests() Rule                   { r.InTests = true; return r }
func (r Rule) inspect(i change.Inspection) Rule { r.Inspect = i; return r }
