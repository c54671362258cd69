package opinion

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

const maxCriteria = 100

var (
	htmlComment = lazyregexp.New(`(?s)<!--.*?-->`)
	// A heading is Markdown's or Jira's. A label is a line in bold, or one that ends in a colon.
	heading         = lazyregexp.New(`^(?:(#{1,6})|h([1-6])\.)\s`)
	label           = lazyregexp.New(`^(?:\*\*[^*]+\*\*:?|\pL[^\d[:punct:]]{0,30}:)$`)
	criteriaHeading = lazyregexp.New(`(?i)^(?:h[1-6]\.|#+\s*\d+\.)?[^\pL\d]*acceptance criteri(?:a|` +
		`on)(?: \(\w+\))?[^\pL\d]*$`)
	listItem = lazyregexp.New(`^\s*(?:(?:[-*+•]|\d+[.)])\s+(\[[ xX]?\](?:\s+|$))?|(\[[ xX]\])\s+)(.*)$`)
	ruler    = lazyregexp.New(`^\s*(?:[-=*_]\s*){3,}$|^\s*[-*+]$`)
)

// criteriaOf returns the items under an "Acceptance criteria" heading, or else
// the checkboxes, or else the list items, or else the whole text as one.
func criteriaOf(ticket string) []string {
	ticket = htmlComment.ReplaceAllString(ticket, "")
	lines := proseLines(ticket)
	section := criteriaSection(lines)
	for _, criteria := range [][]string{
		items(section, false), paragraphs(strings.Join(section, "\n")), items(lines, true), items(lines, false),
	} {
		if len(criteria) > 0 {
			return criteria
		}
	}
	if whole := oneLine(ticket); whole != "" {
		return []string{whole}
	}
	return nil
}

// proseLines leaves out fenced code, and rewrites an underlined heading with #.
func proseLines(text string) (lines []string) {
	fenced := false
	for line := range strings.Lines(text) {
		line = strings.TrimRight(line, " \t\r\n")
		bare, last := strings.TrimSpace(line), len(lines)-1
		switch {
		case strings.HasPrefix(bare, "~~~") || strings.HasPrefix(bare, "```") && strings.Count(bare, "```") == 1:
			fenced = !fenced
		case fenced:
		case !ruler.MatchString(line):
			lines = append(lines, line)
		case len(bare) > 1 && last >= 0 && lines[last] != "" && indent(lines[last]) == 0 &&
			!listItem.MatchString(lines[last]):
			lines[last] = "## " + lines[last]
		}
	}
	return lines
}

// level is 0 for a line that is no heading. A label ranks under every heading.
func level(line string) int {
	switch m := heading.FindStringSubmatch(line); {
	case m != nil && m[2] != "":
		return int(m[2][0] - '0')
	case m != nil:
		return len(m[1])
	case label.MatchString(line):
		return 7
	}
	return 0
}

func criteriaSection(lines []string) (section []string) {
	within := 0
	for _, line := range lines {
		switch rank := level(line); {
		case criteriaHeading.MatchString(line):
			if within = rank; rank == 0 {
				within = 7
			}
		case rank > 0 && rank <= within:
			within = 0
		case within > 0:
			section = append(section, line)
		}
	}
	return section
}

// items returns the outermost list items, each with its wrapped and nested lines.
func items(lines []string, onlyCheckboxes bool) (texts []string) {
	var found [][]string
	open, afterBlank := -1, false // open is the indentation of the item being read
	for _, line := range lines {
		m := listItem.FindStringSubmatch(line)
		switch {
		case line == "":
		case open >= 0 && (indent(line) > open+1 || m == nil && !afterBlank && level(line) == 0):
			found[len(found)-1] = append(found[len(found)-1], line)
		case m != nil && (!onlyCheckboxes || m[1]+m[2] != ""):
			found, open = append(found, []string{m[3]}), indent(line)
		default:
			open = -1
		}
		afterBlank = line == ""
	}
	for _, parts := range found {
		if text := oneLine(strings.Join(parts, " ")); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

func paragraphs(text string) (texts []string) {
	for paragraph := range strings.SplitSeq(text, "\n\n") {
		paragraph = strings.TrimSpace(paragraph)
		isTitle := level(paragraph) > 0 && !strings.Contains(paragraph, "\n")
		if paragraph != "" && !isTitle && !listItem.MatchString(paragraph) {
			texts = append(texts, oneLine(paragraph))
		}
	}
	return texts
}

func indent(line string) int {
	margin := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
	return len(margin) + 3*strings.Count(margin, "\t")
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
