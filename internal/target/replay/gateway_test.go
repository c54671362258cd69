package replay

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/argate/argate/internal/input/rows"
)

const (
	chatPath   = "/chat/completions"
	chatReply  = `{"model":"m","choices":[{"finish_reason":"length","message":{"content":"fine"}}]}`
	firstEvent = "data: " + `{"choices":[{"delta":{"content":"fi"}}]}` + "\n\n"
	chatStream = firstEvent + "data: " + `{"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"
	appKey     = "key-from-a-file"
)

// A rig is a gateway whose providers are all one loopback server.
type rig struct {
	testing.TB
	*Gateway
	provider string
	served   atomic.Int64
}

func newRig(t testing.TB, provider http.HandlerFunc, ignore ...*regexp.Regexp) *rig {
	r := &rig{TB: t}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.served.Add(1)
		provider(w, request)
	}))
	t.Cleanup(server.Close)
	r.provider = server.URL + "/v1"
	env := map[string]string{"OPENAI_BASE_URL": r.provider, "ANTHROPIC_BASE_URL": server.URL}
	env["NO_PROXY"] = "corp.test"
	var err error
	if r.Gateway, err = Open(Config{Ignore: ignore,
		Getenv: func(name string) string { return env[name] }}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func (r *rig) variable(caller, name string) string {
	for _, entry := range r.Environ(caller) {
		if value, ok := strings.CutPrefix(entry, name+"="); ok {
			return value
		}
	}
	return ""
}

func (r *rig) base(caller string) string { return r.variable(caller, "OPENAI_BASE_URL") }

// open makes a GET if there is no body. The headers are pairs.
func (r *rig) open(address, body string, headers ...string) *http.Response {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, _ := http.NewRequestWithContext(r.Context(), method, address, strings.NewReader(body))
	request.Header.Set("Authorization", "Bearer "+appKey)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := r.upstream.RoundTrip(request)
	if err != nil {
		r.Error(err)
		return &http.Response{Body: http.NoBody}
	}
	return response
}

func (r *rig) send(address, body string, headers ...string) string {
	response := r.open(address, body, headers...)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return string(text)
}

// trial sends requests, each a path and a body, and returns the tape and the replies.
func (r *rig) trial(recorded []Exchange, requests ...string) (tape *Tape, replies []string) {
	tape = NewTape(recorded)
	defer r.Attach("app", tape)()
	for pair := range slices.Chunk(requests, 2) {
		replies = append(replies, r.send(r.base("app")+pair[0], pair[1]))
	}
	return tape, replies
}

func answer(body string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		if strings.Contains(body, "data: ") {
			w.Header().Set("Content-Type", "text/event-stream")
		}
		_, _ = io.WriteString(w, body)
	}
}

func TestMatching(t *testing.T) {
	const path = chatPath + "?v=1&key=one"
	const body = `{"a":"on 2027-01-02","model":"m-2024-08-06","seed":9007199254740993,"t":1.0}`
	r := newRig(t, answer(chatReply), regexp.MustCompile(`\d{4}-\d\d-\d\d`))
	first, _ := r.trial(nil, path, body)
	for _, tt := range []struct {
		name     string
		isReplay bool
		requests []string
	}{
		{"order and spacing", true, []string{
			path, `{"t": 1, "seed": 9007199254740993, "model": "m-2024-08-06", "a": "\u006fn 2027-01-02"}`,
		}},
		{"a model's date", false, []string{path, strings.Replace(body, "08-06", "05-13", 1)}},
		{"what is ignored", true, []string{path, strings.Replace(body, "01-02", "11-30", 1)}},
		{"another key", true, []string{chatPath + "?key=two&v=1", body}},
		{"a list of models", true, []string{"/models", "", path, body}},
		{"a long seed", false, []string{path, strings.Replace(body, "993", "992", 1)}},
		{"the query", false, []string{chatPath + "?v=2", body}},
		{"the path", false, []string{"/other" + path, body}},
		{"twice", false, []string{path, body, path, body}},
		{"a file", false, []string{"/files/1/content", "", path, body}},
		{"no call", false, nil},
	} {
		if tape, _ := r.trial(first.Exchanges(), tt.requests...); tape.IsReplay() != tt.isReplay {
			t.Errorf("%s: IsReplay() = %v", tt.name, !tt.isReplay)
		}
	}
	damaged := first.Exchanges()
	damaged[0].Body = damaged[0].Body[:20]
	if tape, replies := r.trial(damaged, path, body); tape.IsReplay() || replies[0] != chatReply {
		t.Errorf("a damaged recording gave %q", replies)
	}
}

func TestRepeatsGetTheirRepliesInOrder(t *testing.T) {
	var count atomic.Int64
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintf(w, `{"n":%d}`, count.Add(1)) })
	first, _ := r.trial(nil, chatPath, "{}", chatPath, "{}")
	_, got := r.trial(first.Exchanges(), chatPath, "{}", chatPath, "{}", chatPath, "{}")
	if want := []string{`{"n":1}`, `{"n":2}`, `{"n":3}`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestWhatIsRecorded(t *testing.T) {
	const messages = "event: message_start\ndata: " + `{"type":"message_start","message":{"role":"assistant"}}` + "\n\n"
	for _, tt := range []struct {
		path, reply string
		isRecorded  bool
		failure     string
	}{
		{chatPath, chatReply, true, ""},
		{chatPath, chatStream, true, ""},
		{"/embeddings", `{"data":[{"embedding":"AAAA"}]}`, true, ""},
		{"/responses", `{"status":"completed","error":null,"output":[]}`, true, ""},
		{"/responses", "data: " + `{"type":"response.completed","response":{"output":[]}}` + "\n\n", true, ""},
		{"/messages", messages + "data: " + `{"type":"message_stop"}` + "\n\n", true, ""},
		{"/messages", messages, false, "the stream ended before it was done"},
		{"/responses", `{"status":"queued","output":[]}`, false, ""},
		{"/threads/1/messages", `{}`, false, ""},
		{chatPath, `{"error":{"message":"busy, ` + appKey + `"}}`, false, "busy, [redacted]"},
		{chatPath, chatReply[:30], false, "the reply's JSON is cut short or broken"},
		{chatPath, strings.Replace(chatReply, "fine", appKey, 1), false, ""},
	} {
		r := newRig(t, answer(tt.reply))
		first, _ := r.trial(nil, tt.path, "{}")
		second, replies := r.trial(first.Exchanges(), tt.path, "{}")
		failure := FinalFailure(first.Calls())
		isSpared := r.served.Load() == 1
		if second.IsReplay() != tt.isRecorded || isSpared != tt.isRecorded ||
			replies[0] != tt.reply || failure != tt.failure {
			t.Errorf("%s: replayed %v, failure %q, reply %q", tt.reply, second.IsReplay(), failure, replies[0])
		}
	}
}

func gzipped(text string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, _ = io.WriteString(w, text)
	_ = w.Close()
	return out.String()
}

func TestGzip(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Encoding", "gzip")
		_, _ = io.WriteString(w, gzipped(chatReply))
	})
	first := NewTape(nil)
	r.Attach("zip", first)
	live := r.send(r.base("zip")+chatPath, gzipped(`{"a":1}`), "Content-Encoding", "gzip",
		"Accept-Encoding", "br, gzip")
	second, again := r.trial(first.Exchanges(), chatPath, `{"a":1}`)
	if !second.IsReplay() || live != chatReply || again[0] != live {
		t.Errorf("got %q, then %q", live, again)
	}
}

func TestNoSecretIsRecorded(t *testing.T) {
	r := newRig(t, answer(chatReply))
	tape, _ := r.trial(nil, chatPath+"?key=in-the-query", fmt.Sprintf(
		`{"text":"use %s or in-the-query at %s","extra":{"vendor_key":"in-a-field"},"kept":"words"}`,
		appKey, r.base("app")))
	stored := string(rows.Encode(tape.Exchanges()))
	for _, secret := range []string{appKey, r.secret, "in-the-query", "in-a-field"} {
		if strings.Contains(stored, secret) || !strings.Contains(stored, "words") {
			t.Errorf("looking for %s, found %s", secret, stored)
		}
	}
}

func TestOnlyItsOwnAddressesAreServed(t *testing.T) {
	r := newRig(t, answer(chatReply))
	base := r.base("app")
	for _, address := range []string{
		"http://" + r.address + "/v1", strings.Replace(base, r.secret, "other", 1),
		strings.Replace(base, "OPENAI", "OTHER", 1), base + "/..", base + "/%2e%2e",
	} {
		if got := r.send(address+chatPath, "{}"); !strings.Contains(got, "not an address") || r.served.Load() > 0 {
			t.Errorf("%s gave %s", address, got)
		}
	}
	if got := r.send(base+chatPath, "{}"); got != chatReply {
		t.Errorf("a call outside any trial gave %s", got)
	}
	if got := r.variable("app", "no_proxy"); got != "corp.test,127.0.0.1" {
		t.Errorf("no_proxy = %s", got)
	}
}

func TestVariablesMustHoldURLs(t *testing.T) {
	for value, want := range map[string]string{"": "is not set", "localhost:8000": "does not hold a URL"} {
		env := map[string]string{"LLM_URL": value}
		c := Config{Variables: []string{"LLM_URL"}, Getenv: func(name string) string { return env[name] }}
		_, err := c.providers()
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", value, err)
		}
	}
}

func TestStatusAndHeadersArePassedOn(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
		w.Header().Set("Retry-After", "7")
		w.WriteHeader(http.StatusTooManyRequests)
		_, _ = io.WriteString(w, request.RequestURI)
	})
	tape := NewTape(nil)
	r.Attach("app", tape)
	response := r.open(r.base("app")+chatPath+"?a=b%20c", "{}")
	defer response.Body.Close()
	failure := FinalFailure(tape.Calls())
	if response.StatusCode != http.StatusTooManyRequests || response.Header.Get("Retry-After") != "7" ||
		!strings.HasPrefix(failure, "HTTP 429") || tape.Exchanges() != nil {
		t.Errorf("got %v and %q", response, failure)
	}
	if seen, _ := io.ReadAll(response.Body); string(seen) != "/v1/chat/completions?a=b%20c" {
		t.Errorf("the provider saw %s", seen)
	}
}

// The provider never ends its reply, so each event must come by itself, and the hanging up must reach it.
func TestStreamsAndCancellationArePassedOn(t *testing.T) {
	for events, want := range map[string]struct {
		recorded int
		failure  string
	}{chatStream: {1, ""}, firstEvent + "data: " + `{"error":{"message":"overloaded"}}` + "\n\n": {0, "overloaded"}} {
		cancelled := make(chan struct{})
		r := newRig(t, func(w http.ResponseWriter, request *http.Request) {
			answer(events)(w, request)
			w.(http.Flusher).Flush()
			<-request.Context().Done()
			close(cancelled)
		})
		tape := NewTape(nil)
		r.Attach("app", tape)
		response := r.open(r.base("app")+chatPath, "{}")
		_, _ = bufio.NewReader(response.Body).Discard(len(events))
		_ = response.Body.Close()
		<-cancelled
		if failure := FinalFailure(tape.Calls()); len(tape.Exchanges()) != want.recorded || failure != want.failure {
			t.Errorf("%s: recorded %d, failure %q", events, len(tape.Exchanges()), failure)
		}
	}
}

func TestCallsAtOnceKeepToTheirTrials(t *testing.T) {
	r := newRig(t, func(w http.ResponseWriter, request *http.Request) { _, _ = io.Copy(w, request.Body) })
	var trials sync.WaitGroup
	for i := range 20 {
		trials.Go(func() {
			caller, body, tape := strconv.Itoa(i), fmt.Sprintf(`{"n":%d}`, i), NewTape(nil)
			r.Attach(caller, tape)
			r.send(r.base(caller)+chatPath, body)
			if made := tape.Exchanges(); len(made) != 1 || made[0].Body != body {
				t.Errorf("trial %d has %v", i, made)
			}
		})
	}
	trials.Wait()
}

func TestCompareShowsTheChangedLine(t *testing.T) {
	r := newRig(t, answer(chatReply))
	first, _ := r.trial(nil, "/embeddings", `{"input":"q"}`, chatPath, `{"system":"Be kind.\nBe brief."}`)
	second, _ := r.trial(first.Exchanges(), "/embeddings", `{"input":"q"}`, chatPath, `{"system":"Be kind.\nRefuse."}`)
	if got := fmt.Sprint(second.Compare(first.Exchanges()).Changes); got != "[{system Be brief. Refuse.}]" {
		t.Errorf("got %s", got)
	}
	if !first.Compare(first.Exchanges()).Same || first.Compare(nil) != nil {
		t.Error("a fresh trial is not the same as its own recording")
	}
}

// BenchmarkGateway has 50 callers send 4 KB to a provider that takes 50 ms, directly and through the gateway.
func BenchmarkGateway(b *testing.B) {
	const callers, callsEach, providerTime = 50, 10, 50 * time.Millisecond
	r := newRig(b, func(w http.ResponseWriter, request *http.Request) {
		time.Sleep(providerTime)
		answer(chatReply)(w, request)
	})
	body := `{"model":"m","messages":[{"role":"user","content":"` + strings.Repeat("some words ", 370) + `"}]}`
	meanMS := func(base func(caller string) string) float64 {
		var total atomic.Int64
		var all sync.WaitGroup
		for i := range callers {
			all.Go(func() {
				caller := strconv.Itoa(i)
				address := base(caller) + chatPath
				defer r.Attach(caller, NewTape(nil))()
				for range callsEach {
					began := time.Now()
					r.send(address, body)
					total.Add(int64(time.Since(began)))
				}
			})
		}
		all.Wait()
		return milliseconds(time.Duration(total.Load())) / (callers * callsEach)
	}
	meanMS(r.base) // This opens the connections.
	added := 0.0
	for b.Loop() {
		added += meanMS(r.base) - meanMS(func(string) string { return r.provider })
	}
	b.ReportMetric(added/float64(b.N), "added-ms/call")
}
