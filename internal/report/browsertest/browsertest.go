// Package browsertest drives pages in headless Chromium for tests.
package browsertest

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience keeps a hung browser from hanging the test run.
const patience = 6 * time.Minute

// A Tab is the one tab of a browser that ends with the test. Its methods fail
// the test on any error, and so does a script error or a breach of the page's
// Content-Security-Policy.
type Tab struct {
	t   testing.TB
	ctx context.Context

	mu       sync.Mutex
	requests []string
	faults   []string
}

// Start starts the Chromium on PATH. Without one it skips the test, or fails it
// if ARGATE_REQUIRE_BROWSER is set.
func Start(t testing.TB) *Tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		if os.Getenv("ARGATE_REQUIRE_BROWSER") != "" {
			t.Fatal(err)
		}
		t.Skip(err)
	}
	options := []chromedp.ExecAllocatorOption{
		chromedp.ExecPath(path), chromedp.WSURLReadTimeout(patience), chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	}
	for _, flag := range []string{
		"headless", "disable-gpu", "disable-quic", "no-first-run",
		"disable-background-networking", "disable-component-update", "disable-sync",
	} {
		options = append(options, chromedp.Flag(flag, true))
	}
	ctx, stopClock := context.WithTimeout(context.Background(), patience)
	ctx, stopBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	tab := &Tab{t: t, ctx: ctx}
	t.Cleanup(func() {
		closeTab()
		stopBrowser()
		stopClock()
		tab.mu.Lock()
		defer tab.mu.Unlock()
		for _, fault := range tab.faults {
			t.Error("the browser reported:", fault)
		}
	})
	tab.must(chromedp.Listen(ctx, tab.record))
	return tab
}

// Run runs a subtest in this tab, which saves it the start of a browser.
func (tab *Tab) Run(t *testing.T, name string, test func(*testing.T, *Tab)) {
	t.Run(name, func(sub *testing.T) {
		tab.t = sub
		defer func() { tab.t = t }()
		tab.Do(chromedp.Navigate("about:blank"))
		tab.Emulate(1200, "light")
		tab.mu.Lock()
		tab.requests = nil
		tab.mu.Unlock()
		test(sub, tab)
	})
}

func (tab *Tab) record(event any) {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, "data:") {
			tab.requests = append(tab.requests, e.Request.URL)
		}
	case *runtime.EventExceptionThrown:
		tab.faults = append(tab.faults, e.ExceptionDetails.Text)
	case *log.EventEntryAdded:
		if e.Entry.Source == "security" {
			tab.faults = append(tab.faults, e.Entry.Text)
		}
	}
}

func (tab *Tab) must(err error) {
	tab.t.Helper()
	if err != nil {
		tab.t.Fatal(err)
	}
}

// Show loads a page from a local server, and returns its address.
func (tab *Tab) Show(page string) string {
	tab.t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		http.ServeContent(w, r, "page.html", time.Time{}, strings.NewReader(page))
	}))
	tab.t.Cleanup(server.Close)
	tab.Do(chromedp.Navigate(server.URL))
	return server.URL + "/"
}

// Open goes to an address.
func (tab *Tab) Open(address string) {
	tab.t.Helper()
	tab.Do(chromedp.Navigate(address))
}

// Click focuses and clicks the first element that a CSS selector matches.
func (tab *Tab) Click(selector string) {
	tab.t.Helper()
	tab.Eval("(e => { e.focus(); e.click() })(document.querySelector(" + strconv.Quote(selector) + "))")
}

// Await waits until the page shows a text, across any navigation.
func (tab *Tab) Await(text string) {
	tab.t.Helper()
	tab.Until("document.body.innerText.includes(" + strconv.Quote(text) + ")")
}

// Until waits until a JavaScript expression is true, across any navigation.
func (tab *Tab) Until(condition string) {
	tab.t.Helper()
	for end := time.Now().Add(patience / 6); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		if isTrue, _ := chromedp.Run(tab.ctx,
			chromedp.Evaluate[bool](`document.readyState == "complete" && Boolean(`+condition+")")); isTrue {
			return
		}
	}
	tab.t.Fatalf("never true: %s\n%.3000s", condition, tab.Eval("document.body.innerText"))
}

// Follow clicks the first link or button that a CSS selector matches, and waits for the next page.
func (tab *Tab) Follow(selector string) {
	tab.t.Helper()
	tab.Eval(`(e => {
		window.isLeft = true
		e.dispatchEvent(new MouseEvent("click", {bubbles: true, cancelable: true}))
	})(document.querySelector(` + strconv.Quote(selector) + "))")
	tab.Until("!window.isLeft")
}

// Expect checks the value of a JavaScript expression, as a string.
func (tab *Tab) Expect(expression, want string) {
	tab.t.Helper()
	if got := tab.Eval(expression); got != want {
		tab.t.Errorf("%s\n got %q\nwant %q", expression, got, want)
	}
}

// Visible is JavaScript for the texts of the elements that match a CSS selector, and that a reader can see.
func Visible(selector string) string {
	return "[...document.querySelectorAll(" + strconv.Quote(selector) +
		")].filter(e => e.checkVisibility()).map(e => e.textContent)"
}

// Do runs actions in order.
func (tab *Tab) Do(actions ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	tab.must(chromedp.Do(tab.ctx, actions...))
}

// Press types keys, which may include those of package kb, wherever the focus is.
func (tab *Tab) Press(keys string) {
	tab.t.Helper()
	for _, key := range keys {
		events := kb.Encode(key)
		// A character sent apart from its key would be typed despite preventDefault.
		if len(events) == 3 {
			events[0].Text = events[1].Text
			events = slices.Delete(events, 1, 2)
		}
		for _, event := range events {
			_, err := chromedp.Call(tab.ctx, input.DispatchKeyEvent, *event)
			tab.must(err)
		}
	}
}

// Emulate sets the width in pixels and the colour scheme, "light" or "dark".
func (tab *Tab) Emulate(width int64, scheme string) {
	tab.t.Helper()
	tab.Do(chromedp.EmulateViewport(width, 900))
	_, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	})
	tab.must(err)
}

// Eval returns the value of a JavaScript expression as a string.
func (tab *Tab) Eval(expression string) string {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("String("+expression+")"))
	tab.must(err)
	return value
}

// Requests returns every address that the tab has asked for, pages included.
func (tab *Tab) Requests() []string {
	tab.mu.Lock()
	defer tab.mu.Unlock()
	return slices.Clone(tab.requests)
}
