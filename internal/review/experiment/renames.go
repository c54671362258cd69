package experiment

import (
	"maps"
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// renamedBase gives the base's files the product's new names, so that its tests can still be loaded, and
// a rename explains no failure. A file takes only the names that its new text has, on lines that it loses.
func renamedBase(tests, code []*change.File) map[string][]byte {
	names, texts := map[string]string{}, map[string][]byte{}
	for _, f := range code {
		if f.Path != "" && f.OldPath != "" && f.After().Balanced && f.Before().Balanced {
			maps.Copy(names, renamesIn(f))
		}
	}
	for _, f := range slices.Concat(tests, code) {
		if len(names) == 0 || !isCode(f.Name()) {
			continue
		}
		lines, isKept := strings.Split(string(f.Old), "\n"), map[string]bool{}
		for _, l := range f.After().Lines {
			isKept[l.Raw] = true
		}
		rename := func(old string) string {
			if names[old] != "" && hasWhole(string(f.New), names[old]) {
				return names[old]
			}
			return old
		}
		for i, text := range lines {
			if !isKept[text] {
				lines[i] = word.ReplaceAllStringFunc(text, rename)
			}
		}
		if text := strings.Join(lines, "\n"); text != string(f.Old) {
			texts[f.OldPath] = []byte(text)
		}
	}
	return texts
}

// renamesIn maps old names to new ones: that of a file of the product, and each name that it gives up for a new
// one in a declaration that is otherwise the same.
func renamesIn(f *change.File) map[string]string {
	names := map[string]string{}
	if old, now := source.Stem(f.OldPath), source.Stem(f.Path); old != now && f.After().Language != source.Go {
		names[old] = now
	}
	fresh := declarationsOnlyIn(f.After(), f.Before())
	for _, old := range declarationsOnlyIn(f.Before(), f.After()) {
		if at := slices.IndexFunc(fresh, old.mayBecome); at >= 0 {
			names[old.name] = fresh[at].name
			fresh = slices.Delete(fresh, at, at+1)
		}
	}
	return names
}

// A declaration is the first line that has a name, less the name, and the words of what that line opens.
type declaration struct {
	name, header string
	body         words
}

// declarationsOnlyIn returns those of the names that one side of a file has, and the other lacks.
func declarationsOnlyIn(f, other *source.File) (found []declaration) {
	isKnown := map[string]bool{}
	for _, t := range other.Tokens {
		isKnown[t.Text] = true
	}
	for i, t := range f.Tokens {
		if t.Kind != source.Name || isKnown[t.Text] || f.FunctionAt(i).Name != "" || f.Is(i-1, "(", ",", ".") ||
			importLine.MatchString(f.Line(t.Line).Raw) {
			continue
		}
		last := f.At(f.BlockEnd(i) - 1).Line
		header := strings.Replace(strings.Join(strings.Fields(f.Line(t.Line).Raw), ""), t.Text, "", 1)
		body := wordsOf(linesOf(f, func(number int) bool { return t.Line < number && number <= last }))
		isKnown[t.Text], found = true, append(found, declaration{t.Text, header, body})
	}
	return found
}

// mayBecome tells a rename from a replacement, whose body has little in common with the old one.
func (d declaration) mayBecome(other declaration) bool {
	return d.header == other.header && 2*len(d.body.beyond(other.body)) <= len(d.body)
}

func (l *lab) asRenamed(name string, text []byte) *source.File {
	if renamed, ok := l.renamed[name]; ok {
		text = renamed
	}
	return source.Parse(name, text)
}
