package rules

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

// wantsChance matches the names of what must differ from run to run.
var wantsChance = lazyregexp.New(`(?i)jitter|back_?off|sleep|delay|retry`)

// UnseededRandom finds draws from the global generator, in a file that never seeds it.
func UnseededRandom(f *source.File, _ int) []change.Hit {
	c := code{f}
	if !c.hasGlobalGenerator() {
		return nil
	}
	owners := c.owners()
	lines := c.linesWhere(func(i int) bool { return c.draws(i) && !wantsChance.MatchString(owners[i]) })
	lines = slices.DeleteFunc(lines, func(n int) bool {
		return wantsChance.MatchString(c.line(n).Raw) || wantsChance.MatchString(c.line(n-1).Raw)
	})
	return hitsAt(lines, "This draw differs on every run; take a seeded generator as an argument")
}

// hasGlobalGenerator reports whether the file can draw from one, and leaves it unseeded.
func (c code) hasGlobalGenerator() bool {
	isImported := c.Language.IsScript()
	for i := range c.Tokens {
		if c.Is(i, "seed", "Seed", "seedrandom", "set_seed", "seed_everything") && c.Is(i+1, "(") && !c.Is(i+2, ")") {
			return false
		}
		isImported = isImported ||
			c.Language == source.Python && c.Is(i, "random", "numpy") && c.Is(i-1, "import", "from", ",") ||
			c.Language == source.Go && c.Is(i, `"math/rand"`, `"math/rand/v2"`) &&
				(c.startsLine(i) || c.Is(i-1, "import", "(", "rand"))
	}
	return isImported
}

func (c code) draws(i int) bool {
	if !c.Is(i+1, ".") || !c.Is(i+3, "(") {
		return false
	}
	method := c.Text(i + 2)
	switch c.Language {
	case source.Go:
		return c.Is(i, "rand") && !c.Is(i-1, ".") && !strings.HasPrefix(method, "New") && method != "Read"
	case source.Python:
		if !c.Is(i, "random") || c.Is(i-1, ".") && !c.Is(i-2, "np", "numpy") {
			return false
		}
		if c.Is(i+2, "Random", "RandomState", "default_rng") {
			return c.Is(i+4, ")")
		}
		return method == strings.ToLower(method) && !strings.HasSuffix(method, "state")
	default:
		return c.Is(i, "Math") && method == "random"
	}
}
