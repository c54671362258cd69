package results

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/system/imports"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/spec"
)

// A fingerprint is written as "argate:INPUT:TARGET:URL". The parts are separate
// hashes, so that a job which lacks the target or its variables can check the
// others. The short form of the first release is one hash of all three. A fourth part,
// ":SCRIPTS", covers the target's code, and a fifth, ":CHECKOUT", the other files that it may read.
const (
	fingerprintPrefix = "argate:"
	partDigits        = 12
	shortDigits       = 16
)

// A fingerprint holds hashes of what decides an answer. An empty part is unknown.
type fingerprint struct{ input, target, url, scripts, checkout string }

func (f fingerprint) String() string {
	return fingerprintPrefix + f.input + ":" + f.target + ":" + f.url +
		strings.TrimRight(":"+f.scripts+":"+f.checkout, ":")
}

func parseFingerprint(text string) (fingerprint, bool) {
	rest, hasPrefix := strings.CutPrefix(text, fingerprintPrefix)
	if !hasPrefix {
		return fingerprint{}, false
	}
	input, rest, _ := strings.Cut(rest, ":")
	target, rest, _ := strings.Cut(rest, ":")
	url, rest, _ := strings.Cut(rest, ":")
	scripts, checkout, _ := strings.Cut(rest, ":")
	f := fingerprint{input, target, url, scripts, checkout}
	isPart := func(part string) bool { return isHex(part, partDigits) }
	return f, isPart(input) && isPart(target) && isPart(url) && (scripts == "" || isPart(scripts)) &&
		(checkout == "" || isPart(checkout)) && !strings.HasSuffix(text, ":")
}

func isHex(text string, digits int) bool {
	return len(text) == digits && strings.Trim(text, "0123456789abcdef") == ""
}

// Fingerprints identify what a spec's cases ask, and of which target. Time
// limits, retries, keys and the folder of the checkout are no part of that.
type Fingerprints struct {
	// target is empty if the spec has none, and url also if a variable is not set.
	target, url string
	// These are set only by WithScripts and WithCheckout.
	scripts, checkout string
	// shortTarget is the target's share of a short fingerprint.
	shortTarget [sha256.Size]byte
}

// NewFingerprints returns those of a target, which may be nil. The URL's variables
// come from getenv, as ${BASE_URL} may lead to staging today and production tomorrow.
func NewFingerprints(e *spec.Endpoint, getenv func(string) string) Fingerprints {
	if e == nil {
		return Fingerprints{}
	}
	describe := func(url string) []byte {
		text := fmt.Appendf(nil, "%q",
			[]any{e.Type, e.Command, url, e.Headers, e.Model, e.System, e.Parameters, e.Method, e.Body, e.Reply})
		if w := e.Worker; w.Language != "" {
			text = fmt.Appendf(text, "%q", []string{w.Language, w.File, w.Function, w.Line})
		}
		for _, t := range e.Tools {
			text = fmt.Appendf(text, "%q %d", []any{t.Name, t.Description, t.Parameters, t.Returns, t.Command},
				e.MaxSteps)
			if t.Strict {
				text = append(text, " strict"...)
			}
		}
		return text
	}
	f := Fingerprints{
		target:      hash(describe(e.URL), partDigits),
		shortTarget: sha256.Sum256(describe(os.Expand(e.URL, getenv))),
	}
	isKnown := true
	url := template.Variable.ReplaceAllStringFunc(e.URL, func(reference string) string {
		value := strings.TrimSpace(getenv(strings.Trim(reference, "${}")))
		isKnown = isKnown && value != ""
		return value
	})
	if isKnown {
		f.url = hash([]byte(url), partDigits)
	}
	return f
}

// WithScripts adds the code of a spec's Target as it is now: the files that its commands and tools name
// or import, and its [RunnerCode].
func (f Fingerprints) WithScripts(s *spec.Spec) Fingerprints {
	e := s.Target
	digests := digestOfCode(cmp.Or(e.Command, e.Worker.Line), e.Dir, e.Worker.Files(e.Dir)...) +
		process.ScriptDigest("", e.Dir, RunnerCode(s)...)
	for _, tool := range e.Tools {
		digests += digestOfCode(tool.Command, e.Dir)
	}
	if digests != "" {
		f.scripts = hash([]byte(digests), partDigits)
	}
	return f
}

func digestOfCode(line, dir string, paths ...string) string {
	imported := imports.Of(append(process.Scripts(line, dir), paths...), dir)
	return process.ScriptDigest(line, dir, append(paths, imported...)...)
}

// WithCheckout adds the ID of the state of the other files that the target may read.
func (f Fingerprints) WithCheckout(id string) Fingerprints {
	f.checkout = id
	return f
}

// CheckoutOf returns that ID from a recorded fingerprint.
func CheckoutOf(recorded string) string {
	parts, _ := parseFingerprint(recorded)
	return parts.checkout
}

// IsOfOtherScripts reports whether the scripts were edited after a fingerprint was recorded.
func (f Fingerprints) IsOfOtherScripts(recorded string) bool {
	parts, _ := parseFingerprint(recorded)
	return parts.scripts != "" && parts.scripts != f.scripts
}

// Of returns the fingerprint to record with an answer to a request. The target
// and its variables must be known.
func (f Fingerprints) Of(r spec.Request) string { return f.parts(r).String() }

// OfIgnoringVars is [Fingerprints.Of] for an answer of code that cannot read the case's vars.
func (f Fingerprints) OfIgnoringVars(r spec.Request) string {
	parts := f.parts(r)
	parts.input = inputIgnoringVars(r)
	return parts.String()
}

// inputIgnoringVars differs from the hash of a request with no vars, which adding one makes stale.
func inputIgnoringVars(r spec.Request) string {
	r.Vars = nil
	return hash(append(describeRequest(r), " with any vars"...), partDigits)
}

// Match reports whether a recorded fingerprint, in either form, is that of a request.
// It leaves the files aside, which another job may have built for itself.
func (f Fingerprints) Match(recorded string, r spec.Request) bool {
	parts, hasParts := parseFingerprint(recorded)
	if !hasParts {
		return recorded == f.short(r)
	}
	if parts.scripts, parts.checkout = f.scripts, f.checkout; parts.input == inputIgnoringVars(r) {
		parts.input = f.parts(r).input
	}
	return parts == f.parts(r)
}

// AreOneSystem reports whether two targets get the same request for every case, at the same place.
func AreOneSystem(s *spec.Spec, a, b *spec.Endpoint, getenv func(string) string) bool {
	ofA, ofB := NewFingerprints(a, getenv), NewFingerprints(b, getenv)
	for i := range s.Cases {
		if c := &s.Cases[i]; ofA.Of(s.Request(c, a)) != ofB.Of(s.Request(c, b)) {
			return false
		}
	}
	return ofA == ofB
}

func (f Fingerprints) parts(r spec.Request) fingerprint {
	parts := fingerprint{target: f.target, url: f.url, scripts: f.scripts, checkout: f.checkout}
	if !r.IsEmpty() {
		parts.input = hash(describeRequest(r), partDigits)
	}
	return parts
}

func (f Fingerprints) short(r spec.Request) string {
	return hash(fmt.Appendf(nil, "%x %s", f.shortTarget, describeRequest(r)), shortDigits)
}

// describeRequest adds nothing for what is not set, so that stored fingerprints still match.
func describeRequest(r spec.Request) []byte {
	text := fmt.Appendf(nil, "%q %q%s", r.Input.Text, r.Input.JSON, r.Input.Files.Digest())
	for _, turn := range r.FollowUps {
		text = fmt.Appendf(text, " then %q %q%s", turn.Text, turn.JSON, turn.Files.Digest())
	}
	if r.System != "" || len(r.Vars) > 0 {
		text = fmt.Appendf(text, " with %q %s", r.System, r.Vars.JSON())
	}
	if r.Roster != "" {
		text = fmt.Appendf(text, " among %s", r.Roster)
	}
	return text
}

func hash(text []byte, digits int) string {
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:digits/2])
}

// fingerprint reads the key if argate run wrote it, and ignores a user's own.
func (r *rowReader) fingerprint(value jsontext.Value) error {
	text := onlyText(value)
	if _, ok := parseFingerprint(text); ok || isHex(text, shortDigits) && isShortFormRow(r.record) {
		r.result.Fingerprint = text
		r.result.File, r.result.Line = r.record.File, r.record.Line
	}
	return nil
}

// shortFormKeys are all the keys that were ever written beside a short fingerprint.
var shortFormKeys = []string{
	"id", "trial", "planned_trials", "response", "thinking", "tool_calls", "error", "passed", "scores",
	"latency_ms", "cost_usd", "input_tokens", "output_tokens", "model", "fingerprint",
}

// isShortFormRow tells argate's row from that of a user who also keeps 16 hex digits.
func isShortFormRow(record rows.Record) bool {
	fields := record.Fields
	hasOtherKey := slices.ContainsFunc(fields, func(f rows.Field) bool {
		return !slices.Contains(shortFormKeys, f.Name)
	})
	return !record.CSV && !hasOtherKey && fields.Has("trial") && (fields.Has("latency_ms") || fields.Has("error"))
}
