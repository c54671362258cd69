package hazard

import (
	"cmp"
	"context"
	"encoding/base64"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/rs/zerolog"
	"github.com/zricethezav/gitleaks/v8/config"
	"github.com/zricethezav/gitleaks/v8/detect"
	"github.com/zricethezav/gitleaks/v8/logging"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// A secret is one credential in a text.
type secret struct {
	kind, value string
	// match is the value with the text that gave it away.
	match string
	// line counts from 0.
	line int
}

// secretScan returns the secrets in some text of a file, in order.
func secretScan(ctx context.Context, path, text string) []secret {
	found, detector := urlPasswords(path, text), detectorFor(text)
	// gitleaks skips lock files, images and vendored code for their checksums and
	// encoded data. Yet a token can land in one, so those known by prefix count.
	isNoisy := slices.ContainsFunc(detector.Config.Allowlists, func(list *config.Allowlist) bool {
		return list.PathAllowed(path)
	})
	if isNoisy {
		path = ""
	}
	// The last newline keeps gitleaks from placing a match on the last line wrongly.
	fragment := detect.Fragment{Raw: text + "\n", FilePath: path} //nolint:staticcheck // v8 takes no other type.
	for _, f := range detector.DetectContext(ctx, fragment) {
		before, _, _ := strings.Cut(f.Match, f.Secret)
		isKnownByPrefix := before == "" && strings.Trim(f.Secret, "0123456789abcdef") != ""
		if f.Secret != "" && !isSampleJWT(f.Secret) && !lookupKey.MatchString(f.Match) &&
			(!isNoisy || isKnownByPrefix) {
			found = append(found, secret{f.RuleID, f.Secret, f.Match, f.StartLine + strings.Count(before, "\n")})
		}
	}
	slices.SortFunc(found, func(a, b secret) int {
		return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.kind, b.kind), cmp.Compare(a.value, b.value))
	})
	return found
}

var (
	urlWithPassword = lazyregexp.New(`://([^\s:/@"'\x60]*):([^\s/?#"'\x60]+)@([\w.-]+)`)
	// A placeholder is a template, a mask, or a word that stands for a password.
	placeholder = lazyregexp.New(`(?i)[{}<>()\[\]]|^\$|^%[a-z]$|^%\w+%$|\*\*|\.\.\.|…|xxx|pass|p[a@]ssw|pwd|secret|` +
		`token|change.?(me|it)|example|sample|dummy|fake|test|your|redacted|placeholder|hunter2|^(abc)?123`)
	// A lookupKey is a name made of words, as in key := "float32-slice".
	lookupKey = lazyregexp.New(`^key\W+[a-z]+\d{0,2}([-_.][a-z]+\d{0,2})+\W*$`)
	// No real service is at a host that is local or kept for documentation.
	unrealHost = lazyregexp.New(`(?i)^(localhost|host(name)?|127\.[\d.]+|0\.0\.0\.0)$|(^|\.)example\.(com|org|net)$|` +
		`\.(example|test|invalid|localhost)$`)
)

func urlPasswords(path, text string) []secret {
	var found []secret
	line, counted := 0, 0
	for _, at := range urlWithPassword.FindAllStringSubmatchIndex(text, -1) {
		user, password, host := text[at[2]:at[3]], text[at[4]:at[5]], text[at[6]:at[7]]
		if len(password) < 6 || password == user || placeholder.MatchString(password) || unrealHost.MatchString(host) {
			continue
		}
		if isDevelopmentPassword(path, password, host) {
			continue
		}
		line, counted = line+strings.Count(text[counted:at[0]], "\n"), at[0]
		found = append(found, secret{"password-in-url", password, text[at[0]:at[1]], line})
	}
	return found
}

var (
	composeFile = lazyregexp.New(`(?:^|/)(?:docker-)?compose(?:[.-][\w.-]+)?\.ya?ml$`)
	// wordsAndNumber is a password that a person made up to be remembered, such as "shop_dev2".
	wordsAndNumber = lazyregexp.New(`^(?:[A-Z]?[a-z]{2,}[-_.]?){1,4}\d{0,4}!?$`)
)

// isDevelopmentPassword reports whether a compose file gives one of its own services a made-up password.
func isDevelopmentPassword(path, password, host string) bool {
	isService := !strings.Contains(host, ".") || host == "host.docker.internal"
	return composeFile.MatchString(path) && !strings.Contains(filepath.Base(path), "prod") &&
		isService && wordsAndNumber.MatchString(password)
}

// isSampleJWT reports whether a token has the claims of the one that jwt.io shows.
func isSampleJWT(token string) bool {
	_, rest, _ := strings.Cut(token, ".")
	payload, _, _ := strings.Cut(rest, ".")
	claims, err := base64.RawURLEncoding.DecodeString(payload)
	return err == nil && strings.HasPrefix(string(claims), `{"sub":"1234567890","name":"John Doe"`)
}

// ExcerptWithoutSecrets hides secrets before it cuts, because half a secret is not recognised.
func ExcerptWithoutSecrets(text string) string {
	return safetext.Head(HideSecrets(strings.TrimSpace(text)))
}

// HideSecrets replaces the secrets in a message, a line of code or a command's output.
func HideSecrets(text string) string {
	if text == "" {
		return ""
	}
	var values []string
	// A message quotes code as a Go string, and gitleaks does not see through \".
	for _, s := range secretScan(context.Background(), "", strings.ReplaceAll(text, `\"`, `"`)) {
		values = append(values, s.value)
	}
	return safetext.Mask(hider(values)(text))
}

// hider returns a function that replaces secrets. The longest goes first, since one may hold another.
func hider(values []string) func(string) string {
	slices.SortFunc(values, func(a, b string) int { return cmp.Compare(len(b), len(a)) })
	var pairs []string
	for _, value := range values {
		pairs = append(pairs, value, redacted)
	}
	return strings.NewReplacer(pairs...).Replace
}

func (s secret) evidence() string {
	return HideSecrets(strings.TrimSpace(strings.ReplaceAll(s.match, s.value, redacted)))
}

const redacted = "[redacted]"

// gitleaks holds the built-in rules, which nothing in a change can turn off. To compile them
// all takes longer than the rest of a small review, so each waits for a text with its keyword.
var gitleaks struct {
	sync.Mutex
	waiting  config.ViperConfig
	detector *detect.Detector
}

// detectorFor returns a detector with every rule that could match a text.
func detectorFor(text string) *detect.Detector {
	gitleaks.Lock()
	defer gitleaks.Unlock()
	if gitleaks.detector == nil {
		logging.Logger = zerolog.Nop()
		must(toml.Unmarshal([]byte(config.DefaultConfig), &gitleaks.waiting))
	}
	text = strings.ToLower(text)
	isInText := func(keyword string) bool { return strings.Contains(text, strings.ToLower(keyword)) }
	due, rules := gitleaks.waiting, gitleaks.waiting.Rules
	due.Rules, gitleaks.waiting.Rules = nil, rules[:0]
	for _, rule := range rules {
		if len(rule.Keywords) == 0 || slices.ContainsFunc(rule.Keywords, isInText) {
			due.Rules = append(due.Rules, rule)
		} else {
			gitleaks.waiting.Rules = append(gitleaks.waiting.Rules, rule)
		}
	}
	if old := gitleaks.detector; old == nil || due.Rules != nil {
		compiled, err := due.Translate()
		if must(err); old != nil {
			maps.Copy(compiled.Rules, old.Config.Rules)
			maps.Copy(compiled.Keywords, old.Config.Keywords)
		}
		gitleaks.detector = detect.NewDetector(compiled)
		gitleaks.detector.IgnoreGitleaksAllow = true
	}
	return gitleaks.detector
}

func must(err error) {
	if err != nil {
		panic(err) // The rules are compiled in.
	}
}
