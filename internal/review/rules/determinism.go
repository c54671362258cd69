package rules

import (
	"slices"
	"strings"
	"sync"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// keepsTime matches the names of stopwatches, deadlines, logs and clocks.
	keepsTime = lazyregexp.New(`(?i:start|begin|began|elapsed|duration|latency|took|deadline|time_?out|clock|print|` +
		`\bt[01]\b|\blog(ger|ging)?\b|\bslog\b|\bconsole\b|(^|\.)(main|_*(utc)?now_*)$)`)
	// fallsBack matches the clock as the default for a time that callers may pass.
	fallsBack = lazyregexp.New(`(\?\?=?|\bor|\belse)\s+(new Date|[\w.]+\.(now|utcnow|today|time))\(|` +
		`\|\|\s*(new Date|Date\.now)\(\)\s*([;,)]|$)|\bis None\b|IsZero\(\)|== undefined`)
	clocks = strings.Fields("time.Now datetime.now datetime.utcnow datetime.today date.today time.time Date.now")
	// subtraction matches the name that is taken from a time.
	subtraction = lazyregexp.New(`(?:(?:[^-]-|\bSince\(|\bSub\()\s*)(?:\w+\.)*(\w+)`)
	word        = lazyregexp.New(`\w+`)
	// wantsChance matches the names of what must differ from run to run.
	wantsChance = lazyregexp.New(`(?i)jitter|back_?off|sleep|delay|retry`)
)

// ClockRead finds a function that reads the wall clock, where a test could not set it.
func ClockRead(f *source.File, _ int) []change.Hit {
	c := code{f}
	stopwatches := sync.OnceValue(c.stopwatches)
	const message = "This logic depends on the clock; take the time, or a clock, as an argument"
	return change.TokensWhere(f, message, func(i int) bool {
		if !c.readsClock(i) {
			return false
		}
		owner, line, above := c.FunctionAt(i).Name, c.Line(c.At(i).Line).Code, c.Line(c.At(i).Line-1).Code
		return owner != "" && !keepsTime.MatchString(owner) && !keepsTime.MatchString(line) &&
			!fallsBack.MatchString(line) && !fallsBack.MatchString(above) &&
			!slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return stopwatches()[name] })
	})
}

func (c code) readsClock(i int) bool {
	return c.Is(i+1, ".") && c.Is(i+3, "(") && slices.Contains(clocks, c.Text(i)+"."+c.Text(i+2)) ||
		c.Reads(i, "new", "Date", "(", ")")
}

// stopwatches returns the names that are both set from the clock and subtracted.
func (c code) stopwatches() map[string]bool {
	subtracted, names := map[string]bool{}, map[string]bool{}
	for _, found := range subtraction.FindAllStringSubmatch(joined(c.File, onlyCode), -1) {
		subtracted[found[1]] = true
	}
	for i, t := range c.Tokens {
		if subtracted[t.Text] && c.Is(i+1, "=", ":=") && c.readsClock(i+2) {
			names[t.Text] = true
		}
	}
	return names
}

// UnseededRandom finds draws from the global generator, in a file that never seeds it.
func UnseededRandom(f *source.File, _ int) []change.Hit {
	c := code{f}
	isUnseeded := sync.OnceValue(c.hasUnseededGenerator)
	const message = "This draw differs on every run; take a seeded generator as an argument"
	return change.TokensWhere(f, message, func(i int) bool {
		line := c.At(i).Line
		return c.draws(i) && isUnseeded() &&
			!wantsChance.MatchString(c.FunctionAt(i).Name+"\n"+c.Line(line-1).Raw+"\n"+c.Line(line).Raw)
	})
}

func (c code) hasUnseededGenerator() bool {
	isImported := c.Language.IsScript()
	for i := range c.Tokens {
		if c.Is(i, "seed", "Seed", "seedrandom", "set_seed", "seed_everything") && c.Is(i+1, "(") && !c.Is(i+2, ")") {
			return false
		}
		isImported = isImported || c.Is(i, "random", "numpy") && c.Is(i-1, "import", "from", ",") ||
			c.Is(i, `"math/rand"`, `"math/rand/v2"`) && (c.StartsLine(i) || c.Is(i-1, "import", "(", "rand"))
	}
	return isImported
}

func (c code) draws(i int) bool {
	switch method := c.Text(i + 2); {
	case !c.Is(i+1, ".") || !c.Is(i+3, "("):
		return false
	case c.Language == source.Go:
		return c.Is(i, "rand") && !c.Is(i-1, ".") && !strings.HasPrefix(method, "New") && method != "Read"
	case c.Language.IsScript():
		return c.Is(i, "Math") && method == "random"
	case !c.Is(i, "random") || c.Is(i-1, ".") && !c.Is(i-2, "np", "numpy"):
		return false
	case c.Is(i+2, "Random", "RandomState", "default_rng"):
		return c.Is(i+4, ")")
	default:
		return method == strings.ToLower(method) && !strings.HasSuffix(method, "state")
	}
}
