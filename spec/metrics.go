package spec

import "time"

// ExitCodeValue names the value that holds the exit code of the metrics command.
const ExitCodeValue = "exit_code"

// Metrics is the gate on a JSON file of measurements.
type Metrics struct {
	// Name tells this gate's records from others' in a shared ledger. When it is
	// empty, the spec's path does.
	Name string

	// Command, if set, takes the measurements. It runs in Dir, the folder of the
	// spec, and writes them to the file Results, or else to stdout.
	Command string
	Dir     string
	Results string
	Timeout time.Duration

	Values []MetricValue

	Stability []MetricLimit

	Bands []Band
	// BandsNeeded is how many bands must be in range for a pass.
	BandsNeeded int
	// WarnAfterMisses is how many runs in a row one band may miss before the
	// verdict is warn. Zero turns that off.
	WarnAfterMisses int

	Regression []RegressionLimit
}

// A MetricValue is a named jq expression over the measurements.
type MetricValue struct {
	Name, JQ string
	// Default stands in for a value that is missing, null or not a number.
	Default *float64
	Line    int
}

// A MetricLimit is the inclusive range of a value, or the truth value that it must be.
type MetricLimit struct {
	Value    string
	Min, Max *float64
	Equals   *bool
	Line     int
}

// A Band is in range when all its limits hold.
type Band struct {
	Name   string
	Limits []MetricLimit
	// Veto makes a miss fail the gate by itself.
	Veto bool
	Line int
}

// A RegressionLimit limits how much worse than its baseline a value may get, as a
// fraction of the baseline.
type RegressionLimit struct {
	Value         string
	HigherIsWorse bool
	Warn, Fail    float64
	Line          int
}
