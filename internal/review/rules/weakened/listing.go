package weakened

import "github.com/argate/argate/internal/review/source"

// A Test is one that a runner collects, with its annotations and subtests.
type Test struct {
	Name string
	// Line is that of its name, and First and Last are the lines that it spans.
	Line, First, Last int
}

// Tests lists the tests of a file, in order.
func Tests(f *source.File) (found []Test) {
	for _, t := range suiteOf(f, nil).tests {
		isSubtest := len(found) > 0 && t.line <= found[len(found)-1].Last
		if t.isCollected && !isSubtest {
			last := f.Tokens[min(t.end, len(f.Tokens))-1].LastLine()
			found = append(found, Test{t.name, t.line, f.Tokens[t.start].Line, last})
		}
	}
	return found
}
