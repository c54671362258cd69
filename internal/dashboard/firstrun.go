package dashboard

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

// The usual names of a project's files. The first spec needs no flag, and the first results are those of argate init.
var (
	specPlaces    = []string{"argate.yaml", "spec.yaml"}
	resultsPlaces = []string{"results.jsonl", "results.json"}
)

// An advice says why a page has nothing to show. Its Commands work as they are written.
type advice struct {
	Text, Commands string
}

// firstRun says how to record a run with what the project's folder holds.
func (p *project) firstRun() *advice {
	specName, results := p.find(specPlaces), p.find(resultsPlaces)
	text := "No run is recorded yet. To record one:"
	lines := []string{safetext.Command("cd", p.Dir)}
	command := "argate evaluate --results " + cmp.Or(results, resultsPlaces[0])
	switch {
	case results != "":
	case specName == "":
		text = "No run is recorded yet, and this folder has no spec. To start with a sample:"
		lines = append(lines, "argate init")
	case hasTarget(filepath.Join(p.Dir, specName)):
		command = "argate test"
	default:
		text = "No run is recorded yet. Write your system's responses to " + resultsPlaces[0] + ", and then:"
	}
	if specName != "" && specName != specPlaces[0] {
		command += " --spec " + specName
	}
	lines = append(lines, command+" --baseline "+historyPlaces[0]+" --record-history "+historyPlaces[0])
	return &advice{text, strings.Join(lines, "\n")}
}

func hasTarget(specFile string) bool {
	s, err := spec.Load(specFile)
	return err == nil && s.Target != nil
}
