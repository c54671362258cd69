package spec

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/argate/argate/internal/system/files"
)

const (
	// maxModelBytes bounds the files of a case that go to a model. Encoded, they fit the providers'
	// limits on a request.
	maxModelBytes = 20 << 20
	// maxAnthropicPicture is 10 MB once it is encoded.
	maxAnthropicPicture = 10 << 20 / 4 * 3
)

// A Medium is the kind of thing that a file holds.
type Medium string

// The media that a model may take. Any other file has the zero Medium.
const (
	Picture Medium = "picture"
	PDF     Medium = "PDF"
	Audio   Medium = "recording"
	Text    Medium = "text document"
)

var mediumOfType = map[string]Medium{
	"image/png": Picture, "image/jpeg": Picture, "image/gif": Picture, "image/webp": Picture,
	"application/pdf": PDF, "audio/wave": Audio, "audio/mpeg": Audio, "text/plain": Text,
}

var mediumOfExtension = map[string]Medium{
	".png": Picture, ".jpg": Picture, ".jpeg": Picture, ".gif": Picture, ".webp": Picture,
	".pdf": PDF, ".wav": Audio, ".mp3": Audio,
}

// An Attachment is one of a case's files. It does not hold the bytes, and is safe for concurrent use.
type Attachment struct {
	// Name is the path from the spec's folder, as reports show it. Path is absolute.
	Name, Path string
	// MediaType comes from the content, whatever the name says.
	MediaType string

	size   int64
	digest func() string
}

// openAttachment reads only the start of a file.
func openAttachment(name, path string) (*Attachment, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	if !info.Mode().IsRegular() {
		return nil, errors.New("it is a folder or a device")
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	head, err := io.ReadAll(io.LimitReader(file, 512))
	if err != nil {
		return nil, err
	}
	a := &Attachment{Name: name, Path: path, MediaType: mediaTypeOf(head, path), size: info.Size()}
	a.digest = sync.OnceValue(a.readDigest)
	return a, nil
}

func mediaTypeOf(head []byte, path string) string {
	mediaType, _, _ := strings.Cut(http.DetectContentType(head), ";")
	switch {
	case mediumByName(path) == Audio && len(head) > 1 && head[0] == 0xFF && head[1]&0xE0 == 0xE0:
		return "audio/mpeg" // An MP3 with no tag starts with a frame.
	case mediumOfType[mediaType] == "" && len(head) > 0 && !bytes.ContainsFunc(head, isBinary):
		return "text/plain" // HTML and XML, and text that starts like another format, as "BMW" does.
	}
	return mediaType
}

func isBinary(r rune) bool { return r < '\t' }

func mediumByName(path string) Medium { return mediumOfExtension[strings.ToLower(filepath.Ext(path))] }

func (a *Attachment) String() string { return a.Name }

// Medium returns what the file holds.
func (a *Attachment) Medium() Medium { return mediumOfType[a.MediaType] }

// Content reads the file for a model. A text document comes as UTF-8, with Unix line endings.
func (a *Attachment) Content() ([]byte, error) {
	content, err := a.read()
	if err == nil && fmt.Sprintf("%x", sha256.Sum256(content)) != a.Digest() {
		return nil, fmt.Errorf("%s was edited during the run; run again", a.Name)
	}
	return content, err
}

func (a *Attachment) read() ([]byte, error) {
	content, err := os.ReadFile(a.Path)
	if err != nil {
		return nil, files.Problem(a.Name, 0, err)
	}
	if a.Medium() == Text { // A checkout's line endings must not make results stale.
		content = bytes.ReplaceAll(files.Decode(content), []byte("\r\n"), []byte("\n"))
	}
	return content, nil
}

// Digest identifies the content as it was on the first call. It is empty if the file could not be read.
func (a *Attachment) Digest() string { return a.digest() }

func (a *Attachment) readDigest() string {
	if a.Medium() == Text && a.size <= maxModelBytes {
		content, err := a.read()
		if err != nil {
			return ""
		}
		return fmt.Sprintf("%x", sha256.Sum256(content))
	}
	file, err := os.Open(a.Path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return ""
	}
	return fmt.Sprintf("%x", hash.Sum(nil))
}

// unfitFor says why a model's API cannot take the file, and how to mend that. It returns "" if it can.
func (a *Attachment) unfitFor(model *Endpoint) string {
	switch medium, promised := a.Medium(), mediumByName(a.Path); {
	case a.size == 0:
		return "it is empty; replace it"
	case promised != "" && (medium == Text || medium == ""):
		return fmt.Sprintf("it is not the %s that its name says; save it again, or run git lfs pull", promised)
	case medium == "":
		return "it is not PNG, JPEG, GIF, WebP, PDF, WAV, MP3 or text; convert it to one of those"
	case medium == Audio && (model.Type != OpenAIEndpoint || strings.Contains(model.URL, "/responses")):
		return "only OpenAI's chat API takes a recording; use that API, or give a transcript"
	case medium == Picture && model.Type == AnthropicEndpoint && a.size > maxAnthropicPicture:
		return "it is over 7.5 MB, Anthropic's limit for a picture; scale it down"
	case medium == Text:
		if content, err := a.read(); err != nil || !utf8.Valid(content) {
			return "it is not UTF-8; save it in that encoding"
		}
	}
	return ""
}

// Attachments are files in the order in which they are sent.
type Attachments []*Attachment

// Paths returns the absolute paths.
func (list Attachments) Paths() []string {
	return list.each(func(a *Attachment) string { return a.Path })
}

// Names returns the paths from the spec's folder.
func (list Attachments) Names() []string { return list.each((*Attachment).String) }

// Digest identifies what a target gets: the files' contents, and their names without the folders.
// It is empty for no files.
func (list Attachments) Digest() string {
	identify := func(a *Attachment) string { return fmt.Sprintf(" file %q %s", Key(filepath.Base(a.Path)), a.Digest()) }
	return strings.Join(list.each(identify), "")
}

func (list Attachments) each(describe func(*Attachment) string) (texts []string) {
	for _, a := range list {
		texts = append(texts, describe(a))
	}
	return texts
}
