package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A Preview is the first request of a trial, as it would be sent. Variables
// stand in it by name, as ${NAME}, and secrets are masked.
type Preview struct {
	// Method, URL and Headers are those of an HTTP request.
	Method  string            `json:"method,omitzero"`
	URL     string            `json:"url,omitzero"`
	Headers map[string]string `json:"headers,omitempty"`
	// Runs names the command or the function of any other target, and System is its system prompt.
	Runs   string `json:"runs,omitzero"`
	System string `json:"system,omitzero"`
	// Files are the paths that what runs is given.
	Files []string `json:"files,omitempty"`
	// Body is the body of the request, or the input of what runs. Text is a JSON string.
	Body jsontext.Value `json:"body,omitzero"`
	// FollowUps are the user's later turns, whose requests depend on the answers.
	FollowUps []string `json:"follow_ups,omitempty"`
}

// errPreviewed ends a trial at its first request.
var errPreviewed = errors.New("the request was only previewed")

type previewKey struct{}

// A Previewer shows an endpoint's requests. It needs no key, starts nothing and sends nothing.
type Previewer struct {
	endpoint *spec.Endpoint
	// call is nil unless the endpoint is reached over HTTP, and base is then the URL that it was given.
	call caller
	base string
}

// NewPreviewer reads only the URL's variables from getenv, since the address decides the API and the key.
func NewPreviewer(e *spec.Endpoint, getenv func(string) string) (*Previewer, error) {
	p := &Previewer{endpoint: e}
	if e.Type != spec.HTTPEndpoint && !e.IsModel() {
		return p, nil
	}
	actual, addressed := &environment{getenv: getenv}, *e
	var unset error
	if addressed.URL, unset = actual.expand(e.URL); unset != nil {
		addressed.URL = standInURL(e.URL)
	}
	call, err := callers[e.Type](&addressed, &environment{getenv: func(name string) string {
		return "${" + name + "}"
	}})
	if err != nil {
		return nil, errors.New(actual.redact(err.Error()))
	}
	p.call, p.base = call, addressed.URL
	return p, nil
}

// standInURL is for a URL whose variables are not set. It ends as that one does, which may choose the API.
func standInURL(written string) string {
	const base = "http://unset.invalid/v1"
	written, _, _ = strings.Cut(written, "?")
	for _, path := range []string{responsesPath, openAI.path, anthropic.path} {
		if strings.HasSuffix(strings.TrimRight(written, "/"), path) {
			return base + path
		}
	}
	return base
}

// Preview builds the request with the code that builds it for a call.
func (p *Previewer) Preview(ctx context.Context, r Request) (Preview, error) {
	var preview Preview
	r.System = cmp.Or(r.System, p.endpoint.System)
	isBuilt := false
	_, err := converse(ctx, func(ctx context.Context, c *conversation) (scoring.Result, error) {
		err := p.fill(ctx, &preview, c)
		isBuilt = errors.Is(err, errPreviewed)
		return scoring.Result{}, err
	}, &conversation{Request: r, run: "RUN"})
	if !isBuilt {
		return Preview{}, err
	}
	for _, turn := range r.FollowUps {
		preview.FollowUps = append(preview.FollowUps, turn.Text)
	}
	return preview.masked()
}

func (p *Previewer) fill(ctx context.Context, preview *Preview, c *conversation) error {
	e := p.endpoint
	if p.call == nil {
		preview.Runs, preview.System, preview.Body = cmp.Or(e.Worker.String(), e.Command), c.System, inputJSON(c.input)
		preview.Files = c.files.Paths()
		if !c.hasSeveralTurns() {
			return errPreviewed
		}
		preview.Body = rows.Encode(c.history)
		return cmp.Or(c.notMessages, errPreviewed)
	}
	_, err := p.call(context.WithValue(ctx, previewKey{}, preview), c)
	switch {
	case !template.Variable.MatchString(e.URL):
	case isProvider(e):
		preview.URL = withPathAdded(e.URL, p.base, preview.URL)
	default:
		preview.URL, _, _ = fillRequest(e.URL, "", c) // The call has met any mistake.
	}
	return err
}

// withPathAdded adds to a URL as it is written what a provider added to the path of its base.
func withPathAdded(written, base, whole string) string {
	pathOf := func(address string) string {
		parsed, err := url.Parse(address)
		if err != nil {
			return ""
		}
		return strings.TrimRight(parsed.Path, "/")
	}
	start, _, _ := strings.Cut(written, "?")
	return strings.TrimRight(start, "/") + strings.TrimPrefix(pathOf(whole), pathOf(base)) + written[len(start):]
}

// previews takes the place of sending, if ctx is that of a preview.
func (s *sender) previews(ctx context.Context, method, address string, body []byte) bool {
	preview, ok := ctx.Value(previewKey{}).(*Preview)
	if ok {
		preview.Method, preview.URL, preview.Body, preview.Headers = method, address, body, map[string]string{}
		for name := range s.header {
			preview.Headers[name] = s.header.Get(name)
		}
	}
	return ok
}

var encodedFile = lazyregexp.New(`("data": ?"|;base64,)[A-Za-z0-9+/]+={0,2}"`)

// masked also leaves out the bytes of files.
func (p Preview) masked() (_ Preview, err error) {
	p.URL, p.Runs, p.System = safetext.Mask(p.URL), safetext.Mask(p.Runs), safetext.Mask(p.System)
	for name, value := range p.Headers {
		p.Headers[name] = safetext.Mask(value)
	}
	for i := range p.FollowUps {
		p.FollowUps[i] = safetext.Mask(p.FollowUps[i])
	}
	if len(p.Body) == 0 {
		p.Body = nil
		return p, nil
	}
	p.Body, err = safetext.MaskJSON([]byte(encodedFile.ReplaceAllStringFunc(string(p.Body), sizeOfFile)))
	return p, err
}

func sizeOfFile(match string) string {
	const longestShown = 64
	start := strings.LastIndexAny(match[:len(match)-1], `",`) + 1
	encoded := strings.TrimRight(match[start:], `="`)
	if len(encoded) <= longestShown {
		return match
	}
	return fmt.Sprintf(`%s(%d bytes)"`, match[:start], len(encoded)*3/4)
}
