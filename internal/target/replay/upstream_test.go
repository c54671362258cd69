package replay

import (
	"encoding/pem"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"testing"
)

func configOf(env map[string]string) Config {
	return Config{Getenv: func(name string) string { return env[name] }}
}

func TestTheAppsCertificatesAreTrusted(t *testing.T) {
	provider := httptest.NewUnstartedServer(http.NotFoundHandler())
	provider.Config.ErrorLog = log.New(io.Discard, "", 0)
	provider.StartTLS()
	defer provider.Close()
	dir := t.TempDir()
	bundle := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: provider.Certificate().Raw})
	if err := os.WriteFile(filepath.Join(dir, "ca.pem"), bundle, 0o600); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"NODE_EXTRA_CA_CERTS": true, "REQUESTS_CA_BUNDLE": true, "OTHER": false} {
		c := configOf(map[string]string{name: "ca.pem"})
		c.Dir = dir
		response, err := (&http.Client{Transport: c.upstream()}).Get(provider.URL)
		if err == nil {
			response.Body.Close()
		}
		if (err == nil) != want {
			t.Errorf("%s: got the error %v", name, err)
		}
	}
}

func TestAllProxyServesWhatNoProxyLeaves(t *testing.T) {
	c := configOf(map[string]string{"ALL_PROXY": "socks5://proxy.test:1080", "NO_PROXY": ".corp.test, 192.0.2.0/24"})
	for host, want := range map[string]bool{
		"models.test": true, "notcorp.test": true,
		"llm.corp.test": false, "192.0.2.7:8000": false, "localhost:8000": false, "127.0.0.1": false,
	} {
		request := httptest.NewRequest(http.MethodGet, "https://"+host, nil)
		if own, _ := http.ProxyFromEnvironment(request); own != nil {
			continue // This machine's HTTPS_PROXY comes first.
		}
		if proxy, err := c.upstream().Proxy(request); err != nil || (proxy != nil) != want {
			t.Errorf("%s: got %v, and the error %v", host, proxy, err)
		}
	}
}
