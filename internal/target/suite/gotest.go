package suite

import (
	"regexp"
	"slices"
	"strings"
)

// planGo is for type go. A case is a test or a subtest, and its id is PACKAGE::NAME.
func planGo(r round) (launch, error) {
	call, err := findCall(r.command, "go")
	if err != nil {
		return launch{}, err
	}
	arguments := []string{"-json", "-failfast=false"}
	if !call.has("-count") {
		arguments = append(arguments, "-count=1") // Any count passes by the cache.
	}
	if filter := goFilter(r.cases); filter != "" && len(filter) <= maxFilterSize {
		arguments = append(arguments, "-run="+filter) // The last one wins.
	}
	return launch{line: call.with(arguments...), stdoutIsResults: true, failureCodes: []int{1}}, nil
}

// goFilter returns the value of -run for the cases. go test splits it at each |, and then at
// each /, into an expression for each level of a name.
func goFilter(cases []string) string {
	var tests []string
	for _, id := range cases {
		_, name, _ := strings.Cut(id, "::")
		tests = append(tests, "^"+strings.ReplaceAll(regexp.QuoteMeta(name), "/", "$/^")+"$")
	}
	slices.Sort(tests)
	return strings.Join(slices.Compact(tests), "|")
}
