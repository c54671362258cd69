package endpoint

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/spec"
)

// A provider is a chat API.
type provider struct {
	host, path string
	// bareBase is set when the provider's SDKs take a base URL with no version.
	bareBase bool
	// keyHeader carries keyPrefix and then the key, by default that in keyEnv.
	keyEnv, keyHeader, keyPrefix string
	headers                      map[string]string
	api                          api
}

var (
	openAI = provider{
		host: replay.OpenAIHost, path: "/chat/completions",
		keyEnv: "OPENAI_API_KEY", keyHeader: "Authorization", keyPrefix: "Bearer ",
		api: chatAPI{},
	}
	anthropic = provider{
		host: replay.AnthropicHost, path: "/messages", bareBase: true,
		keyEnv: "ANTHROPIC_API_KEY", keyHeader: "X-Api-Key",
		headers: map[string]string{"Anthropic-Version": "2023-06-01"},
		api:     messagesAPI{},
	}
)

func (p provider) caller(e *spec.Endpoint, env *environment) (caller, error) {
	if p.api == (chatAPI{}) && namesResponses(e.URL, env) {
		p.path, p.api = responsesPath, responsesAPI{}
	}
	address, sender, err := p.connect(e, env)
	if err != nil {
		return nil, err
	}
	settings, err := p.settings(e)
	if err != nil {
		return nil, err
	}
	return (&model{Endpoint: e, api: p.api, address: address, sender: sender, settings: settings}).call, nil
}

// connect sends the provider's usual key only to the provider.
func (p provider) connect(e *spec.Endpoint, env *environment) (string, *sender, error) {
	address, err := p.address(e.URL, env)
	if err != nil {
		return "", nil, err
	}
	keyEnv := e.APIKeyEnv
	if address.Scheme == "https" && address.Host == p.host {
		keyEnv = cmp.Or(keyEnv, p.keyEnv)
	}
	sender, err := newSender(e, env, credential{keyEnv, p.keyHeader, p.keyPrefix}, p.headers)
	return address.String(), sender, err
}

const responsesPath = "/responses"

// namesResponses leaves it to [provider.address] to refuse a bad URL.
func namesResponses(base string, env *environment) bool {
	base, _ = env.expand(base)
	address, err := url.Parse(base)
	return err == nil && strings.HasSuffix(strings.TrimRight(address.Path, "/"), responsesPath)
}

// settings returns the endpoint's parameters, with its tools after any that those list.
func (p provider) settings(e *spec.Endpoint) (object, error) {
	var parameters map[string]jsontext.Value
	if len(e.Parameters) > 0 && decode(e.Parameters, &parameters) != nil {
		return nil, errors.New("`parameters` is not a mapping; write it like {temperature: 0}")
	}
	settings := p.api.defaults(parameters)
	for name, value := range parameters {
		settings[name] = value
	}
	if len(e.Tools) == 0 {
		return settings, nil
	}
	var tools []jsontext.Value
	if listed := parameters["tools"]; listed != nil && decode(listed, &tools) != nil {
		return nil, errors.New("`tools` in `parameters` is not a list; remove it, as the spec's own tools are offered")
	}
	for _, tool := range e.Tools {
		tools = append(tools, rows.Encode(p.api.offer(tool)))
	}
	settings["tools"] = tools
	return settings, nil
}

// address completes a base URL, which may already have the version or the whole path.
func (p provider) address(base string, env *environment) (*url.URL, error) {
	base, err := env.expand(cmp.Or(base, "https://"+p.host))
	if err != nil {
		return nil, err
	}
	address, err := parseURL(base)
	if err != nil {
		return nil, err
	}
	path := strings.TrimRight(address.Path, "/")
	if !strings.HasSuffix(path, p.path) {
		if path == "" || p.bareBase && !strings.HasSuffix(path, "/v1") {
			path += "/v1"
		}
		path += p.path
	}
	address.Path = path
	return address, nil
}
