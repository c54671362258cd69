package runner

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// ErrAllGone says that a test runner has none of a filter's cases, each of which may be gone.
var ErrAllGone = errors.New("the runner skips the cases, or has them no more")

// A roster is the cases of a test runner, which only its results can name.
type roster struct {
	cases []spec.Case
	// request stands in for each case's in its fingerprint. It covers all the ids and the filter that
	// they were found under, so that a part of a suite is never resumed as if it were the whole.
	request spec.Request
}

// findCases sets the Cases of a run whose target is a test runner, and returns the cases that earlier
// results may be of. Unless those name the cases, it starts the runner, and keeps what that gives for
// the first round.
func (r *run) findCases(ctx context.Context, earlier []scoring.Result) ([]spec.Case, error) {
	earlier = slices.DeleteFunc(slices.Clone(earlier), func(old scoring.Result) bool {
		return old.Round > 1 || old.IsOfControl()
	})
	for _, filter := range []spec.Filter{{}, r.Filter} {
		if known := newRoster(r.Spec, earlier, filter); len(earlier) > 0 && r.adopt(known, earlier) {
			return known.cases, r.selectFrom(known)
		}
	}
	var ids []string
	if len(r.Filter.IDs) > 0 && len(r.Filter.Patterns) == 0 { // Only the whole suite shows what a pattern matches.
		ids = r.Filter.IDs
	}
	found, err := call{trial: trial{number: 1}, system: r.target, round: 1}.startSuite(ctx, ids)
	if err != nil {
		return nil, cmp.Or(interruption(ctx), err)
	}
	isAsked := func(result scoring.Result) bool { return slices.Contains(ids, result.ID) }
	if len(ids) > 0 && len(ids) == len(r.Filter.MayBeGone) && !slices.ContainsFunc(found, isAsked) {
		return nil, ErrAllGone
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("the runner has no case with an id of %s; copy an id from a report",
			problem.QuoteSome(ids))
	}
	if err := r.selectFrom(newRoster(r.Spec, found, spec.Filter{})); err != nil {
		return nil, err
	}
	r.adopt(rosterOf(r.Cases, r.Filter), nil)
	r.target.ahead = found
	return nil, nil
}

// newRoster lists the spec's cases, and one with its defaults for each other id in some results.
// Under a filter, it lists only those that are selected.
func newRoster(s *spec.Spec, found []scoring.Result, filter spec.Filter) roster {
	var cases []*spec.Case
	isListed := map[string]bool{}
	add := func(c spec.Case) {
		if key := spec.Key(c.ID); !isListed[key] {
			if isListed[key] = true; filter.Selects(&c) {
				cases = append(cases, &c)
			}
		}
	}
	for i := range s.Cases {
		add(s.Cases[i])
	}
	for i := range found {
		add(s.UnlistedCase(found[i].ID, found[i].Tags))
	}
	return rosterOf(cases, filter)
}

func rosterOf(cases []*spec.Case, filter spec.Filter) (list roster) {
	ids := make([]string, len(cases))
	for i, c := range cases {
		ids[i], list.cases = c.ID, append(list.cases, *c)
	}
	slices.Sort(ids)
	list.request.Roster = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q", ids, filter)))
	return list
}

// adopt makes a roster the run's, and reports whether the earlier results were recorded under it.
func (r *run) adopt(list roster, earlier []scoring.Result) bool {
	r.target.roster = list.request
	if r.test != nil && r.test.control != nil {
		r.test.control.roster = list.request
	}
	return !slices.ContainsFunc(earlier, func(old scoring.Result) bool {
		return old.Fingerprint != "" && (!r.target.fingerprints.Match(old.Fingerprint, list.request) ||
			r.Resume && r.target.editsSince(old.Fingerprint) != "")
	})
}

func (r *run) selectFrom(list roster) error {
	for i := range list.cases {
		if c := &list.cases[i]; r.Filter.Selects(c) {
			r.Cases = append(r.Cases, c)
		}
	}
	return r.Filter.Check(list.cases)
}
