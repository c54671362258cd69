package safetext

import (
	"encoding/base64"
	"strings"
	"testing"
)

func TestNamesSecret(t *testing.T) {
	for name, want := range map[string]bool{
		"AZURE_OPENAI_API_KEY": true, "PGPASSWORD": true, "AWS_SECRET_ACCESS_KEY": true, "hf_token": true,
		"API_KEY2":      true,
		"Authorization": true, "X-Api-Key": true, "COSMOS_PRIMARY_KEY": true, "VERCEL_PROTECTION_BYPASS": true,
		"API_KEY_FILE": false, "GIT_AUTHOR_NAME": false, "SSH_AUTH_SOCK": false, "TOKENIZERS_PARALLELISM": false,
		"PWD":         false,
		"AUTH_REGION": false, "TOKEN_MODEL": false, "MAX_TOKEN_LIMIT": false, "PRIMARY_KEY": false, "BYPASS": false,
	} {
		if NamesSecret(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestMaskHidesTheEnvironmentsSecrets(t *testing.T) {
	t.Cleanup(func() { learnedValues.Store(nil) })
	LearnEnvironment([]string{
		"SOME_TOKEN=made/up+value", "SOME_DATABASE=postgres://me:made-up-word@db/shop", "DB_PASSWORD=postgres",
		"STAGE=staging-eu",
	})
	got := Mask("MADE/UP+VALUE made%2Fup%2Bvalue made-up-word made/up+v ... postgres staging-eu")
	if want := "[redacted] [redacted] [redacted] [redacted] ... postgres staging-eu"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestAValueIsHiddenInAnyStringLiteral(t *testing.T) {
	for value, literal := range map[string]string{
		`made'up-word`: `made\'up-word`, `made"up\word`: `made"up\\word`, `made'up"word`: `made\'up"word`,
	} {
		if got := (Values{}).With(value).Mask("got '" + literal + "'"); got != "got '[redacted]'" {
			t.Errorf("%s: %s", value, got)
		}
	}
}

func TestNoCutLeavesPartOfALearnedValue(t *testing.T) {
	t.Cleanup(func() { learnedValues.Store(nil) })
	secret := strings.Repeat("ZZZ ", 40) + "Z"
	Learn(secret)
	for at := range 500 {
		text := strings.Repeat("a", at) + secret + strings.Repeat("b", 500-at)
		if got := Head(text) + Around(text, 300, 301) + Tail(text, 300); strings.Contains(got, "Z") {
			t.Fatalf("at %d: %s", at, got)
		}
	}
}

func TestMaskAnswer(t *testing.T) {
	for given, want := range map[string]string{
		`{"password": "made-up-9", "n": 1.0}`:       `{"password":"[redacted]","n":1.0}`,
		`["f(api_key='YOUR_KEY', token=next_one)"]`: `["f(api_key='YOUR_KEY', token=next_one)"]`,
	} {
		if got, held := MaskAnswer([]byte(given)); string(got) != want || held != (given != want) {
			t.Errorf("%s: got %s, %v", given, got, held)
		}
	}
}

func TestAValueIsHiddenWhereverItStandsInBase64(t *testing.T) {
	const secret = "made-up>>>value???"
	values := Values{}.With(secret)
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		for _, user := range []string{"", "a:", "ab:", "abc:"} {
			masked := values.Mask(encoding.EncodeToString([]byte(user + secret + "\n")))
			before, after, isMasked := strings.Cut(masked, redacted)
			if !isMasked || len(before) > encoding.EncodedLen(len(user)) || len(after) > 4 {
				t.Errorf("after %q: got %q", user, masked)
			}
		}
	}
}
