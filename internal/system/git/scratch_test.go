package git

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
)

func TestASilentRemoteIsGivenUp(t *testing.T) {
	done := make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { <-done }))
	defer server.Close()
	defer close(done)
	root := t.TempDir()
	if _, err := Ask(t.Context(), root, "init"); err != nil {
		t.Fatal(err)
	}
	s, err := NewScratch(t.Context(), root, server.URL+"/r.git")
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	s.patience = 200 * time.Millisecond
	_, err = s.Contact(t.Context(), "fetch", "--progress", ScratchRemote)
	if err == nil || !strings.Contains(err.Error(), "silent") {
		t.Errorf("got %v", err)
	}
}

func TestProgressIsNoPartOfAnError(t *testing.T) {
	var m messages
	m.text.WriteString("remote: Counting objects: 1%\rWriting objects: 100%, done.\nTotal 3 (delta 0)\nremote: " +
		"denied\n")
	if got := m.String(); got != "remote: denied" {
		t.Errorf("got %q", got)
	}
}

func TestOnlyAFolderIsServedWithoutPacking(t *testing.T) {
	for address, want := range map[string]bool{
		"../history.git": true, "/srv/a:b.git": true, "file:///srv/history.git": true, "./a:b": true,
		"https://example.com/a.git": false, "ssh://example.com/a.git": false, "git@example.com:a/b.git": false,
		"example.com:/srv/a.git": false, "helper::/srv/a.git": false,
	} {
		if got := isFolderAddress(address); got != want {
			t.Errorf("isFolderAddress(%q) = %t, want %t", address, got, want)
		}
	}
}
