package scoring

// A Cause is some cases that did not pass, and what they have in common.
type Cause struct {
	// Of says which cases were grouped: "broken", "still_broken", "failing", "unanswered" or "already_failing".
	Of string `json:"of"`
	// Shares is what made them a group.
	Shares Trait `json:"shares"`
	// Message says all that they share. Users' and models' text stands in it as quoted Go strings.
	Message string   `json:"message"`
	Count   int      `json:"count"`
	CaseIDs []string `json:"case_ids"`
	// Example is the first of them.
	Example Example `json:"example"`
}

// An Example is a case with excerpts of its last passing answer and its present one, if it has them.
type Example struct {
	ID     string `json:"id"`
	Before string `json:"before,omitzero"`
	Now    string `json:"now,omitzero"`
}

// A Trait is something that cases can have in common.
type Trait string

// The traits, in the order in which they are tried.
const (
	SharedError   Trait = "error"
	SharedAnswer  Trait = "answer"
	SharedCheck   Trait = "check"
	SharedRequest Trait = "request"
	SharedTag     Trait = "tag"
	SharedNothing Trait = "nothing" // The cases that are left over.
)
