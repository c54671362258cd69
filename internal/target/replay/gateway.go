package replay

import (
	"crypto/rand"
	"crypto/subtle"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/safetext"
)

const (
	loopback       = "127.0.0.1"
	maxConnections = 1024
	bufferSize     = 32 << 10
)

// A Config describes a gateway.
type Config struct {
	// Variables hold providers' addresses, besides OPENAI_BASE_URL and ANTHROPIC_BASE_URL.
	Variables []string
	Ignore    []*regexp.Regexp
	Getenv    func(string) string
	// Dir is where the app runs. Its .env files may hold what Getenv lacks.
	Dir string
}

// A Gateway stands between an app and its providers, on loopback. Each caller, such as a trial's command or a
// worker, has addresses of its own, /SECRET/CALLER/VARIABLE/…, which tell whose a call is.
// It is safe for concurrent use. A nil Gateway leaves the app to make its own calls.
type Gateway struct {
	server    *http.Server
	upstream  *http.Transport
	proxy     *httputil.ReverseProxy
	providers map[string]*url.URL
	address   string
	secret    string
	noProxy   string
	// tapes maps a caller to its *Tape.
	tapes sync.Map
}

// Open starts a gateway. Call [Gateway.Close] after it.
func Open(c Config) (*Gateway, error) {
	providers, err := c.providers()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", loopback+":0") //nolint:noctx // It does not wait.
	if err != nil {
		return nil, fmt.Errorf("replay cannot listen on %s: %w; allow that, or remove `replay`", loopback, err)
	}
	g := &Gateway{
		upstream: c.upstream(), providers: providers,
		address: listener.Addr().String(), secret: rand.Text(), noProxy: c.noProxy(),
	}
	safetext.Learn(g.secret)
	quiet := log.New(io.Discard, "", 0) // The tape and the app are told of each failure.
	g.proxy = &httputil.ReverseProxy{
		Rewrite:   func(r *httputil.ProxyRequest) { r.Out.Host, r.Out.URL.RawQuery = "", r.In.URL.RawQuery },
		Transport: &Transport{Next: g.upstream, Ignore: c.Ignore}, BufferPool: &buffers{}, ErrorLog: quiet,
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, err error) {
			refuse(w, http.StatusBadGateway, "the provider cannot be reached: "+safetext.Mask(err.Error()))
		},
	}
	g.server = &http.Server{Handler: http.HandlerFunc(g.serve), ReadHeaderTimeout: time.Minute, ErrorLog: quiet}
	go func() { _ = g.server.Serve(listener) }() // It ends with Close.
	return g, nil
}

// Environ returns the NAME=value entries that send a caller's calls here. Its name must be fit for a path.
// An address keeps the provider's path, which an app may look at.
func (g *Gateway) Environ(caller string) []string {
	if g == nil {
		return nil
	}
	entries := []string{"NO_PROXY=" + g.noProxy, "no_proxy=" + g.noProxy}
	for name, provider := range g.providers {
		entry := fmt.Sprintf("%s=http://%s/%s/%s/%s%s", name, g.address, g.secret, caller, name, provider.EscapedPath())
		if provider.RawQuery != "" {
			entry += "?" + provider.RawQuery
		}
		entries = append(entries, entry)
	}
	return entries
}

// Attach gives a caller's calls to a tape, until detach. Without
// one, as while a worker loads, they go to the provider and belong to no trial.
func (g *Gateway) Attach(caller string, t *Tape) (detach func()) {
	if g == nil {
		return func() {}
	}
	g.tapes.Store(caller, t)
	return func() { g.tapes.CompareAndDelete(caller, t) }
}

// Close ends the gateway, and any call under way.
func (g *Gateway) Close() {
	if g == nil {
		return
	}
	_ = g.server.Close() // Nothing is left to do about a socket that will not close.
	g.upstream.CloseIdleConnections()
}

func (g *Gateway) serve(w http.ResponseWriter, r *http.Request) {
	caller, target := g.route(r.URL)
	if target == nil {
		refuse(w, http.StatusNotFound, "this is not an address that the app was given")
		return
	}
	attached, _ := g.tapes.Load(caller)
	tape, _ := attached.(*Tape)
	r = r.WithContext(WithTape(r.Context(), tape))
	r.URL = target
	if password, _ := target.User.Password(); target.User != nil && r.Header.Get("Authorization") == "" {
		r.SetBasicAuth(target.User.Username(), password)
	}
	// Or else the reply's first byte would close a request's body that the transport is still reading.
	_ = http.NewResponseController(w).EnableFullDuplex() // HTTP/1 always allows it.
	g.proxy.ServeHTTP(w, r)
}

// route returns whose a request is and where it goes, which is nil unless the gateway gave out its address.
func (g *Gateway) route(asked *url.URL) (caller string, target *url.URL) {
	const prefixParts = 4 // The first is empty.
	parts := strings.SplitN(asked.EscapedPath(), "/", prefixParts+1)
	if len(parts) < prefixParts || subtle.ConstantTimeCompare([]byte(parts[1]), []byte(g.secret)) != 1 {
		return "", nil
	}
	provider, rawPath := g.providers[parts[3]], "/"+strings.Join(parts[prefixParts:], "")
	path, err := url.PathUnescape(rawPath)
	if provider == nil || err != nil || slices.Contains(strings.Split(path, "/"), "..") {
		return "", nil
	}
	target = new(*provider)
	target.Path, target.RawPath, target.RawQuery = path, rawPath, asked.RawQuery
	return parts[2], target
}

// refuse answers in the shape that the providers' SDKs read.
func refuse(w http.ResponseWriter, status int, message string) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, `{"error":{"message":%s}}`, rows.Encode("argate: "+message)) // The app may have gone.
}

// buffers spare each call the allocation of one to copy its reply through.
type buffers struct{ pool sync.Pool }

func (b *buffers) Get() []byte {
	if buffer, ok := b.pool.Get().(*[bufferSize]byte); ok {
		return buffer[:]
	}
	return make([]byte, bufferSize)
}

func (b *buffers) Put(buffer []byte) { b.pool.Put((*[bufferSize]byte)(buffer)) }
