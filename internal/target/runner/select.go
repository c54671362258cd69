package runner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/spec"
)

// A Shard is one of Count parts of a suite. Index starts at 1.
type Shard struct{ Index, Count int }

// ParseShard reads a shard written as "2/8".
func ParseShard(text string) (Shard, error) {
	before, after, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(strings.TrimSpace(before))
	count, countErr := strconv.Atoi(strings.TrimSpace(after))
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return Shard{}, fmt.Errorf("%s is not a shard; write 2/8 for the second of eight, counting from 1",
			problem.Quote(text))
	}
	return Shard{index, count}, nil
}

// Select returns the cases that a filter lets through and that fall to a shard.
// Cases are dealt out in turn, so that a run of slow ones is shared too. Every
// shard reports the mistakes of all. A test runner has no cases until it has run.
func Select(s *spec.Spec, filter spec.Filter, shard Shard) ([]*spec.Case, error) {
	if s.Target != nil && s.Target.IsSuite() {
		if shard.Count > 1 {
			return nil, errors.New("--shard cannot split the cases of a test runner, " +
				"which names them only as it runs; " +
				"use the runner's own way to run in parallel")
		}
		return nil, nil
	}
	if len(s.Cases) == 0 {
		return nil, problem.At(s.File, 1, "there are no cases to run; list some under cases or case_files")
	}
	filter = filter.Among(s.Cases)
	if err := filter.Check(s.Cases); err != nil {
		return nil, err
	}
	var cases []*spec.Case
	var mistakes []error
	dealt := 0
	for i := range s.Cases {
		c := &s.Cases[i]
		if !filter.Selects(c) {
			continue
		}
		if err := checkInputs(s, c); err != nil {
			mistakes = append(mistakes, err)
		}
		if dealt%shard.Count == shard.Index-1 {
			cases = append(cases, c)
		}
		dealt++
	}
	return cases, errors.Join(mistakes...)
}

func checkInputs(s *spec.Spec, c *spec.Case) error {
	isBlank := func(in spec.Input) bool {
		return in.JSON == nil && len(in.Files) == 0 && strings.TrimSpace(in.Text) == ""
	}
	request := s.Request(c, s.Target)
	if isBlank(request.Input) && len(request.Vars) == 0 {
		return problem.At(c.File, c.Line, "the case %s has no input to send; give it one", problem.Quote(c.ID))
	}
	if i := slices.IndexFunc(request.FollowUps, isBlank); i >= 0 {
		return problem.At(c.File, c.Turns[i+1].Line, "turn %d of the case %s has no input to send; give it one", i+2,
			problem.Quote(c.ID))
	}
	return nil
}
