package history

import (
	"bytes"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/scoring"
)

// Redaction works on a file's JSON, so that it covers the files of every release.
var (
	// textKeys hold what the system, its users or a judge wrote, at any depth of a run.
	textKeys = []string{
		"answer", "cause", "description", "excerpt", "excerpt_passed", "failure", "input", "judge_reason",
		"notes", "retry", "warnings", "whole", "gate_reasons", "request_changes", "causes",
	}
	// namedByUsers are the keys of maps, whose own keys may be any word.
	namedByUsers = []string{"scores", "worse", "rises", "before"}
	// foreignKeys are all that argate reads in another tool's file, which may hold anything beside them.
	foreignKeys = []string{
		"run_id", "timestamp", "commit", "branch", "verdict", "accepted", "summary", "pass_rate", "avg_latency_ms",
		"p95_latency_ms", "avg_cost_usd", "gate_passed", "total_trials", "scores", "worse",
		"cases", "id", "passed", "status", "score", "tags", "trials", "passes",
	}
)

// ForSharing returns a run's file as it may leave the machine: with ids, verdicts and
// figures only, unless its spec said that answers are shared.
func ForSharing(run Head) ([]byte, error) {
	text, err := files.ReadText(run.File, largestFile)
	if err != nil || run.SharesAnswers {
		return text, err
	}
	if err := json.Unmarshal(text, &struct{}{}, anyText); err != nil {
		return nil, jsonProblem(run.File, text, err)
	}
	if !run.isOurs {
		return redact(text, "", func(key string) bool { return !slices.Contains(foreignKeys, key) }), nil
	}
	return redact(text, "", isText), nil
}

func isText(key string) bool { return slices.Contains(textKeys, key) }

// redact returns valid JSON without the members that drops names. Name is the value's
// own key. The layout stays, since a listing finds a head's end by it.
func redact(value []byte, name string, drops func(key string) bool) []byte {
	kind := jsontext.Value(value).Kind()
	if kind != '{' && kind != '[' {
		return value
	}
	if name == "findings" && kind == '{' {
		return redactFinding(value)
	}
	in := jsontext.NewDecoder(bytes.NewBuffer(value), anyText)
	_, _ = in.ReadToken() // No read can fail, as the value is valid.
	end := int(in.InputOffset())
	out, isFirst := slices.Clone(value[:end]), true
	for !slices.Contains([]jsontext.Kind{'}', ']', 0}, in.PeekKind()) {
		key, isKept := name, true
		if kind == '{' {
			token, _ := in.ReadToken()
			if key = token.String(); slices.Contains(namedByUsers, name) && (name != "before" || in.PeekKind() == '{') {
				key = ""
			} else {
				isKept = !drops(key)
			}
		}
		member, _ := in.ReadValue()
		lead := value[end : int(in.InputOffset())-len(member)]
		if end = int(in.InputOffset()); !isKept {
			continue
		}
		if rest, hasComma := bytes.CutPrefix(bytes.TrimLeft(lead, " \t\r\n"), []byte(",")); isFirst && hasComma {
			lead = rest
		}
		isFirst = false
		out = append(append(out, lead...), redact(member, key, drops)...)
	}
	return append(out, value[end:]...)
}

// redactFinding drops the message of a finding that may quote an error. The others quote only ids and the spec.
func redactFinding(value []byte) []byte {
	var f scoring.Finding
	if json.Unmarshal(value, &f, anyText) != nil {
		return []byte("{}")
	}
	if f.Verdict != scoring.Hold && f.Code != scoring.CodeErrors && f.Code != scoring.CodeErrorCauses {
		return value
	}
	f.Message = f.Subject + ": " + f.Evidence
	value, _ = json.Marshal(f, anyText) // What was just decoded encodes.
	return value
}
