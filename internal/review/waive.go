package review

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/argate/argate/internal/forge"
	"github.com/argate/argate/internal/ledger"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/internal/text/safetext"
	"github.com/argate/argate/scoring"
)

// waivedCode marks a finding that a person has waived.
const waivedCode = "waived"

// findingID binds a finding to the exact change that it was found in. It leaves
// out the message and the evidence, since a command's output differs from run to
// run, and counts instead which of its rule's findings at that place it is.
func findingID(fingerprint string, f scoring.Finding, ordinal int) string {
	return ledger.Digest(fmt.Appendf(nil, "%s %s %q %d %d", fingerprint, f.Rule, f.Place.File, f.Place.Line,
		ordinal))[:16]
}

// waiverLine is a line of a pull request's comment.
var waiverLine = lazyregexp.New("(?im)^[ \t`]*/?argate waive[ \t]+([0-9a-f]{16})\\b[ \t:`]*(.*)")

// waivers returns people's rulings by the id of their finding. A source that cannot
// be read waives nothing, so that is only a doubt.
func (job Job) waivers(ctx context.Context) (rulings map[string]Ruling, doubts []string) {
	rulings = map[string]Ruling{}
	if job.Ledger != "" && !files.IsMissing(job.Ledger) {
		records, err := ledger.NewestFirst(job.Ledger)
		if err != nil {
			doubts = append(doubts, "no waivers were read: "+err.Error())
		}
		for record := range ledger.Intact(records) {
			if ruling, ok := RulingOf(record); ok && ruling.Finding != "" {
				rulings[ruling.Finding] = ruling
			}
		}
	}
	if job.PullRequest == nil {
		return rulings, doubts
	}
	remarks, ignored, err := job.PullRequest.PeerRemarks(ctx, waiverLine.Compiled())
	if err != nil {
		return rulings, append(doubts, "no waivers were read: "+err.Error())
	}
	for _, why := range ignored {
		doubts = append(doubts, "a waiver does not count, since "+safetext.Head(why))
	}
	return rulings, append(doubts, addRemarks(rulings, remarks)...)
}

func addRemarks(rulings map[string]Ruling, remarks []forge.Remark) (doubts []string) {
	for _, remark := range remarks {
		for _, line := range waiverLine.FindAllStringSubmatch(remark.Text, -1) {
			ruling := Ruling{Finding: strings.ToLower(line[1]), Reason: strings.Trim(line[2], " \t\r`"), By: remark.By}
			if ruling.Reason == "" {
				doubts = append(doubts, "the waiver of "+ruling.Finding+" does not count, since it gives no reason")
				continue
			}
			rulings[ruling.Finding] = ruling
		}
	}
	return doubts
}

// applyWaivers lets each finding pass that has a ruling. It stays in the report, and counts for nothing.
func (x *examination) applyWaivers() (doubts []string) {
	if len(x.findings) == 0 {
		return nil
	}
	rulings, doubts := x.waivers()
	for i := range x.findings {
		f := &x.findings[i]
		if ruling, ok := rulings[f.ID]; ok && f.Verdict != scoring.Pass {
			f.Verdict, f.Code = scoring.Pass, waivedCode
			f.Message += ". Waived" + ruling.attribution() + ": " + strconv.Quote(safetext.Head(x.hide(ruling.Reason)))
		}
	}
	return doubts
}

func (r Ruling) attribution() string {
	if r.By == "" {
		return ""
	}
	return " by " + problem.Quote(r.By)
}

// waivedCheck keeps a review that a waiver let through from looking like a plain pass.
func waivedCheck(findings []scoring.Finding) []scoring.Finding {
	var rules []string
	for _, f := range findings {
		if f.Code == waivedCode {
			rules = append(rules, f.Rule)
		}
	}
	if rules == nil {
		return nil
	}
	count := figure.Count(len(rules), "finding")
	return []scoring.Finding{{
		Rule: "waivers", Subject: "Waived findings", Verdict: scoring.Warn, Evidence: count, Limit: "any warns",
		Code:    waivedCode,
		Message: "A person waived " + count + ", of " + problem.QuoteSome(slices.Compact(rules)),
	}}
}

// Waive records a person's ruling on the finding that ruling.Finding names, which
// a review in the ledger must have found.
func Waive(path string, ruling Ruling) (ledger.Record, []string, error) {
	if strings.TrimSpace(ruling.Reason) == "" {
		return ledger.Record{}, nil, errors.New("a waiver needs a reason; say why, for whoever reads the ledger later")
	}
	records, err := ledger.NewestFirst(path)
	if err != nil {
		return ledger.Record{}, nil, err
	}
	ruling.Finding = strings.ToLower(ruling.Finding)
	for reviewed := range ledger.Intact(records) {
		at := slices.IndexFunc(reviewed.Findings, func(f scoring.Finding) bool { return f.ID == ruling.Finding })
		if reviewed.Gate == Gate && at >= 0 {
			reviewed.Findings = reviewed.Findings[at : at+1]
			return ledger.Update(path, func(iter.Seq[ledger.Record]) (ledger.Record, error) {
				return rulingRecord(reviewed, scoring.Warn, ruling)
			})
		}
	}
	return ledger.Record{}, nil, problem.At(path, 0,
		"no review here has the finding %s; review the change with --ledger, and give the whole id that it prints",
		problem.Quote(ruling.Finding))
}
