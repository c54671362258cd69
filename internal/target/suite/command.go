package suite

import (
	"os"
	"path/filepath"
	"strings"
)

// planCommand is for type suite, whose command reads $ARGATE_CASES and writes $ARGATE_RESULTS.
func planCommand(r round) (launch, error) {
	l := launch{line: r.command, env: []string{"ARGATE_RESULTS=" + r.results}}
	if r.cases == nil {
		return l, nil
	}
	list := filepath.Join(r.scratch, "cases.txt")
	l.env = append(l.env, "ARGATE_CASES="+list)
	return l, os.WriteFile(list, []byte(strings.Join(r.cases, "\n")+"\n"), 0o600)
}
