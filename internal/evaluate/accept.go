package evaluate

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"gopkg.in/yaml.v3"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// An AcceptJob is a person's decision that a change was intended.
type AcceptJob struct {
	Spec string
	spec.Acceptance
	// Report, if set, is a JSON report whose broken cases are accepted too.
	Report string
	// History tells which cases there are, when neither the spec nor a report does.
	History string
}

// Accept writes an acceptance beside the spec, and returns its path.
func Accept(job AcceptJob) (path string, err error) {
	s, err := spec.Load(job.Spec)
	if err != nil {
		return "", err
	}
	var known []spec.Case
	if s.ListsAllCases() {
		known = s.Cases
	}
	if job.Report != "" {
		run, err := history.ReadReport(job.Report)
		if err != nil {
			return "", err
		}
		job.Cases, known = append(job.Cases, run.Comparison.Broken...), orCasesNamed(known, history.CaseIDs(run))
	}
	if len(job.Cases)+len(job.Rises)+len(job.Scores) == 0 {
		return "", errors.New("there is nothing to accept; name the cases, or pass --rise latency, " +
			"--rise cost or --score NAME")
	}
	if err := checkScores(s, job.Scores); err != nil {
		return "", err
	}
	if len(known) == 0 && len(job.Cases) > 0 {
		baseline, err := history.LoadBaseline(job.History, lineageOf(s, ""), 0)
		if err != nil || baseline.Memory == nil || len(baseline.Memory.Cases) == 0 {
			return "", problem.At(job.Spec, 0, "this does not list all cases, so the ids cannot be checked; "+
				"fetch the history with argate history pull, or pass the run's JSON report as --from")
		}
		for _, c := range baseline.Memory.Cases {
			known = append(known, spec.Case{ID: c.ID})
		}
	}
	if err := (spec.Filter{IDs: job.Cases}).Check(known); err != nil {
		return "", err
	}
	return job.write()
}

// checkScores refuses a score that the spec does not hold to a baseline.
func checkScores(s *spec.Spec, names []string) error {
	var compared []string
	for _, limits := range s.Scores {
		if limits.AllowedDrop != nil || limits.AllowedRise != nil {
			compared = append(compared, limits.Name)
		}
	}
	for _, name := range names {
		if slices.Contains(compared, name) {
			continue
		}
		fix := "to accept a mean beyond min_mean or max_mean, change that limit"
		if meant := problem.Closest(name, compared); meant != "" {
			fix = "did you mean " + problem.Quote(meant) + "?"
		}
		return problem.At(s.File, 0, "no score named %s has an allowed_drop or allowed_rise; %s", problem.Quote(name),
			fix)
	}
	return nil
}

func sortedSet(names []string) []string { return slices.Compact(slices.Sorted(slices.Values(names))) }

func orCasesNamed(cases []spec.Case, ids []string) []spec.Case {
	if len(cases) > 0 {
		return cases
	}
	for _, id := range ids {
		cases = append(cases, spec.Case{ID: id})
	}
	return cases
}

// write gives each acceptance a file of its own, so that two pull requests never conflict.
func (job AcceptJob) write() (string, error) {
	text := bytes.NewBufferString("# An intended change. It applies until the history has taken the new level,\n# " +
		"and excuses nothing after that. The file may then be deleted.\n")
	id := time.Now().UTC().Format(time.DateOnly) + "-" + strings.ToLower(rand.Text()[:8])
	encoder := yaml.NewEncoder(text)
	encoder.SetIndent(2)
	err := encoder.Encode(struct {
		ID     string   `yaml:"id"`
		Reason string   `yaml:"reason"`
		Cases  []string `yaml:"cases,omitempty"`
		Rises  []string `yaml:"rises,omitempty"`
		Scores []string `yaml:"scores,omitempty"`
	}{id, safetext.Mask(job.Reason), sortedSet(job.Cases), sortedSet(job.Rises), sortedSet(job.Scores)})
	if err := errors.Join(err, encoder.Close()); err != nil {
		return "", fmt.Errorf("cannot write the acceptance: %w", err)
	}
	path := filepath.Join(spec.AcceptancesOf(job.Spec), id+".yaml")
	return path, files.Write(path, text.Bytes())
}

// acceptCommand returns the command that accepts what a failing run is worse in,
// or "" if accepting would not help. It is to be run from the repository's root.
func (o *openPast) acceptCommand(e *scoring.Evaluation) string {
	if e.Verdict != scoring.Fail || e.Comparison == nil || e.Suite == "" {
		return ""
	}
	var flags, cases []string
	for _, f := range e.Findings {
		score := slices.IndexFunc(e.Tolerances.Scores, func(s scoring.ScoreTolerance) bool {
			return f.Rule == "scores."+s.Name+".allowed_drop" || f.Rule == "scores."+s.Name+".allowed_rise"
		})
		switch {
		case f.Verdict != scoring.Fail:
		case score >= 0:
			flags = append(flags, "--score", e.Tolerances.Scores[score].Name)
		case f.Rule == "global.max_avg_latency_regression_pct" && (e.Comparison.AvgLatencyMS != nil || e.HasReplays()):
			flags = append(flags, "--rise", "latency")
		case f.Rule == "global.max_avg_cost_regression_pct" && e.Comparison.AvgCostUSD != nil:
			flags = append(flags, "--rise", "cost")
		case strings.HasSuffix(f.Rule, ".allowed_regression"), f.Rule == "global.max_broken_cases":
			cases = o.casesToAccept(e)
		default:
			return "" // No acceptance waives this rule.
		}
	}
	if len(flags)+len(cases) == 0 {
		return ""
	}
	if len(cases) > 0 && !e.Tolerances.ListsCases && files.IsFolder(o.Baseline) {
		if folder, err := filepath.Rel(o.lineage.Root, files.Identity(o.Baseline)); err == nil {
			flags = append(flags, "--history", filepath.ToSlash(folder))
		}
	}
	return safetext.Command(slices.Concat([]string{"argate", "accept", "--spec", e.Suite, "--reason",
		"Why this is intended"}, flags, asArguments(cases))...)
}

// casesToAccept leaves out what was broken before, unless the run is recorded:
// a pull request answers only for its own breaks.
func (o *openPast) casesToAccept(e *scoring.Evaluation) []string {
	wasBroken := map[string]bool{}
	for i := range e.Cases {
		wasBroken[e.Cases[i].ID] = e.Cases[i].Before != nil && e.Cases[i].Before.Broken
	}
	return slices.DeleteFunc(slices.Clone(e.Comparison.Broken), func(id string) bool {
		return o.History == "" && wasBroken[id]
	})
}

// asArguments points to the JSON report for ids that are too many, or that one line cannot hold.
func asArguments(ids []string) []string {
	const most = 100
	switch {
	case len(ids) > most || slices.ContainsFunc(ids, func(id string) bool { return safetext.Line(id) != id }):
		return []string{"--from", "REPORT.json"}
	case slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, "-") }):
		return append([]string{"--"}, ids...)
	}
	return ids
}
