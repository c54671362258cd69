package report

import (
	"cmp"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/argate/argate/scoring"
)

// mostResults is how many results of a run GitHub keeps. With each message
// bounded, so many also stay under its 10 MB for a compressed file.
const mostResults = 5000

// sarifEscaper keeps text from being read as a link, or as a placeholder.
var sarifEscaper = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

// uriEscaper escapes a colon, which could be read as the end of a scheme.
var uriEscaper = strings.NewReplacer(":", "%3A")

type sarifLog struct {
	Schema  string      `json:"$schema"`
	Version string      `json:"version"`
	Runs    []*sarifRun `json:"runs"`
}

type sarifRun struct {
	Tool struct {
		Driver struct {
			Name  string      `json:"name"`
			Rules []sarifRule `json:"rules"`
		} `json:"driver"`
	} `json:"tool"`
	Invocations [1]struct {
		Successful    bool          `json:"executionSuccessful"`
		Notifications []sarifNotice `json:"toolExecutionNotifications,omitempty"`
	} `json:"invocations"`
	Results []sarifResult `json:"results"`

	ruleIDs       map[string]bool
	kept, omitted int
}

type sarifRule struct {
	ID    string    `json:"id"`
	Short sarifText `json:"shortDescription"`
	Full  sarifText `json:"fullDescription"`
	Help  sarifText `json:"help"`
}

type sarifText struct {
	Text string `json:"text"`
}

type sarifNotice struct {
	Level   string    `json:"level"`
	Message sarifText `json:"message"`
}

type sarifResult struct {
	RuleID    string           `json:"ruleId"`
	Level     string           `json:"level"`
	Message   sarifText        `json:"message"`
	Locations [1]sarifLocation `json:"locations"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region struct {
			StartLine int `json:"startLine"`
		} `json:"region"`
	} `json:"physicalLocation"`
}

// writeSARIF writes SARIF 2.1.0. As in annotations, only a gate that blocks has errors.
func writeSARIF(w io.Writer, r *Report, _ Options) error {
	doc := r.document()
	run := &sarifRun{ruleIDs: map[string]bool{}}
	// GitHub closes a tool's alerts that its next upload lacks, so each gate is a tool.
	run.Tool.Driver.Name, run.Invocations[0].Successful = "argate "+doc.gate, true
	level := func(isWarning bool) string {
		if isWarning || doc.verdict.Ships() {
			return "warning"
		}
		return "error"
	}
	for _, cause := range doc.causeSentences() {
		run.notify("note", cause)
	}
	for _, f := range worstFirst(doc.findings) {
		if isObjection(f) {
			run.add(f.Rule, level(f.Verdict == scoring.Warn), f.Message, item{place: f.Place}.placeInCheckout)
		}
	}
	for _, it := range doc.faults() {
		rule, message := it.name, strings.Join(it.notes, "; ")
		if !it.isDetail {
			rule, message = "case-"+string(cmp.Or(it.status, scoring.StatusFailed)),
				it.name+": "+cmp.Or(message, "did not pass")
		}
		weight := level(it.status == statusWarn)
		if it.status == statusWarn && slices.Contains(it.labels, string(scoring.Low)) {
			weight = "note"
		}
		run.add(rule, weight, message, it.placeInCheckout)
	}
	if doc.basis != "" {
		run.notify("note", doc.basis)
	}
	if doc.savings != "" {
		run.notify("note", "Replay: "+doc.savings)
	}
	if run.omitted > 0 {
		run.notify("warning", andMore(run.omitted)+" in the JSON report")
	}
	return marshal(w, sarifLog{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []*sarifRun{run}})
}

// add records a result. GitHub refuses one with no location, so what has no
// place is a notification instead. locate reads the disk, so it waits until needed.
func (r *sarifRun) add(rule, level, message string, locate func() scoring.Place) {
	if r.kept == mostResults {
		r.omitted++
		return
	}
	r.kept++
	rule, place := plain(clip(rule, longestName)), locate()
	if place.File == "" {
		r.notify(level, rule+": "+message)
		return
	}
	if !r.ruleIDs[rule] {
		r.ruleIDs[rule] = true
		driver := &r.Tool.Driver
		driver.Rules = append(driver.Rules, sarifRule{
			ID: rule, Short: sarifMessage(rule), Full: sarifMessage("The rule " + rule + " of " + driver.Name),
			Help: sarifMessage("Run " + driver.Name + " to see the evidence, and how it bears on the verdict"),
		})
	}
	result := sarifResult{RuleID: rule, Level: level, Message: sarifMessage(cmp.Or(message, rule))}
	at := &result.Locations[0].Physical
	at.Artifact.URI = uriEscaper.Replace((&url.URL{Path: place.File}).EscapedPath())
	at.Region.StartLine = max(place.Line, 1)
	r.Results = append(r.Results, result)
}

func (r *sarifRun) notify(level, message string) {
	notices := &r.Invocations[0].Notifications
	*notices = append(*notices, sarifNotice{level, sarifMessage(message)})
}

func sarifMessage(text string) sarifText { return sarifText{sarifEscaper.Replace(plain(text))} }
