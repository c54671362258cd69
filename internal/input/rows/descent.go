package rows

import (
	"errors"
	"io"
	"strings"

	"github.com/argate/argate/internal/text/problem"
)

// A Descent leads from each top-level JSON value to its records, as .a.b[] does in jq.
type Descent struct {
	Keys []string
	// Iterates takes each item of the list or object that the keys lead to.
	// Without it, what they lead to is the record.
	Iterates bool
	// IsOptional lets a top-level value have nothing there.
	IsOptional bool
	// Flattens takes the items of a list, even without Iterates.
	Flattens bool
}

func (r *jsonReader) descendAll() error {
	for r.decoder.PeekKind() != 0 {
		r.endRecord()
		if err := r.descend(r.layout.Descent.Keys); err != nil {
			return err
		}
	}
	if _, err := r.decoder.ReadToken(); !errors.Is(err, io.EOF) {
		return r.explain(err)
	}
	return nil
}

// descend reads the next value, and emits the records that keys lead to in it.
func (r *jsonReader) descend(keys []string) error {
	descent, kind := r.layout.Descent, r.decoder.PeekKind()
	switch {
	case len(keys) == 0 && !descent.Iterates && (kind != '[' || !descent.Flattens):
		return r.item()
	case kind == '{', kind == '[' && len(keys) == 0:
	default:
		if err := r.skipAny(); err != nil {
			return err
		}
		return r.lacks(r.currentLine(), "")
	}
	_ = r.skipToken() // It has been peeked.
	line, isFound := r.currentLine(), len(keys) == 0
	var others []string
	for next := r.decoder.PeekKind(); next != '}' && next != ']'; next = r.decoder.PeekKind() {
		var key string
		var err error
		if kind == '{' {
			key, err = r.key()
		}
		switch {
		case err != nil:
		case len(keys) == 0:
			err = r.item()
		case key == keys[0]:
			isFound, err = true, r.descend(keys[1:])
		default:
			others, err = append(others[:min(len(others), 20)], key), r.skipAny()
		}
		if err != nil {
			return err
		}
	}
	if err := r.skipToken(); err != nil || isFound {
		return err
	}
	return r.lacks(line, " (the keys there are "+problem.QuoteSome(others)+")")
}

func (r *jsonReader) lacks(line int, found string) error {
	if r.layout.Descent.IsOptional {
		return nil
	}
	return problem.At(r.file, line, "there are no rows at %s%s; correct results.rows in the spec",
		problem.Quote("."+strings.Join(r.layout.Descent.Keys, ".")), found)
}

// item emits the next value, whatever its kind.
func (r *jsonReader) item() error {
	r.endRecord()
	if r.decoder.PeekKind() == '{' {
		token, _ := r.decoder.ReadToken() // It has been peeked.
		return r.object(token, false)
	}
	line := r.currentLine()
	value, err := r.decoder.ReadValue()
	if err != nil {
		return r.explain(err)
	}
	return r.emit(Record{File: r.file, Line: line, Value: value})
}

// skipAny skips a value a token at a time, so that it may be of any size.
func (r *jsonReader) skipAny() error {
	for depth := r.decoder.StackDepth(); ; {
		r.endRecord()
		if err := r.skipToken(); err != nil || r.decoder.StackDepth() == depth {
			return err
		}
	}
}
