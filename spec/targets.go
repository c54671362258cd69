package spec

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/input/yamldoc"
	"github.com/argate/argate/internal/text/problem"
)

// callNames are filled by an HTTP target for each call, in its URL and body.
var callNames = []string{"input", "messages", "id", "trial", "run"}

func (l *loader) readTarget(mapping yamldoc.Value) *Endpoint {
	target := &l.readEndpoint(&targetSection, mapping).Endpoint
	if v := mapping.Get("prompt"); !v.IsNull() {
		target.prompt = l.readPrompt(v)
		target.prompt.note, l.usesTemplates = yamldoc.Value{}, true
	}
	if system := l.resolve(mapping.Get("system")); system.isFile {
		target.System, target.uses = system.text, usesInFile(system.path, system.text)
	} else {
		target.System, target.uses = system.value.Text(), usesIn(system.value)
	}
	for _, u := range slices.Concat(usesIn(mapping.Get("url")), usesIn(mapping.Get("body"))) {
		if u.isInCommand = false; !slices.Contains(callNames, u.name) {
			target.uses = append(target.uses, u)
		}
	}
	target.uses = append(target.uses, usesIn(mapping.Get("command"))...)
	target.Replay = readReplay(target, mapping.Get("replay"))
	return target
}

// settleTargets leaves each target the placeholders that are filled for it.
func (l *loader) settleTargets() {
	for _, target := range l.allTargets() {
		target.uses = slices.DeleteFunc(target.uses, func(u use) bool { return u.isInCommand })
	}
}

func (l *loader) readTargets(targets yamldoc.Value) {
	for name, value := range targets.Entries() {
		if strings.TrimSpace(name) == "" || !value.IsMapping() {
			value.Fail("each of targets is a name and a mapping; write it like new: {command: ./agent}")
			continue
		}
		target := l.readTarget(value)
		target.Name = name
		l.Targets = append(l.Targets, target)
	}
}

// WithTarget returns a copy of the spec whose Target is the one of Targets with
// that name. No name stands for Target itself, or else for the only one there is.
func (s *Spec) WithTarget(name string) (*Spec, error) {
	names := make([]string, len(s.Targets))
	for i, target := range s.Targets {
		names[i] = target.Name
	}
	chosen := *s
	switch at := slices.Index(names, name); {
	case at >= 0:
		chosen.Target = s.Targets[at]
	case name != "" && len(names) == 0:
		return nil, problem.At(s.File, 0, "there is no target named %s; list it under targets", problem.Quote(name))
	case name != "":
		fix := "the spec has " + problem.QuoteSome(names)
		if meant := problem.Closest(name, names); meant != "" {
			fix = "did you mean " + problem.Quote(meant) + "?"
		}
		return nil, problem.At(s.File, s.Targets[0].Line, "there is no target named %s; %s", problem.Quote(name), fix)
	case s.Target != nil:
	case len(names) == 1:
		chosen.Target = s.Targets[0]
	case len(names) == 0:
		return nil, problem.At(s.File, 0,
			"there is no target to call; add one, such as target: {type: command, command: ./agent}")
	default:
		return nil, problem.At(s.File, s.Targets[0].Line, "there are several targets; pick one of %s with --target",
			problem.QuoteSome(names))
	}
	return &chosen, nil
}

func (s *Spec) allTargets() []*Endpoint {
	if s.Target == nil {
		return s.Targets
	}
	return append([]*Endpoint{s.Target}, s.Targets...)
}

// noTarget stands in for the target of a spec that has none.
var noTarget = []*Endpoint{{}}

func (s *Spec) targetsOrNone() []*Endpoint {
	if targets := s.allTargets(); len(targets) > 0 {
		return targets
	}
	return noTarget
}

// TargetOf returns the target that a variant is named after, or else the spec's one target, which may be nil.
func (s *Spec) TargetOf(variant string) *Endpoint {
	if at := slices.IndexFunc(s.Targets, func(t *Endpoint) bool { return t.Name == variant }); at >= 0 {
		return s.Targets[at]
	}
	return s.Target
}
