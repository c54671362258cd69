// Package starter writes the files of a first gate: a spec, and a CI workflow.
package starter

import (
	_ "embed"
	"fmt"
	"path/filepath"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// The names of the files that a first gate reads.
const (
	SpecName    = "argate.yaml"
	ResultsName = "results.jsonl"
)

var (
	//go:embed argate.yaml
	sampleSpec []byte
	//go:embed results.jsonl
	sampleResults []byte
	//go:embed bot.sh
	sampleBot []byte
	//go:embed suite.yaml
	suiteSpec string
)

// Changes lists what has been done to a project, also after an error. No file is ever replaced.
type Changes struct {
	// Written, Extended and Kept are the files that are new, were added to, and were already there.
	Written, Extended, Kept []string
	// Next is what is left for a person to do.
	Next []string
	// Notes are what that person should know.
	Notes []string
	// HasSample says that the spec is the sample's, since the folder had no suite.
	HasSample bool
}

// AddSpec adds to dir a spec for the suite that is there, or else one with a sample system and
// its results, and the spec's schema. It refuses a folder that has a spec.
func (c *Changes) AddSpec(dir string) error {
	if path := filepath.Join(dir, SpecName); !files.IsMissing(path) {
		return problem.At(path, 0, "this file exists, and init overwrites nothing; edit it, name another folder, "+
			"or pass --ci to add only a workflow")
	}
	type file struct {
		name string
		data []byte
	}
	added := []file{{SpecName, sampleSpec}, {"bot.sh", sampleBot}, {ResultsName, sampleResults}}
	runner, hasSuite := findRunner(dir)
	if hasSuite {
		added = []file{{SpecName, fmt.Appendf(nil, suiteSpec, runner.kind, runner.command)}}
	}
	c.HasSample = !hasSuite
	for _, file := range append(added, file{".argate/schema.json", spec.JSONSchema()}) {
		if err := c.create(filepath.Join(dir, file.name), file.data); err != nil {
			return err
		}
	}
	c.Notes = append(c.Notes, "add replay: true to a target to pay only for the model calls that a change touches; "+
		"argate history push then shares the replies")
	return nil
}

func (c *Changes) create(path string, data []byte) error {
	if !files.IsMissing(path) {
		c.Kept = append(c.Kept, path)
		return nil
	}
	if err := files.Write(path, data); err != nil {
		return err
	}
	c.Written = append(c.Written, path)
	return nil
}
