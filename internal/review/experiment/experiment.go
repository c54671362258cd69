// Package experiment tests a change's tests by running them: the base's tests on the new code, and the
// new tests on the base's code. Both happen in a scratch copy of the checkout.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/target/suite"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const (
	hiddenFailure = "hidden-failure"
	unprovenFix   = "unproven-fix"
	// mostNamed bounds the findings of one experiment.
	mostNamed = 10
)

// A lab runs the test command on mixtures of the base and the change.
type lab struct {
	*change.Delivery
	tests, code []*change.File
	// scratch is made for the first run, and isBuiltAtBase says whose code its build output is from.
	scratch       *scratch
	isBuiltAtBase bool
}

// Run makes the experiments that a change calls for, and calls starting before each. The change's own
// tests must have passed. An experiment that cannot be made gives a warning, so the only error is ctx's.
func Run(ctx context.Context, d *change.Delivery, starting func(rule string)) (outcome change.Outcome, err error) {
	l := &lab{Delivery: d}
	if l.tests, l.code = sides(d); len(l.tests) == 0 || len(l.code) == 0 {
		return outcome, nil // Each mixture is then the base or the change itself.
	}
	defer func() {
		if l.scratch != nil {
			l.scratch.remove()
		}
	}()
	for _, e := range []struct {
		rule, what string
		isDue      bool
		run        func(context.Context) ([]change.Hit, error)
	}{
		{hiddenFailure, "the base's tests on the new code", true, l.hiddenFailures},
		{unprovenFix, "the new tests on the base's code", claimsFix(d) && len(newTests(l.tests)) > 0, l.unprovenFix},
	} {
		if !e.isDue || d.Config.Rules[e.rule].Off {
			continue
		}
		starting(e.rule)
		hits, err := e.run(ctx)
		switch {
		case ctx.Err() != nil:
			return change.Outcome{}, context.Cause(ctx)
		case err != nil:
			outcome.Warnings = append(outcome.Warnings, fmt.Sprintf("not measured: %s, since %v", e.what, err))
		default:
			outcome.Measured = append(outcome.Measured, e.rule)
		}
		for _, hit := range hits {
			hit.Rule = e.rule
			outcome.Hits = append(outcome.Hits, hit)
		}
	}
	return outcome, nil
}

// try runs the tests with one or both sides of the change undone.
func (l *lab) try(ctx context.Context, baseTests, baseCode bool) (t trial, err error) {
	if l.scratch == nil {
		if l.scratch, err = newScratch(ctx, l.Change); err != nil {
			return t, fmt.Errorf("the checkout cannot be copied: %w", err)
		}
	}
	var undone []*change.File
	if baseTests {
		undone = append(undone, l.tests...)
	}
	if baseCode {
		undone = append(undone, l.code...)
	}
	if err := l.scratch.arrange(ctx, undone); err != nil {
		return t, fmt.Errorf("the base's files cannot be put in the copy: %w", err)
	}
	if l.Config.Commands["build"] != "" && baseCode != l.isBuiltAtBase {
		l.isBuiltAtBase = baseCode
		if built, err := process.Run(ctx, l.command("build")); err != nil || built.ExitCode != 0 {
			return t, err
		}
	}
	seen, err := suite.Observe(ctx, l.command("test"))
	return trialOf(seen), err
}

func (l *lab) command(name string) process.Command {
	return process.Command{
		Line: l.scratch.redirect(l.Config.Commands[name]), Dir: l.scratch.dir, Env: l.scratch.environment(),
		Timeout: l.Config.Timeout,
	}
}

var errBrokenBase = errors.New("the base's own tests fail, or are flaky, in a copy of the checkout")

// hiddenFailures takes one run, unless an assertion fails that the change does not explain.
func (l *lab) hiddenFailures(ctx context.Context) ([]change.Hit, error) {
	first, err := l.try(ctx, true, false)
	if err != nil || first.isGreen {
		return nil, err
	}
	if len(first.failures) == 0 && len(first.passed) == 0 { // Either a subject is gone, or nothing runs here.
		_, err := l.passedAtBase(ctx, []failure{{}})
		return nil, err
	}
	account, err := newAccount(ctx, l)
	if err != nil {
		return nil, err
	}
	suspects := slices.DeleteFunc(first.failures, account.explains)
	if len(suspects) == 0 {
		return nil, nil
	}
	second, err := l.try(ctx, true, false)
	if err != nil {
		return nil, err
	}
	if suspects = keep(suspects, second.fails); len(suspects) == 0 {
		return nil, errors.New("they are flaky: they failed once and then passed")
	}
	if suspects, err = l.passedAtBase(ctx, suspects); err != nil {
		return nil, err
	}
	var hits []change.Hit
	for _, f := range suspects[:min(len(suspects), mostNamed)] {
		hits = append(hits, account.hit(f))
	}
	return hits, nil
}

// passedAtBase returns the failures whose tests pass on the base's code: at once, or else twice running.
// A failure with no id stands for the whole suite.
func (l *lab) passedAtBase(ctx context.Context, suspects []failure) ([]failure, error) {
	passing := func(among []failure) ([]failure, error) {
		t, err := l.try(ctx, true, true)
		return keep(among, func(f failure) bool { return t.passes(f) || f.id == "" && t.isGreen }), err
	}
	if passed, err := passing(suspects); err != nil || len(passed) > 0 {
		return passed, err
	}
	for range 2 {
		var err error
		if suspects, err = passing(suspects); err != nil {
			return nil, err
		} else if len(suspects) == 0 {
			return nil, errBrokenBase
		}
	}
	return suspects, nil
}

func keep[T any](all []T, isKept func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(each T) bool { return !isKept(each) })
}

var (
	fixTitle = lazyregexp.New(`(?i)^[\W\d]*(?:[\w./-]+[:\]] *)?(?:bug ?|hot)?fix(?:e[sd])?\b`)
	fixBody  = lazyregexp.New(`(?im)^\W*(?:this (?:\w+ )?)?fix(?:es|ed)\b`)
)

func claimsFix(d *change.Delivery) bool {
	return fixTitle.MatchString(d.Title) || fixBody.MatchString(d.Body)
}

// unprovenFix names the new tests if nothing fails without the fix. One failure shows it, and
// the other new tests may then guard what already worked.
func (l *lab) unprovenFix(ctx context.Context) (hits []change.Hit, err error) {
	t, err := l.try(ctx, false, true)
	if err != nil || !t.isGreen {
		return nil, err
	}
	var names []string
	added := keep(newTests(l.tests), func(n test) bool {
		return len(t.passed) == 0 || slices.ContainsFunc(t.passed, n.isNamedIn)
	})
	for _, n := range added {
		names = append(names, n.Name)
	}
	if names == nil {
		return nil, nil
	}
	return []change.Hit{{
		File: added[0].file.Path, Line: added[0].Line,
		Evidence: hazard.ExcerptWithoutSecrets(strings.Join(names, ", ")),
		Message: fmt.Sprintf("The change says that it fixes something, but its new tests already pass on the base's "+
			"code: %s; add one that fails without the fix", problem.QuoteSome(names)),
	}}, nil
}
