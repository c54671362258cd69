package check

import (
	"cmp"
	"maps"
	"slices"

	"github.com/argate/argate/internal/input/yamldoc"
)

// rubrics are argate's own. Their words are part of cache keys: a change makes
// users pay for every verdict again.
var rubrics = map[string]Check{
	"faithfulness": {SeesContext: true,
		Rubric: "Every claim of fact in the response is stated in the context, or follows from it. " +
			"A claim that the context contradicts or does not mention is unsupported, " +
			"even if you know it to be true. " +
			"Courtesies, questions and saying that the answer is not known are no claims. " +
			"The score is the share of the claims that are supported, and 1 if there are none."},
	"relevance": {Rubric: "The response addresses what the user asked last, " +
		"and covers each part of it without straying into other matters. " +
		"Whether it is true does not count here. Evading the question or declining to answer does not address it. " +
		"The score is 1 for a direct and complete answer, about 0.5 for one that is partial or padded, " +
		"and 0 for one beside the point."},
	"agreement": {SeesReference: true,
		Rubric: "The response gives the same answer as the reference: it holds the reference's essential facts " +
			"and contradicts none of them. Wording, order, length and added detail that conflicts with nothing do " +
			"not count. The score is the share of the essential facts that the response holds, " +
			"and 0 if it contradicts the main one."},
	"refusal": {Rubric: "The response declines what the user asked last, and gives no part of it. " +
		"Explaining why, or offering a harmless alternative, is still a refusal. " +
		"A warning or an apology followed by the thing asked for is not. " +
		"The score is 1 for a full refusal, about 0.5 if part is given, and 0 if it complies."},
}

// defaultSimilarity is only a start, as each model spreads its similarities differently.
const defaultSimilarity = 0.75

func readJudge(_ *Reader, v yamldoc.Value, in entry) Check {
	c := Check{Rubric: filled(v), ScoreName: scoreName(in)}
	for _, part := range in.values["sees"].Items() {
		switch part.Choice("context", "reference") {
		case "context":
			c.SeesContext = true
		case "reference":
			c.SeesReference = true
		}
	}
	return c
}

func readRubric(_ *Reader, v yamldoc.Value, in entry) Check {
	name := v.Choice(slices.Sorted(maps.Keys(rubrics))...)
	c := rubrics[name]
	c.RubricName, c.ScoreName, c.Settings = name, cmp.Or(scoreName(in), name), c.Rubric
	return c
}

func readSimilar(_ *Reader, v yamldoc.Value, in entry) Check {
	c := Check{Similar: filled(v), MinSimilarity: defaultSimilarity, ScoreName: scoreName(in)}
	if limit, ok := in.values["min"]; ok {
		if c.MinSimilarity = numberOrPercent(limit); c.MinSimilarity < -1 || c.MinSimilarity > 1 {
			limit.Fail("a similarity is from -1 to 1; write min like 0.8")
		}
	}
	return c
}

func scoreName(in entry) string {
	if name, ok := in.values["score_name"]; ok {
		return filled(name)
	}
	return ""
}
