package history

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// A sidecar is a kind of compressed file that lies apart from its run, so that
// a baseline need not read it, and pruning can drop it first.
type sidecar struct{ folder, extension string }

var (
	answersFile    = sidecar{".answers", ".jsonl.zst"}
	recordingsFile = sidecar{".recordings", ".json.zst"}
	sidecars       = []sidecar{answersFile, recordingsFile}
)

const packingWindow = 1 << 20

// name is from the history's folder, with forward slashes.
func (s sidecar) name(runName string) string {
	return path.Join(s.folder, strings.TrimSuffix(runName, path.Ext(runName))+s.extension)
}

func (s sidecar) path(runFile string) string {
	return filepath.Join(filepath.Dir(runFile), s.name(filepath.Base(runFile)))
}

// exists is false for a link, which could lead to any file.
func (s sidecar) exists(runFile string) bool {
	info, err := os.Lstat(s.path(runFile))
	return err == nil && info.Mode().IsRegular()
}

func (s sidecar) read(runFile string, decode func(io.Reader) error) error {
	file, err := os.Open(s.path(runFile))
	if err != nil {
		return err
	}
	defer file.Close()
	unpacker, err := zstd.NewReader(file, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(packingWindow))
	if err != nil {
		return err
	}
	defer unpacker.Close()
	return decode(io.LimitReader(unpacker, largestFile))
}

// pack returns what a sidecar holds.
func pack(encode func(io.Writer) error) ([]byte, error) {
	var packed bytes.Buffer
	packer, err := zstd.NewWriter(&packed, zstd.WithWindowSize(packingWindow), zstd.WithEncoderConcurrency(1))
	if err != nil {
		return nil, err
	}
	err = errors.Join(encode(packer), packer.Close())
	return packed.Bytes(), err
}

// runOf returns the name of a sidecar's run, and any other name as it is.
func runOf(name string) string {
	for _, s := range sidecars {
		rest, isInFolder := strings.CutPrefix(name, s.folder+"/")
		if stem, isOfKind := strings.CutSuffix(rest, s.extension); isInFolder && isOfKind {
			return stem + ".json"
		}
	}
	return name
}
