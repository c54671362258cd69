package endpoint

import (
	"encoding/base64"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/text/lazyregexp"
	"github.com/argate/argate/spec"
)

// An upload is a file that has been read for one request.
type upload struct {
	*spec.Attachment
	content []byte
}

func (u upload) filename() string { return filepath.Base(u.Path) }
func (u upload) base64() string   { return base64.StdEncoding.EncodeToString(u.content) }
func (u upload) dataURL() string  { return "data:" + u.MediaType + ";base64," + u.base64() }

// asText is a text document for an API with no form of its own for one.
func (u upload) asText() string {
	return fmt.Sprintf("<document name=%q>\n%s\n</document>", u.filename(), strings.TrimRight(string(u.content), "\n"))
}

// withFiles returns a copy of a history in which each message's content starts with its files.
func withFiles(format api, history []message) ([]message, error) {
	history = slices.Clone(history)
	for i, m := range history {
		if len(m.files) == 0 {
			continue
		}
		var parts []any
		for _, file := range m.files {
			content, err := file.Content()
			if err != nil {
				return nil, rejection(err.Error())
			}
			part := format.filePart(upload{file, content})
			if part == nil {
				return nil, rejection(fmt.Sprintf("this API takes no %s, such as %s; use another", file.Medium(), file))
			}
			parts = append(parts, part)
		}
		var written []jsontext.Value
		if text := rows.Text(m.Content); decode(m.Content, &written) != nil && strings.TrimSpace(text) != "" {
			parts = append(parts, format.textPart(text))
		}
		for _, part := range written {
			parts = append(parts, part)
		}
		history[i].Content = rows.Encode(parts)
	}
	return history, nil
}

// encodedBytes finds a file in the error of a server that quotes the request.
var encodedBytes = lazyregexp.New(`[A-Za-z0-9+/]{64,}={0,2}|\bbase64,[A-Za-z0-9+/=]+`)

// An abridged error leaves the encoded files out of its text.
type abridged struct{ error }

func (a abridged) Error() string { return encodedBytes.ReplaceAllString(a.error.Error(), "…") }
func (a abridged) Unwrap() error { return a.error }

func withoutBytes(err error) error {
	if err == nil {
		return nil
	}
	return abridged{err}
}

func (chatAPI) textPart(text string) object { return object{"type": "text", "text": text} }

func (a chatAPI) filePart(u upload) object {
	switch u.Medium() {
	case spec.Picture:
		return object{"type": "image_url", "image_url": object{"url": u.dataURL()}}
	case spec.PDF:
		return object{"type": "file", "file": object{"filename": u.filename(), "file_data": u.dataURL()}}
	case spec.Audio:
		format := map[string]string{"audio/wave": "wav", "audio/mpeg": "mp3"}[u.MediaType]
		return object{"type": "input_audio", "input_audio": object{"data": u.base64(), "format": format}}
	case spec.Text:
		return a.textPart(u.asText())
	}
	return nil
}

func (responsesAPI) textPart(text string) object { return object{"type": "input_text", "text": text} }

func (a responsesAPI) filePart(u upload) object {
	switch u.Medium() {
	case spec.Picture:
		return object{"type": "input_image", "image_url": u.dataURL(), "detail": "auto"}
	case spec.PDF:
		return object{"type": "input_file", "filename": u.filename(), "file_data": u.dataURL()}
	case spec.Text:
		return a.textPart(u.asText())
	default:
		return nil
	}
}

func (messagesAPI) textPart(text string) object { return object{"type": "text", "text": text} }

func (messagesAPI) filePart(u upload) object {
	source := func(encoding, data string) object {
		return object{"type": encoding, "media_type": u.MediaType, "data": data}
	}
	switch u.Medium() {
	case spec.Picture:
		return object{"type": "image", "source": source("base64", u.base64())}
	case spec.PDF:
		return object{"type": "document", "title": u.filename(), "source": source("base64", u.base64())}
	case spec.Text:
		return object{"type": "document", "title": u.filename(), "source": source("text", string(u.content))}
	default:
		return nil
	}
}
