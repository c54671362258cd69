package replay

import (
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// bundleVariables name the files of further certificates that Node.js, requests, curl and OpenSSL trust.
var bundleVariables = []string{"NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE"}

// upstream reaches the providers as the app would: through its proxy, and with its certificates.
func (c Config) upstream() *http.Transport {
	t := http.DefaultTransport.(*http.Transport).Clone()
	t.MaxIdleConns, t.MaxIdleConnsPerHost, t.WriteBufferSize = maxConnections, maxConnections, bufferSize
	t.Proxy, t.TLSClientConfig = c.proxy, &tls.Config{RootCAs: c.roots()}
	return t
}

// proxy falls back on ALL_PROXY, which net/http does not read.
func (c Config) proxy(r *http.Request) (*url.URL, error) {
	proxy, err := http.ProxyFromEnvironment(r)
	all := cmp.Or(c.Getenv("all_proxy"), c.Getenv("ALL_PROXY"))
	if proxy != nil || err != nil || all == "" || c.isDirect(r.URL) {
		return proxy, err
	}
	if !strings.Contains(all, "://") {
		all = "http://" + all
	}
	if proxy, err = url.Parse(all); err != nil { // Its error would repeat a password.
		return nil, errors.New("ALL_PROXY does not hold a URL")
	}
	return proxy, nil
}

// isDirect reports whether NO_PROXY exempts an address, by its domain, its host and port, or its network.
func (c Config) isDirect(to *url.URL) bool {
	host := strings.ToLower(to.Hostname())
	address, _ := netip.ParseAddr(host) // A name is in no network.
	for entry := range strings.SplitSeq(strings.ToLower(c.noProxy()), ",") {
		entry = strings.TrimSpace(entry)
		network, _ := netip.ParsePrefix(entry)
		if entry == "*" || entry == to.Host || network.Contains(address) ||
			strings.HasSuffix("."+host, "."+strings.TrimLeft(entry, "*.")) {
			return true
		}
	}
	return host == "localhost" || address.IsLoopback()
}

// noProxy returns the hosts that the app reaches without its proxy, with the gateway among them.
func (c Config) noProxy() string {
	lower, upper := c.Getenv("no_proxy"), c.Getenv("NO_PROXY")
	if lower == "*" || upper == "*" { // It means every host only if it stands alone.
		return "*"
	}
	lists := slices.DeleteFunc([]string{lower, upper, loopback}, func(list string) bool { return list == "" })
	return strings.Join(slices.Compact(lists), ",")
}

// roots is nil if the system's certificates will do. A file that cannot be read is left out, as Node.js leaves it.
func (c Config) roots() (pool *x509.CertPool) {
	for _, name := range bundleVariables {
		path := c.Getenv(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(c.Dir, path)
		}
		bundle, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if pool == nil {
			system, _ := x509.SystemCertPool() // The app's own may be all that there is.
			pool = cmp.Or(system, x509.NewCertPool())
		}
		pool.AppendCertsFromPEM(bundle)
	}
	return pool
}
