package rows

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/transform"

	"github.com/argate/argate/internal/text/problem"
)

var testLayout = Layout{Columns: []string{"id", "response", "latency_ms"}}

// dump writes each record as "line: name=value ...", joined by " | ".
func dump(name string, r io.Reader) (string, error) {
	var rows []string
	for record, err := range Read(name, r, testLayout) {
		if err != nil {
			return "", err
		}
		row := fmt.Sprintf("%d:", record.Line)
		for _, field := range record.Fields {
			row += fmt.Sprintf(" %s=%s", field.Name, field.Value)
		}
		rows = append(rows, row)
	}
	return strings.Join(rows, " | "), nil
}

var readable = []struct{ name, file, text, want string }{
	{"envelope", "r.json", "{\"model\": \"m\",\n\"cases\": [\n{\"id\": 1},\n\n{\"id\": 2}], \"n\": 2}",
		"3: id=1 | 5: id=2"},
	{"envelope with an id", "r.json", `{"id": "run", "cases": [{"id": 1}]}`, "1: id=1"},
	{"joined envelopes", "-", "{\"cases\": [{\"id\": 1}]}\n{\"cases\": [{\"id\": 2}]}", "1: id=1 | 2: id=2"},
	{"no cases", "r.json", `{"cases": []}`, ""},
	{"array in a JSONL file", "r.JSONL", `[{"id": 1}, {"id": 2}]`, "1: id=1 | 1: id=2"},
	{"JSONL in a CSV file", "r.csv", "{\"id\":1,\"a\":2}\n", "1: id=1 a=2"},
	{"rows with their own cases", "-", "{\"cases\":[{}],\"id\":1}\n{\"id\":2,\"cases\":[3]}",
		"1: cases=[{}] id=1 | 2: id=2 cases=[3]"},
	{"one row with its own cases", "r.jsonl", `{"id":1,"cases":[3]}`, "1: id=1 cases=[3]"},
	{"line ends and marks", "-", "\uFEFF{\"id\":1}\r\n\r\n{\"id\":2}\r{\"id\":3}", "1: id=1 | 3: id=2 | 4: id=3"},
	{"joined shards with marks", "-", "\uFEFF{\"id\":1}\n\uFEFF{\"id\":2}", "1: id=1 | 2: id=2"},
	{"a title with an id", "r.csv", "ID,run-17\nid,response\na,x", `3: id="a" response="x"`},
	{"UTF-16", "-", "\xff\xfei\x00d\x00\n\x00a\x00", `2: id="a"`},
	{"Python's words", "-", `{"a":NaN,"b":[-Infinity],"c":"NaN \" NaN\\","d":NaN}`,
		`1: a=1e999 b=[-1e9999] c="NaN \" NaN\\" d=1e999`},
	{"half an emoji, repeated key", "-", `{"a":"\ud83d","a":1}`, `1: a="\ud83d" a=1`},

	{"CSV", "-", "id,response\na,\"x,\ny\"\nb,\n", `2: id="a" response="x,\ny" | 4: id="b"`},
	{"CSV in a JSON file", "r.json", "id,response\na,x", `2: id="a" response="x"`},
	{"header spelling", "r.csv", " ID , Latency (ms),Own\na , \"1\",x", `2: id="a" latency_ms="1" Own="x"`},
	{"titles and blank rows", "r.CSV", "[draft] \"run, 5\n\n;;\nid;response\n;\n \na;1,5\n",
		`7: id="a" response="1,5"`},
	{"tabs keep empty cells", "r.tsv", "id\tresponse\tlatency_ms\na\t\t3", `2: id="a" latency_ms="3"`},
	{"pipes and CR", "-", "id|response\ra|x\r", `2: id="a" response="x"`},
	{"sep line", "r.csv", "sep=:\nid:response\na:x", `3: id="a" response="x"`},
	{"trailing separators", "r.csv", "id,response\na,x,\nb,y,", `2: id="a" response="x" | 3: id="b" response="y"`},
	{"joined shards", "r.csv", "id,response\na,x\n\uFEFFresponse,id\ny,b",
		`2: id="a" response="x" | 4: response="y" id="b"`},
	{"cases named like other rows", "r.csv", "id,response\nsum,42\ntotal,It is 3\nid,x",
		`2: id="sum" response="42" | 3: id="total" response="It is 3" | 4: id="id" response="x"`},
	{"header only", "r.csv", "id,response\n", ""},
}

func TestRead(t *testing.T) {
	for _, test := range readable {
		t.Run(test.name, func(t *testing.T) {
			got, err := dump(test.file, iotest.OneByteReader(strings.NewReader(test.text)))
			if err != nil || got != test.want {
				t.Errorf("got %s, %v\nwant %s", got, err, test.want)
			}
		})
	}
}

var manyRows = strings.Repeat("{\"id\": \"a\"}\n", 9000)

var unreadable = []struct {
	name, text string
	line       int
	cause      string
}{
	{"empty", " \n", 0, "empty"},
	{"cut off", "{\"cases\": [\n{\"id\": \"a\n", 2, "cut off"},
	{"cut off between records", "{\"cases\": [\n{\"id\": 1},\n", 2, "cut off"},
	{"cut off before the next row", "{\"id\": 1,\n{\"id\": 2}", 2, "starts on line 1: a new record"},
	{"trailing comma in a list", "[\n{\"id\": 1},\n]", 2, "trailing comma"},
	{"trailing comma in an object", `{"id": 1, }`, 1, "trailing comma"},
	{"commas between rows", "{\"id\": 1},\n{\"id\": 2}", 1, "put [ and ]"},
	{"comment", "{\"id\": 1, // first\n\"a\": 2}", 1, "comments"},
	{"comment above", "# run 5\n{\"id\": 1}", 1, "comments"},
	{"code fence", "```json\n[]\n```", 1, "code fence"},
	{"single quotes", "{'id': 'a'}", 1, "single quotes"},
	{"Python's None", `{"id": None}`, 1, "are Python"},
	{"backslash", `{"id": "C:\dir"}`, 1, "backslash"},
	{"names the key", manyRows + "{\"id\": 1,\n\"cost_usd\": $1}", 9002, `at "cost_usd"`},
	{"not an object", "[\n{},\n\"a\"]", 3, "where a record should start"},
	{"two lists", "{\"cases\": [],\n\"cases\": []}", 2, "twice"},
	{"too deep", `{"a":` + strings.Repeat("[", 10_001), 1, "10,000 levels"},
	{"Latin-1", "id\na\n\xe9\n", 3, "not UTF-8"},
	{"Latin-1 far down in JSON", manyRows + "{\"id\": \"\xe9\"}", 9001, "not UTF-8"},
	{"Latin-1 far down in CSV", "t\nid\n" + strings.Repeat("a\n", 40_000) + "\"\xe9\"\n", 40_003, "not UTF-8"},

	{"no header", "name,output\na,x", 1, `"name,output"`},
	{"repeated column", "id,response,Response\n", 1, "twice"},
	{"too many cells", "title\nid,response\na,x,y", 3, "put quotes"},
	{"cells shifted into an empty column", "id,response,error\na,x,\nb,x, y,", 3, "put quotes"},
	{"too few cells", "id,response\na", 2, "cut off"},
	{"open quote", "id,response\na,\"x\nb,y\n", 2, "cut off"},
	{"bare quote", "id,response\na,5\" nail", 2, "not itself quoted"},
	{"totals", "id,response,latency_ms\na,x,1\nTotal,,1", 3, "totals"},
	{"averages", "id,response,latency_ms\na,x,1\nAverage,,1.5 ms", 3, "totals"},
	{"units", "id,response\n(text),(text)", 2, "units"},
}

func TestReadRefuses(t *testing.T) {
	for _, test := range unreadable {
		t.Run(test.name, func(t *testing.T) {
			_, err := dump("stdin", strings.NewReader(test.text))
			var got *problem.Problem
			if !errors.As(err, &got) || got.Line != test.line || !strings.Contains(got.Message, test.cause) {
				t.Errorf("got %v, want line %d and %q", err, test.line, test.cause)
			}
		})
	}
}

func TestWordsAreRewrittenAcrossReads(t *testing.T) {
	text := strings.NewReader(`["\\",NaN,"\"NaN\\\"",Infinity,Na]`)
	got, err := io.ReadAll(transform.NewReader(iotest.OneByteReader(text), &wordRewriter{}))
	if want := `["\\",1e999,"\"NaN\\\"",1e9999,Na]`; err != nil || string(got) != want {
		t.Errorf("got %s, %v; want %s", got, err, want)
	}
}

func FuzzRead(f *testing.F) {
	for _, test := range readable {
		f.Add(test.text)
	}
	for _, test := range unreadable {
		f.Add(test.text[:min(len(test.text), 200)])
	}
	f.Fuzz(func(t *testing.T, text string) {
		for record, err := range Read("r", strings.NewReader(text), testLayout) {
			if located := (*problem.Problem)(nil); err != nil && !errors.As(err, &located) {
				t.Fatalf("an error with no place: %v", err)
			}
			for _, field := range record.Fields {
				if record.Line < 1 || !field.Value.IsValid(Lenient) {
					t.Fatalf("line %d: %s = %s", record.Line, field.Name, field.Value)
				}
			}
		}
	})
}
