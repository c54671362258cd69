package history

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

const (
	// headSize holds all that Record writes before the findings.
	headSize = 2 << 10
	tailSize = 16
	// largestFile bounds the files that are read whole.
	largestFile = 256 << 20

	restoreOrDelete = "; restore the file or delete it"
)

// A Head is what a run's file says before its findings and cases.
type Head struct {
	ID string
	// Timestamp is as the file gives it, and may be empty.
	Timestamp string
	scoring.Figures
	// Scores holds the mean of each named score, and Worse is "lower" or "higher" for those with a direction.
	Scores     map[string]float64
	Worse      map[string]string
	GatePassed bool
	Verdict    scoring.Verdict
	Accepted   bool
	// These are zero when the file does not give them.
	Commit, Branch string
	Trials         int
	ReplayedTrials int
	// IsComplete says that every trial of every case was answered.
	IsComplete bool
	// Suite is nil in a run that holds no memory: another tool's, or one from before argate stored it.
	Suite *Suite
	// Follows is the latest run that the file's memory covers.
	Follows string
	File    string
	// SharesAnswers is as in [Stamp].
	SharesAnswers bool

	// calls is as in [Stamp], and tookOver says that the file's memory is of another variant.
	calls    string
	tookOver bool
	// wasBeside says that another variant had run on its commit, which a prune would otherwise hide.
	wasBeside bool
	// remembers counts the runs in the file's memory, and followsPruned says that the latest of them was pruned.
	remembers     int
	followsPruned bool
	// merged are the [forks] that were open when the run was recorded.
	merged []string
	// These describe the commit, as in [scoring.Origin].
	parent      string
	committed   time.Time
	uncommitted bool
	// isOurs is false for the runs of the Python tool, which are ordered by their timestamps alone.
	isOurs bool
}

// storedHead is a run's file as any tool may have written it. The summary's keys
// may stand at the top level.
type storedHead struct {
	SchemaVersion scalar         `json:"schema_version"`
	RunID         scalar         `json:"run_id"`
	Timestamp     scalar         `json:"timestamp"`
	Commit        scalar         `json:"commit"`
	Parent        scalar         `json:"parent"`
	Committed     scalar         `json:"committed"`
	Uncommitted   scalar         `json:"uncommitted"`
	Branch        scalar         `json:"branch"`
	Verdict       scalar         `json:"verdict"`
	Accepted      scalar         `json:"accepted"`
	Filter        scalar         `json:"filter"`
	Follows       scalar         `json:"follows"`
	Merged        jsontext.Value `json:"merged"`
	Remembers     scalar         `json:"remembers"`
	TookOver      scalar         `json:"took_over"`
	Beside        scalar         `json:"beside"`
	Calls         scalar         `json:"calls_hash"`
	SharesAnswers scalar         `json:"shares_answers"`
	Suite         jsontext.Value `json:"suite"`
	Summary       storedSummary  `json:"summary"`
	storedSummary
}

type storedSummary struct {
	PassRate     scalar         `json:"pass_rate"`
	AvgLatencyMS scalar         `json:"avg_latency_ms"`
	P95LatencyMS scalar         `json:"p95_latency_ms"`
	AvgCostUSD   scalar         `json:"avg_cost_usd"`
	GatePassed   scalar         `json:"gate_passed"`
	TotalTrials  scalar         `json:"total_trials"`
	Complete     scalar         `json:"complete"`
	Replayed     scalar         `json:"replayed_trials"`
	Scores       jsontext.Value `json:"scores"`
	Worse        jsontext.Value `json:"worse"`
}

// A scalar is a JSON value as typed, so that 7 and "7" are alike. Null is "".
type scalar string

func (s *scalar) UnmarshalJSON(value []byte) error {
	if kind := jsontext.Value(value).Kind(); kind == '"' || kind == 'n' {
		return json.Unmarshal(value, (*string)(s), anyText)
	}
	*s = scalar(value)
	return nil
}

// readHead reads a run's summary. Its errors name the file.
func readHead(path string) (Head, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Head{}, files.Problem(path, 0, err)
	}
	if !info.Mode().IsRegular() {
		return Head{}, problem.At(path, 0, "this is not a plain file; move it out of the history")
	}
	stored, ok := readOpening(path, info.Size())
	if !ok {
		if stored, err = readWhole(path); err != nil {
			return Head{}, err
		}
	}
	run, err := stored.head(path)
	if err != nil {
		return Head{}, problem.At(path, 0, "%v", err)
	}
	return run, nil
}

// readOpening reads only what comes before the cases, in a file that begins and
// ends as Record's do. It declines any other, including one that is cut off,
// and leaves readWhole to say what is wrong.
func readOpening(path string, size int64) (stored storedHead, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return stored, false
	}
	defer file.Close()
	head, tail := make([]byte, min(size, headSize)), make([]byte, min(size, tailSize))
	_, headErr := file.ReadAt(head, 0)
	_, tailErr := file.ReadAt(tail, size-int64(len(tail)))
	if headErr != nil || tailErr != nil {
		return stored, false
	}

	tail = bytes.ReplaceAll(tail, []byte("\r"), nil) // git may check files out with CRLF.
	head, _, found := bytes.Cut(head, []byte(findingsOpening))
	if !found {
		head, _, found = bytes.Cut(head, []byte(casesOpening))
	}
	if !found || !bytes.HasSuffix(bytes.TrimSpace(tail), []byte(casesClosing)) {
		return stored, false
	}
	err = json.Unmarshal(append(head, casesOpening+casesClosing...), &stored)
	required := []scalar{stored.SchemaVersion, stored.RunID, stored.Timestamp, stored.Summary.PassRate}
	return stored, err == nil && !slices.Contains(required, "")
}

func readWhole(path string) (stored storedHead, err error) {
	text, err := files.ReadText(path, largestFile)
	if err != nil {
		return stored, err
	}
	if err := json.Unmarshal(text, &stored, anyText); err != nil {
		return stored, jsonProblem(path, text, err)
	}
	return stored, nil
}

// jsonProblem words a failure to decode a run's file.
func jsonProblem(path string, text []byte, err error) error {
	syntax, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return problem.At(path, 0,
			"this is not a run, which is an object with a summary of figures; move it out of the history")
	}
	offset := min(int(syntax.ByteOffset), len(text))
	rest := text[offset:]
	cause := fmt.Sprintf("this is not valid JSON: %v", syntax.Err)
	switch {
	case len(bytes.TrimSpace(text)) == 0:
		cause = "the file is empty"
	case errors.Is(err, io.ErrUnexpectedEOF):
		cause = "the file is cut off"
	case bytes.HasPrefix(rest, []byte("<<<<<<<")):
		cause = "the file has git conflict markers"
	case bytes.HasPrefix(rest, []byte("NaN")), bytes.HasPrefix(rest, []byte("Infinity")):
		cause = "a figure is NaN or infinite"
	}
	return problem.At(path, files.LineAt(text, offset), "%s"+restoreOrDelete, cause)
}

// head checks what a file holds, and fills in what it may leave out.
func (s storedHead) head(path string) (Head, error) {
	if version, _ := strconv.ParseFloat(string(s.SchemaVersion), 64); version > scoring.SchemaVersion {
		return Head{}, fmt.Errorf("its schema_version is %g, and this argate reads up to %d; upgrade argate", version,
			scoring.SchemaVersion)
	}
	if s.Filter != "" && s.SchemaVersion != "" {
		return Head{}, errors.New("it reports on a filtered run, which never counts; move it out of the history")
	}
	summary := s.Summary
	if summary.PassRate == "" {
		summary = s.storedSummary
	}
	figures, err := summary.figures()
	if err != nil {
		return Head{}, err
	}
	passed, err := strconv.ParseBool(string(cmp.Or(summary.GatePassed, "false")))
	if err != nil {
		return Head{}, badValue("gate_passed", summary.GatePassed, "true or false")
	}
	run := Head{
		ID:         cmp.Or(string(s.RunID), strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))),
		Timestamp:  string(s.Timestamp),
		Figures:    figures,
		GatePassed: passed,
		Commit:     string(s.Commit),
		Branch:     string(s.Branch),
		Accepted:   s.Accepted == "true",
		Follows:    string(s.Follows),
		File:       path,
		isOurs:     s.SchemaVersion != "",
	}
	run.calls, run.tookOver, run.SharesAnswers = string(s.Calls), s.TookOver == "true", s.SharesAnswers == "true"
	run.parent, run.uncommitted, run.wasBeside = string(s.Parent), s.Uncommitted == "true", s.Beside == "true"
	run.committed = writable(string(s.Committed))
	run.Suite, run.merged = decodeOrZero[*Suite](s.Suite), decodeOrZero[[]string](s.Merged)
	if run.Suite != nil {
		run.Suite.Name = cmp.Or(run.Suite.Name, run.Suite.Spec)
	}
	run.Scores = decodeOrZero[map[string]float64](summary.Scores)
	run.Worse = decodeOrZero[map[string]string](summary.Worse)
	maps.DeleteFunc(run.Scores, isNoScore)
	run.Trials, _ = strconv.Atoi(string(summary.TotalTrials)) // Other tools do not record it.
	run.ReplayedTrials, _ = strconv.Atoi(string(summary.Replayed))
	run.IsComplete = run.isOurs && summary.Complete == "true"
	run.remembers, _ = strconv.Atoi(string(s.Remembers))
	switch verdict := scoring.Verdict(s.Verdict); verdict {
	case scoring.Pass, scoring.Warn, scoring.Hold, scoring.Fail:
		run.Verdict = verdict
	default: // Another tool's word means nothing here.
		if run.Verdict = scoring.Fail; passed {
			run.Verdict = scoring.Pass
		}
	}
	return run, nil
}

// decodeOrZero is for a key that may hold anything in another tool's file.
func decodeOrZero[T any](text jsontext.Value) T {
	var value, zero T
	if len(text) == 0 || json.Unmarshal(text, &value, anyText) != nil {
		return zero
	}
	return value
}

// isNoScore tells a number too large to add up.
func isNoScore(_ string, value float64) bool { return math.Abs(value) > 1e100 }

func (s storedSummary) figures() (scoring.Figures, error) {
	rate, err := s.PassRate.figure("pass_rate")
	switch {
	case err != nil, rate != nil && *rate > 1:
		return scoring.Figures{}, badValue("pass_rate", s.PassRate, "a number from 0 to 1")
	case rate == nil:
		return scoring.Figures{}, errors.New("it has no pass_rate, so it is not a run; move it out of the history")
	}
	latency, latencyErr := s.AvgLatencyMS.figure("avg_latency_ms")
	p95, p95Err := s.P95LatencyMS.figure("p95_latency_ms")
	cost, costErr := s.AvgCostUSD.figure("avg_cost_usd")
	figures := scoring.Figures{PassRate: *rate, AvgLatencyMS: latency, P95LatencyMS: p95, AvgCostUSD: cost}
	return figures, cmp.Or(latencyErr, p95Err, costErr)
}

// figure returns nil for a figure that was not measured.
func (s scalar) figure(key string) (*float64, error) {
	if s == "" {
		return nil, nil
	}
	value, err := strconv.ParseFloat(strings.TrimSpace(string(s)), 64)
	if err != nil || value < 0 || math.IsNaN(value) || math.IsInf(value, 0) {
		return nil, badValue(key, s, "a number of 0 or more")
	}
	return &value, nil
}

func badValue(key string, value scalar, want string) error {
	return fmt.Errorf("%s is %s, not %s; correct the file or delete it", key, problem.Quote(string(value)), want)
}
