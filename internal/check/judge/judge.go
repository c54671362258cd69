// Package judge asks a model questions about untrusted text, or how similar two
// texts are, within a budget, and remembers the answers.
package judge

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync"

	"github.com/argate/argate/internal/target/endpoint"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// errOverBudget is the answer to a question that max_calls left no call for.
var errOverBudget = errors.New("max_calls is used up, and the cache has no answer")

// A Judge serves one run. It is safe for concurrent use.
type Judge struct {
	config *spec.Judge
	prices spec.Prices
	cache  cache
	// settings are what the variables and file names in config stand for.
	settings []string
	connect  func() (*endpoint.Client, error)
	embedder func() (*endpoint.Embedder, error)
	slots    chan struct{}

	mu sync.Mutex
	// answers outlive their calls, failures included, so that a repeated question
	// counts the same whether it comes during the first one or after it.
	answers   map[asking]func() ([]byte, error)
	usage     scoring.JudgeUsage
	tokens    spec.Tokens
	unmetered bool // a reply did not say how many tokens it took
	fatal     error
	unsaved   error
}

type digest = [sha256.Size]byte

type asking struct {
	question digest
	Occasion
}

// A sender makes one call, whose reply is the result's response. Its error stops the run.
type sender func() (scoring.Result, error)

// New returns a judge that connects on its first call, so that a run which the
// cache answers needs no key.
func New(config *spec.Judge, prices spec.Prices, getenv func(string) string) *Judge {
	return &Judge{
		config:   config,
		prices:   prices,
		cache:    cache{config.Cache},
		settings: settingsOf(&config.Endpoint, getenv),
		connect:  sync.OnceValues(func() (*endpoint.Client, error) { return endpoint.New(&config.Endpoint, getenv) }),
		embedder: sync.OnceValues(func() (*endpoint.Embedder, error) {
			return endpoint.NewEmbedder(&config.Endpoint, getenv)
		}),
		slots:   make(chan struct{}, max(1, config.Concurrency)),
		answers: map[asking]func() ([]byte, error){},
	}
}

// Ask returns the judge's reply: one JSON object that q.Validate accepted, with
// secrets masked. Callers must not change it. A question is put at most once for
// each Occasion of a run, under the context of its first asker.
func (j *Judge) Ask(ctx context.Context, q Question) (replyJSON []byte, err error) {
	request, err := q.request(j.config.Type)
	if err != nil {
		return nil, err
	}
	key := asking{j.key(request.System, request.Input.Text+q.Files.Digest()), q.Occasion}
	return j.ask(ctx, key, q.Validate, func() (scoring.Result, error) {
		client, err := j.connect()
		if err != nil {
			return scoring.Result{}, err
		}
		return client.Call(ctx, request)
	})
}

func (j *Judge) ask(ctx context.Context, key asking, validate func([]byte) error, send sender) ([]byte, error) {
	verdicts := key.Verdicts
	key.Verdicts = nil
	reply, err := readReply(verdicts.recall(key.question), validate)
	if err == nil {
		j.adopt(key.question, reply)
	} else if reply, err = j.askOnce(ctx, key, validate, send); err != nil {
		return nil, err
	}
	verdicts.note(key.question, reply)
	return reply, nil
}

// adopt caches a recorded verdict, so that the trial gets it again when its row is evaluated.
func (j *Judge) adopt(question digest, reply []byte) {
	j.locked(func() { j.usage.Cached++ })
	if agree([]byte(j.cache.load(question)), reply) {
		return
	}
	if err := j.cache.store(question, reply); err != nil {
		j.locked(func() { j.unsaved = err })
	}
}

func (j *Judge) askOnce(ctx context.Context, key asking, validate func([]byte) error, send sender) ([]byte, error) {
	j.mu.Lock()
	answer, repeated := j.answers[key]
	if !repeated {
		answer = sync.OnceValues(func() ([]byte, error) { return j.answer(ctx, key, validate, send) })
		j.answers[key] = answer
	}
	j.mu.Unlock()

	reply, err := answer()
	switch {
	case errors.Is(err, errOverBudget) && !key.IsRetry:
		j.locked(func() { j.usage.OverBudget++ })
	case err == nil && repeated:
		j.locked(func() { j.usage.Cached++ })
	}
	return reply, err
}

func (j *Judge) answer(ctx context.Context, key asking, validate func([]byte) error, send sender) ([]byte, error) {
	if reply, err := readReply(j.cache.recall(key.question, key.Occasion), validate); err == nil {
		j.locked(func() { j.usage.Cached++ })
		return reply, nil
	}
	text, err := j.call(ctx, send)
	if err != nil {
		return nil, err
	}
	reply, err := readReply(text, validate)
	if err != nil {
		return nil, noVerdict{err}
	}
	if err := j.cache.remember(key.question, key.Occasion, reply); err != nil {
		j.locked(func() { j.unsaved = err })
	}
	return reply, nil
}

// call returns the text of the model's reply.
func (j *Judge) call(ctx context.Context, send sender) (string, error) {
	select {
	case j.slots <- struct{}{}:
		defer func() { <-j.slots }()
	case <-ctx.Done():
		return "", context.Cause(ctx)
	}
	if err := j.reserve(); err != nil {
		return "", err
	}
	result, err := send()
	switch {
	case ctx.Err() != nil:
		return "", context.Cause(ctx)
	case err != nil:
		return "", j.stop(err)
	}
	j.meter(&result)
	switch {
	case result.Error != "":
		return "", noVerdict{errors.New(result.Error)}
	case result.Response == nil:
		return "", noVerdict{errors.New("the reply holds no text")}
	}
	return *result.Response, nil
}

// reserve takes one call from the budget.
func (j *Judge) reserve() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	switch {
	case j.fatal != nil:
		return j.fatal
	case j.usage.Calls >= j.config.MaxCalls:
		return errOverBudget
	}
	j.usage.Calls++
	return nil
}

func (j *Judge) meter(result *scoring.Result) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if tokens, isCounted := result.Tokens(); isCounted {
		j.tokens.Input += tokens.Input
		j.tokens.Output += tokens.Output
		j.tokens.CacheRead += tokens.CacheRead
		j.tokens.CacheWrite += tokens.CacheWrite
	} else if result.Error == "" {
		j.unmetered = true
	}
}

func (j *Judge) stop(err error) error {
	j.locked(func() { j.fatal = err })
	return err
}

func (j *Judge) locked(change func()) {
	j.mu.Lock()
	defer j.mu.Unlock()
	change()
}

// Usage returns what the questions so far have taken.
func (j *Judge) Usage() scoring.JudgeUsage {
	j.mu.Lock()
	defer j.mu.Unlock()
	usage := j.usage
	usage.InputTokens, usage.OutputTokens = j.tokens.Input, j.tokens.Output
	price, priced := j.prices.Of(j.config.Model)
	if usage.Calls == 0 || priced && !j.unmetered {
		usage.CostUSD = new(price.Cost(j.tokens))
	}
	return usage
}

// Err returns what must stop the run, such as a missing or wrong key, an unknown model or a
// command that was not found. Once it is set, no call starts.
func (j *Judge) Err() error {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.fatal
}

// Warnings returns what went wrong without changing an answer.
func (j *Judge) Warnings() (warnings []string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.unsaved != nil {
		warnings = append(warnings,
			fmt.Sprintf("the judge's answers were not cached, so the next run asks again: %v", j.unsaved))
	}
	if price, priced := j.prices.Of(j.config.Model); priced && !price.Covers(j.tokens) {
		warnings = append(warnings,
			"the judge's cached tokens are priced as other input; "+
				"add cache_read_per_million and cache_write_per_million to prices")
	}
	return warnings
}
