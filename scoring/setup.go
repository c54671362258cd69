package scoring

import "github.com/argate/argate/internal/text/safetext"

// A Setup is what a run knows of the system that answered, so that a later run can say what is new.
type Setup struct {
	// Models are those that the answers name, sorted.
	Models []string `json:"models,omitempty"`
	// SystemHash is a digest of the target's system prompt. It is empty if the spec has no target.
	SystemHash string `json:"system_hash,omitzero"`
}

// Edits say how what was asked, or of whom, differs from the baseline's latest run.
type Edits struct {
	// Models and ModelsBefore are set if a model answered that had not before.
	Models       []string `json:"models,omitempty"`
	ModelsBefore []string `json:"models_before,omitempty"`
	// Prompt says that the prompt or the system prompt is another.
	Prompt bool `json:"prompt,omitzero"`
	// Inputs counts the cases whose input is another.
	Inputs int `json:"inputs,omitzero"`
}

// setup is nil if nothing is known.
func (s *Scorer) setup(variant string) *Setup {
	const mostModels = 20
	var setup Setup
	for _, model := range sortedKeys(s.models)[:min(len(s.models), mostModels)] {
		setup.Models = append(setup.Models, safetext.Head(model))
	}
	if target := s.spec.TargetOf(variant); target != nil {
		setup.SystemHash = digest("system:" + target.System)
	} else if setup.Models == nil {
		return nil
	}
	return &setup
}
