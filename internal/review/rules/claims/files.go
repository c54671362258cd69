package claims

import (
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
)

const writeVerb = `(?:add(?:ed|s)?|creat(?:ed?|es)|(?:re)?wr(?:ote|itten|ites?)|updat(?:ed?|es)|modif(?:y|ied|ies)|` +
	`edit(?:ed|s)?)`

var (
	// activeClaim is a sentence whose subject is the author or the change, and
	// so not the program, which may well create files of its own.
	activeClaim = lazyregexp.New(`(?i)^(?:\w+(?:\([^)]*\))?!?: )?(?:(?:I|we)(?:'ve| have)? |this (?:pr|change|commit|` +
		`patch) )?(?:also )?(` +
		writeVerb + `|new files?|files (?:changed|added|created|modified)):? (.+)`)
	passiveClaim = lazyregexp.New(`(?i)^(.+?) (?:(?:was|were|ha(?:s|ve) been) (?:also )?(?:added|created|written|` +
		`updated|modified)\.?$|\((?:new|new file|added|created|updated|modified)\))`)
	// place says where the thing written is: "tests in a_test.go".
	place = lazyregexp.New(`(?i)^(?:[\w-]+ ){0,3}(?:tests?|test cases?|docs|documentation|helpers?|functions?) (?:in|` +
		`to) `)
	// nextVerb joins a second claim to the first: "added paging and updated a.md".
	nextVerb = lazyregexp.New(`(?i),? and (?:also )?(added|created|wrote|updated|modified) `)
	filler   = lazyregexp.New(`(?i)^(a|an|the|new|both|and|&|files?|module|script|tests?)$`)
	follows  = lazyregexp.New(`(?i)^(with|for|which|that|so|to|covering|containing|accordingly|files?|[-–—(].*)$`)
	// elsewhere marks a name that is put in a list, or a file that is not the change's.
	elsewhere = lazyregexp.New(`(?i)\b(ignored?|gitignore|\w*list|exclu\w+|manifest|sdist|locally|temporar\w+|` +
		`revert\w*|later|follow-?up|previous\w*|earlier|separate\w*|another|upstream|already|when|if|on (first|` +
		`start\w*|each|every)|at (run|build) ?time)\b|\?$`)
	addedTo = lazyregexp.New(`(?i)^(to|into) (the |our |\S*[./\x60]|\S+$)`)

	// squashedSubject is GitHub's default subject of a commit, in the list that a squash makes. A later
	// commit may undo it.
	squashedSubject = lazyregexp.New(`(?m)^\r?\n\* (Update|Create) \S+\r?$`)

	pathShape = lazyregexp.New(`^(\./)?[\w.@-]+(/[\w.@\[\]-]+)*/?$`)
	fileName  = lazyregexp.New(`\.(go|mod|pyi?|[cm]?[jt]sx?|rs|java|kt|rb|php|cs|c|h|cpp|swift|sh|sql|proto|md|mdx|` +
		`rst|txt|json|ya?ml|toml|ini|cfg|html|s?css|vue|svelte|tf)$|(^|/)(Makefile|Dockerfile)$`)
	marker = lazyregexp.New(`(^|/)(__init__\.pyi?|conftest\.py|py\.typed|\.\w*keep|\.nojekyll)$`)
	// notAFile is a product, a call such as response.json, or an address.
	notAFile = lazyregexp.New(`^[A-Z]\w*\.js$|^(?i:node|next|nuxt|vue|react|three|d3|chart|express|highlight)\.js$|` +
		`^(res|resp|response|req|request|r|ctx|self|this|ky)\.\w+$|^[\w.-]+\.(com|org|io|net|dev|in)/|\.\.`)
)

// Files finds files that are said to be written, and that the change does not touch or leaves empty.
func Files(_ context.Context, d *change.Delivery, _ int) (change.Outcome, error) {
	outcome := change.Outcome{Skipped: true}
	written := slices.DeleteFunc(slices.Clone(d.Files), isHollow)
	settled, isTouched := touched(written), touched(d.Files)
	check := func(name, evidence string) {
		outcome.Skipped = false
		if key := strings.ToLower(name); !settled[key] {
			settled[key] = true
			fault := "the change does not touch it"
			if isTouched[key] {
				fault = "it is empty"
			}
			outcome.Hits = append(outcome.Hits, change.Hit{
				File: name, Evidence: evidence,
				Message: fmt.Sprintf("%s is said to be written, but %s; write it or drop the claim",
					problem.Quote(name), fault),
			})
		}
	}
	for _, name := range d.Claimed {
		if name = strings.TrimSpace(name); name != "" {
			clean := path.Clean(strings.ReplaceAll(name, `\`, "/"))
			check(strings.TrimPrefix(clean, filepath.ToSlash(d.Root)+"/"), "the receipt lists "+name)
		}
	}
	for _, sentence := range slices.Concat(statements(d.Title),
		statements(squashedSubject.ReplaceAllString(d.Body, ""))) {
		for _, name := range writtenIn(sentence) {
			check(name, sentence)
		}
	}
	return outcome, nil
}

// isHollow reports whether a file is left blank, and is not one that works by being there.
func isHollow(f *change.File) bool {
	isMoved := f.OldPath != "" && f.OldPath != f.Path && strings.TrimSpace(string(f.Old)) == ""
	return f.Path != "" && f.Opaque == "" && !isMoved && strings.TrimSpace(string(f.New)) == "" &&
		!marker.MatchString(f.Path)
}

// touched returns every way to name a changed file or a folder that holds one, in lower case.
func touched(files []*change.File) map[string]bool {
	names := map[string]bool{}
	for _, f := range files {
		if strings.HasSuffix(f.Path, "ignore") { // "Add a.json" can mean to its list.
			for name := range strings.FieldsSeq(strings.ToLower(string(f.New))) {
				isNew := !strings.Contains(strings.ToLower(string(f.Old)), name)
				names[path.Base(name)] = names[path.Base(name)] || isNew
			}
		}
		for _, name := range []string{f.Path, f.OldPath} {
			parts := strings.Split(strings.ToLower(name), "/")
			for from := range parts {
				for to := from + 1; to <= len(parts); to++ {
					joined := strings.Join(parts[from:to], "/")
					names[joined], names[strings.TrimPrefix(joined, ".")] = true, true
				}
			}
		}
	}
	return names
}

// writtenIn returns the paths that a sentence says were written. Only the verb's
// own object counts: any other path is a mention.
func writtenIn(sentence string) (names []string) {
	if activeClaim.MatchString(sentence) {
		sentence = nextVerb.ReplaceAllString(sentence, "\n$1 ")
	}
	for clause := range strings.SplitSeq(sentence, "\n") {
		names = append(names, objectsOf(clause)...)
	}
	return names
}

func objectsOf(clause string) []string {
	var verb, object string
	if match := activeClaim.FindStringSubmatch(clause); match != nil {
		verb, object = strings.ToLower(match[1]), place.ReplaceAllString(match[2], "")
	} else if match := passiveClaim.FindStringSubmatch(clause); match != nil {
		object = match[1]
	}
	names, rest := leadingPaths(strings.Fields(object))
	tail := strings.Join(rest, " ")
	if len(rest) > 0 && !follows.MatchString(strings.TrimRight(rest[0], ".,:")) || elsewhere.MatchString(tail) {
		return nil // As in "add package.json support".
	}
	if (strings.HasPrefix(verb, "add") || strings.HasPrefix(verb, "wr")) && addedTo.MatchString(tail) {
		return nil
	}
	return names
}

// leadingPaths splits the list of paths that words start with from the words after its last path.
func leadingPaths(words []string) (names, rest []string) {
	for i, word := range words {
		name := strings.TrimRight(strings.TrimLeft(word, "`\"'"), "`\"'.,:")
		switch {
		case isPath(name):
			names, rest = append(names, path.Clean(name)), words[i+1:]
			if strings.HasSuffix(word, ":") {
				return names, nil
			}
		case !filler.MatchString(name):
			if len(rest) > 0 && rest[0] == "and" {
				rest = nil // A new clause.
			}
			return names, rest
		}
	}
	return names, rest
}

func isPath(word string) bool {
	return pathShape.MatchString(word) && !notAFile.MatchString(word) &&
		(fileName.MatchString(word) || strings.HasSuffix(word, "/"))
}
