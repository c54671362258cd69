// Package recording decides what each trial of a run may reuse, and gathers what the run records.
//
// A [Plan] holds the recordings of the baseline's newest run. Each call of the target is a [Take]
// of it. Once the takes are judged, [Plan.Recordings] gives what the next run starts from.
package recording

import (
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/argate/argate/internal/check/judge"
	"github.com/argate/argate/internal/checkout"
	"github.com/argate/argate/internal/history"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

const (
	// graceFactor times max_age is the age up to which a run that is not recorded replays. Such a
	// run renews nothing, so without some grace every pull request would pay after a quiet week.
	graceFactor = 4
	// clockSkew is how far in the future a recording may be dated.
	clockSkew = time.Hour
)

// Options say what a run has to reuse, and how freely.
type Options struct {
	Recordings []history.Recording
	// Damaged names the files of recordings that could not be read.
	Damaged []string
	// Fresh reuses nothing.
	Fresh bool
	// IsRecorded says that the run will be added to a history.
	IsRecorded bool
	// Standings go by [spec.Key], and lack a case that the history does not know.
	Standings map[string]history.Standing
	// Outputs are the files and folders that the run writes, on which no answer depends.
	Outputs []string
}

// A Plan serves one run of a spec's Target. It is safe for concurrent use.
type Plan struct {
	spec    *spec.Spec
	options Options
	now     time.Time
	// files is the digest of those under depends_on.
	files    string
	recorded map[string]*trial
	// unreadable counts the stored trials that could not be decoded.
	unreadable int
	// toleratesBreaks lets a broken case replay its failure.
	toleratesBreaks bool
	// belowMinimum has the tags, and "" for the suite, whose recorded pass rate fails its limit.
	belowMinimum map[string]bool

	mu sync.Mutex
	// drafts holds the latest take of each trial of the first round, and judged what to record of it, or nil.
	drafts map[string]*draft
	judged map[string]*trial
}

// A draft is a trial that awaits its outcome.
type draft struct {
	// made is nil if there is nothing to record.
	made     *trial
	verdicts *judge.Verdicts
}

// NewPlan takes a spec whose Target replays.
func NewPlan(s *spec.Spec, o Options) (p *Plan, err error) {
	p = &Plan{
		spec: s, options: o, now: time.Now().UTC(), toleratesBreaks: areBreaksWithinLimit(s, o.Standings),
		recorded: map[string]*trial{}, drafts: map[string]*draft{}, judged: map[string]*trial{},
	}
	for _, stored := range o.Recordings {
		if t := decode(stored); t != nil {
			p.recorded[stored.Key] = t
		} else {
			p.unreadable++
		}
	}
	p.belowMinimum = p.findBelowMinimum()
	p.files, err = checkout.DigestDependencies(s, o.Outputs)
	return p, err
}

func (p *Plan) findBelowMinimum() map[string]bool {
	listed := casesByKey(p.spec)
	trials, passes := map[string]float64{}, map[string]float64{}
	for _, t := range p.recorded {
		var groups []string
		if c := listed[spec.Key(t.ID)]; c != nil && !c.Quarantine.IsActive(p.now) {
			groups = slices.Compact(slices.Sorted(slices.Values(append([]string{""}, c.Tags...))))
		} else if c == nil && t.ID != "" && !p.spec.ListsAllCases() { // A test runner's round has no id.
			groups = []string{""}
		}
		for _, group := range groups {
			if trials[group]++; t.Outcome.Passed {
				passes[group]++
			}
		}
	}
	isBelow := func(group string, minimum float64) bool { return figure.Above(minimum*trials[group], passes[group]) }
	below := map[string]bool{"": isBelow("", p.spec.Global.MinimumPassRate)}
	for _, limits := range p.spec.Tags {
		below[limits.Tag] = limits.MinimumPassRate != nil && isBelow(limits.Tag, *limits.MinimumPassRate)
	}
	return below
}

func casesByKey(s *spec.Spec) map[string]*spec.Case {
	listed := make(map[string]*spec.Case, len(s.Cases))
	for i := range s.Cases {
		listed[spec.Key(s.Cases[i].ID)] = &s.Cases[i]
	}
	return listed
}

// areBreaksWithinLimit reports whether the open breaks cannot fail a run, even if each costs a whole case.
func areBreaksWithinLimit(s *spec.Spec, standings map[string]history.Standing) bool {
	broken := 0.0
	for _, standing := range standings {
		if standing.IsBroken {
			broken++
		}
	}
	hasOtherLimits := s.Global.MaxBrokenCases != nil || len(s.Tags) > 0
	return !hasOtherLimits && !figure.Above(broken, s.Global.AllowedRegression*float64(len(standings)))
}

// Warnings tell of damaged recordings. The plan may be nil.
func (p *Plan) Warnings() (warnings []string) {
	if p == nil {
		return nil
	}
	const effect = ", so those calls go to the model until a run is recorded"
	for _, file := range p.options.Damaged {
		warnings = append(warnings, "the recordings in "+file+" are damaged"+effect)
	}
	if p.unreadable > 0 {
		warnings = append(warnings, "the recordings of "+figure.Count(p.unreadable, "trial")+" are damaged"+effect)
	}
	return warnings
}

// IsFresh reports whether the run was told to reuse nothing. The plan may be nil.
func (p *Plan) IsFresh() bool { return p != nil && p.options.Fresh }

// Resume takes the rows of a stopped run, before any call. The rest of a fresh run is fresh. The plan may be nil.
func (p *Plan) Resume(rows []scoring.Result) {
	if p != nil && slices.ContainsFunc(rows, func(r scoring.Result) bool { return r.Reuse != nil && r.Reuse.Fresh }) {
		p.options.Fresh = true
	}
}

// MayReuse reports whether the run has any recording that it may use. The plan may be nil.
func (p *Plan) MayReuse() bool { return p != nil && !p.options.Fresh && len(p.recorded) > 0 }

// reusable returns a trial's recording, or nil if the trial is to be live.
func (p *Plan) reusable(c *spec.Case, number int) *trial {
	t := p.recorded[keyOf(c.ID, number)]
	if t == nil || p.options.Fresh {
		return nil
	}
	age, maxAge := p.now.Sub(t.LiveAt), p.spec.Target.Replay.MaxAge
	if age < -clockSkew || age/graceFactor > maxAge {
		return nil
	}
	// A failure that blocks would otherwise block every run, long after the provider had recovered.
	standing := p.options.Standings[spec.Key(c.ID)]
	isBelow := p.belowMinimum[""] || slices.ContainsFunc(c.Tags, func(tag string) bool { return p.belowMinimum[tag] })
	blocks := !t.Outcome.Passed && (c.Critical || isBelow || standing.IsBroken && !p.toleratesBreaks)
	if blocks || p.options.IsRecorded && (!standing.IsSettled || age > maxAge) {
		return nil
	}
	return t
}

// CanReuse reports whether a trial has a recording that it may use. Unless it is
// a whole answer, only the call can show whether the requests are still the same.
func (p *Plan) CanReuse(c *spec.Case, number int, fingerprint string) bool {
	t := p.reusable(c, number)
	if p.spec.Target.ReplaysCalls() {
		return t != nil && len(t.Exchanges) > 0
	}
	return t != nil && t.Given == p.given(fingerprint)
}

func (p *Plan) given(fingerprint string) string { return fingerprint + " " + p.files }

// keyOfResult returns "" for a result that is not of the target's first round.
func keyOfResult(r *scoring.Result) string {
	if r.Trial == nil || r.Round > 1 || r.IsOfControl() {
		return ""
	}
	return keyOf(r.ID, *r.Trial)
}

// Verdicts returns the judge's verdicts on a result, or nil if none go with a recording. The plan may be nil.
func (p *Plan) Verdicts(r *scoring.Result) *judge.Verdicts {
	if p == nil {
		return nil
	}
	if d := p.draftOf(r); d != nil {
		return d.verdicts
	}
	return nil
}

// draftOf returns nil for a result that can have no recording. One that another process made, such
// as a shard, has a draft only if it replayed or made the recording that is here: its row holds no model call.
func (p *Plan) draftOf(r *scoring.Result) *draft {
	p.mu.Lock()
	defer p.mu.Unlock()
	key := keyOfResult(r)
	old := p.recorded[key]
	if p.drafts[key] == nil && old != nil && old.isOf(r) {
		p.drafts[key] = &draft{made: old, verdicts: judge.NewVerdicts(old.Verdicts)}
	}
	return p.drafts[key]
}

// Judged takes how a result came out, which is nil for an error. That keeps the older recording.
func (p *Plan) Judged(r *scoring.Result, outcome *scoring.Recorded) {
	key := keyOfResult(r)
	if key == "" {
		return
	}
	var next *trial
	if d := p.draftOf(r); outcome == nil {
		next = p.recorded[key]
	} else if d != nil && d.made != nil {
		next = new(*d.made)
		next.Outcome, next.Verdicts = *outcome, d.verdicts.Given()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.judged[key] = next
}

// Recordings returns what to record with the run. The plan may be nil.
func (p *Plan) Recordings() (all []history.Recording, _ error) {
	if p == nil || !p.options.IsRecorded {
		return nil, nil
	}
	if files, _ := checkout.DigestDependencies(p.spec, p.options.Outputs); files != p.files {
		return nil, nil // The answers may be of either.
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(p.judged)) {
		if t := p.judged[key]; t != nil {
			stored, err := t.encode()
			if err != nil {
				return nil, err
			}
			all = append(all, stored)
		}
	}
	return all, nil
}
