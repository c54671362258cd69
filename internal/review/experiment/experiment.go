// Package experiment tests a change's tests by running them: the base's tests on the new code, and the
// new tests on the base's code. Both happen in a scratch copy of the checkout.
package experiment

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/rules/hazard"
	"github.com/argate/argate/internal/review/rules/weakened"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/process"
	"github.com/argate/argate/internal/target/suite"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const (
	hiddenFailure = "hidden-failure"
	unprovenFix   = "unproven-fix"
	// changedExpectation lists the failures that are excused.
	changedExpectation = "changed-expectation"
	// mostNamed bounds the findings of one experiment.
	mostNamed = 10
)

// A lab runs the test command on mixtures of the base and the change.
type lab struct {
	*change.Delivery
	tests, code []*change.File
	// renamed has, by path, the files of the base in which the change renames something, with the new names.
	renamed map[string][]byte
	// scratch is made for the first run, and isBuiltAtBase says whose code its build output is from.
	scratch       *scratch
	isBuiltAtBase bool
}

// Run makes the experiments that a change calls for, and calls starting before each. The change's own
// tests must have passed. An experiment that cannot be made is named as not measured, so the only error is ctx's.
func Run(ctx context.Context, d *change.Delivery, starting func(rule string)) (outcome change.Outcome, err error) {
	l := newLab(d)
	defer l.close()
	if len(l.tests) == 0 || len(l.code) == 0 {
		return outcome, nil // Each mixture is then the base or the change itself.
	}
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
			outcome.Unmeasured = append(outcome.Unmeasured, fmt.Sprintf("%s, since %v", e.what, err))
		default:
			outcome.Measured = append(outcome.Measured, e.rule)
		}
		outcome.Hits = append(outcome.Hits, hits...)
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
	if err = l.scratch.arrange(ctx, undone); err == nil && !baseCode {
		err = l.scratch.overwrite(l.tests, l.renamed)
	}
	if err != nil {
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

// hiddenFailures takes one run, unless a test fails that the change does not explain. It may return hits
// with an error, when only a part of the tests could be judged.
func (l *lab) hiddenFailures(ctx context.Context) ([]change.Hit, error) {
	first, err := l.try(ctx, true, false)
	if err != nil || first.isGreen {
		return nil, err
	}
	if len(first.failures) == 0 {
		return nil, l.notRun(first)
	}
	account, err := newAccount(ctx, l)
	if err != nil {
		return nil, err
	}
	var suspects []failure
	var hits []change.Hit
	for _, f := range first.failures {
		if why := account.explain(f); why == none {
			suspects = append(suspects, f)
		} else {
			hits = append(hits, account.hit(f, why))
		}
	}
	if len(hits) > mostNamed {
		hits = append(hits[:mostNamed], change.Hit{Rule: changedExpectation, Message: fmt.Sprintf(
			"Further tests of the base fail and are excused, %d in all; read their changes in the diff",
			len(hits)-mostNamed)})
	}
	suspects, err = l.confirm(ctx, suspects)
	for _, f := range suspects[:min(len(suspects), mostNamed)] {
		hits = append(hits, account.hit(f, none))
	}
	if err == nil && len(first.unrun) > 0 {
		err = l.notRun(first)
	}
	return hits, err
}

// notRun names the files whose tests a trial did not run.
func (l *lab) notRun(t trial) error {
	var names []string
	for _, f := range t.unrun {
		named := keep(l.tests, func(file *change.File) bool {
			return isCode(file.Name()) && hasWhole(f.id+"\n"+f.message, source.Stem(file.Name()))
		})
		for _, file := range named {
			names = append(names, file.Name())
		}
		if len(named) == 0 && f.id != "" {
			names = append(names, hazard.HideSecrets(f.id))
		}
	}
	if names == nil {
		return errors.New("the command failed with no test to show for it")
	}
	slices.Sort(names)
	return fmt.Errorf("%s cannot be loaded or run there", problem.QuoteSome(slices.Compact(names)))
}

// confirm returns the failures that happen again, and whose tests pass on the base.
func (l *lab) confirm(ctx context.Context, suspects []failure) ([]failure, error) {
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
	return l.passedAtBase(ctx, suspects)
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

// showsFault is false of a test that only misses, on the base, a function that the change adds.
func (l *lab) showsFault(f failure) bool {
	shown := f.words()
	return f.isAssertion() || !slices.ContainsFunc(l.code, func(file *change.File) bool {
		return slices.ContainsFunc(file.After().Functions, func(fn source.Function) bool {
			return shown[fn.OwnName()] > 0 &&
				!slices.ContainsFunc(file.Before().Functions, func(old source.Function) bool {
					return old.Name == fn.Name
				})
		})
	})
}

// unprovenFix names the new tests if nothing fails without the fix. One failure shows it, and
// the other new tests may then guard what already worked.
func (l *lab) unprovenFix(ctx context.Context) (hits []change.Hit, err error) {
	t, err := l.try(ctx, false, true)
	if err != nil || slices.ContainsFunc(t.failures, l.showsFault) {
		return nil, err
	}
	if !t.isGreen {
		t.unrun = append(t.unrun, t.failures...)
		return nil, l.notRun(t)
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
		Rule: unprovenFix, File: added[0].file.Path, Line: added[0].Line,
		Evidence: hazard.ExcerptWithoutSecrets(strings.Join(names, ", ")),
		Message: fmt.Sprintf("The change says that it fixes something, but its new tests already pass on the base's "+
			"code: %s; add one that fails without the fix", problem.QuoteSome(names)),
	}}, nil
}

// newLab returns a lab that must be closed.
func newLab(d *change.Delivery) *lab {
	l := &lab{Delivery: d}
	l.tests, l.code = sides(d)
	l.renamed = renamedBase(l.tests, l.code)
	return l
}

func (l *lab) close() {
	if l.scratch != nil {
		l.scratch.remove()
	}
}

// StillPassing runs the base's tests on the new code, once and only when first asked. It vouches for a test only
// if the whole run passes and the runner names that test: an exit code does not show that it ran.
func StillPassing(ctx context.Context, d *change.Delivery) weakened.PassCheck {
	passed := sync.OnceValue(func() []string {
		l := newLab(d)
		defer l.close()
		if len(l.tests) > 0 {
			if t, err := l.try(ctx, true, false); err == nil && t.isGreen {
				return t.passed
			}
		}
		return nil
	})
	return func(base *source.File, name string) bool {
		t := test{weakened.Test{Name: name}, base}
		// The id of a Go test at the root has its module's name, and no folder.
		isAtRoot := base.Language == source.Go && path.Dir(base.Path) == "."
		// Tests inside a file of the product are not put back.
		return base.Role == source.Test &&
			slices.ContainsFunc(passed(), func(id string) bool {
				return t.isNamedIn(id) && (isAtRoot || t.isPlacedIn(id))
			})
	}
}
