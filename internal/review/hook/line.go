package hook

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/shell"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const writePlainly = `run gh as a command of its own, as in: gh pr create --title "Add paging" --body-file pr.md`

var (
	unquote      = strings.NewReplacer("\\\n", "", `\`, "", `"`, "", `'`, "")
	mayMatter    = lazyregexp.New(`\b(gh|glab|hub|curl|wget|pr|ledger|accept)\b|argate`)
	seemsRequest = lazyregexp.New(`\bgh\b.*\bpr\s+(` + reviewed + `)\b`)
	// foreignShell runs a line that is not bash.
	foreignShell = lazyregexp.New(`(?i)(^|/)(pwsh|powershell|cmd|fish|ssh|su|watch|start-process)(\.exe)?$`)
)

// harmless lists the commands that neither change the working tree nor run
// their arguments. Any other may do both.
var harmless = lazyregexp.New(`^(:|\[|cat|date|echo|exit|false|grep|head|jq|ls|printf|pwd|rg|set|sleep|tail|test|tr|` +
	`true|wc|which` +
	`|git( -[Cc] \S+| --no-pager)* (add|commit|push|fetch|status|diff|log|show|grep|remote|rev-parse|` +
	`branch --show-current)` +
	`|gh (auth|label|issue (view|list)|repo view|run (view|list|watch)|pr (view|list|status|checks|diff|comment)))( |` +
	`$)`)

// A reading is what the calls of one line come to.
type reading struct {
	// line is the whole line, without its quotes.
	line     string
	requests []request
	// editor is the first program that may have changed what is to be reviewed.
	editor  string
	commits bool
	err     error
}

// readLine returns the pull requests that a command line would open, edit, mark ready or merge from dir.
// An error says why the line must not run.
func readLine(line, dir string) ([]request, error) {
	bare := unquote.Replace(line)
	if !mayMatter.MatchString(bare) {
		return nil, nil
	}
	r := reading{line: bare}
	complete := shell.Trace(line, dir, r.visit)
	switch {
	case r.err != nil || complete:
		return r.requests, r.err
	case seemsRuling.MatchString(bare):
		return nil, errRuling
	case len(r.requests) > 0 || seemsRequest.MatchString(bare):
		return nil, errors.New("this line seems to act on a pull request, but part of it does not parse, " +
			"or is built as it runs; " + writePlainly)
	}
	return nil, nil
}

func (r *reading) visit(call shell.Call) {
	program := call.Program()
	words := append([]string{program}, call.Args[1:]...)
	if verb, flags := pullRequestCommand(words); verb != "" && program == "gh" {
		r.err = cmp.Or(r.err, r.add(call, verb, parseOptions(verb, flags)))
		return
	}
	isHarmless := harmless.MatchString(strings.Join(words, " "))
	if (program == "gh" || !isHarmless) && postsWaiver(call, r.line) {
		r.err = errRuling
	}
	if isHarmless {
		r.commits = r.commits || program == "git" && slices.Contains(words, "commit")
		return
	}
	r.editor = cmp.Or(r.editor, strings.Join(words, " "))
	r.err = cmp.Or(r.err, hidden(words))
}

func (r *reading) add(call shell.Call, verb string, options options) error {
	if !options.needReview(verb) {
		return nil
	}
	if r.editor != "" {
		return fmt.Errorf("%s may change files or the branch after the review; run it first, then %s", show(r.editor),
			writePlainly)
	}
	request, err := newRequest(call, verb, options)
	if err != nil {
		return err
	}
	if request.afterCommit = r.commits; request.fill != "" && r.commits {
		return errors.New("--fill would use a commit that does not exist yet; commit first, then " + writePlainly)
	}
	r.requests = append(r.requests, request)
	return nil
}

// hidden looks for a ruling or a pull request in the arguments of a program that may run them.
func hidden(words []string) error {
	if isRuling(words) {
		return errRuling
	}
	for i, word := range words {
		runsGH := false
		if word == "gh" || strings.HasSuffix(word, "/gh") || i == 0 && !shell.IsKnown(word) {
			verb, flags := pullRequestCommand(words[i:])
			runsGH = verb != "" && parseOptions(verb, flags).needReview(verb)
		}
		if i > 0 && shell.IsShell(word) || foreignShell.MatchString(word) {
			rest := unquote.Replace(strings.Join(words[i:], " "))
			if seemsRuling.MatchString(rest) {
				return errRuling
			}
			runsGH = seemsRequest.MatchString(rest)
		}
		if runsGH {
			return fmt.Errorf("argate cannot tell how %s would run gh; %s", show(words[0]), writePlainly)
		}
	}
	return nil
}

func show(text string) string { return problem.Quote(strings.ReplaceAll(text, shell.Unknown, "...")) }
