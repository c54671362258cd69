package safetext

import (
	"strings"
	"testing"
)

// filler returns n characters that stand for the random part of a secret.
// Secrets are put together at run time so that no scanner flags this file.
func filler(n int) string { return strings.Repeat("Q7", n)[:n] }

func pemKey(lines int) string {
	return "-----BEGIN RSA PRIVATE" + " KEY-----\n" + strings.Repeat(filler(64)+"\n", lines) + "-----END RSA PRIVATE" +
		" KEY-----"
}

var secrets = []struct{ name, before, secret, after string }{
	{"OpenAI", "", "sk-" + "proj-" + filler(150), ""},
	{"Anthropic", "(", "sk-" + "ant-api03-" + filler(95), ")"},
	{"after an escaped newline", `key\n`, "sk-" + filler(48), ""},
	{"GitHub", "", "ghp_" + filler(36), "."},
	{"GitHub, fine-grained", "", "github_pat_" + filler(82), ""},
	{"GitLab", "", "glpat-" + filler(20), "."},
	{"AWS id", "", "AKIA" + filler(16), ""},
	{"AWS secret", "aws_secret_access_key = ", filler(20) + "/" + filler(19), ""},
	{"Google", "", "AIza" + filler(35), ""},
	{"Slack", "", "xoxb-" + "1234-" + filler(24), ""},
	{"Stripe", "", "sk_live_" + filler(24), ""},
	{"Hugging Face", "", "hf_" + filler(34), ""},
	{"Groq", "", "gsk_" + filler(52), ""},
	{"SendGrid", "", "SG." + filler(22) + "." + filler(43), ""},
	{"Slack webhook", "https://", "hooks.slack.com/" + "services/T0/B0/" + filler(24), ""},
	{"Azure", "AccountKey=", filler(86) + "==", ";Endpoint"},
	{"basic", "Authorization: Basic ", filler(22) + "==", ""},
	{"in a sentence", "Your API key is `", filler(12), "`."},
	{"JWT", "", "eyJ" + filler(30) + "." + filler(900) + "." + filler(43), ""},
	{"bearer", "Authorization: Bearer ", filler(40), ""},
	{"PEM", "", pemKey(26), ""},
	{"URL", "postgres://app:", "p@" + filler(60), "@db.example/x"},
	{"query", "?api_key=", filler(12), "&page=2"},
	{"a word assigned", "PASSWORD=", "swordfish", ""},
	{"after a colon", "password: ", filler(8), ""},
	{"bold label", "**Password:** ", filler(8), ""},
	{"JSON", `{"client_secret": "`, filler(8) + " two " + filler(8), `"}`},
	{"escaped JSON", `{\"token\": \"`, filler(8), `\"}`},
	{"label after a label", "secret: password: ", filler(8), ""},
	{"two shapes at once", "token=", "ghp_" + filler(36), ""},
}

func TestMaskHidesSecrets(t *testing.T) {
	for _, tt := range secrets {
		want := tt.before + redacted + tt.after
		got := Mask(tt.before + tt.secret + tt.after)
		if got != want {
			t.Errorf("%s: got %q, want %q", tt.name, got, want)
		}
		if again := Mask(got + " and " + tt.before + tt.secret + tt.after); again != want+" and "+want {
			t.Errorf("%s: masked twice: %q", tt.name, again)
		}
	}
}

func TestMaskKeepsProse(t *testing.T) {
	for _, text := range []string{
		"", "task-list", "a risk-based-approach-to-things", "password: reset it", "Secret: Always listen.",
		"the bearer of bad news", "Your password is incorrect.", "Basic authentication", "Bearer authentication",
		"max_tokens=100000", "token: 5", "if token == nil",
		"https://example.com:8080/a@b", "Asia and ASIA", "-----BEGIN PUBLIC KEY-----", "token: 这是一个很长很长的普通句子",
	} {
		if got := Mask(text); got != text {
			t.Errorf("Mask(%q) = %q", text, got)
		}
	}
}

func TestMaskHidesAKeyThatIsCutOff(t *testing.T) {
	if got := Mask("Here: " + pemKey(5)[:200]); got != "Here: "+redacted {
		t.Errorf("got %q", got)
	}
}
