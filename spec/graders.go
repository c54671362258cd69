package spec

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/argate/argate/internal/input/yamldoc"
)

var embeddingsSection = yamldoc.Section[Judge]{Where: "under embeddings", Closed: true, Keys: slices.DeleteFunc(
	slices.Clone(judgeSection.Keys), func(key yamldoc.Key[Judge]) bool { return key.Name == "command" },
)}

func (l *loader) readEmbeddings(mapping yamldoc.Value) {
	j := &Judge{
		Endpoint: Endpoint{Type: OpenAIEndpoint, Timeout: 2 * time.Minute, Retries: 3, MaxRetryWait: time.Minute},
		MaxCalls: 1000, Concurrency: 4, Cache: filepath.Join(".argate", "judge-cache"),
	}
	_, j.Line = mapping.Place()
	embeddingsSection.Decode(mapping, j)
	j.Parameters = l.readParameters(mapping.Get("parameters"))
	if j.Model == "" || j.Type != OpenAIEndpoint {
		mapping.Fail("embeddings needs a model that speaks OpenAI's API; write it like {model: my-embedder}")
	}
	if !filepath.IsAbs(j.Cache) {
		j.Cache = filepath.Join(filepath.Dir(l.File), j.Cache)
	}
	l.Embeddings = j
}

// requireGraders refuses a check whose model the spec does not name.
func (l *loader) requireGraders(list yamldoc.Value, checks []Check) {
	if l.Judge == nil && slices.ContainsFunc(checks, func(k Check) bool { return k.Rubric != "" }) {
		list.Fail("a judge check needs a judge; add a top-level judge with a type and a model")
	}
	if l.Embeddings == nil && slices.ContainsFunc(checks, func(k Check) bool { return k.Similar != "" }) {
		list.Fail("a similar check needs an OpenAI-style model; add a top-level embeddings with a model")
	}
}

// requireReference refuses a finished case or turn whose judge would have nothing to compare with.
func requireReference(c *Case, mapping yamldoc.Value) {
	if strings.TrimSpace(c.Reference) == "" &&
		slices.ContainsFunc(c.Checks, func(k Check) bool { return k.SeesReference }) {
		mapping.Fail("a check shows the judge the reference answer, and there is none here; add a reference")
	}
}
