package main

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/urfave/cli/v2"

	"github.com/argate/argate/internal/results"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/system/watch"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/spec"
)

const watchInterval = 200 * time.Millisecond

// watchTest tests again after each change, until it is interrupted. Each test resumes
// the one before, and so calls only the cases whose answers are stale.
func watchTest(c *cli.Context, filter spec.Filter) error {
	err := errors.Join(
		refuseBeside(c, "watch", "records and posts nothing", "record", "record-history", "accept", "github"),
		refuseBeside(c, "watch", "makes and keeps its own calls", "keep-results", "results", "resume", "dry-run"),
		checkCallFlags(c), checkReportFlags(c),
	)
	if err != nil {
		return err
	}
	if _, err := os.Stat(c.String("spec")); err != nil {
		return files.Problem(c.String("spec"), 0, err)
	}
	folder, err := files.TempDir("watch")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	ctx, stop := interruptible(c.Context)
	defer stop()
	c.Context = ctx
	ticker := time.NewTicker(watchInterval)
	defer ticker.Stop()

	w := watcher{c: c, filter: filter, answers: filepath.Join(folder, "answers.jsonl")}
	for {
		named := watchedFiles(c)
		before := watch.Take(named()) // Before the test, so that an edit during it is not missed.
		err := w.test()
		maps.Copy(before, w.code)
		if ctx.Err() != nil {
			return nil
		}
		if err != nil && !errors.Is(err, errBlocked) {
			tell(c.App.ErrWriter, "error", strings.Split(err.Error(), "\n")...)
		}
		fmt.Fprintln(c.App.ErrWriter, "\nWatching for changes. Press Ctrl-C to stop.")
		list := func() []string { return slices.AppendSeq(named(), maps.Keys(w.code)) }
		changed := watch.Wait(ctx, ticker.C, list, before)
		if changed == nil {
			return nil
		}
		fmt.Fprintf(c.App.ErrWriter, "\nChanged: %s\n\n", safetext.Line(problem.QuoteSome(changed)))
	}
}

type watcher struct {
	c      *cli.Context
	filter spec.Filter
	// answers is the file that carries results from one test to the next.
	answers string
	// code is a test runner's source files, as they were for those answers.
	code watch.Snapshot
}

func (w *watcher) test() error {
	job, err := testJob(w.c, w.filter)
	code := slices.Collect(maps.Keys(w.code))
	if job.Spec != nil { // A spec with a mistake leaves the same code watched.
		code = results.RunnerCode(job.Spec)
	}
	if w.code = watch.Take(code); err != nil {
		return err
	}
	job.Output, job.Resume = w.answers, true
	return gateTest(w.c, job)
}

// watchedFiles lists the spec's files, less what argate writes, which a wide pattern may match.
func watchedFiles(c *cli.Context) func() []string {
	list, reports := spec.FilesOf(c.String("spec")), reportPaths(c)
	return func() []string {
		return slices.DeleteFunc(list(), func(path string) bool {
			return slices.ContainsFunc(reports, func(report string) bool {
				return files.Identity(report) == files.Identity(path)
			})
		})
	}
}
