package results

import (
	"io"
	"iter"

	"github.com/argate/argate/internal/text/problem"
	"github.com/argate/argate/scoring"
	"github.com/argate/argate/spec"
)

// ReadVariants is like [Read], and gives every result a Variant and a File. A row
// that names no variant is of its file's, and a column of promptfoo is a variant
// rather than a part of the id. The folders are those of [VariantPaths].
func ReadVariants(
	paths []string, stdin io.Reader, mapping *spec.Mapping, folders ...string,
) iter.Seq2[scoring.Result, error] {
	return func(yield func(scoring.Result, error) bool) {
		namer := variantNamer{fileNames: variantNames(paths, folders, mapping), isOfFile: map[string]bool{}}
		emit := func(result scoring.Result) bool {
			err := namer.name(&result)
			return yield(result, err) && err == nil
		}
		r := newReading(mapping)
		for _, path := range paths {
			r.yield = func(result scoring.Result, err error) bool {
				if err != nil {
					return yield(result, err)
				}
				result.File = FileOf(path)
				return emit(result)
			}
			if !r.file(path, stdin) || !r.endTests() {
				return
			}
			// Logs with other arguments or models are other variants, not other cases.
			for _, format := range r.importers {
				if held, ok := format.(*inspect); ok && !r.emit(held.release()...) {
					return
				}
			}
		}
		r.yield = func(result scoring.Result, _ error) bool { return emit(result) }
		for _, format := range r.importers {
			if held, ok := format.(*promptfoo); ok {
				r.emit(held.releaseVariants(namer.fileNames)...)
			}
		}
	}
}

// FileOf returns the File of the results that are read from path.
func FileOf(path string) string {
	if path == stdinPath {
		return stdinName
	}
	return path
}

// A variantNamer names results after their files, and keeps a file from merging
// by accident with a variant that rows name.
type variantNamer struct {
	fileNames map[string]string
	// isOfFile says, for each name so far, whether a file gave it.
	isOfFile map[string]bool
}

func (n variantNamer) name(r *scoring.Result) error {
	isOfFile := r.Variant == ""
	if isOfFile {
		r.Variant = n.fileNames[r.File]
	}
	if was, isSeen := n.isOfFile[r.Variant]; isSeen && was != isOfFile {
		return problem.At(r.File, r.Line,
			`%s is both the name of a file and the variant of some rows; rename the file, or give every row a `+
				`"variant"`, problem.Quote(r.Variant))
	}
	n.isOfFile[r.Variant] = isOfFile
	return nil
}
