package check

import (
	"regexp"
	"strings"
)

// traces match what a runtime prints for an error that nothing caught, where it then exits with 1 as a
// failing check does. The group is the line that names the error.
var traces = []*regexp.Regexp{
	regexp.MustCompile(`(?m)^  File ".*", line \d+.*\n(?:  .*\n)*([A-Za-z_][\w.]*(?::.*)?)$`), // Python
	regexp.MustCompile(`(?m)^(\S*python[\w.]*: No module named .*)$`),
	regexp.MustCompile(`(?m)^((?:Exception in thread ".*" |error: )?[\w.$]*(?:Error|Exception)\b.*)\n` + // Node.js, Java
		`(?:.*\n)*?\s+at .*(?::\d+\)?|\(<anonymous>\))(?: \{)?$`),
	regexp.MustCompile("(?m)^(\\S+:\\d+:in [`'].*\\([\\w:]+\\))$"),           // Ruby
	regexp.MustCompile(`(?m)^(panic: .*)\n(?:.*\n)*?goroutine \d+ \[.*\]:$`), // go run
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
