package results

import (
	"archive/zip"
	"bytes"
	"io"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/argate/argate/internal/input/rows"
	"github.com/argate/argate/internal/system/files"
	"github.com/argate/argate/internal/text/problem"
)

const (
	zipSignature = "PK\x03\x04"
	headerMember = "header.json"

	maxUnpacked = 8 << 30
	// maxPiped bounds a zip from a pipe, which is read into memory to reach its index.
	maxPiped = 256 << 20
)

// evalRecords streams an Inspect .eval log as the records of its JSON form: each
// sample, then the header. whole reads source from its start.
func evalRecords(name string, source, whole io.Reader) iter.Seq2[rows.Record, error] {
	return func(yield func(rows.Record, error) bool) {
		archive, err := openZip(name, source, whole)
		var header rows.Record
		var samples []*zip.File
		if err == nil {
			header, samples, err = indexEval(name, archive)
		}
		if err != nil {
			yield(rows.Record{}, err)
			return
		}
		for _, member := range samples {
			sample, err := readMember(name, member)
			sample.Outer = header.Fields
			if !yield(sample, err) || err != nil {
				return
			}
		}
		header.File = name
		yield(header, nil)
	}
}

func openZip(name string, source, whole io.Reader) (*zip.Reader, error) {
	var content io.ReaderAt
	var size int64
	if file, ok := source.(*os.File); ok {
		if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
			content, size = file, info.Size()
		}
	}
	if content == nil {
		data, err := io.ReadAll(io.LimitReader(whole, maxPiped+1))
		if err != nil {
			return nil, files.Problem(name, 0, err)
		}
		if len(data) > maxPiped {
			return nil, problem.At(name, 0, "this zip is over the limit of %d MiB for a pipe; name the file instead",
				maxPiped>>20)
		}
		content, size = bytes.NewReader(data), int64(len(data))
	}
	archive, err := zip.NewReader(content, size)
	if err != nil {
		return nil, problem.At(name, 0,
			"this zip is cut off or damaged; check that the step that writes it has finished")
	}
	archive.RegisterDecompressor(zstd.ZipMethodWinZip, zstd.ZipDecompressor())
	return archive, nil
}

// indexEval reads the header and lists the samples. Inspect replaces a member by
// writing another of the same name, so the last one counts.
func indexEval(name string, archive *zip.Reader) (header rows.Record, samples []*zip.File, err error) {
	members := map[string]*zip.File{}
	for _, member := range archive.File {
		members[member.Name] = member
	}
	if members[headerMember] == nil && members["_journal/start.json"] != nil {
		return header, nil, problem.At(name, 0,
			"this Inspect log is of a run that has not ended; wait for it, or finish it with inspect eval-retry")
	}
	if members[headerMember] != nil {
		if header, err = readMember(name, members[headerMember]); err != nil {
			return header, nil, err
		}
	}
	if _, ok := evalOf(header.Fields); !ok {
		return header, nil, problem.At(name, 0,
			"this is a zip, but not an Inspect log; unpack it, or save a spreadsheet as CSV")
	}
	var unpacked uint64
	for _, path := range slices.Sorted(maps.Keys(members)) {
		if strings.HasPrefix(path, "samples/") && strings.HasSuffix(path, ".json") {
			samples = append(samples, members[path])
			unpacked += min(members[path].UncompressedSize64, maxUnpacked+1)
		}
	}
	if unpacked > maxUnpacked {
		return header, nil, problem.At(name, 0,
			"unpacked, this log is over the limit of %d GiB; split the run into several logs", maxUnpacked>>30)
	}
	return header, samples, nil
}

// readMember reads a member that is one JSON object. The zip reader holds a
// member to the size that it declares.
func readMember(name string, member *zip.File) (rows.Record, error) {
	name += " (" + problem.Quote(member.Name) + ")"
	if member.UncompressedSize64 > rows.MaxSize {
		return rows.Record{}, problem.At(name, 0, "unpacked, this is over the limit of %d MiB; "+
			"log less for each sample, as with --no-log-images", rows.MaxSize>>20)
	}
	var text []byte
	content, err := member.Open()
	if err == nil {
		defer content.Close()
		text, err = io.ReadAll(content)
	}
	if err != nil {
		return rows.Record{}, problem.At(name, 0, "this cannot be unpacked (%v); copy the log again", err)
	}
	record, err := rows.Object(text)
	if err != nil {
		return record, problem.At(name, 0, "%v", err)
	}
	record.File, record.Line = name, 0
	return record, nil
}
