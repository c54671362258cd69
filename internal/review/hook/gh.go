package hook

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/review/shell"
)

// reviewed has the subcommands of gh pr that call for a review.
const reviewed = "create|new|edit|ready|merge"

// A request is one of those commands, as far as its line tells.
type request struct {
	// exists says that the pull request is open already. selector is then its
	// number, URL or branch, or empty for that of the current branch.
	exists            bool
	selector, repo    string
	dir, base, head   string
	title, body       string
	hasTitle, hasBody bool
	// afterCommit says that the same line makes a commit first.
	afterCommit bool
	// fill is the flag, if any, by which commit messages supply the two.
	fill string
	// drafts are the files that the text comes from. written are those that the
	// line redirects output to beforehand.
	drafts, written []string
}

var (
	shortFlags = map[byte]string{
		'a': "assignee", 'B': "base", 'b': "body", 'F': "body-file", 'e': "editor", 'f': "fill", 'H': "head",
		'h': "help",
		'l': "label", 'm': "milestone", 'p': "project", 'R': "repo", 'r': "reviewer", 'T': "template", 't': "title",
	}
	mergeFlags = map[byte]string{'A': "author-email", 'b': "body", 'F': "body-file", 'h': "help", 'm': "merge",
		'R': "repo", 't': "subject",
		'd': "delete-branch", 'r': "rebase", 's': "squash"}
	valueFlags = strings.Fields(`assignee base body body-file head label milestone project recover repo reviewer
		template title
		add-assignee add-label add-project add-reviewer remove-assignee remove-label remove-project remove-reviewer
		author-email match-head-commit subject`)
)

// pullRequestCommand returns the subcommand and other arguments of a gh command that is reviewed, or "".
func pullRequestCommand(words []string) (verb string, flags []string) {
	seenPR := false
	for i := 1; i < len(words); i++ {
		switch word := words[i]; {
		case word == "-R" || word == "--repo":
			flags = append(flags, words[i:min(i+2, len(words))]...)
			i++
		case strings.HasPrefix(word, "-"):
			flags = append(flags, word)
		case word == "pr" && !seenPR:
			seenPR = true
		case seenPR && !shell.IsKnown(word):
			return "create", []string{word}
		case seenPR && slices.Contains(strings.Split(reviewed, "|"), word):
			return word, append(flags, words[i+1:]...)
		default:
			return "", nil
		}
	}
	return "", nil
}

// options maps each flag's long name to its last value, and "" to any other arguments.
type options map[string]string

func parseOptions(verb string, args []string) options {
	o, short := options{}, shortFlags
	if verb == "merge" {
		short = mergeFlags
	}
	for i := 0; i < len(args); i++ {
		name, value, hasValue := o.split(args[i], short)
		switch {
		case name == "":
			o[""] += args[i]
		case hasValue:
			o[name] = value
		case slices.Contains(valueFlags, name) && i+1 < len(args):
			i++
			o[name] = args[i]
		default:
			o[name] = "true"
		}
	}
	return o
}

// split returns the last flag of an argument, and sets any bundled before it, as in -dft.
func (o options) split(arg string, short map[byte]string) (name, value string, hasValue bool) {
	if long, ok := strings.CutPrefix(arg, "--"); ok {
		if name, value, hasValue = strings.Cut(long, "="); !shell.IsKnown(name) {
			return "", "", false
		}
		return name, value, hasValue
	}
	for i := 1; i < len(arg) && arg[0] == '-'; i++ {
		name, value = short[arg[i]], arg[i+1:]
		if value == "" || value[0] == '=' || slices.Contains(valueFlags, name) {
			return name, strings.TrimPrefix(value, "="), value != ""
		}
		if name != "" {
			o[name] = "true"
		}
	}
	return "", "", false
}

func (o options) isOn(name string) bool {
	on, _ := strconv.ParseBool(o[name])
	return on
}

// needReview is false for a command that takes a pull request back, or edits only its labels and the like.
func (o options) needReview(verb string) bool {
	if o.isOn("help") || o.isOn("undo") || o.isOn("disable-auto") {
		return false
	}
	return verb != "edit" || o["title"]+o["body"]+o["body-file"]+o["base"] != "" || !shell.IsKnown(o[""]) && len(o) == 1
}

func newRequest(call shell.Call, verb string, o options) (request, error) {
	r := request{dir: call.Dir, base: o["base"], drafts: slices.Clone(call.Sources),
		written: slices.Sorted(maps.Keys(call.Written))}
	r.head = o["head"][strings.Index(o["head"], ":")+1:] // OWNER:BRANCH
	r.exists, r.selector, r.repo = verb != "create" && verb != "new", o[""], o["repo"]
	r.title, r.hasTitle = o["title"]
	r.body, r.hasBody = o["body"]
	bodyPart := "the body"
	if name := o["body-file"]; name != "" {
		r.body, r.hasBody, r.drafts = call.Read(name), true, append(r.drafts, call.Path(name))
		bodyPart = "the text of --body-file " + show(name)
	}
	for _, fill := range []string{"fill", "fill-first", "fill-verbose"} {
		if o.isOn(fill) && (!r.hasTitle || !r.hasBody) {
			r.fill = fill
		}
	}
	if o.isOn("editor") || o["recover"] != "" || o["template"] != "" && !r.hasBody {
		r.body = shell.Unknown
	}
	for _, part := range []struct{ name, text string }{
		{"the folder", r.dir},
		{"the title", r.title},
		{bodyPart, r.body},
		{"--base", r.base},
		{"--head", r.head},
		{"an argument of gh", o[""]},
		{"a file that the line writes", strings.Join(r.written, "")},
	} {
		if !shell.IsKnown(part.text) {
			return r, fmt.Errorf("%s cannot be known before the line runs; use plain text and files that exist, and %s",
				part.name, writePlainly)
		}
	}
	return r, nil
}
