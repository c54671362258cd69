package results

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/scoring"
)

var attachmentLink = lazyregexp.New(`"attachment://[^"\\]+"`)

type inspectSample struct {
	ID       jsontext.Value `json:"id"`
	Epoch    *int           `json:"epoch"`
	Input    jsontext.Value `json:"input"`
	Metadata jsontext.Value `json:"metadata"`
	Store    jsontext.Value `json:"store"`

	Messages jsontext.Value `json:"messages"`
	Output   struct {
		Completion jsontext.Value `json:"completion"`
		Choices    []struct {
			Message struct {
				Content jsontext.Value `json:"content"`
			} `json:"message"`
		} `json:"choices"`
		Error jsontext.Value `json:"error"`
	} `json:"output"`
	Attachments map[string]jsontext.Value `json:"attachments"`

	Error  jsontext.Value          `json:"error"`
	Scores map[string]inspectScore `json:"scores"`

	TotalTime  *float64                `json:"total_time"`
	ModelUsage map[string]inspectUsage `json:"model_usage"`

	// inlined counts the bytes of attachments that have been put in place.
	inlined int
}

type inspectUsage struct {
	Input      float64 `json:"input_tokens"`
	CacheRead  float64 `json:"input_tokens_cache_read"`
	CacheWrite float64 `json:"input_tokens_cache_write"`
	Output     float64 `json:"output_tokens"`
	Total      float64 `json:"total_tokens"`
	Cost       float64 `json:"total_cost"`
}

func (s *inspectSample) result(eval inspectEval) (scoring.Result, error) {
	id := idText(s.ID)
	if id == "" {
		return scoring.Result{}, errors.New("this Inspect sample has no id; use the log as it was written")
	}
	var metadata struct {
		Tags    jsontext.Value `json:"tags"`
		Context jsontext.Value `json:"context"`
	}
	_ = decode(s.Metadata, &metadata) // A sample need have none.
	result := scoring.Result{
		ID:    eval.Task + "/" + id,
		Trial: s.Epoch,
		Input: inputText(s.inline(s.Input)),
		Tags:  tidyTags(slices.Concat(eval.Tags, readTags(metadata.Tags))),
		Model: eval.Model,
		Error: cmp.Or(errorText(s.Error), errorText(s.Output.Error)),
		Extras: scoring.Extras{Context: extra(metadata.Context), State: filledExtra(s.Store),
			Metadata: filledExtra(s.Metadata)},
	}
	if s.TotalTime != nil {
		result.LatencyMS = total(new(*s.TotalTime * 1000))
	}
	// The other models in a sample are graders and the like.
	if usage, ok := s.ModelUsage[eval.Model]; ok {
		// Providers differ on whether input_tokens has the cached ones. The total tells.
		input := max(usage.Input, min(usage.Input+usage.CacheRead+usage.CacheWrite, usage.Total-usage.Output))
		result.InputTokens, result.OutputTokens, result.CostUSD = total(&input), total(&usage.Output),
			positive(usage.Cost)
		result.CacheReadTokens, result.CacheWriteTokens = usage.CacheRead, usage.CacheWrite
	}
	s.answer(&result)
	if err := s.readTranscript(&result); err != nil {
		return result, err
	}
	dropZeroUsage(&result)
	if len(s.Scores) == 0 && len(eval.Scorers) > 0 {
		result.Error = cmp.Or(result.Error, "Inspect did not score this sample")
	}
	if s.inlined > rows.MaxSize {
		return result, fmt.Errorf("with its attachments, this sample is over the limit of %d MiB; shorten it",
			rows.MaxSize>>20)
	}
	return result, nil
}

// inline puts the long texts that Inspect stores apart back in their places.
func (s *inspectSample) inline(value jsontext.Value) jsontext.Value {
	return attachmentLink.Compiled().ReplaceAllFunc(value, func(link []byte) []byte {
		text := s.Attachments[strings.TrimPrefix(rows.Text(link), "attachment://")]
		s.inlined += len(text)
		if text == nil || s.inlined > rows.MaxSize {
			return link
		}
		return text
	})
}

// filledExtra leaves out the empty object that Inspect writes for no data.
func filledExtra(value jsontext.Value) []byte {
	if string(value) == "{}" {
		return nil
	}
	return extra(value)
}

// readTranscript takes the calls of every message, even where one is of a shape
// that keeps the transcript from being read.
func (s *inspectSample) readTranscript(result *scoring.Result) error {
	result.ToolCalls = []scoring.ToolCall{}
	if firstSet(s.Messages) == nil {
		return nil
	}
	list := s.inline(s.Messages)
	var messages []struct {
		ToolCalls jsontext.Value `json:"tool_calls"`
	}
	if decode(list, &messages) != nil {
		return errors.New("the messages of this Inspect sample are not a list; use the log as it was written")
	}
	for _, message := range messages {
		if firstSet(message.ToolCalls) != nil {
			calls, err := readCalls(message.ToolCalls)
			if err != nil {
				return err
			}
			result.ToolCalls = append(result.ToolCalls, calls...)
		}
	}
	if transcript := readMessages(list); isConversation(transcript) {
		result.Messages = transcript
		EndTurn(result)
	}
	return nil
}

// answer reads what Inspect's scorers read. That is the completion, which alone
// has the answer that an agent submits. Older logs have only the message.
func (s *inspectSample) answer(result *scoring.Result) {
	s.readLastMessage(result)
	if completion := s.inline(s.Output.Completion); completion.Kind() == '"' && string(completion) != `""` {
		result.Response = new(rows.Text(completion))
	}
}

func (s *inspectSample) readLastMessage(result *scoring.Result) {
	if len(s.Output.Choices) == 0 {
		return
	}
	content := s.inline(s.Output.Choices[0].Message.Content)
	var blocks []struct {
		Text      string `json:"text"`
		Reasoning string `json:"reasoning"`
		Redacted  bool   `json:"redacted"`
	}
	if content.Kind() == '"' {
		result.Response = new(rows.Text(content))
	} else if content.Kind() == '[' && decode(content, &blocks) == nil {
		var said reply
		for _, b := range blocks {
			if b.Text != "" {
				said.answer = append(said.answer, b.Text)
			} else if !b.Redacted {
				said.think(b.Reasoning)
			}
		}
		result.Response, result.Thinking = new(JoinText(said.answer)), strings.Join(said.thinking, "\n")
	}
}
