package dashboard

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/report"
	"github.com/argate/argate/internal/review"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// A reviewRow is a review that is running, or ended without a record.
type reviewRow struct {
	review.Status
	URL string
}

// A reviewView follows one review.
type reviewView struct {
	review.Status
	Stages []string
}

// A holdView says what became of a hold. With no Decision and no Later review, it waits.
type holdView struct {
	ID              string
	Decision, Later *row
	Reason          string
	// Reversal is the command that overrules the decision.
	Reversal string
}

func (p *project) reviewURL(id string) string { return p.URL + "/review?id=" + id }

// startReview takes only a policy and a phase. A base or a spec would let a
// request choose the commands that run. Asked twice, it leads to the same review.
func (s *Server) startReview(p *project, r *http.Request) (page, error) {
	job := review.Job{Dir: p.Dir, Policy: r.PostFormValue("policy"), Phase: r.PostFormValue("phase"),
		Ledger: p.ledgerPath()}
	if err := job.Check(); err != nil {
		return page{}, err
	}
	if !p.CanReview() {
		return page{}, errors.New("a review covers a whole git repository; serve its root to start one")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.started == nil {
		job.Tracker = p.board.Track()
		p.started = &job
		s.reviews.Go(func() {
			_, _ = review.Run(s.ctx, job) // The tracker shows how it ended.
			p.mu.Lock()
			defer p.mu.Unlock()
			p.started = nil
		})
	}
	if p.started.Policy != job.Policy || p.started.Phase != job.Phase {
		return page{}, errors.New("another review from this page is still running; " +
			"follow it from the project's overview")
	}
	return page{redirect: p.reviewURL(p.started.Tracker.ID())}, nil
}

func reviewPage(p *project, r *http.Request) (page, error) {
	reviews := p.board.List()
	at := slices.IndexFunc(reviews, func(s review.Status) bool { return s.ID == r.FormValue("id") })
	if at < 0 {
		return page{}, notFound("That review is no longer followed. If it was recorded, the ledger has it.")
	}
	if id := reviews[at].RecordID; id != "" {
		if _, err := ledger.Find(p.ledgerPath(), id); err == nil {
			return page{redirect: p.recordURL(id)}, nil
		}
	}
	return page{Title: "Review", Review: &reviewView{Status: reviews[at], Stages: review.Stages}}, nil
}

func recordPage(p *project, r *http.Request) (page, error) {
	record, err := ledger.Find(p.ledgerPath(), r.FormValue("id"))
	if err != nil {
		return page{}, notFound(err.Error())
	}
	shown := page{Title: fmt.Sprint("Record ", record.Sequence), Run: new(p.recordRow(record)),
		Hold: p.holdOf(p.records(), record)}
	outline := review.OutlineOfRecord(record)
	if shown.Hold != nil {
		outline.Remarks = nil // They say how to decide, which may be done by now.
	}
	if ruling, ok := review.RulingOf(record); ok {
		shown.Choices = []choice{{Label: "The review that was decided", URL: p.recordURL(ruling.Record)}}
	}
	err = shown.add(report.FromOutline(record, outline), links{}, "")
	return shown, err
}

// holdOf is nil for a record that is not for a person to decide.
func (p *project) holdOf(records ledgerView, held ledger.Record) *holdView {
	if held.Gate != review.Gate || held.Verdict != scoring.Hold || held.IsEdited {
		return nil
	}
	hold, newestFirst := &holdView{ID: held.ID()}, slices.Values(records.records)
	if decision, ok := review.DecisionOn(held, ledger.Intact(newestFirst)); ok {
		ruling, _ := review.RulingOf(decision)
		hold.Decision, hold.Reason = new(p.recordRow(decision)), ruling.Reason
		opposite := "approve"
		if decision.Verdict.Ships() {
			opposite = "reject"
		}
		hold.Reversal = safetext.Command("argate", "ledger", opposite, held.ID(), "--overrule", decision.ID(),
			"--reason", "Why", "--ledger", p.ledgerPath())
	}
	if later, ok := review.OvertakenBy(held, newestFirst); ok {
		hold.Later = new(p.recordRow(later))
	}
	return hold
}

// decideHold never overrules, so a page that is out of date cannot reverse a decision.
func decideHold(p *project, r *http.Request) (page, error) {
	decision := r.PostFormValue("decision")
	if decision != "approve" && decision != "reject" {
		return page{}, errors.New("a decision is approve or reject")
	}
	ruling := review.Ruling{Record: r.PostFormValue("id"), Reason: r.PostFormValue("reason"), By: review.CurrentUser()}
	// The record's page and the project's card say all that its warnings do.
	if _, _, err := review.DecideHold(p.ledgerPath(), decision == "approve", ruling); err != nil {
		return page{}, err
	}
	return page{redirect: p.recordURL(ruling.Record)}, nil
}
