package ledger

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/internal/text/safetext"
)

const (
	schemaVersion = 1
	opening       = `{"schema_version":1,"sequence":`
	hashKey       = `,"hash":"`
)

// ErrDamaged marks a line that cannot be read. The lines after it still can.
var ErrDamaged = errors.New("this line is not a whole record; restore it from a copy, " +
	"and check the rest with argate ledger verify")

var (
	errNewer     = errors.New("a newer argate wrote this record; upgrade argate")
	errNotLedger = errors.New("this file is not a ledger; name one that argate wrote, such as " + DefaultPath)

	ending = lazyregexp.New(`"previous":"[0-9a-f]*","hash":"[0-9a-f]{64}"}$`)
)

// A line is one line of a ledger, with its line break if it has one.
type line []byte

// text drops what git or an editor may add: a byte order mark and line breaks.
func (l line) text() []byte {
	return bytes.TrimRight(bytes.TrimPrefix(l, []byte("\uFEFF")), "\r\n")
}

func (l line) isBlank() bool { return len(bytes.TrimSpace(l.text())) == 0 }

func (l line) isEnded() bool { return bytes.HasSuffix(l, []byte("\n")) }

// opensRecord reports whether l starts as a record does, as far as it goes.
func (l line) opensRecord() bool {
	text := l.text()
	n := min(len(text), len(opening))
	return string(text[:n]) == opening[:n] && (n == len(opening) || !l.isEnded())
}

// isTorn reports whether l is what an interrupted write leaves: an object that
// is valid until the file ends. Anything else that is unreadable is damage.
func (l line) isTorn() bool {
	if l.isEnded() || !bytes.HasPrefix(l.text(), []byte("{")) || ending.Match(l.text()) {
		return false
	}
	_, err := jsontext.NewDecoder(bytes.NewReader(l.text())).ReadValue()
	return errors.Is(err, io.ErrUnexpectedEOF)
}

// decode fails with errNewer or ErrDamaged. It does not check the hash.
func (l line) decode() (Record, error) {
	var r Record
	// The version comes first, so it is set even if a later key has a new type.
	err := json.Unmarshal(l.text(), &r)
	switch {
	case r.SchemaVersion > schemaVersion:
		return Record{}, errNewer
	case err != nil || r.SchemaVersion < 1 || r.Sequence < 1 || r.Hash == "":
		return Record{}, ErrDamaged
	}
	return r, nil
}

// hasHash reports whether l ends with hash, and the bytes before digest to it.
func (l line) hasHash(hash string) bool {
	body, isLast := bytes.CutSuffix(l.text(), []byte(hashKey+hash+`"}`))
	return isLast && Digest(body) == hash
}

// encode returns r as a line, with its secrets masked and its hash set.
func encode(r Record) (line, error) {
	r.Hash = ""
	text, err := json.Marshal(r, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	if text, err = safetext.MaskJSON(text); err != nil {
		return nil, err
	}
	body := text[:bytes.LastIndex(text, []byte(hashKey))]
	return append(body, hashKey+Digest(body)+"\"}\n"...), nil
}
