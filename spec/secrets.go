package spec

import (
	"os"

	"github.com/argate/argate/internal/input/template"
	"github.com/argate/argate/internal/text/safetext"
)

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
