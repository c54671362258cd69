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
	`true|wc|which|git( -[Cc] \S+| --no-pager)* (add|commit|push|fetch|status|diff|log|show|grep|remote|rev-parse|` +
	`branch --show-current)|gh (auth|label|issue (view|list)|repo view|run (view|list|watch)|pr (view|list|status|` +
	`checks|diff|comment)))( |$)`)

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

var errRuling = errors.New("only a person may accept a result, waive a finding or decide a held change; stop, " +
	"and ask your user to decide")

var (
	// seemsRuling is for text whose calls cannot be traced.
	seemsRuling = lazyregexp.New(`(?i)\bledger\s+(approve|reject|waive)\b|argate\S*\s+(accept|waive)\b|` +
		`argate\b.*\s--?accept\b`)
	namesArgate = lazyregexp.New(`(^|[/\\])argate([@:_-][^/\\]*|\.exe)?$`)
	acceptFlag  = lazyregexp.New(`^--?accept(=[^0fF].*)?$`)
	gate        = lazyregexp.New(`^(evaluate|test|metrics)$`)
	reasonFlag  = lazyregexp.New(`^--?reason(=|$)`)
	// acceptInput sets the input of argate's GitHub action.
	acceptInput = lazyregexp.New(`\baccept\]?=true$`)
	waiver      = lazyregexp.New(`(?i)argate\s+waive\b`)
	// sendsText matches a command that may post a comment.
	sendsText = lazyregexp.New(`(?s)(^|[\s/])((gh|glab|hub)(\.exe)?\s(.*\s)?(comment|note|review|api|close|reopen)|` +
		`curl(\.exe)?|wget)\s`)
)

// isRuling reports whether a call makes a decision that is a person's.
func isRuling(words []string) bool {
	if last := len(words) - 1; (words[last] == "--help" || words[last] == "-h") && last > 0 &&
		!strings.HasPrefix(words[last-1], "-") {
		return false
	}
	mayBeArgate := false
	for i, word := range words {
		rest := words[i+1:]
		isArgate := namesArgate.MatchString(word) || i == 0 && !shell.IsKnown(word)
		switch {
		case isArgate && len(rest) > 0 && rest[0] == "accept",
			i == 0 && namesArgate.MatchString(word) && len(rest) > 0 && !shell.IsKnown(rest[0]),
			mayBeArgate && word == "accept" && slices.ContainsFunc(rest, reasonFlag.MatchString),
			mayBeArgate && acceptFlag.MatchString(word) && slices.ContainsFunc(words[:i], gate.MatchString),
			mayBeArgate && word == "ledger" && decides(rest),
			word == "gh" && slices.ContainsFunc(rest, acceptInput.MatchString):
			return true
		}
		isGoRun := word == "run" && slices.Contains(words[:i], "go")
		mayBeArgate = mayBeArgate || isArgate || isGoRun || !shell.IsKnown(word) ||
			i == 0 && strings.Contains(word, "argate")
	}
	return false
}

// decides reports whether the arguments of argate ledger may decide a hold or waive a finding.
func decides(args []string) bool {
	isDecision := func(arg string) bool { return arg == "approve" || arg == "reject" || arg == "waive" }
	return len(args) > 0 && (!shell.IsKnown(args[0]) || slices.ContainsFunc(args, isDecision))
}

// postsWaiver reports whether a call sends a waiver, from its arguments, stdin or a file.
// Where only running would tell the text, a waiver anywhere on the line counts.
func postsWaiver(call shell.Call, line string) bool {
	text := strings.Join(call.Args, " ")
	if !sendsText.MatchString(text) {
		return false
	}
	for _, arg := range call.Args[1:] {
		name := arg[strings.LastIndexAny(arg, "=@")+1:]
		if content := call.Read(name); shell.IsKnown(content) || name == "-" || call.Written[call.Path(name)] != "" {
			text += "\n" + content
		}
	}
	return waiver.MatchString(text) || !shell.IsKnown(text) && waiver.MatchString(line)
}
