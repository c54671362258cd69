package tools

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// These are the parts of SARIF 2.1.0 that a review reads.
type (
	sarifRun struct {
		Results     []sarifResult       `json:"results"`
		Bases       map[string]sarifURI `json:"originalUriBaseIds"`
		Artifacts   []sarifArtifact     `json:"artifacts"`
		Invocations []struct {
			Successful *bool `json:"executionSuccessful"`
		} `json:"invocations"`
	}
	sarifArtifact struct {
		Location sarifURI `json:"location"`
	}
	sarifURI struct {
		URI   string `json:"uri"`
		Base  string `json:"uriBaseId"`
		Index *int   `json:"index"` // -1 stands for none.
	}
	sarifResult struct {
		RuleID  string `json:"ruleId"`
		Kind    string `json:"kind"`
		Level   string `json:"level"`
		Message struct {
			Text string `json:"text"`
		} `json:"message"`
		Locations []struct {
			Physical struct {
				Artifact sarifURI `json:"artifactLocation"`
				Region   struct {
					StartLine int `json:"startLine"`
					EndLine   int `json:"endLine"`
				} `json:"region"`
			} `json:"physicalLocation"`
		} `json:"locations"`
		Suppressions []sarifSuppression `json:"suppressions"`
		Stacks       []struct {
			Frames []struct {
				Module string `json:"module"`
			} `json:"frames"`
		} `json:"stacks"`
	}
	sarifSuppression struct {
		Status string `json:"status"`
	}
)

func readSARIF(text string) (results []result, err error) {
	var log struct {
		Runs []sarifRun `json:"runs"`
	}
	if err := json.Unmarshal([]byte(text), &log, jsontext.AllowInvalidUTF8(true)); err != nil || log.Runs == nil {
		return nil, fmt.Errorf("its output is not SARIF (%w); make it print one SARIF log on stdout, and nothing else",
			cmp.Or(err, errors.New("it has no runs")))
	}
	for _, run := range log.Runs {
		for _, invocation := range run.Invocations {
			if invocation.Successful != nil && !*invocation.Successful {
				return nil, errors.New("its SARIF says that the run failed; run it by hand to see why")
			}
		}
		for _, r := range run.Results {
			found := result{id: r.RuleID, message: r.Message.Text, dismissed: r.isDismissed(),
				isNote: r.Level == "note"}
			if len(r.Stacks) > 0 && len(r.Stacks[0].Frames) > 0 {
				found.module, _, _ = strings.Cut(r.Stacks[0].Frames[0].Module, "@")
			}
			if len(r.Locations) > 0 {
				at := r.Locations[0].Physical
				found.place, found.lastLine = place{run.resolve(at.Artifact), at.Region.StartLine}, at.Region.EndLine
			}
			results = append(results, found)
		}
	}
	return results, nil
}

func (r sarifResult) isDismissed() bool {
	contested := slices.ContainsFunc(r.Suppressions, func(s sarifSuppression) bool {
		return s.Status == "rejected" || s.Status == "underReview"
	})
	return len(r.Suppressions) > 0 && !contested || r.Kind == "pass" || r.Kind == "notApplicable" ||
		r.Kind == "informational"
}

// resolve returns a location's path. A base that the log does not define is the root.
func (run sarifRun) resolve(at sarifURI) string {
	if at.URI == "" && at.Index != nil && *at.Index >= 0 && *at.Index < len(run.Artifacts) {
		at = run.Artifacts[*at.Index].Location
	}
	name := pathOf(at.URI)
	for range len(run.Bases) { // The bound ends a cycle.
		base, defined := run.Bases[at.Base]
		if !defined || filepath.IsAbs(name) {
			break
		}
		at, name = base, path.Join(pathOf(base.URI), name)
	}
	return name
}

// pathOf decodes a URI. Some tools write a plain path, which may not be one.
func pathOf(uri string) string {
	if rest, isFile := strings.CutPrefix(uri, "file:"); isFile {
		uri = strings.TrimPrefix(strings.TrimPrefix(rest, "//"), "localhost")
		if drive := strings.TrimPrefix(uri, "/"); filepath.VolumeName(drive) != "" {
			uri = drive
		}
	}
	if decoded, err := url.PathUnescape(uri); err == nil {
		return decoded
	}
	return uri
}
