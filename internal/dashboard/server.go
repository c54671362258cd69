// Package dashboard serves projects' histories and ledgers to a browser on
// this machine. Start with [Listen].
//
// It keeps no store and reaches no verdict of its own. A run's page is the
// comparison that was recorded with it, and every report is drawn by package report.
package dashboard

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
)

// A Server is a dashboard that is listening.
type Server struct {
	listener net.Listener
	// token is the first part of every path. Unlike a cookie, it is not sent to
	// other ports of this machine.
	token    string
	projects []*project
	// ctx ends the reviews that were started from a page.
	ctx     context.Context
	reviews sync.WaitGroup
}

// Listen opens a port on loopback; 0 picks a free one. The server runs until ctx ends.
func Listen(ctx context.Context, port int, dirs []string) (*Server, error) {
	s := &Server{token: strings.ToLower(rand.Text()), ctx: ctx}
	for i, dir := range dirs {
		p, err := newProject(ctx, dir)
		if err != nil {
			return nil, err
		}
		p.URL = fmt.Sprintf("/%s/projects/%d", s.token, i+1)
		s.projects = append(s.projects, p)
	}
	nameApart(s.projects)
	var err error
	if s.listener, err = net.Listen("tcp", net.JoinHostPort("127.0.0.1", strconv.Itoa(port))); err != nil {
		return nil, fmt.Errorf("%w; choose another --port, or leave it out", err)
	}
	return s, nil
}

// URL returns the start page's address, which holds the token.
func (s *Server) URL() string { return "http://" + s.listener.Addr().String() + s.home() }

func (s *Server) home() string { return "/" + s.token + "/" }

// Serve returns once the context has ended and the reviews have stopped.
func (s *Server) Serve() error {
	server := &http.Server{Handler: s.guard(s.routes()), ReadHeaderTimeout: 10 * time.Second}
	defer context.AfterFunc(s.ctx, func() { _ = server.Close() })()
	defer s.reviews.Wait()
	if err := server.Serve(s.listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

func (s *Server) routes() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+s.home()+"{$}", s.overview)
	mux.Handle("GET "+s.home()+versionPath, versionHandler(s.projects...))
	for _, p := range s.projects {
		mux.Handle("GET "+p.URL+"/"+versionPath, versionHandler(p))
	}
	for route, handle := range map[string]pageHandler{
		"GET ":           projectPage,
		"GET /{$}":       projectPage,
		"GET /trend":     trendPage,
		"GET /grid":      gridPage,
		"GET /run":       runPage,
		"GET /case":      casePage,
		"GET /compare":   comparePage,
		"GET /record":    recordPage,
		"GET /review":    reviewPage,
		"POST /review":   s.startReview,
		"POST /decision": decideHold,
	} {
		method, path, _ := strings.Cut(route, " ")
		for _, p := range s.projects {
			mux.Handle(method+" "+p.URL+path, s.handler(p, handle))
		}
	}
	return mux
}

// versionPath ends the address that an open page asks again and again. The answer costs less than a page.
const versionPath = "version"

func versionHandler(projects ...*project) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, versionOf(projects...)) }
}

func versionOf(projects ...*project) (version string) {
	for _, p := range projects {
		version += p.version()
	}
	return version
}

// guard refuses a request without the token, one that reached this port under
// another name, as by DNS rebinding, and one that another site's page sent.
func (s *Server) guard(next http.Handler) http.Handler {
	const largestForm = 64 << 10
	_, port, _ := net.SplitHostPort(s.listener.Addr().String())
	hosts := []string{"127.0.0.1:" + port, "localhost:" + port}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for name, value := range map[string]string{
			"Cache-Control": "no-store", "Referrer-Policy": "same-origin", "X-Content-Type-Options": "nosniff",
			"X-Frame-Options": "DENY",
		} {
			w.Header().Set(name, value)
		}
		token, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		switch origin := r.Header.Get("Origin"); {
		case !slices.Contains(hosts, r.Host), origin != "" && origin != "http://"+r.Host:
			http.Error(w, "argate answers only its own pages, at the address that it printed.", http.StatusForbidden)
		case subtle.ConstantTimeCompare([]byte(token), []byte(s.token)) != 1:
			http.Error(w, "Open the whole address that argate serve printed. Its token changes at each start.",
				http.StatusForbidden)
		default:
			r.Body = http.MaxBytesReader(w, r.Body, largestForm)
			next.ServeHTTP(w, r)
		}
	})
}
