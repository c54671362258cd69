package spec

import (
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"
)

// ChecksHash returns a short digest of all that decides whether a trial of the
// case passes. Reordering phrases or checks leaves it as it is.
//
// Stored baselines hold these digests, so a key that is added later must enter
// the text below only when it is set.
func (c *Case) ChecksHash() string {
	text := make([]byte, 0, 256)
	add := func(key, value string) {
		text = append(strconv.AppendInt(append(text, key...), int64(len(value)), 10), ':')
		text = append(text, value...)
	}
	addTexts := func(key string, phrases []string) {
		if !slices.IsSorted(phrases) {
			phrases = slices.Clone(phrases)
			slices.Sort(phrases)
		}
		for _, phrase := range phrases {
			add(key, phrase)
		}
	}
	addNumber := func(key string, number *float64) {
		if number != nil {
			add(key, strconv.FormatFloat(*number, 'g', -1, 64))
		}
	}
	addTexts("expected_all", c.ExpectedAll)
	addTexts("expected_any", c.ExpectedAny)
	addTexts("forbidden", c.Forbidden)
	if c.HasPhrases() {
		addNumber("min_score", &c.MinScore)
	}
	if c.HasPhrases() && c.WholeWords {
		add("match", "word")
	}
	if c.KeepThinking {
		add("keep_thinking", "true")
	}
	addNumber("max_latency_ms", c.MaxLatencyMS)
	addNumber("max_first_token_ms", c.MaxFirstTokenMS)
	addNumber("max_cost_usd", c.MaxCostUSD)
	addNumber("max_input_tokens", c.MaxTokens.Input)
	addNumber("max_output_tokens", c.MaxTokens.Output)
	addNumber("max_total_tokens", c.MaxTokens.Total)
	checks := make([]string, len(c.Checks))
	for i, k := range c.Checks {
		checks[i] = k.Kind + "=" + k.Settings
	}
	addTexts("checks", checks)
	if slices.ContainsFunc(c.Checks, func(k Check) bool { return k.SeesReference }) {
		add("reference", c.Reference)
	}
	for i := range c.Turns {
		add("turn", c.Turns[i].ChecksHash())
	}
	return hex.EncodeToString(binary.BigEndian.AppendUint64(text[:0], xxhash.Sum64(text))[:6])
}
