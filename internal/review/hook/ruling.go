package hook

import (
	"errors"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/shell"
	"github.com/argate/argate/internal/text/lazyregexp"
)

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
