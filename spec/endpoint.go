package spec

import (
	"time"

	"github.com/argate/argate/internal/input/program"
)

// The types of Endpoint.
const (
	CommandEndpoint   = "command"
	WorkerEndpoint    = "worker" // a function too
	HTTPEndpoint      = "http"
	OpenAIEndpoint    = "openai" // and any server that speaks its chat API
	AnthropicEndpoint = "anthropic"
)

// An Endpoint is a model or a system that argate can call. It holds no secret,
// only the names of the environment variables that do.
type Endpoint struct {
	// Name is the key under targets, and empty for any other endpoint.
	Name string
	Type string

	// Command is a shell line, run in Dir, the folder of the spec.
	Command string
	Dir     string
	// Worker is what an endpoint of that type keeps alive, also in Dir.
	Worker program.Worker

	// URL is where an HTTP request goes, or the base URL of a provider's API.
	// It is empty for the provider's own.
	URL string
	// Headers, like URL, may name environment variables as ${NAME}.
	Headers map[string]string

	Model string
	// APIKeyEnv is empty for the provider's usual variable.
	APIKeyEnv string
	System    string
	// Parameters is a JSON object whose keys are added to a provider's request.
	Parameters []byte

	// Tools are offered to a provider's model, which may reply MaxSteps times in one turn.
	Tools    []Tool
	MaxSteps int

	// Method and Body make the request of an HTTP endpoint. Body is JSON whose
	// strings may hold {{input}}, {{messages}}, {{id}}, {{trial}} and {{run}}.
	Method string
	Body   []byte
	// Reply maps a field of a result to the jq expression that finds it in an
	// HTTP endpoint's reply.
	Reply map[string]string

	// Timeout bounds one attempt, and MaxRetryWait the pause before the next.
	Timeout      time.Duration
	Retries      int
	MaxRetryWait time.Duration

	// Replay is nil unless the endpoint is a target that asks for it.
	Replay *Replay

	// Line is where the spec configures the endpoint.
	Line int

	prompt *prompt
	// uses are the placeholders for a case's vars in System, URL, Body and Tools.
	uses []use
}

// A Judge is the model that applies rubrics.
type Judge struct {
	Endpoint
	// MaxCalls caps the calls of one run. Cached verdicts are free.
	MaxCalls    int
	Concurrency int
	// Cache is the folder of earlier verdicts.
	Cache string
}

// A Price is in US dollars for a million tokens.
type Price struct {
	Input, Output float64
	// These are for input that a prompt cache served or stored. Nil means the price of Input.
	CacheRead, CacheWrite *float64
}

// Prices maps a model's name to its price.
type Prices map[string]Price

// IsModel reports whether the endpoint is a provider's chat API.
func (e *Endpoint) IsModel() bool { return e.Type == OpenAIEndpoint || e.Type == AnthropicEndpoint }
