package trend

import (
	"fmt"
	"math"
	"strconv"

	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// largestValue keeps a fit's sums of squares finite.
const largestValue = 1e100

// loadLedger makes a run of each record that has values.
func loadLedger(path string) (*History, error) {
	h := &History{isLedger: true, path: path}
	var firstErr error
	anyRecord := false
	for record, err := range ledger.Read(path) {
		if err != nil {
			if firstErr == nil {
				firstErr = err
			}
			h.Warnings = append(h.Warnings, "Skipped "+err.Error())
			continue
		}
		anyRecord = true
		if len(record.Values) > 0 {
			h.addRecord(path, record)
		}
	}
	if firstErr != nil && !anyRecord {
		return nil, fmt.Errorf("%w (a history is a ledger or a folder of runs)", firstErr)
	}
	return h, nil
}

func (h *History) addRecord(path string, record ledger.Record) {
	run := Run{
		ID: record.ID(), Number: record.Sequence, Timestamp: record.Time.UTC().Format(history.TimestampLayout),
		Commit: record.Commit, Branch: record.Branch, Accepted: record.Accepted,
		Verdict: record.Verdict, GatePassed: record.Verdict == scoring.Pass || record.Verdict == scoring.Warn,
		Gate: record.Gate, Subject: record.Subject, Values: map[string]*float64{}, worse: record.Worse,
	}
	tooLarge := false
	for name, text := range record.Values {
		switch text.Kind() {
		case 'n':
			run.Values[name] = nil
		case '0':
			if value, err := strconv.ParseFloat(string(text), 64); err == nil && math.Abs(value) <= largestValue {
				run.Values[name] = &value
			} else {
				run.Values[name], tooLarge = nil, true
			}
		default: // True and false have no slope.
		}
	}
	if tooLarge {
		h.Warnings = append(h.Warnings, problem.At(path, 0,
			"record %s has a value beyond %g, which counts as not measured; measure it in a larger unit",
			run.ID, largestValue).Error())
	}
	h.Runs = append(h.Runs, run)
}

// source names the runs that are fitted together. A metrics subject is a spec,
// with values of its own. Another gate gives the same values whatever its subject.
func (r Run) source() string {
	if r.Gate == "metrics" {
		return r.Gate + "/" + r.Subject
	}
	return r.Gate
}
