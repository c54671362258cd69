package rules

import (
	"slices"
	"strings"

	"github.com/argate/argate/internal/review/change"
	"github.com/argate/argate/internal/review/source"
	"github.com/argate/argate/internal/text/lazyregexp"
)

var (
	// keepsTime matches the names of stopwatches, deadlines, logs and clocks.
	keepsTime = lazyregexp.New(`(?i:start|begin|began|elapsed|duration|latency|took|deadline|time_?out|clock|print|` +
		`\bt[01]\b|` +
		`\blog(ger|ging)?\b|\bslog\b|\bconsole\b)`)
	// fallsBack matches the clock as the default for a time that callers may pass.
	fallsBack = lazyregexp.New(`(\?\?=?|\bor|\belse)\s+(new Date|[\w.]+\.(now|utcnow|today|time))\(|\|\|\s*(new Date|` +
		`Date\.now)\(\)\s*([;,)]|$)|` +
		`\bis None\b|IsZero\(\)|== undefined`)
	clocks = map[source.Language][][]string{
		source.Go: {{"time", ".", "Now", "("}},
		source.Python: {
			{"datetime", ".", "now", "("}, {"datetime", ".", "utcnow", "("}, {"datetime", ".", "today", "("},
			{"date", ".", "today", "("}, {"time", ".", "time", "("},
		},
		source.JavaScript: scriptClocks,
		source.TypeScript: scriptClocks,
	}
	scriptClocks = [][]string{{"Date", ".", "now", "("}, {"new", "Date", "(", ")"}}
)

// ClockRead finds a function that reads the wall clock, where a test could not set it.
func ClockRead(f *source.File, _ int) []change.Hit {
	c := code{f}
	owners := c.owners()
	stopwatches := c.stopwatches()
	lines := c.linesWhere(func(i int) bool {
		if !c.readsClock(i) {
			return false
		}
		name := strings.ToLower(owners[i][strings.LastIndex(owners[i], ".")+1:])
		isClock := name == "main" || strings.Trim(name, "_") == "now" || name == "utcnow" ||
			keepsTime.MatchString(owners[i])
		return name != "" && !isClock
	})
	lines = slices.DeleteFunc(lines, func(n int) bool {
		text := c.line(n).Code
		return keepsTime.MatchString(text) || fallsBack.MatchString(text) || fallsBack.MatchString(c.line(n-1).Code) ||
			measures(text, stopwatches)
	})
	return hitsAt(lines, "This logic depends on the clock; take the time, or a clock, as an argument")
}

func (c code) readsClock(i int) bool {
	return slices.ContainsFunc(clocks[c.Language], func(call []string) bool { return c.Reads(i, call...) })
}

// stopwatches returns the names that are both set from the clock and subtracted.
func (c code) stopwatches() map[string]bool {
	subtracted, names := map[string]bool{}, map[string]bool{}
	for i := range c.Tokens {
		switch {
		case c.Is(i, "-"):
			last := i + 1
			for c.Is(last+1, ".") {
				last += 2
			}
			subtracted[c.Text(last)] = true
		case c.Is(i, "Since", "Sub") && c.Is(i+1, "("):
			subtracted[c.At(c.Next(i+1)-2).Text] = true
		}
	}
	for i, t := range c.Tokens {
		if subtracted[t.Text] && c.Is(i+1, "=", ":=") && c.readsClock(i+2) {
			names[t.Text] = true
		}
	}
	return names
}

var word = lazyregexp.New(`\w+`)

// measures reports whether a line names one of the stopwatches.
func measures(line string, stopwatches map[string]bool) bool {
	return slices.ContainsFunc(word.FindAllString(line, -1), func(name string) bool { return stopwatches[name] })
}
