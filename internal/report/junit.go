package report

import (
	"bytes"
	"cmp"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

const (
	// junitBytes stays clear of the 30 MB at which GitLab refuses a file.
	junitBytes = 29_000_000
	// briefBytes is kept for each item to come: enough for a name and a briefNote.
	briefBytes  = 280
	briefNote   = 50
	longestName = 200
)

type testCase struct {
	XMLName   xml.Name     `xml:"testcase"`
	Name      string       `xml:"name,attr"`
	ClassName string       `xml:"classname,attr"`
	File      string       `xml:"file,attr,omitempty"`
	Line      int          `xml:"line,attr,omitempty"`
	Time      string       `xml:"time,attr,omitempty"`
	Failure   *testProblem `xml:"failure"`
	Error     *testProblem `xml:"error"`
	Skipped   *testProblem `xml:"skipped"`
	Output    string       `xml:"system-out,omitempty"`
}

// A testProblem has its text twice, since CI systems differ in which they show.
type testProblem struct {
	Message string `xml:"message,attr"`
	Body    string `xml:",chardata"`
}

// A testSuite encodes its cases as they come, so that it knows its size.
type testSuite struct {
	cases                            bytes.Buffer
	encoder                          *xml.Encoder
	names                            map[string]int
	tests, failures, errors, skipped int
}

func writeJUnit(w io.Writer, r *Report, _ Options) error {
	return writeJUnitWithin(w, r.document(), junitBytes)
}

func writeJUnitWithin(w io.Writer, doc document, room int) error {
	suite := &testSuite{names: map[string]int{}}
	suite.encoder = xml.NewEncoder(&suite.cases)
	suite.encoder.Indent("    ", "")
	if err := suite.fill(doc, room); err != nil {
		return err
	}
	totals := fmt.Sprintf(`name="argate %s" tests="%d" failures="%d" errors="%d" skipped="%d"`,
		doc.gate, suite.tests, suite.failures, suite.errors, suite.skipped)
	head := xml.Header + "<testsuites " + totals + ">\n  <testsuite " + totals + ">\n"
	var properties string
	for i, cause := range doc.causeSentences() {
		properties += property(fmt.Sprint("cause ", i+1), cause)
	}
	if properties += property("baseline", doc.basis) + property("replay", doc.savings); properties != "" {
		head += "    <properties>" + properties + "</properties>\n"
	}
	const tail = "\n  </testsuite>\n</testsuites>\n"
	_, err := io.Copy(w, io.MultiReader(strings.NewReader(head), &suite.cases, strings.NewReader(tail)))
	return err
}

// property is empty for no value.
func property(name, value string) string {
	if value == "" {
		return ""
	}
	return `<property name="` + name + `" value="` + html.EscapeString(plain(value)) + `"/>`
}

// fill adds the rules, then the items: in full while there is room for the rest
// in brief. If even that is too much, a last test case counts what is left out.
func (s *testSuite) fill(doc document, room int) error {
	groups := slices.Concat(doc.leads, doc.groups)
	left := len(doc.findings)
	for _, g := range groups {
		left += g.size
	}
	for _, finding := range worstFirst(doc.findings) {
		if s.cases.Len() > room {
			break
		}
		if err := s.add(ruleCase(finding)); err != nil {
			return err
		}
		left--
	}
	for _, g := range groups {
		for i := 0; i < g.size && s.cases.Len() <= room; i++ {
			brief := s.cases.Len()+left*briefBytes > room
			if err := s.add(itemCase(g.item(i), brief)); err != nil {
				return err
			}
			left--
		}
	}
	if left == 0 {
		return nil
	}
	const why = "They do not fit in this file; see the JSON report"
	return s.add(testCase{Name: andMore(left), ClassName: "cases", Skipped: &testProblem{why, why}})
}

func (s *testSuite) add(c testCase) error {
	c.Name = s.uniqueName(safetext.Line(clip(c.Name, longestName)))
	s.tests++
	switch {
	case c.Failure != nil:
		s.failures++
	case c.Error != nil:
		s.errors++
	case c.Skipped != nil:
		s.skipped++
	}
	return s.encoder.Encode(c)
}

// uniqueName numbers a name that is taken: GitLab shows only the first of two.
func (s *testSuite) uniqueName(name string) string {
	// The encoder would replace these, and so could make two names one.
	name = strings.ReplaceAll(strings.ReplaceAll(name, "\ufffe", "\ufffd"), "\uffff", "\ufffd")
	unique := name
	for s.names[unique] > 0 {
		s.names[name]++
		unique = fmt.Sprintf("%s (%d)", name, s.names[name])
	}
	s.names[unique] = 1
	return unique
}

func ruleCase(f scoring.Finding) testCase {
	c := testCase{Name: f.Subject + " (" + f.Rule + ")", ClassName: "rules", File: plain(f.Place.File),
		Line: f.Place.Line}
	message := plain(f.Message)
	switch f.Verdict {
	case scoring.Pass:
	case scoring.Warn:
		c.Output = "Warning: " + message
	case scoring.Skipped:
		c.Skipped = &testProblem{message, message}
	default:
		c.Failure = &testProblem{message, message}
	}
	return c
}

func itemCase(it item, brief bool) testCase {
	c := testCase{Name: it.name, ClassName: "cases"}
	if it.isDetail {
		c.Name, c.ClassName = strings.TrimSpace(it.name+" "+it.place.String()), "findings"
	}
	message := string(it.status)
	if len(it.notes) > 0 {
		message = cmp.Or(it.notes[0], message)
	}
	var text testProblem
	if brief {
		message = safetext.Line(clip(message, briefNote))
		text = testProblem{message, message}
	} else {
		text = testProblem{plain(message), cmp.Or(itemBody(it), plain(message))}
		c.File, c.Line = plain(it.place.File), it.place.Line
		if it.seconds != nil {
			c.Time = strconv.FormatFloat(*it.seconds, 'f', 3, 64)
		}
	}
	if it.isExcused {
		c.Skipped = &text
		return c
	}
	switch it.status {
	case scoring.StatusPassed:
		if len(it.notes) > 0 {
			c.Output = text.Body
		}
	case statusWarn:
		c.Output = "Warning: " + text.Body
	case scoring.StatusError, scoring.StatusMissing:
		c.Error = &text
	default:
		c.Failure = &text
	}
	return c
}

func itemBody(it item) string {
	lines := abridge(it.notes, shownReasons)
	if len(it.labels) > 0 {
		lines = append(lines, strings.TrimSpace(it.labelList()))
	}
	return strings.Join(each(append(lines, it.briefLines()...), plain), "\n")
}
