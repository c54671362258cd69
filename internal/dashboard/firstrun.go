package dashboard

import (
	"cmp"
	"path/filepath"
	"slices"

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
	text, command := p.firstCommand()
	return &advice{"No run is recorded yet" + text, safetext.Command("cd", p.Dir) + "\n" + command}
}

// firstCommand also returns the end of the sentence that leads to it.
func (p *project) firstCommand() (text, command string) {
	specName, results := p.find(specPlaces), p.find(resultsPlaces)
	record := func(words ...string) string {
		if specName != "" && specName != specPlaces[0] {
			words = append(words, "--spec", specName)
		}
		return safetext.Command(slices.Concat([]string{"argate"}, words, []string{"--record"})...)
	}
	if specName == "" && results == "" {
		return ", and this folder has no spec. To start with a sample:", "argate init\n" + record("test")
	}
	s, evaluate := spec.Default(), record("evaluate", "--results", cmp.Or(results, resultsPlaces[0]))
	if specName != "" {
		var err error
		if s, err = spec.Load(filepath.Join(p.Dir, specName)); err != nil {
			return ", and the spec has a mistake: " + safetext.Mask(err.Error()) + ". Once that is mended:",
				record("test")
		}
	}
	switch {
	case s.Target != nil || len(s.Targets) == 1:
		return ". To record one:", record("test")
	case len(s.Targets) > 1:
		return ". The spec has several targets. To record a run of the first:",
			record("test", "--target", s.Targets[0].Name)
	case results != "":
		return ". To record one:", evaluate
	}
	return ". Write your system's responses to " + resultsPlaces[0] + ", and then:", evaluate
}
