package report

import (
	"bufio"
	"bytes"
	"io"
	"runtime"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/sync/errgroup"

	"github.com/argate/argate/scoring"
)

var jsonOptions = json.JoinOptions(jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))

// casesPerBatch is how many cases one core marshals at a time.
const casesPerBatch = 100

func writeJSON(w io.Writer, r *Report, _ Options) error { return marshal(w, r.data) }

// marshal writes data as indented JSON that is safe in a CI log.
func marshal(w io.Writer, data any) (err error) {
	out := bufio.NewWriterSize(w, 64<<10)
	safe := &logSafeJSON{out: out}
	if e, ok := data.(*scoring.Evaluation); ok && len(e.Cases) > casesPerBatch {
		err = marshalInBatches(safe, e)
	} else {
		err = json.MarshalWrite(safe, data, jsonOptions)
	}
	if err != nil {
		return err
	}
	if err := out.WriteByte('\n'); err != nil {
		return err
	}
	return out.Flush()
}

// marshalInBatches writes the same bytes as marshalling e would, using every
// core. It relies on the cases being the last key.
func marshalInBatches(w io.Writer, e *scoring.Evaluation) error {
	const closing = "\n  ]\n}"
	batches := slices.Collect(slices.Chunk(e.Cases, casesPerBatch))
	slots := make([]marshalling, min(2*runtime.GOMAXPROCS(0), len(batches)))
	for i := range slots {
		slots[i].start(batches[i])
	}
	head := *e
	head.Cases = []scoring.Outcome{}
	text, err := json.Marshal(&head, jsonOptions)
	if err != nil {
		return err
	}
	if _, err := w.Write(bytes.TrimSuffix(text, []byte("[]\n}"))); err != nil {
		return err
	}
	opening := byte('[')
	for i := range batches {
		slot := &slots[i%len(slots)]
		if err := slot.Wait(); err != nil {
			return err
		}
		list := bytes.TrimSuffix(slot.list.Bytes(), []byte("\n  ]"))
		list[0], opening = opening, ','
		if _, err := w.Write(list); err != nil {
			return err
		}
		if next := i + len(slots); next < len(batches) {
			slot.start(batches[next])
		}
	}
	_, err = io.WriteString(w, closing)
	return err
}

// A marshalling turns one batch into JSON while earlier ones are written.
type marshalling struct {
	errgroup.Group
	list bytes.Buffer
}

func (m *marshalling) start(batch []scoring.Outcome) {
	m.list.Reset()
	m.Go(func() error { return json.MarshalWrite(&m.list, batch, jsonOptions, jsontext.WithIndentPrefix("  ")) })
}

// logSafeJSON escapes the bracket of "##[" and "##vso[", which CI runners obey
// anywhere in a line. JSON has "#" only in strings, so its value is unchanged.
type logSafeJSON struct {
	out io.Writer
	// recent holds the last few bytes, since a command may span two writes.
	recent []byte
}

func (l *logSafeJSON) Write(data []byte) (int, error) {
	const lookBack = len("##vso[")
	for piece := range bytes.SplitAfterSeq(data, []byte("[")) {
		if len(piece) == 0 {
			continue
		}
		l.recent = append(l.recent[:copy(l.recent, lastBytes(l.recent, lookBack))], lastBytes(piece, lookBack)...)
		if bytes.HasSuffix(l.recent, []byte("##[")) || bytes.HasSuffix(l.recent, []byte("##vso[")) {
			piece = append(bytes.Clone(piece[:len(piece)-1]), `\u005b`...)
		}
		if _, err := l.out.Write(piece); err != nil {
			return 0, err
		}
	}
	return len(data), nil
}

func lastBytes(data []byte, count int) []byte { return data[max(0, len(data)-count):] }
