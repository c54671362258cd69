package history

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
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

// ForSharing returns, by name, those of a run's files that are wanted, as they may leave the machine.
// They hold ids, verdicts, figures and recordings only, unless its spec said that answers are shared.
func ForSharing(run Head, isWanted func(name string) bool) (shared map[string][]byte, err error) {
	name := filepath.Base(run.File)
	if !IsRunName(name) {
		return nil, problem.At(run.File, 0, "not every system can hold a file of this name; rename it")
	}
	shared = map[string][]byte{}
	for name, read := range map[string]func(Head) ([]byte, error){
		name: sharedRun, answersFile.name(name): sharedAnswers, recordingsFile.name(name): sharedRecordings,
	} {
		if !isWanted(name) {
			continue
		}
		if data, readErr := read(run); readErr != nil {
			err = errors.Join(err, readErr)
		} else if data != nil {
			shared[name] = data
		}
	}
	return shared, err
}

func sharedAnswers(run Head) ([]byte, error) {
	if !run.SharesAnswers || !answersFile.exists(run.File) {
		return nil, nil
	}
	return os.ReadFile(answersFile.path(run.File))
}

func sharedRun(run Head) ([]byte, error) {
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
	r := redaction{text: value, in: jsontext.NewDecoder(bytes.NewBuffer(value), anyText), drops: drops}
	r.out = make([]byte, 0, len(value))
	r.value(name)
	return append(r.out, value[r.copied:]...)
}

// A redaction copies text to out in one pass. No read can fail, as the text is valid.
type redaction struct {
	text, out []byte
	// copied is how much of the text has been dealt with.
	copied int
	in     *jsontext.Decoder
	drops  func(key string) bool
}

func (r *redaction) offset() int { return int(r.in.InputOffset()) }

// replace puts something in place of a part of the text.
func (r *redaction) replace(start, end int, with []byte) {
	r.out, r.copied = append(append(r.out, r.text[r.copied:start]...), with...), end
}

func (r *redaction) value(name string) {
	switch kind := r.in.PeekKind(); {
	case kind == '{' && name == "findings":
		finding, _ := r.in.ReadValue()
		r.replace(r.offset()-len(finding), r.offset(), redactFinding(finding))
	case kind == '{':
		r.object(name)
	case kind == '[':
		_, _ = r.in.ReadToken()
		for r.hasMore() {
			r.value(name)
		}
		_, _ = r.in.ReadToken()
	default:
		_ = r.in.SkipValue()
	}
}

func (r *redaction) hasMore() bool {
	kind := r.in.PeekKind()
	return kind != '}' && kind != ']' && kind != 0
}

func (r *redaction) object(name string) {
	_, _ = r.in.ReadToken()
	for opening, isFirst := r.offset(), true; r.hasMore(); {
		start := r.offset()
		token, _ := r.in.ReadToken()
		key := token.String()
		if slices.Contains(namedByUsers, name) && (name != "before" || r.in.PeekKind() == '{') {
			key = ""
		} else if r.drops(key) {
			_ = r.in.SkipValue()
			r.replace(start, r.offset(), nil)
			continue
		}
		if isFirst && start > opening { // Its comma followed a member that was dropped.
			r.replace(start, start+bytes.IndexByte(r.text[start:], ',')+1, nil)
		}
		isFirst = false
		r.value(key)
	}
	_, _ = r.in.ReadToken()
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
