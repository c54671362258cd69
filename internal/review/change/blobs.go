package change

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/argate/argate/internal/system/files"
)

// largestText is the size in bytes past which a file is not parsed.
const largestText = 4 << 20

// TooLarge is the Opaque of a text file of over 4 MiB.
const TooLarge = "too large"

// A blob is a file's text, or the reason that it has none.
type blob struct {
	text   []byte
	opaque string
}

// blobs reads, by id, each side of the edits that is a regular file.
func (g repository) blobs(ctx context.Context, edits []edit, limit int) (map[string]blob, error) {
	blobs := map[string]blob{}
	var ids []string
	for _, e := range edits {
		for _, v := range append([]version{e.new}, e.old...) {
			if _, seen := blobs[v.id]; v.isFile() && !seen {
				blobs[v.id] = blob{}
				ids = append(ids, v.id)
			}
		}
	}
	if len(ids) == 0 {
		return blobs, nil
	}
	cmd := g.runner().Command(ctx, "cat-file", "--batch", "--buffer")
	cmd.Stdin = strings.NewReader(strings.Join(ids, "\n") + "\n")
	pipe, err := cmd.StdoutPipe()
	if err != nil {
		return nil, err
	}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	output := bufio.NewReaderSize(pipe, 64<<10)
	for _, id := range ids {
		if blobs[id], err = readBlob(output, limit); err != nil {
			_, _ = pipe.Close(), cmd.Wait()
			return nil, errors.Join(ctx.Err(),
				fmt.Errorf("git cannot read the object %s (%w); fetch it, or run `git fsck`", id, err))
		}
	}
	return blobs, cmd.Wait()
}

// readBlob reads one answer of cat-file, and keeps only text within the limit.
func readBlob(r *bufio.Reader, limit int) (blob, error) {
	var id string
	var size int
	if _, err := fmt.Fscanf(r, "%s blob %d\n", &id, &size); err != nil {
		return blob{}, err
	}
	start, _ := r.Peek(min(size, 8000))
	var b blob
	switch {
	case isBinary(start):
		b.opaque = "binary"
	case size > limit:
		b.opaque = TooLarge
	default:
		data := make([]byte, size+1)
		_, err := io.ReadFull(r, data)
		return blob{text: decode(data[:size])}, err
	}
	_, err := r.Discard(size + 1)
	return b, err
}

// isBinary judges a file by its start. Unlike git's test, it lets UTF-16
// through, and a stray NUL, which would otherwise hide a whole source file.
func isBinary(start []byte) bool {
	if bytes.HasPrefix(start, []byte("\xff\xfe")) || bytes.HasPrefix(start, []byte("\xfe\xff")) {
		return false
	}
	nuls := bytes.Count(start, []byte{0})
	uncut := start[:bytes.LastIndexByte(start, '\n')+1]
	return nuls > 0 && (nuls*100 > len(start) || len(uncut) == 0 || !utf8.Valid(uncut))
}

// decode returns text with LF line ends. An unknown encoding is left as it is.
func decode(data []byte) []byte {
	return bytes.ReplaceAll(files.Decode(data), []byte("\r\n"), []byte("\n"))
}
