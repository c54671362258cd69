package report

import (
	"cmp"
	"io"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

const (
	// mostAnnotations is how many of each level GitHub shows for a step.
	mostAnnotations = 10
	// longestAnnotation stays under the 4,096 UTF-16 units at which the runner
	// cuts a message, even if every character takes two.
	longestAnnotation = 2000
)

var (
	messageEscaper  = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	propertyEscaper = strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A", ":", "%3A", ",", "%2C")
)

// An annotation is a remark that GitHub Actions shows at a line. Its text is raw.
type annotation struct {
	// place is as GitHub names it, or nowhere.
	place scoring.Place
	title string
	lines []string
}

// writeAnnotations writes log commands for GitHub Actions. Only a gate that
// blocks has errors, so a green check never carries a red mark.
func writeAnnotations(w io.Writer, r *Report, _ Options) error {
	doc := r.document()
	failed, doubted := itemAnnotations(doc)
	var out strings.Builder
	write := func(level string, items, rules []annotation) {
		// The rules explain the verdict, so a long list of items leaves them half.
		room := mostAnnotations - min(len(rules), mostAnnotations/2)
		all := slices.Concat(items[:min(len(items), room)], rules)
		for _, a := range all[:min(len(all), mostAnnotations)] {
			out.WriteString(a.command(level))
		}
	}
	if doc.verdict.Ships() {
		write("warning", slices.Concat(failed, doubted), ruleAnnotations(doc, scoring.Fail, scoring.Hold, scoring.Warn))
	} else {
		write("error", failed, ruleAnnotations(doc, scoring.Fail, scoring.Hold))
		write("warning", doubted, ruleAnnotations(doc, scoring.Warn))
	}
	if doc.basis != "" {
		out.WriteString(annotation{title: "Baseline", lines: []string{doc.basis}}.command("notice"))
	}
	if doc.savings != "" {
		out.WriteString(annotation{title: "Replay", lines: []string{doc.savings}}.command("notice"))
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// itemAnnotations returns the causes and the first other items that failed, and the first that only warn.
func itemAnnotations(doc document) (failed, doubted []annotation) {
	examples := map[string]bool{}
	for _, e := range doc.leadingCauses() {
		a := itemAnnotation("Example", e.example)
		a.title, a.lines = e.cause.lead(), slices.Concat([]string{a.title}, a.lines, []string{e.others()})
		failed, examples[e.example.name] = append(failed, a), true
	}
	for title, it := range doc.faults() {
		if examples[it.name] {
			continue
		}
		list := &failed
		if it.status == statusWarn {
			list = &doubted
		}
		if len(*list) < mostAnnotations {
			*list = append(*list, itemAnnotation(title, it))
		} else if !it.isDetail || it.status == statusWarn { // Blocking details have warnings after them.
			break
		}
	}
	return failed, doubted
}

// faults yields each item that did not pass, with its group's title. One that
// stands in two groups, such as a broken case, is taken from the first.
func (d document) faults() iter.Seq2[string, item] {
	type identity struct {
		name  string
		place scoring.Place
	}
	return func(yield func(string, item) bool) {
		seen := map[identity]bool{}
		for _, g := range slices.Concat(d.leads, d.groups, d.asides) {
			for i := 0; !g.folded && i < g.size; i++ {
				it := g.item(i)
				id := identity{it.name, it.place}
				if it.status == scoring.StatusPassed || it.isExcused || seen[id] && !it.isDetail {
					continue
				}
				if seen[id] = true; !yield(g.title, it) {
					return
				}
			}
		}
	}
}

func itemAnnotation(group string, it item) annotation {
	lines := append(abridge(it.notes, shownReasons), it.briefLines()...)
	return annotation{it.placeInCheckout(), group + ": " + it.name + it.labelList(), lines}
}

func ruleAnnotations(doc document, verdicts ...scoring.Verdict) []annotation {
	var annotations []annotation
	for _, f := range worstFirst(doc.findings) {
		if f.Place.File != "" && slices.Contains(verdicts, f.Verdict) {
			annotations = append(annotations, annotation{inCheckout(f.Place), f.Rule, []string{f.Message}})
		}
	}
	return annotations
}

func (a annotation) command(level string) string {
	var properties string
	if a.place.File != "" {
		properties = "file=" + propertyEscaper.Replace(safetext.Line(a.place.File)) + ","
		if a.place.Line > 0 {
			properties += "line=" + strconv.Itoa(a.place.Line) + ","
		}
	}
	properties += "title=" + propertyEscaper.Replace(plain(a.title))

	// The job log shows the message alone, so it repeats the title.
	message := plain(a.title)
	for _, line := range a.lines {
		message += "\n" + plain(line)
	}
	return "::" + level + " " + properties + "::" + messageEscaper.Replace(clip(message, longestAnnotation)) + "\n"
}

// inCheckout names a place as GitHub does, from the root of the checkout. One
// outside it is nowhere.
func inCheckout(place scoring.Place) scoring.Place {
	path, err := filepath.Rel(files.Identity(cmp.Or(os.Getenv("GITHUB_WORKSPACE"), ".")), files.Identity(place.File))
	if place.File == "" || err != nil || !filepath.IsLocal(path) {
		return scoring.Place{}
	}
	return scoring.Place{File: filepath.ToSlash(path), Line: place.Line}
}

func (it item) placeInCheckout() scoring.Place {
	if it.isDetail && filepath.IsLocal(it.place.File) {
		return it.place
	}
	return inCheckout(it.place)
}
