package process

import (
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
)

const (
	// shortestSecret keeps a port, or a dummy key such as "none", from being
	// blanked out of every answer.
	shortestSecret = 8
	// shortestLine is for the lines of a secret that has several, such as a private key.
	shortestLine = 20
)

var (
	secretName = regexp.MustCompile(
		`(?i)(keys?|token|secrets?|pass(word|wd|phrase)?|credentials?|creds|auth(orization)?|cookie|_pwd|_pat|_dsn)\d*([_-]|$)`)
	settingName = regexp.MustCompile(`(?i)_(file|path|dir|sock|url|host|name|type|mode|method|provider)$`)
)

// NamesSecret reports whether a variable or a header is named like a secret.
// API_KEY is, and API_KEY_FILE and GIT_AUTHOR_NAME are not.
func NamesSecret(name string) bool {
	return secretName.MatchString(name) && !settingName.MatchString(name)
}

// InheritedSecrets returns the secrets that a command finds in its environment:
// the values of variables that are named like one, and the passwords in URLs.
func InheritedSecrets() (values []string) {
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if NamesSecret(name) {
			values = append(values, value)
		}
		if address, err := url.Parse(value); err == nil {
			if password, isSet := address.User.Password(); isSet {
				values = append(values, password)
			}
		}
	}
	return values
}

// Secrets are texts to hide, the longest first, as one may hold another.
type Secrets []string

// With adds values, each in the spellings that a URL or JSON would give it.
func (s Secrets) With(values ...string) Secrets {
	for _, value := range values {
		if value = strings.TrimSpace(value); len(value) < shortestSecret {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value) // Bytes that are not UTF-8 are replaced.
		inJSON := string(quoted[1 : len(quoted)-1])
		s = append(s, value, url.QueryEscape(value), inJSON, strings.ReplaceAll(inJSON, "/", `\/`))
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				s = append(s, line)
			}
		}
	}
	slices.SortStableFunc(s, func(a, b string) int { return len(b) - len(a) })
	return slices.Compact(s)
}

// Hide replaces each secret in text.
func (s Secrets) Hide(text string) string {
	for _, secret := range s {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}

// HideInherited replaces each of the [InheritedSecrets] in what a command wrote.
func HideInherited(text string) string {
	if text == "" {
		return ""
	}
	return Secrets{}.With(InheritedSecrets()...).Hide(text)
}
