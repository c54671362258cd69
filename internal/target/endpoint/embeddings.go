package endpoint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/target/replay"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// An Embedder calls an OpenAI-style embeddings API. It is safe for concurrent use.
type Embedder struct {
	sender  *sender
	address string
	// body holds every key of a request but its input.
	body map[string]jsontext.Value
}

// NewEmbedder prepares calls to an endpoint, with secrets from getenv. It makes none.
func NewEmbedder(e *spec.Endpoint, getenv func(string) string) (*Embedder, error) {
	env, api := &environment{getenv: getenv}, openAI
	api.path = "/embeddings"
	address, sender, err := api.connect(e, env)
	if err != nil {
		return nil, errors.New(env.redact(err.Error()))
	}
	body := map[string]jsontext.Value{"model": quote(e.Model)}
	if len(e.Parameters) > 0 && json.Unmarshal(e.Parameters, &body, rows.Lenient) != nil {
		return nil, errors.New("`parameters` is not a mapping; write it like {dimensions: 256}")
	}
	return &Embedder{sender: sender, address: address, body: body}, nil
}

// Embed returns a vector for each text, all of one size, and a result with the
// tokens used. It fails as [Client.Call] does.
func (e *Embedder) Embed(ctx context.Context, texts ...string) (vectors [][]float64, result scoring.Result, err error) {
	members := maps.Clone(e.body)
	members["input"] = rows.Encode(texts)
	result, err = e.sender.send(ctx, http.MethodPost, e.address, rows.Encode(members),
		func(reply received) (used scoring.Result, err error) {
			vectors, used, err = readEmbeddings(reply.body, len(texts))
			return used, err
		})
	switch {
	case err == nil:
		return vectors, result, nil
	case ctx.Err() != nil:
		return nil, scoring.Result{}, ctx.Err()
	case errors.Is(err, errRejected):
		return nil, scoring.Result{}, rejection(e.sender.env.redact(err.Error()))
	}
	return nil, scoring.Result{Error: e.sender.env.redact(err.Error())}, nil
}

func readEmbeddings(body []byte, count int) (vectors [][]float64, used scoring.Result, err error) {
	type item struct {
		Index     int       `json:"index"`
		Embedding []float64 `json:"embedding"`
	}
	var reply struct {
		Data []item `json:"data"`
	}
	if json.Unmarshal(body, &reply, rows.Lenient) != nil || len(reply.Data) != count {
		return nil, used, fmt.Errorf("its data must hold %d embeddings, each a list of numbers", count)
	}
	slices.SortStableFunc(reply.Data, func(a, b item) int { return a.Index - b.Index })
	for _, item := range reply.Data {
		if len(item.Embedding) != len(reply.Data[0].Embedding) {
			return nil, used, errors.New("its embeddings differ in size")
		}
		vectors = append(vectors, item.Embedding)
	}
	return vectors, replay.EmbeddingUsage(body), nil
}
