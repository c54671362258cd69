package ledger

import (
	"errors"
	"fmt"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/scoring"
)

const writerVariable = "ARGATE_TEST_LEDGER"

// TestMain lets the test binary stand in for one writer.
func TestMain(m *testing.M) {
	if path := os.Getenv(writerVariable); path == "" {
		m.Run()
	} else if _, _, err := Update(path, countOn); err != nil {
		panic(err)
	}
}

// countOn builds a record whose subject is one more than the newest one's.
func countOn(newestFirst iter.Seq[Record]) (Record, error) {
	count := 0
	for r := range newestFirst {
		count, _ = strconv.Atoi(r.Subject)
		break
	}
	return sample(count + 1), nil
}

func sample(n int) Record {
	return Record{
		Gate: "metrics", Subject: strconv.Itoa(n), Verdict: scoring.Pass,
		Values:   map[string]jsontext.Value{"peak": []byte("-1.5e3"), "ok": []byte("true"), "gap": []byte("null")},
		Findings: []scoring.Finding{{Message: "café \"😀\"\n\x01"}},
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func save(t testing.TB, lines ...string) string {
	path := filepath.Join(t.TempDir(), "ledger.jsonl")
	must(t, os.WriteFile(path, []byte(strings.Join(lines, "")), 0o666))
	return path
}

func chain(t testing.TB, n int) (lines []string) {
	previous := ""
	for i := 1; i <= n; i++ {
		r := sample(i)
		r.SchemaVersion, r.Sequence, r.Previous = schemaVersion, i, previous
		l, err := encode(r)
		must(t, err)
		lines, previous = append(lines, string(l)), hashOf(string(l))
	}
	return lines
}

func hashOf(l string) string { return l[len(l)-67 : len(l)-3] }

func rehash(l string) string {
	body := l[:strings.LastIndex(l, hashKey)]
	return body + hashKey + Digest([]byte(body)) + "\"}\n"
}

func wantWhole(t *testing.T, path string, records int) {
	t.Helper()
	if v, err := Verify(path, ""); err != nil || v.Break != nil || v.Records != records {
		t.Fatalf("got %+v, %v; want %d whole records", v, err, records)
	}
}

func TestFiftyProcessesLoseNothing(t *testing.T) {
	path := filepath.Join(t.TempDir(), "new", "ledger.jsonl")
	var writers []*exec.Cmd
	for range 50 {
		writer := exec.CommandContext(t.Context(), os.Args[0])
		writer.Env, writer.Stderr = append(os.Environ(), writerVariable+"="+path), os.Stderr
		must(t, writer.Start())
		writers = append(writers, writer)
	}
	for _, writer := range writers {
		must(t, writer.Wait())
	}
	wantWhole(t, path, 50)
	if r, err := Find(path, "50"); err != nil || r.Subject != "50" {
		t.Errorf("the writers counted to %q, %v", r.Subject, err)
	}
}

func TestCutAtEveryByte(t *testing.T) {
	for kept, last := range chain(t, 2) {
		path, before := save(t), strings.Join(chain(t, kept), "")
		for cut := range len(last) {
			must(t, os.WriteFile(path, []byte(before+last[:cut]), 0o666))
			want := kept
			if cut == len(last)-1 {
				want++
			}
			wantWhole(t, path, want)
			_, _, err := Update(path, countOn)
			must(t, err)
			wantWhole(t, path, want+1)
		}
	}
}

func TestVerifyNamesTheFirstChange(t *testing.T) {
	l := chain(t, 4)
	a, b, c, d := l[0], l[1], l[2], l[3]
	edit := strings.NewReplacer(`"pass"`, `"fail"`).Replace
	for name, test := range map[string]struct {
		lines          []string
		change         Change
		line, sequence int
	}{
		"edited":         {[]string{a, edit(b), c, d}, Edited, 2, 2},
		"rehashed":       {[]string{a, rehash(edit(b)), c, d}, Edited, 2, 2},
		"key after hash": {[]string{a, b[:len(b)-2] + `,"accepted":true}` + "\n"}, Edited, 2, 2},
		"posing as torn": {[]string{a, b[:90] + "\n", c, d}, Edited, 2, 2},
		"last cut short": {[]string{a, b[:90] + "\n"}, Edited, 2, 2},
		"last left open": {[]string{a, `{"x":` + b[:len(b)-1]}, Edited, 2, 2},
		"joined":         {[]string{a, b[:len(b)-1], c[:90]}, Edited, 2, 2},
		"first ruined":   {[]string{"x" + a, b}, Edited, 1, 1},
		"first removed":  {[]string{b, c, d}, Removed, 1, 1},
		"two removed":    {[]string{a, d}, Removed, 2, 2},
		"end cut off":    {[]string{a, b, c}, Removed, 4, 4},
		"swapped":        {[]string{a, c, b, d}, Reordered, 3, 2},
		"repeated":       {[]string{a, b, b, c}, Reordered, 3, 2},
	} {
		v, err := Verify(save(t, test.lines...), hashOf(d))
		if got := v.Break; err != nil || got == nil || got.Change != test.change || got.Line != test.line ||
			got.Sequence != test.sequence {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
	if v, err := Verify(save(t, l...), hashOf(b)); err != nil || v.Break != nil {
		t.Errorf("a ledger may grow past a known head: %+v, %v", v, err)
	}
}

func TestUpdateOnWhatItFinds(t *testing.T) {
	l := chain(t, 2)
	for name, test := range map[string]struct{ text, warning, refusal string }{
		"CRLF and BOM": {text: "\uFEFF" + strings.ReplaceAll(l[0]+l[1]+"\n", "\n", "\r\n")},
		"long new key": {text: l[0] +
			rehash(strings.Replace(l[1], `"gate"`, `"new":"`+strings.Repeat("x", 99_999)+`","gate"`, 1))},
		"edited head": {text: l[0] + strings.Replace(l[1], "pass", "fail", 1), warning: "does not match its hash"},
		"damaged end": {text: l[0] + "oops", warning: "damaged"},
		"newer":       {text: l[0] + `{"schema_version":2,"sequence":"b"}` + "\n", refusal: "upgrade"},
		"spec":        {text: "metrics:\n  name: x\n", refusal: "not a ledger"},
		"results":     {text: `{"id":1}` + "\n" + `{"id":`, refusal: "not a ledger"},
		"indented":    {text: "{\n  \"schema_version\": 1\n}", refusal: "not a ledger"},
	} {
		t.Run(name, func(t *testing.T) {
			path := save(t, test.text)
			_, warnings, err := Update(path, countOn)
			after, _ := os.ReadFile(path)
			switch {
			case test.refusal != "":
				if !strings.Contains(fmt.Sprint(err), test.refusal) || string(after) != test.text {
					t.Errorf("got %v, and the file %q", err, after)
				}
			case err != nil || !strings.HasPrefix(string(after), test.text) ||
				!strings.Contains(fmt.Sprint(warnings), test.warning):
				t.Errorf("got %v, %v", warnings, err)
			case test.warning == "":
				wantWhole(t, path, 3)
			}
		})
	}
}

func TestFailedBuildSeesAllAndWritesNothing(t *testing.T) {
	path, failure := save(t, chain(t, 200)...), errors.New("no")
	_, _, err := Update(path, func(newestFirst iter.Seq[Record]) (Record, error) {
		if all := slices.Collect(newestFirst); len(all) != 200 || all[0].Sequence != 200 || all[199].Sequence != 1 {
			t.Errorf("got %d records, or the wrong order", len(all))
		}
		return Record{}, failure
	})
	if !errors.Is(err, failure) {
		t.Error(err)
	}
	wantWhole(t, path, 200)
}

func TestRecordIsMaskedAndInUTC(t *testing.T) {
	path, secret := save(t), "sk-"+strings.Repeat("a1", 12)
	r, _, err := Update(path, func(iter.Seq[Record]) (Record, error) {
		return Record{Time: time.Unix(0, 0).In(time.FixedZone("", 3600)), Branch: secret + " \xff",
			Detail: []byte(`[1,"` + secret + `"]`)}, nil
	})
	must(t, err)
	if text, _ := os.ReadFile(path); strings.Contains(string(text)+r.Branch, secret) ||
		!strings.Contains(string(text), "T00:00:00Z") {
		t.Errorf("wrote %s", text)
	}
	wantWhole(t, path, 1)
}

func TestReadAndFindGoPastDamage(t *testing.T) {
	l := chain(t, 2)
	path, got := save(t, l[0], "oops\n", l[0], l[1], l[1][:50]), ""
	for r, err := range Read(path) {
		got += fmt.Sprint(r.Sequence, strings.HasPrefix(fmt.Sprint(err), path+":2: "), " ")
	}
	if got != "1 false 0 true 1 false 2 false " {
		t.Error(got)
	}
	for id, want := range map[string]string{"2": "2<nil>", hashOf(l[1])[:6]: "2<nil>", "1": "could be",
		"9": "no record", "": "no record"} {
		if r, err := Find(path, id); !strings.Contains(r.Subject+fmt.Sprint(err), want) {
			t.Errorf("%q: got %q, %v", id, r.Subject, err)
		}
	}
}

func BenchmarkAppend(b *testing.B) {
	for _, size := range []int{100, 100_000} {
		b.Run(strconv.Itoa(size), func(b *testing.B) {
			path := save(b, chain(b, size)...)
			_, _, err := Update(path, countOn) // Flushes the set-up's writes.
			must(b, err)
			for b.Loop() {
				_, _, err := Update(path, countOn)
				must(b, err)
			}
		})
	}
}
