package weakened

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
)

// FocusedTest finds tests that are marked as the only ones to run.
func FocusedTest(f *source.File, _ int) (hits []change.Hit) {
	for i, t := range f.Tokens {
		names, end := chainAt(f.Tokens, i)
		if names == nil {
			continue
		}
		var isFocused bool
		switch {
		case f.Language == source.Go:
			isFocused = isGinkgo(f, names, end, "F")
		case f.Language == source.Python:
			isFocused = strings.TrimPrefix(strings.Join(names, "."), "pytest.") == "mark.only"
		case f.Language.IsScript():
			isCalled := f.Is(end, "(", "<") || f.IsString(end)
			isFocused = isCalled && slices.Contains(runners, names[0]) && slices.Contains(names, "only") ||
				hasPrefix(f, names, end, "f")
		case f.Language == source.Ruby:
			isFocused = hasPrefix(f, names, end, "f")
		}
		if isFocused {
			hits = append(hits, change.Hit{Line: t.Line,
				Message: "A focused test keeps the other tests from running; remove the focus"})
		}
	}
	return hits
}

// hasPrefix matches fit("title", …), xdescribe.each(…) and xit "title" do.
func hasPrefix(f *source.File, names []string, end int, prefix string) bool {
	runner, ok := strings.CutPrefix(names[0], prefix)
	if !ok || !slices.Contains(runners, runner) {
		return false
	}
	if len(names) > 1 {
		return names[1] == "each"
	}
	return f.IsString(end) || f.Is(end+1, "do") ||
		f.Is(end, "(") && f.IsString(end+1) && (f.Is(end+2, ",") || f.Is(end+3, "{", "do"))
}

func isGinkgo(f *source.File, names []string, end int, prefix string) bool {
	node, ok := strings.CutPrefix(names[len(names)-1], prefix)
	isOurs := len(names) == 1 || len(names) == 2 && names[0] == "ginkgo"
	return ok && isOurs && slices.Contains(ginkgoNodes, node) && f.Text(end) == "(" && f.IsString(end+1)
}
