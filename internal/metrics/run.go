package metrics

import (
	"cmp"
	"context"
	"errors"
	"io"
	"iter"
	"path/filepath"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/check/limits"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const gateName = "metrics"

// A Job is one run of the gate. Only Spec is required.
type Job struct {
	Spec *spec.Spec
	// Results is a file, or "-" for Stdin. Without it the spec's command runs.
	Results string
	Stdin   io.Reader
	// Baseline takes the place of the levels in the ledger.
	Baseline string
	Ledger   string
	Accept   bool
	// Stamp holds the time, commit and spec hash to record.
	Stamp ledger.Record
}

// A Result is the gate's verdict with its evidence. It marshals to the JSON report.
type Result struct {
	SchemaVersion int             `json:"schema_version"`
	Gate          string          `json:"gate"`
	Verdict       scoring.Verdict `json:"verdict"`
	Tiers         Tiers           `json:"tiers"`
	// Values holds a number, true or false, or null for what was not measured.
	Values   map[string]jsontext.Value `json:"values"`
	Bands    []Band                    `json:"bands"`
	Findings []scoring.Finding         `json:"findings"`
	Outliers []string                  `json:"outliers"`
	Warnings []string                  `json:"warnings"`
	Accepted bool                      `json:"accepted,omitzero"`
	RecordID string                    `json:"record_id,omitzero"`
}

// Tiers holds each tier's verdict, or scoring.Skipped.
type Tiers struct {
	Stability  scoring.Verdict `json:"stability"`
	Bands      scoring.Verdict `json:"bands"`
	Regression scoring.Verdict `json:"regression"`
}

// Run takes the measurements, decides, and records the verdict if there is a ledger.
func Run(ctx context.Context, job Job) (*Result, error) {
	m := job.Spec.Metrics
	if m == nil {
		return nil, problem.At(job.Spec.File, 1,
			"the spec has no metrics section with values and rules; add one, as in examples/game/argate.yaml")
	}
	g := &gate{Metrics: m, specFile: job.Spec.File, accept: job.Accept}
	g.result = Result{SchemaVersion: scoring.SchemaVersion, Gate: gateName, Values: map[string]jsontext.Value{},
		Warnings: job.Spec.Warnings}
	if job.Baseline != "" { // Before the command, which may replace the file.
		var err error
		if g.baseline, err = readBaseline(m, job.Baseline); err != nil {
			return nil, err
		}
	}
	e, err := job.gather(ctx)
	if err != nil {
		return nil, err
	}
	g.now, g.failure = e.readings, e.failure
	for name, r := range g.now {
		g.result.Values[name] = r.json()
	}
	for _, value := range m.Values {
		if r := g.now[value.Name]; r.isDefault && !strings.HasPrefix(r.lack, missing) {
			g.result.Warnings = append(g.result.Warnings, problem.Quote(value.Name)+" takes its default, as it "+r.lack)
		}
	}
	if job.Ledger != "" {
		return job.decideAndRecord(g, e)
	}
	if len(m.Regression) > 0 && g.baseline == nil {
		g.result.Warnings = append(g.result.Warnings,
			"metrics.regression is not applied without a baseline; pass --ledger or --baseline")
	}
	return g.decide(), nil
}

func (job Job) gather(ctx context.Context) (evidence, error) {
	switch m := job.Spec.Metrics; {
	case job.Results != "":
		return readEvidence(m, job.Results, job.Stdin)
	case m.Command != "":
		return runCommand(ctx, m)
	}
	return evidence{}, errors.New("there are no measurements; pass --results, " +
		"or give metrics a command that takes them")
}

// decideAndRecord holds the ledger throughout, so that parallel runs each
// build on the one before.
func (job Job) decideAndRecord(g *gate, e evidence) (*Result, error) {
	var result *Result
	name := safetext.Mask(cmp.Or(g.Name, portableName(job.Spec.File, job.Ledger))) // As the ledger will store it.
	record, warnings, err := ledger.Update(job.Ledger,
		func(newestFirst iter.Seq[ledger.Record]) (r ledger.Record, err error) {
			if g.memory, err = job.recall(name, newestFirst); err != nil {
				return r, err
			}
			g.result.Warnings = append(g.result.Warnings, g.memory.adopt(limits.OfMetrics(g.Metrics))...)
			result = g.decide()
			r = job.Stamp
			r.Gate, r.Subject, r.Verdict, r.Accepted = gateName, name, result.Verdict, result.Accepted
			r.EvidenceHash, r.Values, r.Findings, r.Worse = ledger.Digest(e.text), result.Values, result.Findings,
				directions(g.Regression)
			r.Detail, err = json.Marshal(g.memory, json.Deterministic(true))
			return r, err
		})
	if err != nil {
		return nil, err
	}
	result.RecordID, result.Warnings = record.ID(), append(result.Warnings, warnings...)
	return result, nil
}

// portableName names a spec alike in every checkout: by its path from the
// repository's root, or from the nearest folder that also holds the ledger.
func portableName(specFile, ledgerFile string) string {
	specFile, ledgerFile = files.Identity(specFile), files.Identity(ledgerFile)
	for dir := filepath.Dir(specFile); ; dir = filepath.Dir(dir) {
		toLedger, _ := filepath.Rel(dir, ledgerFile)
		if filepath.IsLocal(toLedger) || !files.IsMissing(filepath.Join(dir, ".git")) || dir == filepath.Dir(dir) {
			name, _ := filepath.Rel(dir, specFile)
			return filepath.ToSlash(name)
		}
	}
}

func (job Job) recall(name string, newestFirst iter.Seq[ledger.Record]) (*memory, error) {
	m := newMemory()
	for record := range newestFirst {
		if record.Gate != gateName || record.Subject != name {
			continue
		}
		if record.IsEdited && job.Accept {
			break
		} else if record.IsEdited {
			return nil, problem.At(job.Ledger, 0,
				"the baseline in record %s was edited; restore the file, or start anew with --accept", record.ID())
		}
		if err := json.Unmarshal(record.Detail, m); err != nil || m.Levels == nil || m.Misses == nil {
			return nil, problem.At(job.Ledger, 0,
				"the baseline in record %s cannot be read; check the file with argate ledger verify", record.ID())
		}
		break
	}
	return m, nil
}

func directions(limited []spec.RegressionLimit) map[string]string {
	worse := map[string]string{}
	for _, limit := range limited {
		if worse[limit.Value] = "lower"; limit.HigherIsWorse {
			worse[limit.Value] = "higher"
		}
	}
	return worse
}
