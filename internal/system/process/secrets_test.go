package process

import "testing"

func TestNamesSecret(t *testing.T) {
	for name, want := range map[string]bool{
		"AZURE_OPENAI_API_KEY": true, "PGPASSWORD": true, "AWS_SECRET_ACCESS_KEY": true, "hf_token": true, "API_KEY2": true,
		"Authorization": true, "X-Api-Key": true,
		"API_KEY_FILE": false, "GIT_AUTHOR_NAME": false, "SSH_AUTH_SOCK": false, "TOKENIZERS_PARALLELISM": false, "PWD": false,
	} {
		if NamesSecret(name) != want {
			t.Errorf("%s: want %v", name, want)
		}
	}
}

func TestHideInherited(t *testing.T) {
	t.Setenv("SOME_TOKEN", "made/up+value")
	t.Setenv("SOME_DATABASE", "postgres://me:made-up-word@db/shop")
	got := HideInherited("made/up+value made%2Fup%2Bvalue made-up-word shop")
	if want := "[redacted] [redacted] [redacted] shop"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
