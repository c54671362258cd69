package safetext

import (
	"encoding/base64"
	"html"
	"net/url"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
)

const (
	// shortestWord keeps a port, or a dummy key such as "none", from being blanked out of every text.
	shortestWord = 8
	// shortestLine is for the lines of a secret that has several, such as a private key.
	shortestLine = 20
)

var (
	secretName = lazyregexp.New(
		`(?i)(keys?|token|secrets?|pass(word|wd|phrase)?|credentials?|creds|auth(orization)?|cookie|_pwd|_pat|` +
			`_dsn)\d*([_-]|$)`)
	settingName = lazyregexp.New(
		`(?i)_(file|path|dir|sock|url|host|name|type|mode|method|provider|region|model|limit|format|scheme|domain)$|` +
			`(cache|public|project|partition|sort)_key$|^((primary|foreign)_key|hotkey|turkey|monkey|bypass|compass)$`)
	keyShape = lazyregexp.New(`^[\w+/=-]{20,}$`)
	// standIns are what everybody sets a variable to that needs no real secret.
	standIns = strings.Fields("password postgres changeme disabled required optional undefined placeholder")
)

// NamesSecret reports whether a variable or a header is named like a secret.
// API_KEY is, and API_KEY_FILE and GIT_AUTHOR_NAME are not.
func NamesSecret(name string) bool {
	return secretName.MatchString(name) && !settingName.MatchString(name)
}

// Values are texts to hide, in each of their spellings.
type Values []string

// With returns v and more values, each in either letter case and as a URL, a string literal or base64 would
// spell it.
func (v Values) With(values ...string) Values {
	v = slices.Clone(v)
	for _, value := range values {
		value = strings.TrimSpace(value)
		if len(value) < shortestWord && (!looksGenerated(value) || strings.Trim(value, "0123456789.") == "") {
			continue
		}
		quoted, _ := jsontext.AppendQuote(nil, value) // Bytes that are not UTF-8 are replaced.
		inJSON := string(quoted[1 : len(quoted)-1])
		v = append(v, strings.ToUpper(value), strings.ToLower(value))
		v = append(v, value, url.QueryEscape(value), url.PathEscape(value), inJSON,
			strings.ReplaceAll(inJSON, "/", `\/`))
		escaped := strings.ReplaceAll(value, `\`, `\\`)
		v = append(v, escaped, strings.ReplaceAll(escaped, "'", `\'`), strings.ReplaceAll(inJSON, "'", `\'`))
		v = append(v, inBase64(value)...)
		for line := range strings.Lines(value) {
			if line = strings.TrimSpace(line); len(line) >= shortestLine {
				v = append(v, line)
			}
		}
	}
	slices.Sort(v)
	return slices.Compact(v)
}

// inBase64 returns the letters that value alone decides, wherever it stands in a longer text that is encoded.
func inBase64(value string) (spellings []string) {
	const bitsPerLetter = 6
	for offset := range 3 {
		text := append(make([]byte, offset), value...)
		first, end := (8*offset+bitsPerLetter-1)/bitsPerLetter, 8*len(text)/bitsPerLetter
		spellings = append(spellings,
			base64.StdEncoding.EncodeToString(text)[first:end], base64.URLEncoding.EncodeToString(text)[first:end])
	}
	return spellings
}

// Mask is like the function [Mask], and hides v too.
func (v Values) Mask(text string) string {
	return redact(text, span{0, len(text)}, append(findSecrets(text), v.find(text)...))
}

// MaskPage hides the learned values in HTML. It looks for no shapes, which markup may have by chance.
func MaskPage(page string) string {
	values := slices.Clone(learned())
	for _, value := range learned() {
		// As html/template writes it, in text and in a link.
		values = append(values, strings.ReplaceAll(html.EscapeString(value), "+", "&#43;"))
	}
	return redact(page, span{0, len(page)}, values.find(page))
}

func (v Values) find(text string) (found []span) {
	for _, value := range v {
		for at := 0; ; {
			i := strings.Index(text[at:], value)
			if i < 0 {
				break
			}
			at += i + len(value)
			found = append(found, span{at - len(value), at})
		}
	}
	return append(found, v.findShortened(text)...)
}

// findShortened finds the start of a value that another program cut short with dots, as jq does in its errors.
func (v Values) findShortened(text string) (found []span) {
	for at := 0; len(v) > 0; {
		i := strings.Index(text[at:], "...")
		if i < 0 {
			break
		}
		before := strings.TrimRight(text[:at+i], " ")
		at = len(text) - len(strings.TrimLeft(text[at+i:], "."))
		for _, value := range v {
			for size := min(len(value), len(before)); size >= shortestWord; size-- {
				if strings.HasSuffix(before, value[:size]) {
					found = append(found, span{len(before) - size, len(before)})
					break
				}
			}
		}
	}
	return found
}

func (v Values) longest() (length int) {
	for _, value := range v {
		length = max(length, len(value))
	}
	return length
}

// Like the environment that they come from, the learned values belong to the whole process. They only grow.
var (
	learnedValues atomic.Pointer[Values]
	learning      sync.Mutex
)

func learned() Values {
	if values := learnedValues.Load(); values != nil {
		return *values
	}
	return nil
}

// Learn makes every function of this package hide values, whatever their shape.
func Learn(values ...string) {
	values = slices.DeleteFunc(slices.Clone(values), func(value string) bool {
		return slices.Contains(standIns, strings.ToLower(value))
	})
	learning.Lock()
	defer learning.Unlock()
	learnedValues.Store(new(learned().With(values...)))
}

// LearnEnvironment learns, from NAME=value entries, the values that are named like
// a secret and the passwords in URLs.
func LearnEnvironment(entries []string) {
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if NamesSecret(name) {
			Learn(value)
		}
		if address, err := url.Parse(value); err == nil {
			if password, isSet := address.User.Password(); isSet {
				Learn(password)
			}
		}
	}
}

// LearnSent learns a variable that is sent to a server, unless it looks like a plain setting, such as a stage.
func LearnSent(name, value string) {
	value = strings.TrimSpace(value)
	if NamesSecret(name) || strings.Contains(strings.ToLower(name), "session") ||
		keyShape.MatchString(value) && strings.ContainsAny(value, "0123456789") {
		Learn(value)
	}
}

// LearnedIn returns the learned values that text holds.
func LearnedIn(text string) []string {
	return slices.DeleteFunc(slices.Clone(learned()), func(value string) bool { return !strings.Contains(text, value) })
}
