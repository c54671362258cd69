// Package hook puts the review in Claude Code's way: it reads a PreToolUse or
// Stop event, and blocks a pull request, or the end of a turn, whose change does not pass.
package hook

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/shell"
	"github.com/argate/argate/internal/system/files"
)

// Options tune the review. Ledger and Ticket are paths from the repository's root.
type Options struct {
	Timeout                       time.Duration
	Phase, Policy, Ledger, Ticket string
}

type event struct {
	Name       string         `json:"hook_event_name"`
	Tool       string         `json:"tool_name"`
	Input      jsontext.Value `json:"tool_input"`
	Dir        string         `json:"cwd"`
	Transcript string         `json:"transcript_path"`
	// Continuing says that a Stop hook has already sent the agent back in this turn.
	Continuing  bool   `json:"stop_hook_active"`
	LastMessage string `json:"last_assistant_message"`
}

// Run judges the event on stdin. Any error means that the call must be blocked,
// and its text, which is short and safe to print, is for the agent. Otherwise it
// returns the JSON for stdout, which is empty unless there are warnings.
func Run(ctx context.Context, stdin io.Reader, o Options) ([]byte, error) {
	var reply []byte
	err := guard(ctx, o.Timeout, func(ctx context.Context) (err error) {
		reply, err = o.judge(ctx, stdin)
		return err
	})
	if err != nil {
		return nil, errors.New(fit(err.Error()))
	}
	return reply, nil
}

// guard turns a panic or a delay into an error, even if work ignores its context.
func guard(ctx context.Context, timeout time.Duration, work func(context.Context) error) error {
	late := fmt.Errorf("the review did not finish in %v; stop, and tell your user", timeout)
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, late)
	defer cancel()
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Errorf("argate has a fault (%v); stop, and tell a person", cause)
			}
		}()
		done <- work(ctx)
	}()
	select {
	case err := <-done:
		return cmp.Or(context.Cause(ctx), err)
	case <-ctx.Done():
	}
	select { // Give the review a moment to stop its commands.
	case <-done:
	case <-time.After(3 * time.Second):
	}
	return context.Cause(ctx)
}

func (o Options) judge(ctx context.Context, stdin io.Reader) ([]byte, error) {
	const expected = "argate hook expects Claude Code's PreToolUse JSON, or its Stop JSON, on stdin"
	var e event
	if err := json.UnmarshalRead(stdin, &e, jsontext.AllowInvalidUTF8(true)); err != nil ||
		e.Tool == "" && e.Name != "Stop" {
		return nil, errors.New("the input is not a JSON object with a tool_name; " + expected)
	}
	e.Dir = files.Identity(cmp.Or(e.Dir, "."))
	if e.Name == "Stop" {
		return o.judgeStop(ctx, e)
	}
	if e.Tool != "Bash" && e.Tool != "PowerShell" {
		return nil, nil
	}
	var input struct {
		Command *string `json:"command"`
	}
	if err := json.Unmarshal(e.Input, &input, jsontext.AllowInvalidUTF8(true)); err != nil || input.Command == nil {
		return nil, errors.New("the input has no tool_input.command; " + expected)
	}
	if e.Tool == "PowerShell" {
		*input.Command = shell.FromPowerShell(*input.Command)
	}
	return o.judgeLine(ctx, e, *input.Command)
}

func (o Options) judgeLine(ctx context.Context, e event, line string) ([]byte, error) {
	requests, err := readLine(line, e.Dir)
	if err != nil {
		return nil, err
	}
	var warnings []string
	for _, pr := range requests {
		job, err := o.job(ctx, pr)
		if err != nil {
			return nil, err
		}
		result, err := e.review(ctx, job, "no part of the command ran")
		if err == nil && job.Head == "" && !pr.afterCommit {
			err = checkCommitted(ctx, job, result)
		}
		if err != nil {
			return nil, err
		}
		warnings = append(warnings, warningsOf(result)...)
	}
	return replyWith(warnings, true)
}

// judgeStop sends the agent back at most once a turn, so that it can always stop to ask its user.
func (o Options) judgeStop(ctx context.Context, e event) ([]byte, error) {
	if _, err := openRepository(ctx, e.Dir); err != nil || e.Continuing {
		return nil, nil //nolint:nilerr // Outside a repository there is no change.
	}
	job, err := o.job(ctx, request{dir: e.Dir, body: e.LastMessage})
	if err != nil {
		return nil, err
	}
	c, err := change.Read(ctx, change.Options{Dir: job.Dir, Ignore: append(job.Ignore, job.Ledger, e.Transcript)})
	if err != nil || len(c.Files) == 0 {
		return nil, err
	}
	result, err := e.review(ctx, job, "the work is not done")
	if err != nil {
		return nil, err
	}
	return replyWith(warningsOf(result), false)
}

// review returns a result that ships, or else an error that explains it and its consequence.
func (e event) review(ctx context.Context, job review.Job, consequence string) (*review.Result, error) {
	job.Transcript = e.Transcript
	result, err := review.Run(ctx, job)
	if err != nil {
		return nil, fmt.Errorf("the change could not be reviewed; if you cannot mend the cause, "+
			"stop and ask a person.\n%w", err)
	}
	if !result.Verdict.Ships() {
		return nil, errors.New(explain(result, consequence, blockedInARow(job.Ledger, result.Change.Branch)))
	}
	return result, nil
}

// checkCommitted blocks when the working tree passes only thanks to edits that
// the pull request will not have.
func checkCommitted(ctx context.Context, job review.Job, working *review.Result) error {
	committed, err := change.Read(ctx, change.Options{Dir: job.Dir, Base: job.Base, Head: "HEAD"})
	if err != nil || len(committed.Files) == 0 || committed.Fingerprint == working.Change.Fingerprint {
		return err
	}
	result, err := review.Run(ctx,
		review.Job{Dir: job.Dir, Base: job.Base, Head: "HEAD", Phase: review.Light, Policy: job.Policy})
	if err == nil && !result.Verdict.Ships() {
		err = errors.New("the working tree passes, but what is committed does not; commit your fixes, " +
			"then run the command again")
	}
	return err
}

func (o Options) job(ctx context.Context, pr request) (job review.Job, err error) {
	repo, err := openRepository(ctx, pr.dir)
	if err != nil {
		return job, err
	}
	if err := repo.checkWrites(ctx, pr); err != nil {
		return job, err
	}
	if pr.exists {
		// gh knows of none when the same line opens it. The checked-out branch is then the one meant.
		if base, head, err := repo.branches(ctx, pr); err == nil {
			pr.base, pr.head = cmp.Or(pr.base, base), head
		}
	}
	ticket := repo.path(o.Ticket)
	job = review.Job{
		Dir: repo.root, Base: repo.published(ctx, pr.base), Title: pr.title, Body: pr.body,
		Ignore: append(pr.drafts, ticket),
		Phase:  o.Phase, Policy: o.Policy, Ledger: repo.path(cmp.Or(o.Ledger, ledger.DefaultPath)),
		Agent: "claude-code",
	}
	if pr.head = cmp.Or(pr.head, repo.branch); pr.head != repo.branch {
		if o.Phase != review.Light {
			return job, fmt.Errorf("the branch %s is not checked out, so its tests cannot run; switch to it first, "+
				"then %s", show(pr.head), writePlainly)
		}
		job.Head = repo.published(ctx, pr.head)
	}
	if ticket != "" {
		text, err := files.ReadText(ticket, 1<<20)
		if err != nil {
			return job, err
		}
		job.Ticket = string(text)
	}
	if pr.fill == "" {
		return job, nil
	}
	c, err := change.Read(ctx, change.Options{Dir: job.Dir, Base: job.Base, Head: cmp.Or(job.Head, "HEAD")})
	if err == nil {
		job.Title, job.Body, err = repo.filled(ctx, pr, c.Base+".."+c.Head)
	}
	return job, err
}
