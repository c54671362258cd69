package spec

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/program"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

// A target is read as a Judge that lacks the judge's own keys.
var targetSection = yamldoc.Section[Judge]{Where: "under target", Closed: true, Keys: []yamldoc.Key[Judge]{
	{Name: "type", Set: func(j *Judge, v yamldoc.Value) {
		types := []string{CommandEndpoint, WorkerEndpoint, HTTPEndpoint, OpenAIEndpoint, AnthropicEndpoint}
		j.Type = v.Choice(append(types, suiteTypes...)...)
	}},
	{Name: "command", Set: func(j *Judge, v yamldoc.Value) { j.Command = v.Text() }},
	// readWorker reads these three together.
	{Name: program.Python, Set: func(*Judge, yamldoc.Value) {}},
	{Name: program.Node, Set: func(*Judge, yamldoc.Value) {}},
	{Name: "interpreter", Set: func(*Judge, yamldoc.Value) {}},
	{Name: "url", Set: func(j *Judge, v yamldoc.Value) { j.URL = url(v) }},
	{Name: "headers", Set: func(j *Judge, v yamldoc.Value) { j.Headers = headers(v) }},
	{Name: "model", Set: func(j *Judge, v yamldoc.Value) { j.Model = v.Text() }},
	{Name: "api_key_env", Set: func(j *Judge, v yamldoc.Value) { j.APIKeyEnv = variableName(v) }},
	// readTarget reads these three.
	{Name: "replay", Set: func(*Judge, yamldoc.Value) {}},
	{Name: "system", Set: func(*Judge, yamldoc.Value) {}},
	{Name: "prompt", Set: func(*Judge, yamldoc.Value) {}},
	{Name: "parameters", Set: func(*Judge, yamldoc.Value) {}}, // readEndpoint reads it, as it may name files.
	{Name: "max_steps", Set: func(j *Judge, v yamldoc.Value) { j.MaxSteps = max(v.Count(), 1) }},
	{Name: "method", Set: func(j *Judge, v yamldoc.Value) {
		j.Method = strings.ToUpper(v.Choice("get", "post", "put", "patch"))
	}},
	{Name: "body", Set: func(j *Judge, v yamldoc.Value) { j.Body = v.JSON() }},
	{Name: "reply", Set: func(j *Judge, v yamldoc.Value) {
		j.Reply = map[string]string{}
		replySection.Decode(v, &j.Reply)
	}},
	{Name: "timeout", Set: func(j *Judge, v yamldoc.Value) { j.Timeout = v.Duration() }},
	{Name: "retries", Set: func(j *Judge, v yamldoc.Value) { j.Retries = v.Count() }},
	{Name: "max_retry_wait", Set: func(j *Judge, v yamldoc.Value) { j.MaxRetryWait = v.Duration() }},
}}

var judgeSection = yamldoc.Section[Judge]{Where: "under judge", Closed: true, Keys: append(
	slices.DeleteFunc(slices.Clone(targetSection.Keys), func(key yamldoc.Key[Judge]) bool {
		return slices.Contains([]string{"system", "prompt", "max_steps", "method", "body", "reply", "replay"},
			key.Name) ||
			slices.Contains(functionKeys, key.Name)
	}),
	yamldoc.Key[Judge]{Name: "max_calls", Set: func(j *Judge, v yamldoc.Value) { j.MaxCalls = v.Count() }},
	yamldoc.Key[Judge]{Name: "concurrency", Set: func(j *Judge, v yamldoc.Value) { j.Concurrency = max(v.Count(), 1) }},
	yamldoc.Key[Judge]{Name: "cache", Set: func(j *Judge, v yamldoc.Value) { j.Cache = v.Text() }},
)}

var replySection = func() yamldoc.Section[map[string]string] {
	section := yamldoc.Section[map[string]string]{Where: "under reply", Closed: true}
	for _, field := range []string{
		"response", "tool_calls", "input_tokens", "output_tokens", "cache_read_tokens", "cache_write_tokens",
		"cost_usd", "model", "error", "scores", "messages", "context", "state", "metadata",
	} {
		section.Keys = append(section.Keys,
			yamldoc.Key[map[string]string]{Name: field, Set: func(reply *map[string]string, v yamldoc.Value) {
				if q := jq.Read(v); q != nil {
					(*reply)[field] = q.String()
				}
			}})
	}
	return section
}()

var functionKeys = []string{program.Python, program.Node, "interpreter"}

// keysOfType lists the keys that only some types take. The first is required.
var keysOfType = map[string][]string{
	CommandEndpoint:   {"command"},
	WorkerEndpoint:    {"command"},
	HTTPEndpoint:      {"url", "headers", "method", "body", "reply"},
	OpenAIEndpoint:    {"model", "url", "headers", "api_key_env", "system", "parameters"},
	AnthropicEndpoint: {"model", "url", "headers", "api_key_env", "system", "parameters"},
}

func (l *loader) readEndpoint(section *yamldoc.Section[Judge], mapping yamldoc.Value) *Judge {
	j := &Judge{
		Endpoint: Endpoint{Dir: filepath.Dir(l.File), Timeout: 2 * time.Minute, Retries: 3, MaxSteps: 10,
			MaxRetryWait: time.Minute},
		MaxCalls: 1000, Concurrency: 4, Cache: filepath.Join(".argate", "judge-cache"),
	}
	_, j.Line = mapping.Place()
	section.Decode(mapping, j)
	j.Parameters = l.readParameters(mapping.Get("parameters"))
	if !filepath.IsAbs(j.Cache) {
		j.Cache = filepath.Join(j.Dir, j.Cache)
	}
	readWorker(&j.Endpoint, mapping)
	switch isTyped := !mapping.Get("type").IsNull(); {
	case j.Worker.Language != "":
	case !isTyped && j.Command != "":
		j.Type = CommandEndpoint
	case !isTyped:
		mapping.Fail("%s needs a type; add type: openai, anthropic or command", mapping.Name())
	}
	own := keysOfType[j.Type]
	if j.IsSuite() {
		own = keysOfType[CommandEndpoint]
		if mapping.Get("timeout").IsNull() {
			j.Timeout = suiteTimeout
		}
		for _, key := range []string{"prompt", "retries", "max_retry_wait", "max_steps"} {
			if value := mapping.Get(key); !value.IsNull() {
				value.Fail("%s does nothing for type %s, whose runner makes the calls; remove it", key, j.Type)
			}
		}
	}
	if own == nil {
		return j
	}
	if mapping.Get(own[0]).IsNull() && j.Worker.Language == "" {
		mapping.Fail("a %s of type %s needs a %s; add one", mapping.Name(), j.Type, own[0])
	}
	// Any type may name a model, for its price.
	for _, key := range slices.Concat(keysOfType[CommandEndpoint], keysOfType[HTTPEndpoint],
		keysOfType[OpenAIEndpoint][1:]) {
		if value := mapping.Get(key); !value.IsNull() && !slices.Contains(own, key) {
			value.Fail("%s does nothing for type %s; remove it", key, j.Type)
		}
	}
	return j
}

// readWorker reads a function, which needs no type, or the command of a worker.
func readWorker(e *Endpoint, mapping yamldoc.Value) {
	interpreter := mapping.Get("interpreter")
	for _, language := range []string{program.Python, program.Node} {
		switch function := mapping.Get(language); {
		case function.IsNull():
		case e.Worker.Language != "":
			function.Fail("a target is one function; remove python or node")
		case e.Type != "" && e.Type != WorkerEndpoint:
			function.Fail("%s does nothing for type %s; remove one of them", language, e.Type)
		case e.Command != "":
			function.Fail("a function needs no command; remove it, or name what runs the file under interpreter")
		default:
			e.Type, e.Worker = WorkerEndpoint, program.ReadFunction(language, function, interpreter)
		}
	}
	if e.Worker.Language != "" {
		return
	}
	if !interpreter.IsNull() {
		interpreter.Fail("interpreter runs the function under python or node; add one of those, or remove it")
	}
	if e.Type == WorkerEndpoint {
		e.Worker.Line = e.Command
	}
}

func (l *loader) readJudge(mapping yamldoc.Value) {
	if l.Judge = l.readEndpoint(&judgeSection, mapping); l.Judge.Type == HTTPEndpoint {
		mapping.Fail("a judge cannot be of type http; use openai for a server that speaks that API, " +
			"or wrap the call in a command")
	} else if l.Judge.Type == WorkerEndpoint {
		mapping.Fail("a judge cannot be a worker; use type command, or make the worker a check")
	} else if l.Judge.IsSuite() {
		mapping.Fail("a judge cannot be of type %s, which is a test runner; use openai, anthropic or command",
			l.Judge.Type)
	}
}

var (
	urlPattern      = lazyregexp.New(`^(https?://\S|\$\{)`)
	variablePattern = lazyregexp.New(`^[A-Za-z_]\w{0,63}$`)
	secretHeader    = lazyregexp.New(`(?i)authorization|api-?key|token$|secret|cookie`)
)

// These mistakes never repeat the value, which may be a key.

func url(v yamldoc.Value) string {
	text := v.Text()
	if !urlPattern.MatchString(text) {
		v.Fail("url must start with http:// or https://")
	}
	if !strings.Contains(text, "${") && safetext.Mask(text) != text {
		v.Fail("url holds a secret; keep it in the environment, and write ${NAME} in its place")
	}
	learnSecrets(text, false)
	return text
}

func headers(mapping yamldoc.Value) map[string]string {
	headers := map[string]string{}
	for name, value := range mapping.Entries() {
		if headers[name] = value.Text(); secretHeader.MatchString(name) && !strings.Contains(headers[name], "${") {
			value.Fail("the header %s holds a secret; keep it in the environment, and write ${NAME} in its place", name)
		}
		learnSecrets(headers[name], secretHeader.MatchString(name))
	}
	return headers
}

func variableName(v yamldoc.Value) string {
	name := v.Text()
	if !variablePattern.MatchString(name) || safetext.Mask(name) != name {
		v.Fail("api_key_env takes the name of an environment variable, such as OPENAI_API_KEY, " +
			"and never the key itself")
	}
	learnSecrets("${"+name+"}", true)
	return name
}
