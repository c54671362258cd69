package check

import (
	"strings"

	"github.com/argate/argate/internal/text/lazyregexp"
)

// traces match what a runtime prints for an error that nothing caught, where it then exits with 1 as a
// failing check does. The group is the line that names the error.
var traces = []*lazyregexp.Regexp{
	lazyregexp.New(`(?m)^  File ".*", line \d+.*\n(?:  .*\n)*([A-Za-z_][\w.]*(?::.*)?)$`), // Python
	lazyregexp.New(`(?m)^(\S*python[\w.]*: No module named .*)$`),
	lazyregexp.New(`(?m)^((?:Exception in thread ".*" |error: )?[\w.$]*(?:Error|Exception)\b.*)\n` + // Node.js, Java
		`(?:.*\n)*?\s+at .*(?::\d+\)?|\(<anonymous>\))(?: \{)?$`),
	lazyregexp.New("(?m)^(\\S+:\\d+:in [`'].*\\([\\w:]+\\))$"),           // Ruby
	lazyregexp.New(`(?m)^(panic: .*)\n(?:.*\n)*?goroutine \d+ \[.*\]:$`), // go run
}

// Crash returns the error that a command died of, going by its stderr, or else "".
// A failed assertion is a verdict, and no crash.
func Crash(stderr string) string {
	stderr = strings.ReplaceAll(stderr, "\r\n", "\n")
	for _, trace := range traces {
		if found := trace.FindAllStringSubmatch(stderr, -1); found != nil {
			if cause := found[len(found)-1][1]; !strings.Contains(cause, "AssertionError") {
				return cause
			}
		}
	}
	return ""
}
