package results

import (
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/input/jq"
	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// A tool is one whose files are read through a ready-made mapping.
type tool struct {
	name string
	// A tool is known by the lists that its rows are in, or else by claims.
	lists  [][]string
	claims func(rows.Record) bool
	// columns are as in [rows.Layout], for a tool that writes CSV.
	columns []string

	// rows and fields are as under results: in a spec.
	rows   string
	fields map[string]string
	// identity gives what tells a case from others of its name. A digest of that is
	// added to the id, and its first output stands in for an id that is null.
	identity string
	// grades names the scores that stand in for a verdict, in a row that has none.
	grades string
	// nonScores gives the name of each metric that is neither a number nor a verdict.
	nonScores string
	// separate renames a record's one result, if it shares its id with an earlier one and is no trial of that.
	separate func(seen map[string]int, record rows.Record, result *scoring.Result)
}

var tools = []tool{
	{
		name: "DeepEval",
		lists: [][]string{
			{"testCases"}, {"conversationalTestCases"}, {"testRunData", "testCases"},
			{"testRunData", "conversationalTestCases"},
		},
		// A case with no name is called after its place, and one pytest test may have many cases.
		identity: `(.input // .scenario // .turns[0].content), (.expectedOutput // .expectedOutcome)`,
		fields: map[string]string{
			"id":       deepEvalID,
			"response": `.actualOutput // ([.turns[]? | select(.role == "assistant") | .content] | last)`,
			"passed":   `.success`,
			"reasons":  `[.metricsData[]? | select(.success == false) | "\(.name): \(.reason // .score)"]`,
			"error": `[.metricsData[]? | select(.flaky | not)] as $metrics
				| select(any($metrics[]; .success == false and .error == null) | not)
				| first($metrics[] | select(.error) | "the metric \(.name) broke: \(.error)")
				// (select(.success == null) | "DeepEval gave no verdict")`,
			// One metric may be given twice, with other settings. Its score is their mean.
			"scores": `[.metricsData[]?] | group_by(.name)
				| map({key: .[0].name,
					value: ([.[].score | values | tonumber] | if length > 0 then add / length else null end)})
				| from_entries`,
			"tool_calls": `.toolsCalled | arrays | map({name, arguments: (.inputParameters // .input_parameters)})`,
			"latency_ms": `.completionTime | values | tonumber * 1000`,
			"cost_usd":   `.tokenCost`,
			"context":    `.retrievalContext`,
		},
	},
	{
		name:   "lm-evaluation-harness",
		claims: func(r rows.Record) bool { return r.Fields.Has("doc_id", "filtered_resps") && !r.Fields.Has("id") },
		// Only the file's name has the task. Without it, the document tells one task's cases from another's.
		identity:  lmEvalTask + `select(task == null) | .doc_hash // .doc`,
		separate:  numberFilter,
		grades:    lmEvalVerdict + `verdict`,
		nonScores: `.metrics[]? as $key | select(isempty(.[$key] | booleans, nulls, tonumber?)) | $key`,
		fields: map[string]string{
			"id": lmEvalTask +
				`"\(task // "doc")/\(.doc_id)" + ((.filter | strings | select(. != "none") | " [\(.)]") // "")`,
			"tags":     lmEvalTask + `[task, (.filter | select(. != "none")) | strings]`,
			"response": `.filtered_resps[0] | strings`,
			"passed":   lmEvalVerdict + `.[verdict] | booleans`,
			"error":    lmEvalVerdict + `verdict as $key | select(.[$key] == null) | "the metric \($key) has no value"`,
			"scores": `[(.metrics // keys - ["doc_id", "target"])[] as $key | {$key, value: (.[$key] |` +
				` booleans, nulls, tonumber?)}] | from_entries`,
		},
	},
	{
		name: "pydantic-evals",
		claims: func(r rows.Record) bool {
			return r.Fields.Has("name", "assertions", "task_duration") && !r.Fields.Has("id")
		},
		identity:  pydanticIdentity,
		grades:    `.scores | objects | keys[]`,
		nonScores: `.labels | objects | keys[]`,
		fields: map[string]string{
			"id":       pydanticID,
			"response": `.output`,
			"passed":   `.assertions | select(length > 0) | all(.value == true)`,
			"reasons": `[.assertions | to_entries[] | select(.value.value != true) | [.key, .value.reason |` +
				` strings] | join(": ")]`,
			"error": `select(all(.assertions[]; .value == true))
				| first(.evaluator_failures[]? | "the evaluator \(.name) broke: \(.error_message)")`,
			"scores":        `(.scores // {}) + .assertions | map_values(.value)`,
			"latency_ms":    `.task_duration | values | tonumber * 1000`,
			"input":         `.inputs | if type == "string" then . else tojson end`,
			"input_tokens":  `.metrics.input_tokens`,
			"output_tokens": `.metrics.output_tokens`,
			"cost_usd":      `.metrics.cost`,
		},
	},
	{
		name:     "pydantic-evals",
		claims:   func(r rows.Record) bool { return r.AroundCases && r.Fields.Has("failures") },
		rows:     `.failures[]? | objects | select(has("error_stacktrace"))`,
		identity: pydanticIdentity,
		fields:   map[string]string{"id": pydanticID, "error": `"the task raised \(.error_message)"`},
	},
	ragas("user_input", "response", "retrieved_contexts", "reference"),
	ragas("question", "answer", "contexts", "ground_truth"), // Before 0.2.
}

const (
	// pytest calls a parameter that is an object after its argument and its place, as in
	// test_bot[gpt4-test_case28]. Only the argument's name tells that from a value such as gpt4.
	// A bare number that repeats the place, as enumerate gives, goes with it.
	deepEvalID = `def place: capture("^\\w*(` + caseArguments + `)s?(?<place>\\d+)$"; "i").place;
		def withoutPlaces: map(place) as $places | map(select(isempty(place))) - $places;
		.name | select(test("^(conversational_)?test_case_[0-9]+$") | not)
		| sub("\\[(?<ids>.*)\\]$"; .ids | split("-") | withoutPlaces | if . == [] then "" else "[\(join("-"))]" end)`
	caseArguments = "case|golden|test|tc|sample|example|item|row|data|entry|record|input|" +
		"scenario|conversation|param|query|question|qa|pair"

	lmEvalTask = `def task: ($file | capture("samples_(?<task>.+)_[0-9]{4}-[0-9]{2}-[0-9]{2}T").task) // null; `
	// lmEvalVerdict names the row's first metric that is right or wrong.
	lmEvalVerdict = `def verdict: first(("exact_match", "acc", "acc_norm", "em", "pass@1", "pass_at_1",
		"prompt_level_strict_acc", "math_verify") as $key | select(has($key)) | $key); `

	// A case with no name is called "Case 3", after its place.
	pydanticID       = `.source_case_name // .name | select(test("^Case [0-9]+$") | not)`
	pydanticIdentity = `select(.source_case_name // .name | test("^Case [0-9]+$")) | .inputs, .expected_output`
)

// ragas maps a table whose columns are those of a sample, then one for each score.
func ragas(input, response, contexts, reference string) tool {
	notScores := slices.Concat(columnNames(), []string{
		input, response, contexts, reference, "", "Unnamed: 0", "index", "reference_contexts", "retrieved_context_ids",
		"reference_context_ids", "multi_responses", "rubrics", "persona_name", "query_style", "query_length",
	})
	metrics := `del(."` + strings.Join(notScores, `", ."`) + `")`
	wellKnown := []string{"faithfulness", "answer_relevancy", "context_precision", "context_recall",
		"answer_correctness"}
	return tool{
		name:    "Ragas",
		columns: []string{input, response, contexts, reference},
		claims: func(r rows.Record) bool {
			isReference := response != "response" && r.Names("response") // As "answer" is, beside a response.
			if !r.Names(input) || r.Fields.Get(input).Kind() == '{' || r.Names("scores") || isReference {
				return false
			}
			if r.Names("id") { // It may be a row of ours, with data of its own.
				return r.Names(response) && !r.Names("passed") && slices.ContainsFunc(wellKnown, r.Names)
			}
			return input == "user_input" || r.Names(contexts) || slices.ContainsFunc(wellKnown, r.Names)
		},
		// A conversation is known by its first message. In CSV, it is a list as Python prints one.
		identity: `select(.id == null) | (.` + input + ` | if type == "array" then .[0].content
			elif type == "string" and startswith("[{'content': ")
			then .[14:] | split(", 'metadata': ")[0][:-1] end), .` + reference,
		fields: map[string]string{
			"id":       `.id`,
			"input":    `.` + input,
			"response": `.` + response,
			"context":  `.` + contexts,
			"scores":   metrics + ` | map_values(numbers, booleans, nulls)`,
		},
		nonScores: metrics + ` | map_values(strings | select(. != "")) | keys[]`,
	}
}

// toolMappers has a mapper for each of tools. Each is compiled when it is first used.
var toolMappers = func() (mappers []func() *mapper) {
	for _, t := range tools {
		mappers = append(mappers, sync.OnceValue(t.compile))
	}
	return mappers
}()

func (t tool) compile() *mapper {
	compile := func(source string) *jq.Query {
		if source == "" {
			return nil
		}
		query, err := jq.Compile(source, fileVariable)
		if err != nil {
			panic(t.name + ": " + err.Error())
		}
		return query
	}
	mapping := spec.Mapping{Fields: map[string]*jq.Query{}}
	for name, source := range t.fields {
		mapping.Fields[name] = compile(source)
	}
	m := newMapper(&mapping)
	m.tool, m.selection, m.identity = t.name, compile(t.rows), compile(t.identity)
	m.grades, m.nonScores = compile(t.grades), compile(t.nonScores)
	return m
}

const mapIt = "map its fields under results: in the spec"

// formatsToMap are files that are known by their keys, and not read as they are.
var formatsToMap = []struct {
	keys      []string
	what, fix string
}{
	{[]string{"task_id", "reward", "traj"}, "tau-bench's results", mapIt +
		`, as in {id: .task_id, passed: .reward == 1}`},
	{[]string{"spec"}, "a log of OpenAI Evals", openAIEvalsFix},
	{[]string{"final_report"}, "a log of OpenAI Evals", openAIEvalsFix},
	{[]string{"run_id", "event_id", "sample_id"}, "a log of OpenAI Evals", openAIEvalsFix},
	{[]string{"results", "configs", "versions"}, "the summary of lm-evaluation-harness",
		"pass the files that --log_samples writes, or " + mapIt},
	{[]string{"results", "shareableUrl"}, "the output of an old promptfoo", oldPromptfooFix},
	{[]string{"results", "stats", "version"}, "the output of an old promptfoo", oldPromptfooFix},
	{[]string{"results", "config"}, "the output of an old promptfoo", oldPromptfooFix},
	{[]string{"user_input"}, "a table of Ragas, written by column", `write it with orient="records", or ` + mapIt},
	{[]string{"numTotalTests", "testResults"}, "the JSON of Jest or Vitest", "write JUnit XML, or " + mapIt},
	{[]string{"Action", "Package"}, "the output of go test -json", "write JUnit XML with gotestsum, or " + mapIt},
}

const (
	openAIEvalsFix = mapIt + `, as in {rows: 'select(.type == "match" or .type == "error")', id: .sample_id, ` +
		`passed: .data.correct, error: 'select(.type == "error") | .data'}`
	oldPromptfooFix = "write it again with a current promptfoo, or " + mapIt
)
