package judge

import (
	"errors"
	"reflect"

	"github.com/go-json-experiment/json"
)

// An Occasion says why a question is asked. On the zero Occasion, any earlier answer to it will do.
type Occasion struct {
	// Rerun names a trial that is made to check an earlier one. It gets an answer of its own.
	// If that contradicts the cache, the cached answer is withdrawn, and the next run asks again.
	Rerun string
	// IsReplay says that a test has judged this trial, and asks for the answer that it got.
	IsReplay bool
	// IsRetry repeats a question that got no verdict.
	IsRetry bool
	// Verdicts, if set, are those of the trial. They come before the cache.
	Verdicts *Verdicts
}

// noVerdict wraps the error of a call that was made, or of its reply.
type noVerdict struct{ error }

// IsWorthRetrying reports whether a question may get a verdict if it is asked again.
func IsWorthRetrying(err error) bool { return errors.As(err, new(noVerdict)) }

// recall returns the cached answer that the occasion allows.
func (c cache) recall(question digest, o Occasion) string {
	switch {
	case o.Rerun != "" && o.IsReplay:
		return c.load(rerunKey(question, o))
	case o.Rerun != "":
		return ""
	}
	entry := c.load(question)
	if entry == "" && o.IsReplay {
		return c.load(withdrawnKey(question))
	}
	return entry
}

// remember stores a new answer.
func (c cache) remember(question digest, o Occasion, reply []byte) error {
	if o.Rerun == "" {
		return c.store(question, reply)
	}
	if first := c.load(question); first != "" && !agree([]byte(first), reply) {
		if err := c.move(question, withdrawnKey(question)); err != nil {
			return err
		}
	}
	return c.store(rerunKey(question, o), reply)
}

func rerunKey(question digest, o Occasion) digest { return derive(question, "rerun "+o.Rerun) }
func withdrawnKey(question digest) digest         { return derive(question, "withdrawn") }

// agree reports whether two replies differ in no more than their reasons.
func agree(a, b []byte) bool {
	outcome := func(reply []byte) (keys map[string]any) {
		_ = json.Unmarshal(reply, &keys) // A damaged entry agrees with nothing.
		delete(keys, "reason")
		return keys
	}
	return reflect.DeepEqual(outcome(a), outcome(b))
}
