package spec

import (
	"bytes"
	"path/filepath"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

var promptfooName = lazyregexp.New(`^promptfooconfig\.(ya?ml|json|[cm]?[jt]s)$`)

// IsPromptfooConfig reports whether a file has a name under which promptfoo finds its config.
func IsPromptfooConfig(path string) bool { return promptfooName.MatchString(filepath.Base(path)) }

// refusePromptfooConfig says how to gate a suite whose config was given in place of a spec.
func refusePromptfooConfig(path string, text []byte) error {
	const cause = "this is promptfoo's config, not a spec; "
	hasKey := func(key string) bool {
		return bytes.HasPrefix(text, []byte(key+":")) || bytes.Contains(text, []byte("\n"+key+":"))
	}
	switch {
	case IsPromptfooConfig(path):
		return problem.At(path, 0, cause+`run "argate init" in its folder, which writes a spec that runs it`)
	case hasKey("prompts") && hasKey("providers"):
		return problem.At(path, 0, cause+"write one with target: {type: promptfoo, command: npx promptfoo eval -c %s}",
			problem.Quote(filepath.Base(path)))
	}
	return nil
}
