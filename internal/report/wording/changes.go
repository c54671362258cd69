package wording

import (
	"fmt"
	"strconv"

	"github.com/argate/argate/internal/gate"
	"github.com/argate/argate/internal/text/figure"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

var lacks = map[gate.Lack]string{
	gate.NoCaseHasTag:     " has a limit on its drop, but no case has that tag",
	gate.NotInBaseline:    " has a limit on its drop, but the baseline has no figure for that tag",
	gate.NoCaseInBaseline: " has a limit on its drop, but none of its cases is in the baseline yet",
	gate.AllSetAside:      " is not judged, as all its cases are set aside",
}

// drop says that a rate fell only if it was seen to. Otherwise it speaks of the cases.
func drop(f gate.Finding, d gate.Drop) scoring.Finding {
	subject, against := "Pass rate", " against baseline"
	if d.Tag != "" {
		subject += " of tag " + problem.Quote(d.Tag)
	}
	if d.AgainstControl {
		against = " against the control"
	}
	before, after := figure.Percent.Apart(d.Rate.Before, d.Rate.After)
	fall, allowed := figure.Points.Apart(d.Rate.Before-d.Rate.After, d.Allowed)
	worded := scoring.Finding{Subject: subject + scope(d) + against, Evidence: before + " → " + after,
		Limit: "falls at most " + allowed}
	if d.Lack != 0 {
		worded.Evidence, worded.Message = notMeasured, subject+lacks[d.Lack]
		return worded
	}

	if d.AlreadyLost > 0 {
		start, end := figure.Percent.Apart(standing(d), figure.Round(d.Rate.After, 8))
		worded.Evidence = start + " → " + end + ", and " + before + " before the earlier breaks"
	}

	if d.AgainstControl {
		before = "the control's " + before
	}
	switch isBlocked := f.Verdict == scoring.Fail || f.Code == scoring.CodeAccepted; {
	case f.Code == scoring.CodeErrors:
		worded.Subject = subject + against
		worded.Evidence, worded.Message = unanswered(subject, d)
		return worded
	case isBlocked && figure.Above(d.Earlier, d.Allowed) && !figure.Above(d.Loss-d.Earlier, d.Allowed):
		worded.Message = "Cases that broke in earlier runs" + OnBranch(d.Branch) + " still cost the " +
			lower(subject) + " " + over(d, min(d.Earlier, d.Net()))
		if hasOwnFall(d) {
			worded.Message += ". With this change it " + ownFall(d)
		}
		return worded
	case d.HasFallen() && hasOwnFall(d):
		worded.Message = fmt.Sprintf("%s%s %s. Cases that were already broken%s bring that to %s", subject, scope(d),
			ownFall(d), OnBranch(d.Branch), over(d, d.Rate.Before-d.Rate.After))
	case d.HasFallen() && d.AlreadyLost > 0:
		worded.Message = fmt.Sprintf("%s%s was already down%s, and is still down by %s", subject, scope(d),
			OnBranch(d.Branch), over(d, d.Rate.Before-d.Rate.After))
	case d.HasFallen():
		worded.Message = fmt.Sprintf("%s%s fell from %s to %s: a drop of %s, over the %s allowed", subject, scope(d),
			before, after, fall, allowed)
	case isBlocked:
		worded.Message = "The cases that got worse cost the " + lower(subject) + " about " + over(d, d.Net()) +
			", though luck in the others leaves it at " + after + " against " + before
	default:
		worded.Message = fmt.Sprintf("%s%s went from %s to %s, within the allowed drop of %s", subject, scope(d),
			before, after, allowed)
	}
	if d.Test != nil {
		weigh(&worded, f, *d.Test, d.HasFallen())
	}
	return worded
}

// over sets a loss beside the limit.
func over(d gate.Drop, loss float64) string {
	text, allowed := figure.Points.Apart(figure.Round(loss, 4), d.Allowed)
	return text + ", over the " + allowed + " allowed"
}

// unanswered words a rate that errors hold. They are never told as a fall.
func unanswered(subject string, d gate.Drop) (evidence, message string) {
	lost, which := max(d.Net(), 0), "cases that used to pass"
	if d.Cases == 0 { // A total counts the unanswered trials as failures.
		lost, which = max(figure.Round(d.Loss-d.Unanswered, 4), 0), "some trials"
	}
	evidence = figure.Points.Format(d.Unanswered) + " unanswered"
	if d.Unanswered == 1 || d.Cases > 0 && d.Compared == 0 {
		evidence = notMeasured
	} else if lost > 0 {
		evidence += ", " + figure.Points.Format(lost) + " down"
	}
	return evidence, subject + " may be down by " + over(d, lost+d.Unanswered) + ", since " + which + " have no answer"
}

// standing is the rate that the change found.
func standing(d gate.Drop) float64 { return figure.Round(d.Rate.Before-d.AlreadyLost, 8) }

// hasOwnFall reports whether the change lowered a rate that was down already.
func hasOwnFall(d gate.Drop) bool {
	return d.AlreadyLost > 0 && figure.Round(standing(d)-d.Rate.After, 6) > 0
}

func ownFall(d gate.Drop) string {
	before, after := figure.Percent.Apart(standing(d), d.Rate.After)
	return fmt.Sprintf("fell from %s to %s: a drop of %s", before, after,
		figure.Points.Format(standing(d)-d.Rate.After))
}

func lower(subject string) string { return "p" + subject[1:] }

// scope says what a rate counts, where it is not the one that the report leads with.
func scope(d gate.Drop) (text string) {
	if d.Compared < d.Cases {
		text = " on the " + figure.Count(d.Compared, "case") + " compared"
	} else if d.LeavesOutErrors {
		text = " of answered trials"
	}
	switch {
	case !d.LeavesOutEdits:
	case text == "":
		text = " on unedited checks"
	default:
		text += " and unedited checks"
	}
	return text
}

// weigh adds what the test made of a figure. A verdict may rest on single cases, and then no p-value backs it.
func weigh(worded *scoring.Finding, f gate.Finding, test gate.Test, isOver bool) {
	isSignificant := test.IsSignificant()
	worded.Limit += ", or is noise"
	if f.Verdict == scoring.Fail && !isSignificant {
		return
	}
	switch worded.Chance = figure.PValue(test.PValue, test.Alpha); {
	case f.Verdict == scoring.Fail:
		worded.Message += ". It is not likely to be noise"
	case !isOver || f.Code != "":
	case isSignificant:
		worded.Message += ". The part of it that is not noise is within the limit"
	case f.Verdict == scoring.Warn:
		worded.Message += ". It could be noise. More runs would settle it"
	default:
		worded.Message += ". That is within the noise"
	}
}

func shift(f gate.Finding, s gate.Shift) scoring.Finding {
	label, meanUnit, changeUnit, field := s.Label, figure.Milliseconds, figure.Percent, "latency_ms"
	size := s.Mean.After/s.Mean.Before - 1
	if s.IsScore {
		label, meanUnit, changeUnit = "score "+problem.Quote(s.Label), figure.Plain, figure.Plain
		size = s.Worse() * (s.Mean.After - s.Mean.Before)
	} else if s.Label == "cost" {
		meanUnit, field = figure.Dollars, "cost_usd"
	}
	noun, present, past := "rise", "rises", "rose"
	if s.MoreIsBetter {
		noun, present, past = "drop", "falls", "fell"
	}
	subject := "Average " + label
	before, after := meanUnit.Apart(s.Mean.Before, s.Mean.After)
	change, allowed := changeUnit.Apart(size, s.Allowed)
	worded := scoring.Finding{
		Subject: subject + " against baseline", Evidence: before + " → " + after,
		Limit: present + " at most " + changeUnit.Format(s.Allowed),
	}
	if s.Lack != 0 {
		worded.Evidence = notMeasured
	}
	switch {
	case s.AcceptedFor != "":
		worded.Message = fmt.Sprintf("Accepted a %s in %s (%s): %s", noun, label, worded.Evidence,
			strconv.Quote(s.AcceptedFor))
		return worded
	case s.Lost != nil:
		worded.Evidence = fmt.Sprintf("lost from %d of %d", len(s.Lost.IDs), s.Lost.Total)
		worded.Limit = "at most " + figure.Percent.Format(s.Lost.Limit) + " lost"
		worded.Message = fmt.Sprintf("The %s is missing from %d of the %s that had it in the baseline: %s",
			label, len(s.Lost.IDs), figure.Count(s.Lost.Total, "case"), problem.QuoteSome(s.Lost.IDs))
		return worded
	case s.Lack != 0:
		worded.Message = subject + " has a limit on its " + noun + ", but " + map[gate.Lack]string{
			gate.NotInRun:         "no result has " + field,
			gate.NotInBaseline:    "the baseline has no avg_" + field,
			gate.NoCaseInBaseline: "no case has it in both this run and the baseline",
		}[s.Lack]
	case !s.IsOver:
		worded.Message = fmt.Sprintf("%s went from %s to %s, within the allowed %s of %s", subject, before, after, noun,
			changeUnit.Format(s.Allowed))
	case s.Mean.Before == 0 && !s.IsScore:
		worded.Message = fmt.Sprintf("%s rose from %s to %s, and any rise from nothing is over the limit", subject,
			before, after)
	default:
		worded.Message = fmt.Sprintf("%s %s from %s to %s: a %s of %s, over the %s allowed", subject, past, before,
			after, noun, change, allowed)
	}
	if f.Code == scoring.CodeErrors {
		worded.Message += ", but only because some trials have no answer"
	} else if s.Test != nil {
		weigh(&worded, f, *s.Test, s.IsOver)
	}
	if len(s.Worst) > 0 && f.Verdict != scoring.Pass {
		var ids []string
		for _, moved := range s.Worst {
			ids = append(ids, moved.ID)
		}
		worded.Message += fmt.Sprintf(". It %s most in %s", past, problem.QuoteSome(ids))
	}
	return worded
}
