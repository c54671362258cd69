package safetext

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	redacted   = "[redacted]"
	pemOpening = "-----BEGIN "

	// tokenStart keeps "task-" from being read as "sk-", yet allows a key after an escaped newline.
	tokenStart = `(?:^|[^A-Za-z0-9]|\\[nrt])`
	label      = `^(?i:api[ _-]?key|accountkey|passw(?:or)?d|secret(?:[_-]access)?(?:[_-]?key)?|token)`
	assignment = label + `[\\"'*]{0,3}[ \t]{0,16}(?::=|=>|[:=])[\s*]{0,16}`
	bareValue  = `([\w!#$%(+./@^~-][^\s"'\x60\\&,;<>]*)`
)

var labelCues = []string{"api_key", "api-key", "api key", "apikey", "accountkey", "passw", "secret", "token"}

// A shape is one kind of secret.
type shape struct {
	cues []string // the pattern runs only on text with one of these, in any case; 3 bytes or more
	// a cue counts only in the last word before a : or =, and the pattern is tried only there
	isLabel bool
	isToken bool               // a cue counts only as it is spelt, and where a word starts
	pattern *lazyregexp.Regexp // its first group is the secret
	accept  func(string) bool  // if set, tells the secret from prose
}

var shapes = [...]shape{
	prefixed(`[\w-]{16,}`, "sk-"), // OpenAI, Anthropic
	prefixed(`\w{20,}`, "ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_"),             // GitHub
	prefixed(`[\w.-]{19,}[\w-]`, "glpat-", "glrt-", "gldt-", "glptt-"),                     // GitLab
	prefixed(`[A-Z0-9]{16,}`, "AKIA", "ASIA"),                                              // AWS
	prefixed(`[\w.-]{19,}[\w-]`, "AIza", "ya29.", "GOCSPX-"),                               // Google
	prefixed(`[\w-]{10,}`, "xoxa-", "xoxb-", "xoxe-", "xoxp-", "xoxr-", "xoxs-", "xapp-"),  // Slack
	prefixed(`[A-Za-z0-9]{16,}`, "sk_live_", "sk_test_", "rk_live_", "rk_test_", "whsec_"), // Stripe
	prefixed(`[A-Za-z0-9]{30,}`, "hf_"),                                                    // Hugging Face
	// Groq, xAI, Perplexity, npm
	prefixed(`[A-Za-z0-9]{30,}`, "gsk_", "xai-", "pplx-", "npm_"),
	prefixed(`[\w-]{20,}\.[\w-]{20,}`, "SG."), // SendGrid
	prefixed(`[\w/+]{30,}`, "hooks.slack.com/"),
	prefixed(`[\w-]{8,}\.[\w-]{2,}\.[\w-]*`, "eyJ"), // JWT
	{
		cues:    []string{"bearer"},
		pattern: lazyregexp.New(`(?i:bearer)\s{1,16}([\w.~+/-]{7,}[\w~+/-]=*)`),
		accept:  looksGenerated,
	},
	{cues: []string{"authorization"}, pattern: lazyregexp.New(`(?i:authorization\W{1,6}basic) ([\w+/]{8,}=*)`)},
	{
		cues:    []string{"api key is", "api_key is", "api-key is", "apikey is", "password is"},
		pattern: lazyregexp.New(`(?i:api[ _-]?key|password) is [*"'\x60]{0,3}` + bareValue),
		accept:  looksGenerated,
	},
	{ // a key with no END line runs to the end of the text
		cues:    []string{pemOpening},
		pattern: lazyregexp.New(`(?s)(` + pemOpening + `[A-Z0-9 ]*PRIVATE KEY.*?(?:-----END [A-Z0-9 ]*-----|$))`),
	},
	{cues: []string{"://"}, pattern: lazyregexp.New(`://[^\s:/@"]*:([^\s/"]+)@`)},
	{cues: labelCues, isLabel: true, pattern: lazyregexp.New(label + `=` + bareValue)},
	{cues: labelCues, isLabel: true, pattern: lazyregexp.New(assignment + `\\?["'\x60]((?:[^"'\x60\\\n]|\\[^"\n])+)`)},
	{cues: labelCues, isLabel: true, pattern: lazyregexp.New(assignment + bareValue), accept: looksGenerated},
}

// prefixed is the shape of a token made of one of the prefixes and then body.
func prefixed(body string, prefixes ...string) shape {
	anyPrefix := strings.ReplaceAll(strings.Join(prefixes, "|"), ".", `\.`)
	return shape{cues: prefixes, isToken: true,
		pattern: lazyregexp.New(tokenStart + `((?:` + anyPrefix + `)` + body + `)`)}
}

// looksGenerated tells a credential from a word: it is very long, or has a
// digit, a symbol or a capital after its first character.
func looksGenerated(value string) bool {
	value = strings.TrimRight(value, ".!?:)*")
	return len(value) >= 20 ||
		len(value) >= 6 && strings.ContainsAny(value[1:], "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^+=_")
}

// Mask replaces well-known shapes of secret, and the values given to [Learn], with "[redacted]".
func Mask(text string) string {
	return redact(text, span{0, len(text)}, findSecrets(text))
}

// A span is a range of bytes.
type span struct{ start, end int }

// redact returns part of text, with each of the secrets that overlaps it replaced.
func redact(text string, part span, secrets []span) string {
	slices.SortFunc(secrets, func(a, b span) int { return cmp.Compare(a.start, b.start) })
	var out strings.Builder
	at := part.start
	for _, secret := range secrets {
		if secret.end <= at || secret.start >= part.end {
			continue
		}
		if secret.start > at || out.Len() == 0 {
			out.WriteString(text[at:max(at, secret.start)])
			out.WriteString(redacted)
		}
		at = min(secret.end, part.end)
	}
	if out.Len() == 0 {
		return text[at:part.end]
	}
	out.WriteString(text[at:part.end])
	return out.String()
}

// findSecrets returns the secrets in text. They may overlap.
func findSecrets(text string) []span {
	return append(findShapes(text, func(*shape, string) bool { return true }), learned().find(text)...)
}

// findShapes returns the secrets of well-known shapes, as far as they count.
func findShapes(text string, counts func(s *shape, value string) bool) []span {
	var secrets []span
	var searched [len(shapes)]int // how far each shape has been looked for
	for at, i := range cuesIn(text) {
		s := &shapes[i]
		if at < searched[i] {
			continue
		}
		if s.isToken {
			at = max(searched[i], at-len(`\n`)) // for tokenStart
		}
		match := s.pattern.FindStringSubmatchIndex(text[at:])
		if match == nil {
			if !s.isLabel {
				searched[i] = len(text)
			}
			continue
		}
		value := span{at + match[2], at + match[3]}
		searched[i] = value.start // A value that is refused may be the next label, as in "secret: password: …".
		if found := text[value.start:value.end]; (s.accept == nil || s.accept(found)) && counts(s, found) {
			secrets, searched[i] = append(secrets, value), value.end
		}
	}
	return secrets
}

// MaskNames returns scores with the secrets in their names masked. It does not change its argument.
func MaskNames(scores map[string]float64) map[string]float64 {
	masked := scores
	for _, name := range slices.Sorted(maps.Keys(scores)) {
		if safe := Mask(name); safe != name {
			masked = maps.Clone(masked)
			masked[safe] = scores[name]
			delete(masked, name)
		}
	}
	return masked
}
