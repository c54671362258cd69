package rules

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/source"
)

// leadingStatements returns the first token of each statement that a function
// is sure to reach: those in none of its blocks, and before any return.
func leadingStatements(f *source.File, fn source.Function) (starts []int) {
	for i := fn.BodyStart; i < fn.BodyEnd; i = f.Next(i) {
		t := f.Tokens[i]
		if i > fn.BodyStart && f.Text(i-1) != ";" && (t.Line == f.Tokens[i-1].LastLine() || t.Kind != source.Name) {
			continue
		}
		if slices.Contains(branchWords, t.Text) {
			break
		}
		starts = append(starts, i)
	}
	return starts
}

// branchWords start a statement after which nothing is sure to run.
var branchWords = strings.Fields("if for while do switch select match try with return def class")
