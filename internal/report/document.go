package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/argate/argate/internal/report/web"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A document is what people read, whichever gate decided and whichever format
// shows it. All its text is raw: each format escapes it.
type document struct {
	// gate is the command that decided: "evaluate".
	gate    string
	verdict scoring.Verdict
	// headline stands beside the verdict: "502 of 1000 cases passed (50.2%)".
	headline string
	// reasons are the few sentences that explain the verdict, weightiest first.
	// Users' text stands in them as quoted Go strings.
	reasons []string
	// basis, if set, is a sentence that says what the run was compared with.
	basis string
	// savings, if set, is the headline's part on replay, for a format that shows no headline.
	savings string
	// suite names what was judged, where a reader may see several reports.
	suite string
	// next may be a command for the reader to run.
	next     command
	findings []scoring.Finding
	tables   []table
	// leads are the groups that come before the rules, such as what broke.
	leads  []group
	groups []group
	// asides are only annotated.
	asides []group
	// charts are drawn only by HTML, so a table must say the same.
	charts   []web.Chart
	scatters []web.Scatter
	warnings []string
	// hint ends what a terminal shows, with a command that shows more.
	hint string
	// isBrief keeps Markdown to what anyone can follow at a glance: few entries, folded tables and no p-value.
	isBrief bool
	// showsWholes has a terminal print quotes whole, as a page always does.
	showsWholes bool
	// only is the one case that was selected, whose texts a terminal shows whole. It may be nil.
	only *item
}

// A table lists its weightiest rows first, since a format may show only some.
type table struct {
	title   string
	columns []column
	rows    [][]string
	// isTechnical leaves it out of a brief document's Markdown.
	isTechnical bool
	// folded, if set, stands for rows on a terminal, where no row is a link.
	folded [][]string
	// runIDs or caseIDs may say what each row is about. A page links its cell under "Run", or else its first.
	runIDs, caseIDs []string
	// chosen, if set, is the first cell of the row that a page marks as the choice.
	chosen string
}

type column struct {
	title string
	kind  columnKind
}

type columnKind int

const (
	wordsColumn   columnKind = iota // argate's own words
	numberColumn                    // set flush right
	nameColumn                      // a user's text, such as a tag
	verdictColumn                   // a scoring.Verdict
)

// A group is a list of like items, such as the failing cases.
type group struct {
	title string
	// folded groups are there for reference, and show only names and notes.
	folded bool
	// opensOnPage unfolds it on a page, which has more room than a comment.
	opensOnPage bool
	// isRoutine leaves it out of Markdown.
	isRoutine bool
	size      int
	// causes are what its items have in common, commonest first.
	causes []cause
	// isNew marks the cases that this change broke.
	isNew bool
	// item builds one of the group's items, weightiest first. A format pays
	// only for those it shows.
	item func(index int) item
}

// An item is one thing that was checked, such as a case.
type item struct {
	name        string
	description string
	status      scoring.Status
	// labels are short marks beside the name: "critical", "2 of 5 trials".
	labels []string
	tags   []string
	// notes say what was wrong, with users' text as quoted Go strings.
	notes  []string
	quotes []quote
	// answers are a case's in short, for a sentence.
	answers scoring.Example
	// start is the one of the notes that says when its break began, if any does.
	start string
	// scores are the case's own, for a page: "faithfulness 0.4 (was 0.9)".
	scores  []string
	place   scoring.Place
	seconds *float64
	// isExcused marks a failure that gates nothing.
	isExcused bool
	// isDetail marks one of an Outline's Details: its name is a rule, and its
	// place is from the root of the repository.
	isDetail bool
	// hidesStatus keeps the status for programs, where a badge would mislead a reader.
	hidesStatus bool
}

// statusWarn is for an item that is worth a look, and has not failed.
const statusWarn = scoring.Status(scoring.Warn)

// A command stands apart from the sentences, since no format may cut or wrap its line.
type command struct{ lead, line string }

// decisionLead comes before a command that only a person should run.
const decisionLead = "Whether this change is intended is for a person to decide. If it is, " +
	"run this from the repository's root, and commit the file that it writes:"

// How much a reader is shown before the rest is folded away or counted.
const (
	shownReasons = 10
	shownItems   = 10
	// longestText is in characters, for any one name, sentence or quote.
	longestText = 500
)

// opening gives the sentences under the verdict: the first reasons, and then the basis, which is never cut.
func (d document) opening() []string {
	sentences := abridge(d.reasons, shownReasons)
	if d.basis == "" {
		return sentences
	}
	return append(sentences, d.basis)
}

// rules returns the findings as a table, worst first. The spec key is last.
func (d document) rules() table {
	rules := table{title: "Rules", columns: []column{
		{"Result", verdictColumn}, {"Rule", wordsColumn}, {"Value", wordsColumn}, {"Limit", wordsColumn},
		{"Key", nameColumn},
	}}
	for _, f := range worstFirst(d.findings) {
		if f.Chance != "" {
			f.Evidence += ", " + f.Chance
		}
		rules.rows = append(rules.rows, []string{string(f.Verdict), f.Subject, f.Evidence, f.Limit, f.Rule})
	}
	return rules
}

func isObjection(f scoring.Finding) bool {
	return f.Verdict != scoring.Pass && f.Verdict != scoring.Skipped
}

// objections returns the messages of the rules that were not met, worst first.
func objections(findings []scoring.Finding) []string {
	var messages []string
	for _, f := range worstFirst(findings) {
		if isObjection(f) {
			messages = append(messages, f.Message)
		}
	}
	return messages
}

func worstFirst(findings []scoring.Finding) []scoring.Finding {
	order := []scoring.Verdict{scoring.Fail, scoring.Hold, scoring.Warn, scoring.Pass, scoring.Skipped}
	return slices.SortedStableFunc(slices.Values(findings), func(a, b scoring.Finding) int {
		return slices.Index(order, a.Verdict) - slices.Index(order, b.Verdict)
	})
}

// allQuotes returns the item's quotes, after its description if it has one.
func (it item) allQuotes() []quote {
	if it.description == "" {
		return it.quotes
	}
	return append([]quote{{label: "Description", text: it.description}}, it.quotes...)
}

// briefQuotes leaves out the transcript, but for the first tool calls that changed.
func (it item) briefQuotes() (quotes []quote) {
	const enoughCalls = 2
	calls, isPairOpen := 0, false
	for _, q := range it.allQuotes() {
		if q.isChangedCall && (calls < enoughCalls || isPairOpen) {
			calls++
			isPairOpen = q.paired && !isPairOpen
		} else if q.isTranscript || q.isWholeOnly {
			continue
		}
		quotes = append(quotes, q)
	}
	return quotes
}

// briefLines gives each brief quote one line.
func (it item) briefLines() []string {
	return each(it.briefQuotes(), func(q quote) string { return q.label + ": " + q.line() })
}

// labelList follows a name: " (critical, flaky)". It is empty for no labels.
func (it item) labelList() string {
	if len(it.labels) == 0 {
		return ""
	}
	return " (" + strings.Join(it.labels, ", ") + ")"
}

// abridge returns a new list of the first few lines and a count of the rest.
func abridge(lines []string, most int) []string {
	if len(lines) <= most {
		return slices.Clone(lines)
	}
	return append(lines[:most:most], andMore(len(lines)-most))
}

func andMore(count int) string { return fmt.Sprintf("… and %d more", count) }

// clip cuts text to a number of characters, and marks the cut.
func clip(text string, longest int) string {
	for i := range text {
		longest--
		if longest < 0 {
			return text[:i] + "…"
		}
	}
	return text
}

// plain returns text as one safe line of bounded length.
func plain(text string) string { return safetext.Line(clip(text, longestText)) }

func shout(verdict scoring.Verdict) string { return strings.ToUpper(string(verdict)) }

func each[From, To any](list []From, convert func(From) To) []To {
	converted := make([]To, len(list))
	for i, entry := range list {
		converted[i] = convert(entry)
	}
	return converted
}
