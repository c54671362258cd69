package results

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
)

// inspect reads the logs of Inspect AI: the samples of a log, then its header,
// which says whether they can be trusted.
type inspect struct {
	open inspectLog
	// models holds the model of each task that has been read.
	models map[string]string
	// held has the results of tasks with arguments, until the last file shows
	// whether another log ran the same sample with other arguments.
	held []heldSample
	// variationOf holds the first variation of each id, and isVaried the ids that have several.
	variationOf map[string]string
	isVaried    map[string]bool
}

type inspectLog struct {
	eval inspectEval
	// variation names the task's arguments, and is empty if it has none.
	variation string
	samples   int
	scorers   scorerTally
	// first holds the first sample until the log ends, to carry its warnings.
	first []scoring.Result
}

type heldSample struct {
	result    scoring.Result
	variation string
}

type inspectEval struct {
	Task      string                    `json:"task"`
	Arguments map[string]jsontext.Value `json:"task_args"`
	Model     string                    `json:"model"`
	Tags      []string                  `json:"tags"`
	Scorers   []struct {
		Name string `json:"name"`
	} `json:"scorers"`
}

type inspectHeader struct {
	Status      string         `json:"status"`
	Error       jsontext.Value `json:"error"`
	Invalidated bool           `json:"invalidated"`
	Results     struct {
		TotalSamples  int       `json:"total_samples"`
		EarlyStopping *struct{} `json:"early_stopping"`
	} `json:"results"`
}

// evalOf reports false unless fields are those of a log's header.
func evalOf(fields rows.Fields) (eval inspectEval, ok bool) {
	value := fields.Get("eval")
	if value == nil || fields.Has("id") || decode(value, &eval) != nil {
		return eval, false
	}
	return eval, eval.Task != "" && eval.Model != ""
}

func (*inspect) listPath(before rows.Fields, key string) []string {
	if key == "samples" {
		if _, ok := evalOf(before); ok {
			return []string{key}
		}
	}
	return nil
}

func (*inspect) claims(record rows.Record) bool {
	if record.Outer != nil {
		return record.Outer.Has("eval")
	}
	if !record.Fields.Has("eval") {
		return false
	}
	_, ok := evalOf(record.Fields)
	return ok
}

func (in *inspect) read(record rows.Record) ([]scoring.Result, error) {
	log := &in.open
	if record.Outer == nil {
		if log.first != nil {
			log.first[0].Warnings = log.scorers.warnings(log.eval)
		}
		results, err := in.pass(log.first...), log.end(record.Fields)
		in.open = inspectLog{}
		return results, err
	}
	log.samples++
	if log.samples == 1 {
		if err := in.start(record.Outer); err != nil {
			return nil, err
		}
	}
	var sample inspectSample
	if err := decodeAs("Inspect", record.Fields, &sample); err != nil {
		return nil, err
	}
	result, err := sample.result(log.eval)
	log.scorers.grade(&result, sample.Scores)
	if log.samples == 1 {
		log.first = []scoring.Result{result}
		return nil, err
	}
	return in.pass(result), err
}

// pass returns results of the open log if their ids are final, and else holds them.
func (in *inspect) pass(results ...scoring.Result) []scoring.Result {
	variation := in.open.variation
	for _, result := range results {
		if first, isSeen := in.variationOf[result.ID]; !isSeen {
			in.variationOf[result.ID] = variation
		} else if first != variation {
			in.isVaried[result.ID] = true
		}
		if variation != "" {
			in.held = append(in.held, heldSample{result, variation})
		}
	}
	if variation != "" {
		return nil
	}
	return results
}

// release adds the arguments to each id that ran with several, and starts afresh.
func (in *inspect) release() []scoring.Result {
	results := make([]scoring.Result, len(in.held))
	for i, sample := range in.held {
		results[i] = sample.result
		if in.isVaried[sample.result.ID] {
			results[i].ID += " [" + sample.variation + "]"
		}
	}
	*in = inspect{}
	return results
}

// start refuses a second model for a task. Ids leave the model out, so that one
// model can be the baseline of another, and the two would merge as trials.
func (in *inspect) start(header rows.Fields) error {
	eval, _ := evalOf(header)
	if other := cmp.Or(in.models[eval.Task], eval.Model); other != eval.Model {
		return fmt.Errorf("this log ran %s on %s, and an earlier one on %s; evaluate each model's logs on their own",
			problem.Quote(eval.Task), problem.Quote(eval.Model), problem.Quote(other))
	}
	if in.models == nil {
		in.models, in.variationOf, in.isVaried = map[string]string{}, map[string]string{}, map[string]bool{}
	}
	in.models[eval.Task], in.open.eval = eval.Model, eval
	in.open.scorers = scorerTally{graded: map[string]int{}, hasLabels: map[string]bool{}}
	if len(eval.Arguments) > 0 {
		in.open.variation = strings.TrimSpace(valuesText(eval.Arguments) + " #" + digestOf(eval.Arguments))
	}
	return nil
}

// end refuses a log that does not hold the whole of a run.
func (log *inspectLog) end(fields rows.Fields) error {
	var header inspectHeader
	if err := decodeAs("Inspect", fields, &header); err != nil {
		return err
	}
	found := log.samples
	switch {
	case header.Status != "success":
		status := problem.Quote(header.Status)
		if cause := errorText(header.Error); cause != "" {
			status += " (" + problem.Quote(cause) + ")"
		}
		return fmt.Errorf("the status of this Inspect log is %s, so samples may be missing; "+
			"finish the run with inspect eval-retry", status)
	case header.Invalidated:
		return errors.New("this Inspect log has samples that were marked invalid; " +
			"run them again with inspect eval-retry")
	case found == 0:
		return errors.New("this Inspect log has no samples; run the task without --no-log-samples")
	case found < header.Results.TotalSamples && header.Results.EarlyStopping == nil:
		return fmt.Errorf("this Inspect log has %d of its %d samples; use the whole log", found,
			header.Results.TotalSamples)
	}
	return nil
}
