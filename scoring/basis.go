package scoring

// A Basis says which baseline a run was compared with.
type Basis struct {
	Kind BaselineKind `json:"kind"`
	// Path is as it was given, and empty if no baseline was looked for.
	Path string `json:"path,omitzero"`
	// Runs is how many runs a history's baseline stands on.
	Runs int `json:"runs,omitzero"`
	// Branch is that of the latest of them, if this run is of another.
	Branch string `json:"branch,omitzero"`
}

// A BaselineKind is what a baseline was read from.
type BaselineKind string

// The kinds of baseline. A history with no run to compare with is NoBaseline.
const (
	NoBaseline      BaselineKind = "nothing"
	HistoryBaseline BaselineKind = "history"
	ReportBaseline  BaselineKind = "report"
)
