package spec

import (
	"path/filepath"
	"strings"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/system/files"
)

// An Acceptance says that a change was intended. It is one file, which argate
// accept writes beside the spec, and a history obeys it once.
type Acceptance struct {
	// ID is the file's own key, or else its name.
	ID     string   `json:"id"`
	Reason string   `json:"reason"`
	Cases  []string `json:"cases,omitempty"`
	// Rises names the series whose rise is accepted: "latency" or "cost".
	Rises []string `json:"rises,omitempty"`
	// Scores names the scores whose change is accepted.
	Scores []string `json:"scores,omitempty"`
}

// AcceptancesOf returns the folder that holds a spec's acceptances: argate.accepted for argate.yaml.
func AcceptancesOf(specFile string) string {
	return strings.TrimSuffix(specFile, filepath.Ext(specFile)) + ".accepted"
}

var acceptanceSection = yamldoc.Section[Acceptance]{Where: "in an acceptance", Closed: true,
	Keys: []yamldoc.Key[Acceptance]{
		{Name: "id", Set: func(a *Acceptance, v yamldoc.Value) { a.ID = v.Text() }},
		{Name: "reason", Set: func(a *Acceptance, v yamldoc.Value) { a.Reason = strings.TrimSpace(v.Text()) }},
		{Name: "cases", Set: func(a *Acceptance, v yamldoc.Value) { a.Cases = v.Texts() }},
		{Name: "scores", Set: func(a *Acceptance, v yamldoc.Value) { a.Scores = v.Texts() }},
		{Name: "rises", Set: func(a *Acceptance, v yamldoc.Value) {
			for _, item := range v.Items() {
				a.Rises = append(a.Rises, item.Choice("latency", "cost"))
			}
		}},
	}}

// readAcceptances comes before the case files, so that no pattern takes one for a case file.
func (l *loader) readAcceptances() {
	folder := AcceptancesOf(l.File)
	l.noteGlob(folder, "*.yaml")
	if !files.IsFolder(folder) {
		return
	}
	paths, _ := files.Glob(folder, "*.yaml") // An empty folder accepts nothing.
	for _, path := range paths {
		l.isRead[files.Identity(path)] = true
		text, err := files.ReadText(path, yamldoc.MaxBytes)
		if err != nil {
			l.decoder.Report(err)
			continue
		}
		root, ok := l.decoder.Parse(path, text)
		if !ok {
			continue
		}
		a := Acceptance{ID: strings.TrimSuffix(filepath.Base(path), ".yaml")}
		acceptanceSection.Decode(root, &a)
		if a.Reason == "" || len(a.Cases)+len(a.Rises)+len(a.Scores) == 0 {
			root.Fail("an acceptance has a reason, and cases, rises or scores; write it with argate accept, " +
				"or delete it")
		}
		l.Acceptances = append(l.Acceptances, a)
	}
}
