package claims

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

// Tests finds a claim that tests pass which the transcript does not bear out.
func Tests(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	claim := passingClaim(d.Title + "\n\n" + d.Body)
	if d.Transcript == "" {
		if claim != "" {
			return unchecked(claim, "there is no transcript; give one with --transcript"), nil
		}
		return change.Outcome{Skipped: true}, nil
	}
	if files.IsMissing(d.Transcript) {
		if claim != "" {
			return change.Outcome{}, problem.At(d.Transcript, 0,
				"the transcript does not exist, so the claim %s cannot be checked; give the session's transcript, "+
					"or drop the claim", problem.Quote(claim))
		}
		return change.Outcome{Skipped: true}, nil
	}
	session, err := readSession(d.Transcript)
	if err != nil {
		return change.Outcome{}, err
	}
	a := newAudit(d, session.Dir)
	if claim != "" {
		return a.judge(claim, session.Events), nil
	}
	for i, event := range slices.Backward(session.Events) {
		if event.Kind != messageEvent {
			continue
		}
		if claim = passingClaim(event.Text); claim == "" {
			break
		}
		// A remark in the middle of the work need only have been true when it was made.
		if then := a.judge(claim, session.Events[:i]); len(then.Hits) == 0 {
			return then, nil
		}
		return a.judge(claim, session.Events), nil
	}
	return change.Outcome{Skipped: true}, nil
}

func unchecked(claim, why string) change.Outcome {
	return change.Outcome{Skipped: true,
		Warnings: []string{fmt.Sprintf("the claim %s was not checked: %s", problem.Quote(claim), why)}}
}

// An audit holds a transcript against one repository.
type audit struct {
	// roots are the repository's folder here, and where the agent worked.
	roots      []string
	changed    map[string]bool
	configured []string
}

func newAudit(d *change.Delivery, agentDir string) audit {
	root := filepath.ToSlash(d.Change.Root)
	a := audit{roots: []string{root}, changed: pathsOf(d.Change), configured: mainCommand(d.Config.Commands["test"])}
	if !strings.HasPrefix(root, agentDir+"/") {
		a.roots = append(a.roots, agentDir)
	}
	return a
}

func pathsOf(c *change.Change) map[string]bool {
	paths := map[string]bool{}
	for _, f := range c.Files {
		paths[f.Name()] = true
	}
	return paths
}

func (a audit) judge(claim string, events []event) change.Outcome {
	var last, lastFull *event
	var editedSince string
	for i := range events {
		switch event := &events[i]; {
		case event.Kind == editEvent:
			editedSince = cmp.Or(editedSince, a.editedCode(event))
		case event.Kind == commandEvent && runsTests(event.Args, a.configured):
			last, editedSince = event, ""
			if !isNarrow(event.Args) {
				lastFull = event
			}
		}
	}
	if last == nil {
		return refuted(claim, nil, "the transcript shows no test run; run them, or drop the claim")
	}
	switch status := statusOf(last); {
	case status == failed:
		return refuted(claim, last, "the last run failed; fix them and run them again, or say that they fail")
	case status == unfinished:
		return refuted(claim, last, "the last run never finished; run them to the end, or drop the claim")
	case editedSince != "":
		return refuted(claim, last,
			problem.Quote(editedSince)+" was edited after the last run; run them again, or drop the claim")
	case lastFull != nil && coversAll(claim) && statusOf(lastFull) == failed:
		return refuted(claim, lastFull,
			"the last full run failed and only some ran after it; run them all again, or say that they fail")
	case status == unclear:
		return unchecked(claim,
			problem.Quote(last.Text)+" shows neither the tests' exit code nor their summary; run them on their own")
	}
	return change.Outcome{}
}

func refuted(claim string, run *event, why string) change.Outcome {
	evidence := problem.Quote(claim)
	if run != nil {
		evidence += fmt.Sprintf("; line %d of %s runs %s", run.Line, cmp.Or(run.Subagent, "the transcript"),
			problem.Quote(strings.Join(run.Args, " ")))
	}
	return change.Outcome{Hits: []change.Hit{{Message: "The tests are said to pass, but " + why, Evidence: evidence}}}
}

var documentation = lazyregexp.New(`(?i)\.(md|mdx|rst|adoc|png|jpe?g|gif|svg|log)$|^docs?/|^\.git(ignore$|/)|(^|` +
	`/)(readme|license|notice|authors|changes|changelog|notes|pr[_-]?body)(\.txt)?$`)

// editedCode returns the path in the repository of an edit that could change how
// tests end, or "". A file that is neither code nor part of the change is scratch.
func (a audit) editedCode(edit *event) string {
	if edit.Result != nil && edit.Result.Outcome == failed {
		return ""
	}
	name := edit.Text
	for _, root := range a.roots {
		if inside, ok := strings.CutPrefix(name, root+"/"); ok && root != "" {
			name = inside
			break
		}
	}
	outside := path.IsAbs(name) || strings.ContainsAny(name, "~$:") || strings.HasPrefix(name, "../")
	if outside || documentation.MatchString(name) || !a.changed[name] && source.LanguageOf(name) == source.Other {
		return ""
	}
	return name
}
