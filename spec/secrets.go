package spec

import (
	"os"
	"regexp"

	"github.com/argate/argate/internal/text/safetext"
)

var variableReference = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

// learnSecrets has the secrets among the variables that text names masked from here on.
// It happens as the spec is read, so that it holds for commands that make no call.
func learnSecrets(text string, isCredential bool) {
	for _, match := range variableReference.FindAllStringSubmatch(text, -1) {
		if name := match[1]; isCredential {
			safetext.Learn(os.Getenv(name))
		} else {
			safetext.LearnSent(name, os.Getenv(name))
		}
	}
}
