package weakened

import (
	"context"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// A loss is a test, row or assertion that is gone or weaker. Its tokens name what it tested.
type loss struct {
	change.Hit
	tokens source.Tokens
	// isDoubtful is set when the change gives a likely reason for it, so that it is listed and not held.
	isDoubtful bool
	// isOfWholeFile is set when its file has no test left.
	isOfWholeFile bool
	// reworked is the base's test, if it loses an assertion and stays strict. While it passes, that hides no failure.
	reworked *test
}

// ofRemainingCode returns the losses whose code names no declaration that the change takes
// out of the product. Any other sign that what they tested is gone only makes them doubtful.
func (p *pairing) ofRemainingCode(ctx context.Context, losses []loss) (remaining []loss, err error) {
	if len(losses) == 0 {
		return nil, nil
	}
	declared, used := p.removedWords()
	named, followsCode := make([][]string, len(losses)), map[string]bool{}
	for i, l := range losses {
		for _, t := range l.tokens {
			named[i] = append(named[i], wordPattern.FindAllString(t.Text, -1)...)
		}
		named[i] = slices.DeleteFunc(named[i], func(word string) bool { return !declared[word] && !used[word] })
		followsCode[l.File] = followsCode[l.File] || slices.ContainsFunc(named[i], func(word string) bool {
			return declared[word]
		})
	}
	holders, err := p.Grep(ctx, slices.Compact(slices.Sorted(slices.Values(slices.Concat(named...)))))
	isElsewhere := func(word string) bool {
		return slices.ContainsFunc(holders[word], func(file string) bool {
			return source.LanguageOf(file) != source.Other && source.RoleOf(file, nil) == source.Product &&
				p.FileAt(file) == nil
		})
	}
	names, shrunk := p.shrinkage()
	deletesCode := slices.ContainsFunc(p.Files, func(f *change.File) bool {
		return f.Path == "" && slices.Contains(shrunk, f.OldPath)
	})
	for i, l := range losses {
		if slices.ContainsFunc(l.tokens,
			func(t source.Token) bool { return t.Kind == source.Name && declared[t.Text] && !isElsewhere(t.Text) }) {
			continue
		}
		isOfShrunkFile := slices.ContainsFunc(shrunk, func(file string) bool {
			return strings.Contains(path.Base(l.File), source.Stem(file)) ||
				path.Dir(file) == path.Dir(l.File) && path.Dir(file) != "."
		})
		mayFollowCode := l.tokens != nil && (!l.isOfWholeFile || deletesCode || followsCode[l.File])
		l.isDoubtful = l.isDoubtful ||
			slices.ContainsFunc(named[i], func(word string) bool { return declared[word] || !isElsewhere(word) }) ||
			mayFollowCode && (isOfShrunkFile || wordsOf(l.tokens).shareIn(names) > 0) || p.quotesLostText(l.tokens)
		remaining = append(remaining, l)
	}
	return remaining, err
}

// removedWords returns the functions, types and modules that the changed product files no
// longer declare under any name, and the other words that they no longer use.
func (p *pairing) removedWords() (declared, used map[string]bool) {
	declared, used = map[string]bool{}, map[string]bool{}
	nameOfBody := map[string]string{}
	note := func(s *suite, f *source.File, isRemoved bool) {
		if f.Role != source.Product || f.Language == source.Other {
			return
		}
		declared[source.Stem(f.Path)] = isRemoved
		for _, fn := range f.Functions {
			body, own := keyOf(f.Body(fn)), fn.OwnName()
			if _, isOld := declared[own]; isRemoved {
				nameOfBody[body] = own
			} else if !isOld {
				delete(declared, nameOfBody[body]) // It is renamed.
			}
			isTest := slices.ContainsFunc(s.tests, func(t *test) bool { return t.isCollected && t.line == fn.Start })
			for name := range strings.SplitSeq(fn.Name, ".") {
				declared[name] = isRemoved && !isTest
			}
		}
		for _, word := range s.productWords(f) {
			used[word] = isRemoved && len(word) > 3 && !commonWords[word]
		}
	}
	for _, s := range p.before {
		note(s, s.changed.Before(), true)
	}
	for _, s := range p.after {
		note(s, s.changed.After(), false)
	}
	return declared, used
}

// productWords returns the words of a file outside its tests, but for its local names.
func (s *suite) productWords(f *source.File) (found []string) {
	locals := Locals(f)
	for i, t := range f.Tokens {
		if in := s.testAt(i); t.Kind != source.Number && (in == nil || !in.isCollected) && !locals[t.Text] {
			found = append(found, wordPattern.FindAllString(t.Text, -1)...)
		}
	}
	return found
}

// How many tokens the product must lose for a behaviour to count as removed, rather than edited,
// and how many must be taken out, whatever is put in, for it to count as rewritten.
const leastRemoved, leastRewritten = 12, 400

// shrinkage returns the paths of the product's files that get smaller, if it does as a whole.
// Then, or if it is rewritten, names has those on the lines that it loses.
func (p *pairing) shrinkage() (names words, shrunk []string) {
	var removed, fromShrunk source.Tokens
	total := 0
	for i, s := range p.before {
		f, before := s.changed, s.changed.Before()
		if before.Role != source.Product || f.Path != "" && f.After().Role != source.Product {
			continue
		}
		lost := s.productSize(before) - p.after[i].productSize(f.After())
		tokens := slices.DeleteFunc(slices.Clone(before.Tokens), func(t source.Token) bool {
			return !f.Removes(t.Line) || before.RoleAt(t.Line) != source.Product
		})
		total += lost
		removed = append(removed, tokens...)
		if lost >= leastRemoved {
			shrunk, fromShrunk = append(shrunk, before.Path), append(fromShrunk, tokens...)
		}
	}
	if total < leastRemoved {
		shrunk, fromShrunk = nil, nil
	}
	if len(removed) < leastRewritten {
		removed = fromShrunk
	}
	return wordsOf(slices.DeleteFunc(removed, func(t source.Token) bool { return len(t.Text) <= 3 })), shrunk
}

// productSize counts the tokens of a file that are not in its tests.
func (s *suite) productSize(f *source.File) int {
	size := len(f.Tokens)
	for _, t := range s.tests {
		if t.isCollected {
			size -= t.end - t.start
		}
	}
	return size
}

func (p *pairing) editsProduct() bool {
	return slices.ContainsFunc(p.Files, func(f *change.File) bool {
		return f.After().Role == source.Product && f.After().Balanced
	})
}

// isReplaced reports whether the change makes up for lost assertions with as many new, strict ones in tests that call
// the same code: in the test's own file if the product changes too, or in new files if its file is deleted.
func (p *pairing) isReplaced(old *test, lost int) bool {
	own, file := old.calls(), p.after[slices.Index(p.before, old.in)]
	isFileDeleted := file.changed.Path == ""
	if !isFileDeleted && !p.editsProduct() {
		return false
	}
	for _, t := range old.in.tests {
		if isFileDeleted && t != old && p.successor[t] == nil {
			lost += t.count(partial)
		}
	}
	for _, t := range testsOf(p.after) {
		gained := t.count(partial)
		if before := p.predecessor[t]; before != nil {
			gained -= before.count(partial)
		}
		if !t.isCollected || t.isOff() || gained <= 0 {
			continue
		}
		share := max(own.shareIn(t.calls()), t.calls().shareIn(own))
		isInPlace := t.in == file && file.overwrites(t.line, old) || isFileDeleted && t.in.changed.OldPath == ""
		if isInPlace && share > 0 ||
			t.in == file && share >= sameShare && (p.successor[old] != nil || t.sharesTopic(old)) {
			lost -= gained
		}
	}
	return lost <= 0
}

var titleWord = lazyregexp.New(`[A-Z]?[a-z]{3,}`)

// sharesTopic reports whether two tests' names have a word in common that says something.
func (t *test) sharesTopic(other *test) bool {
	return slices.ContainsFunc(titleWord.FindAllString(t.name, -1), func(word string) bool {
		word = strings.ToLower(word)
		return !slices.Contains([]string{"test", "should", "the", "with", "when", "and"}, word) &&
			strings.Contains(strings.ToLower(other.name), word)
	})
}

// overwrites reports whether the hunk that adds a line also takes out the one that declares old.
func (s *suite) overwrites(line int, old *test) bool {
	return s.changed.HunkAt(line).Removes(old.line)
}

// count returns how many of the test's assertions have at least a strength.
func (t *test) count(least strength) (n int) {
	for _, a := range t.assertions {
		if a.strength >= least {
			n++
		}
	}
	return n
}

// calls returns the names that a test calls.
func (t *test) calls() words {
	names, body := words{}, t.tokens()
	for i := range body {
		if body.Is(i+1, "(") {
			names.add(body[i : i+1])
		}
	}
	return names
}

// A phrase has up to longestPhrase words, and at least shortestPhrase letters.
const longestPhrase, shortestPhrase = 3, 4

var (
	phraseWord = lazyregexp.New(`[\pL\pN]+`)
	// shipped matches the files, other than code, that hold a product's labels, routes and options.
	shipped = []string{
		"*.{html,htm,vue,svelte,astro,j2,jinja,jinja2,tmpl,gohtml,erb,ejs,hbs,cshtml,razor,po,properties}",
		"locales", "locale", "i18n", "messages", "templates"}
)

// wording returns a file's words outside its comments and tests, in lower case and each between spaces.
func wording(f *source.File) string {
	var text strings.Builder
	for n, line := range f.Lines {
		if f.RoleAt(n+1) == source.Product && (f.Language != source.Other || change.Matches(shipped, f.Path)) {
			text.WriteString(strings.Replace(line.Raw, line.Comment, "", 1) + "\n")
		}
	}
	return spaced(phraseWord.FindAllString(text.String(), -1))
}

func spaced(words []string) string { return " " + strings.ToLower(strings.Join(words, "  ")) + " " }

// quotesLostText reports whether a string or pattern looks for words, such as a label, a route, an option or
// a message, that the change takes out of one of the product's files and does not put in another.
func (p *pairing) quotesLostText(tokens source.Tokens) bool {
	return slices.ContainsFunc(tokens, func(t source.Token) bool {
		words := phraseWord.FindAllString(escape.ReplaceAllString(t.Contents(), " "), -1)
		for i := range max(1, len(words)-longestPhrase+1) {
			phrase := words[i:min(len(words), i+longestPhrase)]
			if len(strings.Join(phrase, "")) >= shortestPhrase && p.loses(spaced(phrase)) {
				return true
			}
		}
		return false
	})
}

func (p *pairing) loses(phrase string) bool {
	lost, leavesFile := 0, false
	for _, w := range p.wordings() {
		before, after := strings.Count(w[0], phrase), strings.Count(w[1], phrase)
		lost, leavesFile = lost+before-after, leavesFile || before > 0 && after == 0
	}
	return lost > 0 && leavesFile
}

var escape = lazyregexp.New(`\\.`)

// Locals returns the names that a file's functions assign to, and that are nowhere a member, a key or
// a named argument. They tie no test to any code.
func Locals(f *source.File) map[string]bool {
	return variablesOf(f.Tokens, func(i int) bool { return f.FunctionAt(i).Name != "" })
}

func variablesOf(t source.Tokens, isInFunction func(i int) bool) map[string]bool {
	names, isShared := map[string]bool{}, map[string]bool{}
	for i := range t {
		if t.IsMember(i) || t.Is(i-1, "(", ",", "{") && t.Is(i+1, "=", ":") || t.Is(i-1, "{", ",") && t.Is(i+1, "}") {
			isShared[t[i].Text] = true
		} else if t[i].Kind == source.Name && t.Is(i+1, "=", ":=") && isInFunction(i) {
			names[t[i].Text] = true
		}
	}
	maps.DeleteFunc(names, func(name string, _ bool) bool { return isShared[name] })
	return names
}

func withoutVariables(body source.Tokens) source.Tokens {
	variables := variablesOf(body, func(int) bool { return true })
	return slices.DeleteFunc(slices.Clone(body), func(t source.Token) bool { return variables[t.Text] })
}
