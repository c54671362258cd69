package timeline

import "slices"

// A Course is when a case got worse. Unlike a level it takes in every answer, replays too, and in the
// order of the commits. Runs go by their [Timeline] number.
type Course struct {
	// Answered is the run of the newest commit that had an answer, or zero if that is the latest run.
	Answered int `json:"answered,omitzero"`
	// Failing is the share of that run's trials that failed.
	Failing float64 `json:"failing,omitzero"`
	// Falls are oldest first. While a break is open, the first is the one that opened it.
	Falls []Fall `json:"falls,omitempty"`
}

// A Fall is a run that did worse than the one before it.
type Fall struct {
	From int `json:"from"`
	To   int `json:"to"`
	// FromFailing is the share of trials that failed already.
	FromFailing float64 `json:"from_failing,omitzero"`
	// Runs counts those that the case's record has gained since From.
	Runs         int  `json:"runs"`
	SameRequests bool `json:"same_requests,omitzero"`
}

// With returns the course after the timeline's latest run, in which a share of the trials was failing.
func (c Course) With(line Timeline, failing float64, isResent bool) Course {
	run := line.Latest()
	if !line.precedes(run, c.Answered) {
		if failing > c.Failing {
			fall := Fall{From: c.Answered, To: run, FromFailing: c.Failing, SameRequests: isResent}
			c.Falls = append(slices.Clip(c.Falls), fall)
		}
		c.Answered, c.Failing = run, failing
		return c
	}
	// A job that finished late can only narrow the fall that its commit lies in.
	c.Falls = slices.Clone(c.Falls)
	for i := range c.Falls {
		switch fall := &c.Falls[i]; {
		case line.precedes(run, fall.From) || !line.precedes(run, fall.To):
		case failing > fall.FromFailing:
			fall.To, fall.SameRequests = run, isResent
		default:
			fall.From = run
		}
	}
	return c
}

// Recorded returns the course once the record has gained a run.
func (c Course) Recorded() Course {
	c.Falls = slices.Clone(c.Falls)
	for i := range c.Falls {
		c.Falls[i].Runs++
	}
	return c
}

// Within returns the falls from the one that began the record's latest runs.
func (c Course) Within(runs int) []Fall {
	at := max(0, len(c.Falls)-1)
	for at > 0 && c.Falls[at].Runs < runs {
		at--
	}
	return c.Falls[at:]
}

// A Break is what is believed of one that is to be dated.
type Break struct {
	// IsOpen says that it began with the course's first fall. Otherwise the record's latest Runs show it.
	IsOpen bool
	Runs   int
	// InNoisySuite says that some case flakes, and IsFlaky that this one does.
	InNoisySuite, IsFlaky bool
}

// Start returns the fall that began a break, in a course that has one. In a steady suite a pass ends a break.
// Where there is noise it may have been luck, so the fall is widened to take in both starts that are likely.
func (c Course) Start(b Break) (start Fall, isUncertain bool) {
	if !b.IsOpen {
		c.Falls = c.Within(b.Runs)
	}
	start, afterPass := c.Falls[0], c.Falls[0]
	for _, fall := range c.Falls {
		if fall.FromFailing == 0 {
			afterPass = fall
		}
	}
	if !b.InNoisySuite {
		return afterPass, false
	}
	isUncertain = afterPass != start || b.IsFlaky
	if !b.IsOpen || 2*afterPass.Runs >= start.Runs { // A break that passes now and then keeps its start.
		start.To, start.SameRequests = afterPass.To, start.SameRequests && afterPass.SameRequests
	}
	return start, isUncertain
}
