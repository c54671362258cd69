package spec

import (
	"os"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/safetext"
)

// learnEndpointSecrets is for a reader of one section of a spec, who must still hide what the endpoints name.
// Mistakes in those are left for [Parse] to report.
func learnEndpointSecrets(path string, text []byte) {
	root, ok := new(yamldoc.Decoder).Parse(path, text)
	if !ok {
		return
	}
	endpoints := []yamldoc.Value{root.Get("target"), root.Get("judge"), root.Get("embeddings")}
	for _, target := range root.Get("targets").Entries() {
		endpoints = append(endpoints, target)
	}
	for _, endpoint := range endpoints {
		url(endpoint.Get("url"))
		headers(endpoint.Get("headers"))
		variableName(endpoint.Get("api_key_env"))
	}
}

// learnSecrets has the secrets among the variables that text names masked from here on.
// It happens as the spec is read, so that it holds for commands that make no call.
func learnSecrets(text string, isCredential bool) {
	for _, match := range template.Variable.FindAllStringSubmatch(text, -1) {
		if name := match[1]; isCredential {
			safetext.Learn(os.Getenv(name))
		} else {
			safetext.LearnSent(name, os.Getenv(name))
		}
	}
}
